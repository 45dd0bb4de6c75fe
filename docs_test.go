package minigame_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// eachPage calls check with every page of the manual.
func eachPage(t *testing.T, check func(path, text string)) {
	t.Helper()
	pages, err := filepath.Glob("docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("found no pages: %v", err)
	}
	for _, path := range append(pages, "README.md") {
		check(path, readText(t, path))
	}
}

func readText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Error(err)
	}
	return string(data)
}

func trimmedLines(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return lines
}

var snippet = regexp.MustCompile("(?ms)^(?:<!-- from (\\S+) -->\n)?```(go|js|ts|cs|html)\n(.*?)^```")

func TestSnippetsComeFromCompiledFiles(t *testing.T) {
	eachPage(t, func(path, text string) {
		for _, m := range snippet.FindAllStringSubmatch(text, -1) {
			if m[1] == "" {
				if m[2] == "go" {
					t.Errorf("%s: no <!-- from FILE --> above:\n%s", path, m[3])
				}
				continue
			}
			// The reader's copy of the tutorial is a module of its own.
			source := trimmedLines(strings.ReplaceAll(readText(t, m[1]), module+"/docs/internal/guess", "example.com/guess"))
			for _, line := range trimmedLines(m[3]) {
				i := slices.Index(source, line)
				if i < 0 {
					t.Errorf("%s: %s lacks this line, or has it earlier: %s", path, m[1], line)
					break
				}
				source = source[i+1:]
			}
		}
	})
}

var (
	code    = regexp.MustCompile("(?s)```.*?```|`[^`\n]*`")
	link    = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)`)
	dropped = regexp.MustCompile(`[^\p{L}\p{N} _-]`)
)

func anchors(text string) (all []string) {
	for _, m := range heading.FindAllStringSubmatch(text, -1) {
		all = append(all, strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return all
}

func TestLinksLeadSomewhere(t *testing.T) {
	readme := readText(t, "README.md")
	eachPage(t, func(path, text string) {
		if path != "README.md" && !strings.Contains(readme, "("+filepath.ToSlash(path)+")") {
			t.Errorf("the README does not list %s", path)
		}
		for _, m := range link.FindAllStringSubmatch(code.ReplaceAllString(text, ""), -1) {
			target := path
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(path), m[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", path, err)
			} else if m[2] != "" && !slices.Contains(anchors(readText(t, target)), m[2]) {
				t.Errorf("%s: %s has no heading #%s", path, target, m[2])
			}
		}
	})
}
