// Package textdiff shows how two states or views differ.
package textdiff

import (
	"fmt"
	"strings"

	"github.com/google/go-cmp/cmp"
)

// maxLines is how many differing lines are shown.
const maxLines = 60

// Lines returns the lines that only a has, marked with -, and those that only b
// has, marked with +. It returns nothing for equal texts.
func Lines(a, b string) string {
	split := func(s string) []string { return strings.Split(strings.TrimSuffix(s, "\n"), "\n") }
	var r reporter
	cmp.Equal(split(a), split(b), cmp.Reporter(&r))
	if more := len(r.lines) - maxLines; more > 0 {
		r.lines = append(r.lines[:maxLines], fmt.Sprintf("and %d more lines", more))
	}
	return strings.Join(r.lines, "\n")
}

// reporter takes cmp's alignment of the lines without its Go syntax.
type reporter struct {
	step  cmp.PathStep
	lines []string
}

func (r *reporter) PushStep(step cmp.PathStep) { r.step = step }

func (r *reporter) PopStep() {}

func (r *reporter) Report(result cmp.Result) {
	if result.Equal() {
		return
	}
	a, b := r.step.Values()
	if a.IsValid() {
		r.lines = append(r.lines, "- "+a.String())
	}
	if b.IsValid() {
		r.lines = append(r.lines, "+ "+b.String())
	}
}
