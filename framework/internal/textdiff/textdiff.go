// Package textdiff shows how two states or views differ.
package textdiff

import (
	"strings"

	"github.com/google/go-cmp/cmp"
)

// Lines marks with - what only a has, and with + what only b has. It returns
// nothing for equal texts.
func Lines(a, b string) string {
	split := func(s string) []string { return strings.Split(strings.TrimSuffix(s, "\n"), "\n") }
	diff := strings.Split(cmp.Diff(split(a), split(b)), "\n")
	if len(diff) < 4 {
		return strings.Join(diff, "\n")
	}
	// The first and last lines only open and close a Go literal.
	return strings.Join(diff[1:len(diff)-2], "\n")
}
