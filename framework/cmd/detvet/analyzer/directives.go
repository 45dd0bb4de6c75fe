package analyzer

import (
	"fmt"
	"go/ast"
	"go/token"
	"path/filepath"
	"regexp"
	"strings"
)

// directivePattern also matches near misses, since a mistyped marker would
// otherwise leave a package unchecked without a word.
var directivePattern = regexp.MustCompile(`(?i)^(?://|/\*)\s*minigame\s*:\s*(\S*?)(?:\s+(.*?))?\s*(?:\*/)?$`)

// A line is a line of a file as it is on disk, whatever //line comments say.
type line struct {
	file   *token.File
	number int
}

func (c *checker) lineOf(pos token.Pos) line {
	file := c.pass.Fset.File(pos)
	return line{file, file.PositionFor(pos, false).Line}
}

// where names a position briefly, and alike on every machine.
func (c *checker) where(pos token.Pos) string {
	p := c.pass.Fset.Position(pos)
	return fmt.Sprintf("%s:%d", filepath.Base(p.Filename), p.Line)
}

func (c *checker) isAllowed(pos token.Pos) bool {
	return len(c.allowed) > 0 && c.allowed[c.lineOf(pos)]
}

func (c *checker) readDirectives(f *ast.File) {
	var code map[line]bool
	for _, group := range f.Comments {
		for _, comment := range group.List {
			m := directivePattern.FindStringSubmatch(comment.Text)
			if m == nil {
				continue
			}
			word, rest := strings.ToLower(m[1]), m[2]
			exact := strings.HasPrefix(comment.Text, "//minigame:"+word)
			var problem string
			switch {
			case exact && word == "deterministic" && rest == "":
				c.marked = true
			case exact && word == "allow" && rest != "":
				if code == nil {
					code = c.codeLines(f)
				}
				at := c.lineOf(comment.Pos())
				if !code[at] {
					at.number++
				}
				c.allowed[at] = true
			case exact && word == "wire":
				// wiregen reads and checks this one.
			case word == "deterministic" && (exact || rest == ""):
				problem = "this marks nothing: write exactly //minigame:deterministic, alone on its line"
			case word == "allow":
				problem = "this silences nothing: write //minigame:allow, a space and the reason"
			case exact && word != "":
				problem = fmt.Sprintf("unknown directive %q: there are //minigame:deterministic, //minigame:allow REASON and //minigame:wire", m[1])
			}
			if problem != "" {
				c.findings[finding{comment.Pos(), ruleDirective}] = problem
			}
		}
	}
}

// codeLines returns the lines of f on which a piece of syntax starts or ends.
func (c *checker) codeLines(f *ast.File) map[line]bool {
	lines := map[line]bool{}
	ast.Inspect(f, func(n ast.Node) bool {
		switch n.(type) {
		case nil, *ast.CommentGroup:
			return false
		}
		if n.Pos().IsValid() {
			lines[c.lineOf(n.Pos())] = true
			lines[c.lineOf(n.End()-1)] = true
		}
		return true
	})
	return lines
}
