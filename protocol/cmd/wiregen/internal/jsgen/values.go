package jsgen

import (
	"fmt"
	"slices"

	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/code"
	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/layout"
)

// write returns the expression that writes a value with the WireWriter w.
func (g *generator) write(t *layout.Type, value string) string {
	if t.Decl != nil && t.IsComposite() {
		return fmt.Sprintf("write%s(w, %s)", g.suffixes[t], value)
	}
	return g.writeInPlace(t, value)
}

func (g *generator) writeInPlace(t *layout.Type, value string) string {
	each := func(t *layout.Type) string { return "(e) => " + g.write(t, "e") }
	switch t.Kind {
	case layout.Bool:
		return "w.bool(" + value + ")"
	case layout.Int, layout.Float:
		return g.writeNumber(t, value)
	case layout.String:
		return fmt.Sprintf("w.text(%s, %d)", value, t.Limit)
	case layout.Array:
		return fmt.Sprintf("w.array(%s, %d, %s)", value, t.Len, each(t.Elem))
	case layout.Slice:
		return fmt.Sprintf("w.list(%s, %d, %s)", value, t.Limit, each(t.Elem))
	case layout.Map:
		return fmt.Sprintf("w.map(%s, %d, %s, %s)", value, t.Limit, each(t.Key), each(t.Elem))
	case layout.Pointer:
		return fmt.Sprintf("w.optional(%s, %s)", value, each(t.Elem))
	}
	return fmt.Sprintf("w.bytes(%s, %d)", value, t.Limit)
}

func (g *generator) writeNumber(t *layout.Type, value string) string {
	if t.Kind == layout.Float && t.Bits == 32 && (t.Low != "" || t.PerUnit != 0) {
		value = "w.single(" + value + ")"
	}
	switch {
	case t.IsEnum() && t.Bits == 64 && !isBigInt(t):
		value = fmt.Sprintf("BigInt(w.oneOf(%s, %s))", value, g.names[t.Decl])
	case t.IsEnum():
		value = fmt.Sprintf("w.oneOf(%s, %s)", value, g.names[t.Decl])
	case t.Low != "":
		value = fmt.Sprintf("w.inRange(%s, %s, %s)", value, literal(t, t.Low), literal(t, t.High))
	}
	if t.PerUnit != 0 {
		return fmt.Sprintf("w.steps(%s, %d)", value, t.PerUnit)
	}
	return fmt.Sprintf("w.%s(%s)", code.Lower(t.Primitive()), value)
}

func (g *generator) writeFunction(t *layout.Type) {
	g.Blank()
	g.doc("", "@param {WireWriter} w", "@param {"+g.names[t.Decl]+"} value")
	g.Open("function write%s(w, value) {", g.suffixes[t])
	if t.Recursive {
		g.Open("w.deeper(() => {")
	}
	switch t.Kind {
	case layout.Struct:
		g.writeFields(t)
	case layout.Union:
		g.Line("if (value === null) return w.uvarint32(0);")
		g.Open("switch (value.type) {")
		for _, m := range t.Members {
			g.Line(`case %q: w.uvarint32(%d); w.at("the value of %[1]s"); return %[3]s;`, g.names[m.Type.Decl], m.Tag, g.write(m.Type, "value.value"))
		}
		g.Line(`default: throw new TypeError("%s must be null, or {type, value} with the name of one of its members");`, g.names[t.Decl])
		g.Close("}")
	default:
		g.Line("%s;", g.writeInPlace(t, "value"))
	}
	if t.Recursive {
		g.Close("});")
	}
	g.Close("}")
}

func (g *generator) writeFields(t *layout.Type) {
	name := g.names[t.Decl]
	if len(t.Fields) == 0 {
		g.Line("w.fields(value, zero%s());", name)
		return
	}
	g.Line("const v = w.fields(value, zero%s());", name)
	for i, f := range t.Fields {
		field := g.fields[t.Decl][i]
		if f.Trim {
			g.Line("w.mayEnd();")
		}
		g.Line(`w.at("%s.%s");`, name, field)
		g.Line("%s;", g.write(f.Type, "v."+field))
	}
}

// read returns the expression that reads a value with the WireReader r.
func (g *generator) read(t *layout.Type) string {
	if t.Decl != nil && t.IsComposite() {
		return "read" + g.suffixes[t] + "(r)"
	}
	return g.readInPlace(t)
}

func (g *generator) readInPlace(t *layout.Type) string {
	switch t.Kind {
	case layout.Bool:
		return "r.bool()"
	case layout.Int, layout.Float:
		return g.readNumber(t)
	case layout.String:
		return fmt.Sprintf("r.text(%d)", t.Limit)
	case layout.Array:
		return fmt.Sprintf("r.array(%d, () => %s)", t.Len, g.read(t.Elem))
	case layout.Slice:
		return fmt.Sprintf("r.list(%d, %d, () => %s)", t.Elem.MinSize(), t.Limit, g.read(t.Elem))
	case layout.Map:
		return fmt.Sprintf("r.map(%d, %d, () => %s, () => %s)", t.EntrySize(), t.Limit, g.read(t.Key), g.read(t.Elem))
	case layout.Pointer:
		return fmt.Sprintf("r.optional(%d, () => %s)", t.Elem.MinSize(), g.read(t.Elem))
	}
	return fmt.Sprintf("r.bytes(%d)", t.Limit)
}

func (g *generator) readNumber(t *layout.Type) string {
	read := "r." + code.Lower(t.Primitive()) + "()"
	switch {
	case t.PerUnit != 0 && t.Bits == 32:
		read = fmt.Sprintf("Math.fround(r.steps(%d))", t.PerUnit)
	case t.PerUnit != 0:
		read = fmt.Sprintf("r.steps(%d)", t.PerUnit)
	case t.Kind == layout.Int && t.Bits == 64 && !isBigInt(t):
		read = "Number(" + read + ")"
	}
	switch {
	case t.IsEnum():
		return fmt.Sprintf("r.oneOf(%s, %s, %[2]q)", read, g.names[t.Decl])
	case t.Low != "":
		return fmt.Sprintf("r.inRange(%s, %s, %s)", read, literal(t, t.Low), literal(t, t.High))
	}
	return read
}

func (g *generator) readFunction(t *layout.Type) {
	g.Blank()
	g.doc("", "@param {WireReader} r", "@returns {"+g.names[t.Decl]+"}")
	if isEmpty(t) {
		g.Line("function read%s(r) { return r.nothing(); }", g.suffixes[t])
		return
	}
	g.Open("function read%s(r) {", g.suffixes[t])
	if t.Recursive {
		g.Open("return r.deeper(/** @returns {%s} */ () => {", g.names[t.Decl])
	}
	switch t.Kind {
	case layout.Struct:
		g.readFields(t)
	case layout.Union:
		g.Line("const tag = r.uvarint32();")
		g.Open("switch (tag) {")
		g.Line("case 0: return null;")
		for _, m := range t.Members {
			g.Line("case %d: r.claim(%d); return { type: %q, value: %s };", m.Tag, m.Type.MinSize(), g.names[m.Type.Decl], g.read(m.Type))
		}
		g.Line("default: return r.fail(`${tag} is no %s`);", g.names[t.Decl])
		g.Close("}")
	default:
		g.Line("return %s;", g.readInPlace(t))
	}
	if t.Recursive {
		g.Close("});")
	}
	g.Close("}")
}

func (g *generator) readFields(t *layout.Type) {
	if !slices.ContainsFunc(t.Fields, func(f layout.Field) bool { return f.MayEnd }) {
		g.returnObject(t, func(f layout.Field) string { return g.read(f.Type) })
		return
	}
	g.Line("const v = zero%s();", g.names[t.Decl])
	for i, f := range t.Fields {
		if f.MayEnd {
			g.Line("if (r.remaining === 0) return v;")
		}
		g.Line("v.%s = %s;", g.fields[t.Decl][i], g.read(f.Type))
	}
	g.Line("return v;")
}
