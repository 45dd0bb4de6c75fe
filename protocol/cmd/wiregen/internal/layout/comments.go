package layout

import (
	"go/ast"
	"go/token"
	"regexp"
	"strings"
)

const directivePrefix = "//minigame:wire"

// nearDirective also matches near misses, which would otherwise leave a type
// without a codec and say nothing.
var nearDirective = regexp.MustCompile(`(?i)^(?://|/\*)\s*minigame\s*:\s*wire`)

// otherDirective matches any minigame directive. Above a type, one that is not detvet's
// is a misspelling of ours.
var otherDirective = regexp.MustCompile(`^//minigame:(\w+)`)

func isMisspelt(comment string) bool {
	m := otherDirective.FindStringSubmatch(comment)
	return m != nil && m[1] != "allow" && m[1] != "deterministic"
}

// annotations are the doc comments and directives of some files, by the position of the
// name that they belong to.
type annotations struct {
	docs       map[token.Pos]string
	directives map[token.Pos]Directive
	marked     []*ast.TypeSpec // in the order of the source
}

func (b *builder) readAnnotations(files []*ast.File) *annotations {
	n := &annotations{docs: map[token.Pos]string{}, directives: map[token.Pos]Directive{}}
	for _, file := range files {
		owners := map[*ast.CommentGroup]*ast.TypeSpec{}
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.GenDecl); ok {
				n.readDocs(decl, owners)
			}
		}
		for _, group := range file.Comments {
			for _, c := range group.List {
				if nearDirective.MatchString(c.Text) || owners[group] != nil && isMisspelt(c.Text) {
					b.readDirective(n, c, owners[group])
				}
			}
		}
	}
	return n
}

// readDocs also notes in owners which type each comment stands above.
func (n *annotations) readDocs(decl *ast.GenDecl, owners map[*ast.CommentGroup]*ast.TypeSpec) {
	doc := func(own *ast.CommentGroup) *ast.CommentGroup {
		if decl.Lparen.IsValid() {
			return own
		}
		return decl.Doc
	}
	note := func(above, beside *ast.CommentGroup, names ...*ast.Ident) {
		for _, name := range names {
			n.docs[name.Pos()] = above.Text() + beside.Text()
		}
	}
	ast.Inspect(decl, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.TypeSpec:
			owners[doc(node.Doc)] = node
			note(doc(node.Doc), node.Comment, node.Name)
		case *ast.ValueSpec:
			note(doc(node.Doc), node.Comment, node.Names...)
			return false
		case *ast.Field:
			note(node.Doc, node.Comment, node.Names...)
		}
		return true
	})
}

func (b *builder) readDirective(n *annotations, c *ast.Comment, owner *ast.TypeSpec) {
	rest, exact := strings.CutPrefix(c.Text, directivePrefix)
	d, err := parseDirective(rest)
	switch {
	case !exact || rest != "" && rest[0] != ' ' && rest[0] != '\t':
		b.report(c.Pos(), "this marks nothing: write exactly %s, then a space before any option", directivePrefix)
	case owner == nil:
		b.report(c.Pos(), "this marks nothing: put it on the line just above one type, outside any function")
	case err != nil:
		b.report(c.Pos(), "%v", err)
	case n.directives[owner.Name.Pos()].Marked:
		b.report(c.Pos(), "%s has two directives: put all options on one line", owner.Name)
	default:
		n.directives[owner.Name.Pos()] = d
		n.marked = append(n.marked, owner)
	}
}
