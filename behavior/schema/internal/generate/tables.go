package main

import (
	"fmt"
	"strings"

	"github.com/minigame/minigame/behavior/internal/unity"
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
		{"Scaling", scaleKeys()},
		{"Condition", conditionKeys()},
	} {
		out = fmt.Appendf(out, "\n### %s\n\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n", table.heading)
		for _, k := range table.keys {
			name, value := k.marked(strings.ToLower(table.heading))
			out = fmt.Appendf(out, "| %s | %s | %s | %s |\n", name, value, k.defaultCell(), k.description())
		}
	}
	return append(out, "\n"+tablesEnd+after...), nil
}

// notInUnity follows each key and value that the Unity engine does not know.
const notInUnity = "†"

// marked returns the first two cells of the row of a key of that kind of object.
func (k key) marked(object string) (name, value string) {
	name, value = "`"+k.name+"`", k.kind.label
	known, ok := unity.Find(object, k.name)
	if !ok {
		return name + notInUnity, value
	}
	for _, word := range k.kind.words {
		if !known.Knows(word) {
			value = strings.Replace(value, "`"+word+"`", "`"+word+"`"+notInUnity, 1)
		}
	}
	return name, value
}

func (k key) defaultCell() string {
	def := "none"
	if k.def != nil {
		def = fmt.Sprintf("`%v`", k.def)
	}
	switch {
	case k.required:
		return "required"
	case k.unless != "":
		return fmt.Sprintf("required for %v without `%s`, else %s", k.needs.values[0], k.unless, def)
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
