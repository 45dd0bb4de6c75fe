package gogen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/layout"
)

// readBody writes the statements that read a value, which is zero so far, and check it.
func (g *generator) readBody(t *layout.Type, value string) {
	if t.Kind == layout.Struct {
		g.readFields(t, value)
	} else {
		g.readInPlace(t, value, t.Decl.Name)
	}
	if t.IsEnum() && t.Kind == layout.Int {
		g.checkEnum(t, unparen(value))
	}
	if t.Decl.Validate {
		g.Line("if $r.OK() {\n$r.Check(%q, %s())\n}", t.Decl.Name, selector(value, "Validate"))
	}
}

func (g *generator) readFields(t *layout.Type, value string) {
	for fields := t.Fields; len(fields) > 0; {
		// A batch is the fields between two places where the input may end.
		batch := fields
		if i := slices.IndexFunc(fields[1:], func(f layout.Field) bool { return f.MayEnd }); i >= 0 {
			batch = fields[:i+1]
		}
		fields = fields[len(batch):]
		if batch[0].MayEnd {
			g.Line("if $r.More() {")
		}
		g.readBatch(t, batch, value)
		if !batch[0].MayEnd {
			continue
		}
		if slices.ContainsFunc(batch, func(f layout.Field) bool { return f.Type.AlwaysContains(layout.Map) }) {
			g.Line("} else {")
			for _, f := range batch {
				g.makeMaps(f.Type, selector(value, f.Name))
			}
		}
		g.Line("}")
	}
}

// readBatch reads fields of t. For single bytes in a row, it checks the input's length once.
func (g *generator) readBatch(t *layout.Type, fields []layout.Field, value string) {
	for len(fields) > 0 {
		n := 0
		for n < len(fields) && g.isUncheckedByte(fields[n].Type) {
			n++
		}
		if n < 2 {
			g.read(fields[0].Type, selector(value, fields[0].Name), t.Decl.Name+"."+fields[0].Name)
			fields = fields[1:]
			continue
		}
		g.Line("if $row := $r.Row(%d); len($row) == %[1]d {", n)
		for i, f := range fields[:n] {
			b := g.sprintf("$row[%d]", i)
			if f.Type.Kind == layout.Bool {
				b += " != 0"
			} else if f.Type.Decl != nil || f.Type.Signed {
				b = g.typeString(f.Type.Go) + "(" + b + ")"
			}
			g.Line("%s = %s", selector(value, f.Name), b)
		}
		g.Line("}")
		fields = fields[n:]
	}
}

// isUncheckedByte reports whether t is one byte, and needs no check.
func (g *generator) isUncheckedByte(t *layout.Type) bool {
	return (isOneByte(t) || t.Kind == layout.Bool) && t.Low == "" && g.funcs[t].read == ""
}

// makeMaps makes the maps of a value that was not sent, as a step may write to them.
func (g *generator) makeMaps(t *layout.Type, value string) {
	g.loops++
	defer func() { g.loops-- }()
	switch {
	case !t.AlwaysContains(layout.Map):
	case t.Kind == layout.Map:
		g.Line("%s = %s{}", value, g.typeString(t.Go))
	case t.Kind == layout.Array:
		i := g.loopVar("i")
		g.Line("for %s := range %s {", i, value)
		g.makeMaps(t.Elem, value+"["+i+"]")
		g.Line("}")
	default:
		for _, f := range t.Fields {
			g.makeMaps(f.Type, selector(value, f.Name))
		}
	}
}

func (g *generator) checkEnum(t *layout.Type, value string) {
	var cases []string
	for i, c := range t.Decl.Constants {
		switch {
		case i > 0 && c.Value == t.Decl.Constants[i-1].Value:
		case c.Go.Pkg() == g.pkg.Go:
			cases = append(cases, c.Go.Name())
		default:
			cases = append(cases, c.Value)
		}
	}
	g.Line("switch %s {\ncase %s:", value, strings.Join(cases, ", "))
	g.Line("default:\n$wire.Unknown($r, %q, %s)\n}", t.Decl.Name, value)
}

// read writes the statements that read a nested value. name is for the text of a failure.
func (g *generator) read(t *layout.Type, value, name string) {
	if f := g.funcs[t].read; f != "" {
		g.Line("%s($r, %s)", f, addressOf(value))
	} else {
		g.readInPlace(t, value, name)
	}
}

func (g *generator) readInPlace(t *layout.Type, value, name string) {
	g.loops++
	defer func() { g.loops-- }()
	switch t.Kind {
	case layout.Bool:
		g.Line("%s = %s", unparen(value), g.convert(t, g.sprintf("$r.Bool()")))
	case layout.Int, layout.Float:
		g.Line("%s = %s", unparen(value), g.number(t, name))
	case layout.String:
		g.Line("%s = %s", unparen(value), g.convert(t, g.sprintf("$r.String(%q, %d)", name, t.Limit)))
	case layout.Bytes:
		g.Line("%s = $r.Bytes(%q, %d)", unparen(value), name, t.Limit)
	case layout.Array:
		g.readElements(t, value, indexable(t, value)+"[:]", name)
	case layout.Slice:
		n := g.loopVar("n")
		g.Line("if %s := $r.Elements(%q, %d, %d); %[1]s > 0 {", n, name, t.Elem.MinSize(), t.Limit)
		g.Line("%s = make(%s, %s)", unparen(value), g.typeString(t.Go), n)
		g.readElements(t, value, unparen(value), name)
		g.Line("}")
	case layout.Map:
		g.readMap(t, value, name)
	case layout.Pointer:
		p := g.loopVar("p")
		g.Line("if $r.Optional(%d) {", t.Elem.MinSize())
		g.Line("%s := new(%s)", p, g.typeString(t.Elem.Go))
		g.read(t.Elem, "(*"+p+")", name)
		g.Line("%s = %s\n}", unparen(value), p)
	case layout.Union:
		g.readUnion(t, value)
	case layout.Custom:
		g.Line("$r.Nested(%q, %s)", name, selector(value, t.Decoder))
	}
}

// convert converts an expression of t's underlying type to t.
func (g *generator) convert(t *layout.Type, expression string) string {
	if t.Decl == nil {
		return expression
	}
	return g.typeString(t.Go) + "(" + expression + ")"
}

// number returns the expression that reads a number.
func (g *generator) number(t *layout.Type, name string) string {
	read, converted := g.sprintf("$r.%s()", t.Primitive()), t.Decl == nil && t.Bits == t.WireBits()
	switch {
	case t.PerUnit != 0:
		read, converted = g.sprintf("$wire.Steps[%s]($r, %d)", g.typeString(t.Go), t.PerUnit), true
	case t.Varint && t.Signed && (t.PlatformSized || t.Bits < t.WireBits()):
		read = g.sprintf("$wire.Zigzag[int%d]($r.Uvarint%[1]d())", t.WireBits())
	case t.Varint && t.Signed:
		read, converted = g.sprintf("$wire.Zigzag[%s]($r.Uvarint%d())", g.typeString(t.Go), t.Bits), true
	case t.Signed && t.PlatformSized:
		read = g.sprintf("int64($r.Uint64())")
	case t.Signed:
		read, converted = g.sprintf("%s($r.Uint%d())", g.typeString(t.Go), t.Bits), true
	}
	if t.Low != "" {
		read = g.sprintf("$wire.InRange($r, %q, %s, %s, %s)", name, read, t.Low, t.High)
	}
	switch {
	case t.PlatformSized:
		return g.sprintf("$wire.Narrow[%s]($r, %s)", g.typeString(t.Go), read)
	case converted:
		return read
	}
	return fmt.Sprintf("%s(%s)", g.typeString(t.Go), read)
}

func (g *generator) readElements(t *layout.Type, value, slice, name string) {
	if isOneByte(t.Elem) && g.isUncheckedByte(t.Elem) {
		g.Line("$wire.ReadEach($r, %s)", slice)
		return
	}
	i := g.loopVar("i")
	g.Line("for %s := range %s {", i, unparen(value))
	g.read(t.Elem, indexable(t, value)+"["+i+"]", name)
	g.Line("}")
}

func (g *generator) readMap(t *layout.Type, value, name string) {
	n, key, entry := g.loopVar("n"), g.loopVar("key"), g.loopVar("entry")
	g.Line("{\n%s := $r.Elements(%q, %d, %d)", n, name, t.EntrySize(), t.Limit)
	g.Line("%s = make(%s, %s)", unparen(value), g.typeString(t.Go), n)
	g.Line("for range %s {", n)
	g.Line("var %s %s", key, g.typeString(t.Key.Go))
	g.read(t.Key, key, name)
	g.Line("var %s %s", entry, g.typeString(t.Elem.Go))
	g.read(t.Elem, entry, name)
	g.Line("%s[%s] = %s\n}", value, key, entry)
	g.Line("if len(%s) != %s {\n$r.RepeatedKey(%q)\n}\n}", unparen(value), n, name)
}

func (g *generator) readUnion(t *layout.Type, value string) {
	g.Line("switch $tag := $r.Uvarint32(); $tag {\ncase 0:")
	for _, m := range t.Members {
		g.Line("case %d:\nif $r.Claim(%d) {", m.Tag, m.Type.MinSize())
		g.Line("var $member %s", g.typeString(m.Type.Go))
		g.read(m.Type, g.local("member"), m.Type.Decl.Name)
		if m.Pointer {
			g.Line("%s = &$member\n}", unparen(value))
		} else {
			g.Line("%s = $member\n}", unparen(value))
		}
	}
	g.Line("default:\n$wire.Unknown($r, %q, $tag)\n}", t.Decl.Name)
}
