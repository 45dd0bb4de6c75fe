package gogen

import (
	"go/types"
	"reflect"
	"strconv"

	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/layout"
)

// guards writes declarations that stop compiling when one of the types changes.
func (g *generator) guards(all []*layout.Type) {
	const advice = `// A compiler error here means that %s has changed: run "go generate".`
	const hint = "oldFieldsRunGoGenerate" // which the compiler's error shows
	seen := map[*layout.Decl]bool{}
	for _, t := range all {
		named, ok := types.Unalias(t.Go).(*types.Named)
		if !ok || seen[t.Decl] || t.Kind == layout.Custom || t.Kind == layout.Union {
			continue
		}
		seen[t.Decl] = true
		name := g.typeString(t.Go)
		g.Line(advice, named.Obj().Name())
		s, isStruct := named.Underlying().(*types.Struct)
		switch {
		case isStruct && (t.Decl.InModule || hasWireTag(s)):
			// An assignment compares the tags too.
			g.Line("func _() {\ntype %s = %s", g.local(hint), g.structType(s, true))
			g.Line("var _ %s = %s{}\n}\n", g.local(hint), name)
		case isStruct:
			// A conversion does not, so a library may change its other tags.
			g.Line("var _ = %s(%s{})\n", g.structType(s, false), name)
		default:
			// Through a pointer, a conversion needs the very same underlying type.
			g.Line("var _ = (*%s)((*%s)(nil))\n", g.typeString(named.Underlying()), name)
		}
	}
	for _, alias := range g.pkg.Aliases {
		g.Line(advice, alias.Obj().Name())
		g.Line("var _ *%s = (*%s)(nil)\n", g.typeString(types.Unalias(alias)), g.typeString(alias))
	}
}

func hasWireTag(s *types.Struct) bool {
	for i := range s.NumFields() {
		if _, found := reflect.StructTag(s.Tag(i)).Lookup("wire"); found {
			return true
		}
	}
	return false
}

// structType spells s with a line for each field.
func (g *generator) structType(s *types.Struct, withTags bool) string {
	if s.NumFields() == 0 {
		return "struct{}"
	}
	text := "struct {\n"
	for i := range s.NumFields() {
		if !s.Field(i).Embedded() {
			text += s.Field(i).Name() + " "
		}
		text += g.typeString(s.Field(i).Type())
		switch tag := s.Tag(i); {
		case tag == "" || !withTags:
		case strconv.CanBackquote(tag):
			text += " `" + tag + "`"
		default:
			text += " " + strconv.QuoteToASCII(tag)
		}
		text += "\n"
	}
	return text + "}"
}
