package behavior_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// extras returns the members that only an extended author writes, or else a note.
func (a author) extras(members func() []string) string {
	if !a.extended {
		return `"comment":""`
	}
	return strings.Join(members(), ",")
}

// more returns values that only an extended author picks.
func (a author) more(values string) string {
	if !a.extended {
		return ""
	}
	return " " + values
}

func (a author) behaviorExtras() []string {
	return []string{
		a.key("cooldownRate", `null "speed"`), a.key("charges", "1 3"), a.key("breakRange", "0 0 3"), a.key("tickInterval", "0.25 null 0.3"),
		a.key("ignoresTaunt", "false true"), a.key("requireTags", `null null null null null ["x"]`),
	}
}

func (a author) flyExtras() []string {
	return []string{a.key("tickInterval", "null 0.25 0.4"), a.key("onWall", "Bounce Stop Pass"), a.key("bounceLimit", "0 1")}
}

func (a author) movementExtras() []string {
	return []string{
		a.size("radius"), a.key("clockwise", "false true"), a.key("stopAtPoint", "false false true"),
		a.key("returnAfter", "null 0.25 0.1"), a.key("jumpRange", "0 3 1"),
	}
}

func (a author) collisionExtras() []string { return []string{a.key("rehitAfter", "null 0.25 0.1")} }

func (a author) launchExtras() []string {
	return []string{a.key("angle", "0 45 -90"), a.key("offset", "0 1 -0.5"), a.key("sideOffset", "0 0.5"), a.key("inheritHits", "false true")}
}

func (a author) effectExtras() []string {
	return []string{a.key("requireTags", `null null null ["x"]`), a.key("lineOfSight", "false true"), a.key("chainReaction", "false true")}
}

func (a author) buffExtras() []string {
	return []string{a.key("tickRate", `null "speed"`), a.key("absorb", "2 0 5"), a.scaling("absorbScaling"), a.key("taunts", "false true")}
}

func (a author) opExtras() []string {
	return []string{a.scaling("scaling"), array("conditions", pick(a, 0, 0, 1), func(int) string {
		return braces(a.measure(), a.key("atLeast", "null 0 1"), a.key("below", "null 2"))
	})}
}

func (a author) scaling(name string) string {
	return array(name, pick(a, 0, 1, 2), func(int) string {
		return braces(a.measure(), a.key("op", "Add Percent Multiply"), a.key("value", "0.5 -2 1e12"))
	})
}

func (a author) measure() string {
	return a.key("of", "Source Target Owner Damage Hits Charge Distance") + "," +
		pick(a, `"attribute":"mana"`, `"tag":"x"`, `"attribute":"speed","per":"mana"`)
}

// schemaWords returns every key and enum value of the schemas, in quotes.
func schemaWords(t tester) (words []string) {
	var walk func(v any)
	walk = func(v any) {
		switch v := v.(type) {
		case []any:
			for _, item := range v {
				if word, ok := item.(string); ok && word[0] < 'a' {
					words = append(words, `"`+word+`"`)
				}
				walk(item)
			}
		case map[string]any:
			properties, _ := v["properties"].(map[string]any)
			for key := range properties {
				words = append(words, `"`+key+`"`)
			}
			for _, member := range v {
				walk(member)
			}
		}
	}
	for _, file := range []string{"skill", "flyobj", "buff"} {
		data, err := os.ReadFile("schema/" + file + ".schema.json")
		must(t, err)
		var root any
		must(t, json.Unmarshal(data, &root))
		walk(root)
	}
	slices.Sort(words)
	return slices.Compact(words)
}

func lacking(t tester, text string) []string {
	return slices.DeleteFunc(schemaWords(t), func(word string) bool { return strings.Contains(text, word) })
}

func TestRandomCatalogsUseEveryKey(t *testing.T) {
	books := rapid.Custom(func(t *rapid.T) book { return author{T: t, homing: true, extended: true}.book() })
	var all strings.Builder
	for seed := range 50 {
		b := books.Example(seed)
		all.WriteString(b.skills + b.flies + b.buffs)
	}
	equal(t, lacking(t, all.String()), []string{`"$schema"`, `"Default"`, `"behaviors"`, `"buffs"`, `"comment"`, `"flyObjects"`, `"version"`})
}

func TestTheGoldenCatalogsUseEveryKey(t *testing.T) {
	files := fighterFiles(t)
	all := string(slices.Concat(files[:]...))
	for _, typ := range []string{"mage", "ranger"} {
		for _, file := range []string{"skill", "flyobj", "buff"} {
			data, err := goldenFiles.ReadFile("testdata/golden/" + typ + "_" + file + ".json")
			must(t, err)
			all += string(data)
		}
	}
	defaults := []string{`"$schema"`, `"comment"`, `"Default"`, `"None"`, `"OnTime"`, `"Self"`, `"Stop"`}
	equal(t, slices.DeleteFunc(lacking(t, all), func(word string) bool { return slices.Contains(defaults, word) }), nil)
}
