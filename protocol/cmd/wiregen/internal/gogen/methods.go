package gogen

import (
	"slices"
	"strings"

	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/layout"
)

// methods writes Opcode, Append and Decode for a type of the package.
func (g *generator) methods(t *layout.Type) {
	d := t.Decl
	if d.HasOpcode && !d.Handwritten {
		g.Line("// Opcode returns the opcode of the message that carries the type.")
		g.Line("func (%s) Opcode() uint16 { return %d }\n", d.Name, d.Opcode)
	}
	if d.HasMethods {
		return
	}
	g.Line("// Append appends $m to $dst.")
	g.Line("func ($m %s) Append($dst []byte) []byte {", d.Name)
	if f := g.funcs[t].append; f != "" {
		g.Line("return %s($dst, &$m%s)", f, depthArgument(t, "0"))
	} else {
		g.depth = "0"
		g.appendBody(t, g.local("m"))
	}
	g.Line("}\n")

	if d.Extensible {
		g.Line("// Decode reads $m from $data, and ignores fields that a later version has added.")
	} else {
		g.Line("// Decode reads $m from $data, all of it.")
	}
	g.Line("// After an error, $m is as it was.")
	g.Line("func ($m *%s) Decode($data []byte) error {", d.Name)
	g.Line("$r := $wire.NewReader($data)")
	g.Line("var $v %s", d.Name)
	if f := g.funcs[t].read; f != "" {
		g.Line("%s($r, &$v)", f)
	} else {
		g.readBody(t, g.local("v"))
	}
	if d.Extensible {
		g.Line("if $err := $r.Err(); $err != nil {")
	} else {
		g.Line("if $err := $r.End(); $err != nil {")
	}
	g.Line("return $err\n}")
	g.Line("*$m = $v")
	g.Line("return nil\n}\n")
}

// functions writes the append and read functions that other types call for a nested t.
func (g *generator) functions(t *layout.Type) {
	f, value := g.funcs[t], g.sprintf("(*$v)")
	if f.append != "" {
		g.Line("func %s($dst []byte, $v *%s%s) []byte {", f.append, g.typeString(t.Go), depthArgument(t, g.sprintf("$depth $wire.Depth")))
		if t.Recursive {
			g.Line("$depth = $depth.Deeper()")
		}
		g.depth = g.local("depth")
		g.appendBody(t, value)
		g.Line("}\n")
	}
	g.Line("func %s($r *$wire.Reader, $v *%s) {", f.read, g.typeString(t.Go))
	if t.Recursive {
		g.Line("if !$r.Enter() {\nreturn\n}")
	}
	g.readBody(t, value)
	if t.Recursive {
		g.Line("$r.Leave()")
	}
	g.Line("}\n")
}

// depthArgument returns ", depth" if the function that appends t counts its depth.
func depthArgument(t *layout.Type, depth string) string {
	if slices.ContainsFunc(layout.Reachable(t), func(t *layout.Type) bool { return t.Recursive }) {
		return ", " + depth
	}
	return ""
}

// A value is the text of an addressable expression. One behind a pointer p is "(*p)",
// which these functions simplify.

func pointee(value string) (pointer string, ok bool) {
	if strings.HasPrefix(value, "(*") && strings.IndexByte(value, ')') == len(value)-1 {
		return value[2 : len(value)-1], true
	}
	return "", false
}

func unparen(value string) string {
	if pointer, ok := pointee(value); ok {
		return "*" + pointer
	}
	return value
}

func addressOf(value string) string {
	if pointer, ok := pointee(value); ok {
		return pointer
	}
	return "&" + value
}

// indexable returns what to put before an index into a value of type t.
func indexable(t *layout.Type, value string) string {
	if pointer, ok := pointee(value); ok && t.Kind == layout.Array {
		return pointer
	}
	return value
}

func selector(value, name string) string {
	if pointer, ok := pointee(value); ok {
		return pointer + "." + name
	}
	return value + "." + name
}
