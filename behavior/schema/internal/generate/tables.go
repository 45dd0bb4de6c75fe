package main

import (
	"fmt"
	"strings"
)

const (
	tablesBegin = "<!-- tables of keys: go generate ./behavior/schema -->\n"
	tablesEnd   = "<!-- end of tables -->\n"
)

// withTables returns the page with its tables of keys written anew.
func withTables(text string) ([]byte, error) {
	before, rest, _ := strings.Cut(text, tablesBegin)
	_, after, ok := strings.Cut(rest, tablesEnd)
	if !ok {
		return nil, fmt.Errorf("%s lacks the lines %q and %q", page, tablesBegin, tablesEnd)
	}
	out := []byte(before + tablesBegin)
	for _, table := range []struct {
		heading string
		keys    []key
	}{
		{"File", append(header(), lists()...)},
		{"Behavior", behaviorKeys()},
		{"Cost", costKeys()},
		{"Fly object", flyKeys()},
		{"Movement", movementKeys()},
		{"Collision", collisionKeys()},
		{"Buff", buffKeys()},
		{"Modifier", modifierKeys()},
		{"Timeline entry", entryKeys(anywhere)},
		{"Logic effect", effectKeys(anywhere)},
		{"Op", opKeys()},
	} {
		out = fmt.Appendf(out, "\n### %s\n\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n", table.heading)
		for _, k := range table.keys {
			out = fmt.Appendf(out, "| `%s` | %s | %s | %s |\n", k.name, k.kind.label, k.defaultCell(), k.description())
		}
	}
	return append(out, "\n"+tablesEnd+after...), nil
}

func (k key) defaultCell() string {
	def := "none"
	if k.def != nil {
		def = fmt.Sprintf("`%v`", k.def)
	}
	switch {
	case k.required:
		return "required"
	case k.needs != nil:
		return fmt.Sprintf("required for %v, else %s", k.needs.values[0], def)
	}
	return def
}

// String words the condition as the start of a description.
func (c *condition) String() string {
	var words []string
	for _, v := range c.values {
		if v == false {
			return "Unless " + c.key
		} else if v != nil {
			words = append(words, fmt.Sprint(v))
		}
	}
	return "For " + strings.Join(words, ", ")
}
