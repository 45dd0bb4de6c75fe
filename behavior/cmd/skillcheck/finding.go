package main

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/internal/terminal"
)

// A rule names a kind of warning.
type rule string

const (
	ruleFileName     rule = "file-name"
	ruleUnusedEffect rule = "unused-effect"
	ruleUnusedFly    rule = "unused-fly-object"
	ruleUnusedBuff   rule = "unused-buff"
	ruleRepeatCount  rule = "repeat-count"
	ruleNeverFires   rule = "never-fires"
	ruleNoEffect     rule = "no-effect"
	ruleInput        rule = "input"
	ruleVolley       rule = "volley"
	ruleHitsCaster   rule = "hits-caster"
	ruleRingOverlap  rule = "ring-overlap"
	ruleShards       rule = "shards"
	rulePull         rule = "pull"
	ruleUnit         rule = "unit"
	ruleUnknownTag   rule = "unknown-tag"
	ruleSpelling     rule = "spelling"
)

var rules = []rule{
	ruleFileName, ruleUnusedEffect, ruleUnusedFly, ruleUnusedBuff, ruleRepeatCount, ruleNeverFires, ruleNoEffect,
	ruleInput, ruleVolley, ruleHitsCaster, ruleRingOverlap, ruleShards, rulePull, ruleUnit, ruleUnknownTag, ruleSpelling,
}

type finding struct {
	at   behavior.Location // with File as the user would type it
	rule rule              // empty for a fault
	text string
}

func (f finding) String() string {
	text := f.text
	if f.at.Path != "" {
		text = f.at.Path + ": " + text
	}
	if f.rule != "" {
		text = fmt.Sprintf("warning: %s (%s)", text, f.rule)
	}
	return terminal.Line(fmt.Sprintf("%v: %s", f.at, text))
}

type report struct {
	ignored   []string // rules
	findings  []finding
	truncated bool
}

func (r *report) add(dir string, f finding) {
	f.at.File = filepath.Join(dir, f.at.File)
	r.findings = append(r.findings, f)
}

func (r *report) fault(dir string, at behavior.Location, text string) {
	r.add(dir, finding{at: at, text: text})
}

func (r *report) warn(dir string, at behavior.Location, broken rule, format string, args ...any) {
	if !slices.Contains(r.ignored, string(broken)) {
		r.add(dir, finding{at, broken, fmt.Sprintf(format, args...)})
	}
}

// print writes the findings by file and position, and counts them.
func (r *report) print(out io.Writer) (faults, warnings int) {
	slices.SortStableFunc(r.findings, func(a, b finding) int {
		return cmp.Or(cmp.Compare(a.at.File, b.at.File), cmp.Compare(a.at.Line, b.at.Line), cmp.Compare(a.at.Column, b.at.Column),
			cmp.Compare(a.text, b.text))
	})
	seen := make(map[finding]bool)
	for _, f := range r.findings {
		if seen[f] {
			continue
		}
		seen[f] = true
		fmt.Fprintln(out, f)
		if f.rule == "" {
			faults++
		} else {
			warnings++
		}
	}
	if r.truncated {
		fmt.Fprintln(out, "there are more faults: fix these, and check again")
	}
	return faults, warnings
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
