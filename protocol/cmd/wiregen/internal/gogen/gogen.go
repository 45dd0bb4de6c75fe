// Package gogen writes a package's codecs in Go.
package gogen

import (
	"fmt"
	"go/format"
	"go/types"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/code"
	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/layout"
)

const (
	wirePath      = "github.com/minigame/minigame/protocol/wire"
	frameworkPath = "github.com/minigame/minigame/framework"
)

type generator struct {
	code.Lines
	pkg     *layout.Package
	names   code.Names        // of the package, its imports and the generated variables
	imports map[string]string // name by path
	locals  map[string]string
	// funcs has the names of the functions that append and read each nested type.
	funcs map[*layout.Type]funcs
	// loops counts the loops and blocks around the line being written, to number their variables.
	loops int
	depth string // how the function being written names its depth of nesting
}

type funcs struct{ append, read string }

// Generate returns the text of [layout.GoFile].
func Generate(pkg *layout.Package) ([]byte, error) {
	g := &generator{
		pkg: pkg, imports: map[string]string{}, locals: map[string]string{}, funcs: map[*layout.Type]funcs{},
		names: code.Reserve(strings.Join(slices.Concat(pkg.Go.Scope().Names(), types.Universe.Names()), " ")),
	}
	all := g.typesNeedingCode()
	for _, t := range all {
		for _, part := range t.Parts() {
			g.nameFuncs(part)
		}
	}
	g.rules()
	for _, t := range all {
		if t.Decl != nil && t.Decl.Default == t {
			g.methods(t)
		}
		if _, ok := g.funcs[t]; ok {
			g.functions(t)
		}
	}
	g.guards(layout.Reachable(slices.Concat(pkg.Roots, all)...))

	text := fmt.Sprintf("%s\n\npackage %s\n\n%s\n%s", code.Header, pkg.Go.Name(), g.importBlock(), g.String())
	formatted, err := format.Source([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("a fault of wiregen's own: its Go code does not parse: %w", err)
	}
	return formatted, nil
}

// typesNeedingCode returns the types that need Go code: the roots that are not handwritten,
// what they use, and the default layout of each such type of the package.
func (g *generator) typesNeedingCode() []*layout.Type {
	from := slices.DeleteFunc(slices.Clone(g.pkg.Roots), func(t *layout.Type) bool { return t.Decl.Handwritten })
	for {
		all := layout.Reachable(from...)
		from = slices.Clone(all)
		for _, t := range all {
			if t.Decl != nil && t.Decl.Local && !slices.Contains(from, t.Decl.Default) {
				from = append(from, t.Decl.Default)
			}
		}
		if len(from) == len(all) {
			return all
		}
	}
}

// nameFuncs names the append and read functions of a nested type, if it needs any.
func (g *generator) nameFuncs(t *layout.Type) {
	if _, named := g.funcs[t]; named || t.Decl == nil {
		return
	}
	var f funcs
	if t.IsComposite() {
		f.append = g.names.WithNumber("wireAppend" + code.Upper(t.Decl.Name))
	}
	if t.IsComposite() || t.IsEnum() || t.Decl.Validate {
		f.read = g.names.WithNumber("wireRead" + code.Upper(t.Decl.Name))
		g.funcs[t] = f
	}
}

// local returns a name for a variable that shadows nothing in the package.
func (g *generator) local(want string) string {
	if g.locals[want] == "" {
		g.locals[want] = g.names.WithUnderscores(want)
	}
	return g.locals[want]
}

// loopVar is local for a variable of a loop or block that may be inside another.
func (g *generator) loopVar(want string) string {
	if g.loops > 1 {
		want = fmt.Sprint(want, g.loops)
	}
	return g.local(want)
}

// Line adds a line in which $name stands for a variable, or for the package wire or
// framework, under whatever name it has in this file.
func (g *generator) Line(format string, args ...any) { g.Lines.Line(g.expand(format), args...) }

// sprintf is Sprintf with the $names of Line.
func (g *generator) sprintf(format string, args ...any) string {
	return fmt.Sprintf(g.expand(format), args...)
}

func (g *generator) expand(format string) string {
	paths := map[string]string{"wire": wirePath, "framework": frameworkPath, "cmp": "cmp", "slices": "slices"}
	return variable.ReplaceAllStringFunc(format, func(name string) string {
		name = name[1:]
		if paths[name] != "" {
			return g.imported(paths[name], name)
		}
		return g.local(name)
	})
}

var variable = regexp.MustCompile(`\$[a-z]+`)

func (g *generator) imported(path, name string) string {
	if g.imports[path] == "" {
		g.imports[path] = g.names.WithNumber(name)
	}
	return g.imports[path]
}

func (g *generator) qualifier(p *types.Package) string {
	if p == g.pkg.Go {
		return ""
	}
	return g.imported(p.Path(), p.Name())
}

func (g *generator) typeString(t types.Type) string { return types.TypeString(t, g.qualifier) }

func (g *generator) importBlock() string {
	if len(g.imports) == 0 {
		return ""
	}
	var standard, others string
	for _, p := range slices.Sorted(maps.Keys(g.imports)) {
		line := fmt.Sprintf("%q\n", p)
		if g.imports[p] != path.Base(p) {
			line = g.imports[p] + " " + line
		}
		if first, _, _ := strings.Cut(p, "/"); strings.Contains(first, ".") {
			others += line
		} else {
			standard += line
		}
	}
	return "import (\n" + standard + "\n" + others + ")\n"
}
