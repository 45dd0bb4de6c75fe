// Package cookbooktest reads docs/cookbook.md, for the tests that run its recipes.
package cookbooktest

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// Book is the whole page, as one catalog.
type Book struct {
	Behaviors, FlyObjects, Buffs string   // the items of the three lists
	Basics, Abilities            []string // the headings of the recipes in its first section, and in the others
}

var (
	item    = regexp.MustCompile("(?s)\n(Behavior|Fly object|Buff):\n\n```json\n(.*?)```")
	heading = regexp.MustCompile(`(?m)^(###?) (.*)`)
)

// Read reads the page at path.
func Read(t testing.TB, path string) Book {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	page := strings.ReplaceAll(string(data), "\r", "")
	items := item.FindAllStringSubmatch(page, -1)
	if fences := strings.Count(page, "```json"); fences != len(items) {
		t.Fatalf("only %d of %d fences say which file they belong in", len(items), fences)
	}
	lists := make(map[string][]string)
	for _, m := range items {
		lists[m[1]] = append(lists[m[1]], m[2])
	}
	b := Book{
		Behaviors: strings.Join(lists["Behavior"], ","), FlyObjects: strings.Join(lists["Fly object"], ","), Buffs: strings.Join(lists["Buff"], ","),
	}
	sections := 0
	for _, m := range heading.FindAllStringSubmatch(page, -1) {
		switch {
		case m[1] == "##":
			sections++
		case sections == 1:
			b.Basics = append(b.Basics, m[2])
		default:
			b.Abilities = append(b.Abilities, m[2])
		}
	}
	return b
}
