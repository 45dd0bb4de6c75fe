package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bufbuild/protocompile/ast"

	"github.com/minigame/minigame/internal/terminal"
)

type rule string

const (
	ruleSyntax      rule = "syntax"
	ruleCompile     rule = "compile"
	ruleFileName    rule = "file-name"
	ruleMessageName rule = "message-name"
	ruleFieldName   rule = "field-name"
	ruleID          rule = "id"
	rulePair        rule = "pair"
	ruleDuplicateID rule = "duplicate-id"
	ruleStatus      rule = "status"
	ruleSignedInt   rule = "signed-int"
	ruleEnumZero    rule = "enum-zero"
	ruleOrder       rule = "order"
	ruleOneofMap    rule = "oneof-map"

	// These two are warnings.
	ruleCapitals      rule = "capitals"
	ruleStatusNumbers rule = "status-numbers"
)

// A place counts lines and columns from 1.
type place struct {
	path      string
	line, col int
}

func placeOf(pos ast.SourcePos) place {
	return place{pos.Filename, max(pos.Line, 1), max(pos.Col, 1)}
}

func (p place) String() string { return fmt.Sprintf("%s:%d:%d", p.path, p.line, p.col) }

type finding struct {
	at   place
	rule rule
	text string
}

func (f finding) isError() bool { return f.rule != ruleCapitals && f.rule != ruleStatusNumbers }

func (f finding) String() string {
	text := f.text
	if !f.isError() {
		text = "warning: " + text
	}
	return terminal.Line(fmt.Sprintf("%v: %s (%s)", f.at, text, f.rule))
}

type report struct{ findings []finding }

func (r *report) add(at place, broken rule, format string, args ...any) {
	r.findings = append(r.findings, finding{at, broken, fmt.Sprintf(format, args...)})
}

// sorted returns the findings by file and position.
func (r *report) sorted() []finding {
	// The compiler also refuses an enum that starts above zero. Once is enough.
	enums := make(map[place]bool)
	for _, f := range r.findings {
		if f.rule == ruleEnumZero {
			enums[f.at] = true
		}
	}
	findings := slices.DeleteFunc(slices.Clone(r.findings), func(f finding) bool {
		return f.rule == ruleCompile && enums[f.at]
	})
	slices.SortFunc(findings, func(a, b finding) int {
		return cmp.Or(
			cmp.Compare(a.at.path, b.at.path), cmp.Compare(a.at.line, b.at.line), cmp.Compare(a.at.col, b.at.col),
			cmp.Compare(a.rule, b.rule), cmp.Compare(a.text, b.text),
		)
	})
	return slices.Compact(findings)
}
