package csgen

import (
	"fmt"

	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/layout"
)

// write returns the expression that writes a nested value with the WireWriter w.
func (g *generator) write(t *layout.Type, value string) string {
	if t.Decl != nil && t.IsComposite() {
		return fmt.Sprintf("Write%s(w, %s)", g.suffixes[t], value)
	}
	return g.writeInPlace(t, value)
}

// writeClass is write for an object of t's class.
func (g *generator) writeClass(t *layout.Type, value string) string {
	if isClass(t) {
		return g.write(t, value)
	}
	return g.write(t, value+".Value")
}

func (g *generator) writeInPlace(t *layout.Type, value string) string {
	each := func(t *layout.Type) string { return "e => " + g.write(t, "e") }
	switch t.Kind {
	case layout.Bool:
		return "w.Bool(" + value + ")"
	case layout.Int, layout.Float:
		if t.IsEnum() {
			value = "(" + number(t, t.Bits) + ")" + value
		}
		if t.PerUnit != 0 {
			return fmt.Sprintf("w.Steps(%s, %d)", g.checked(t, "w", value), t.PerUnit)
		}
		return fmt.Sprintf("w.%s(%s)", t.Primitive(), g.checked(t, "w", value))
	case layout.String:
		return fmt.Sprintf("w.Text(%s, %d)", value, t.Limit)
	case layout.Array:
		return fmt.Sprintf("w.Array(%s, %d, %s)", value, t.Len, each(t.Elem))
	case layout.Slice:
		return fmt.Sprintf("w.List(%s, %d, %s)", value, t.Limit, each(t.Elem))
	case layout.Map:
		return fmt.Sprintf("w.Map(%s, %d, %s, %s)", value, t.Limit, each(t.Key), each(t.Elem))
	case layout.Pointer:
		if isValueType(t.Elem) {
			return fmt.Sprintf("w.OptionalValue(%s, %s)", value, each(t.Elem))
		}
		return fmt.Sprintf("w.Optional(%s, %s)", value, each(t.Elem))
	}
	return fmt.Sprintf("w.Bytes(%s, %d)", value, t.Limit)
}

// checked has the reader or the writer check a number against its enum or its range.
func (g *generator) checked(t *layout.Type, checker, value string) string {
	typeName := number(t, t.WireBits())
	suffix := map[string]string{"float": "f", "double": "d"}[typeName]
	switch {
	case t.IsEnum():
		return fmt.Sprintf("%s.OneOf<%s>(%s, ValuesOf%s, %q)", checker, typeName, value, g.suffixes[t], g.names[t.Decl])
	case t.Low != "":
		return fmt.Sprintf("%s.InRange<%s>(%s, %s, %s)", checker, typeName, value, t.Low+suffix, t.High+suffix)
	}
	return value
}

func (g *generator) writeMethod(t *layout.Type) {
	g.Blank()
	g.block("private static void Write%s(WireWriter w, %s value)", g.suffixes[t], g.typeOf(t))
	if isClass(t) {
		g.Line("w.NotNull(value);")
	}
	if t.Recursive {
		g.Line("w.Enter();")
	}
	switch {
	case t.Kind == layout.Struct:
		for i, f := range t.Fields {
			field := g.fields[t.Decl][i]
			if f.Trim {
				g.Line("w.MayEnd();")
			}
			g.Line(`w.At("%s.%s");`, g.names[t.Decl], field)
			g.Line("%s;", g.write(f.Type, "value."+field))
		}
	case t.Kind == layout.Union:
		g.block("switch (value)")
		g.Line("case null: w.Uvarint32(0); break;")
		for _, m := range t.Members {
			g.Line("case %s member: w.Uvarint32(%d); %s; break;", g.classes[m.Type.Decl], m.Tag, g.writeClass(m.Type, "member"))
		}
		g.Line(`default: throw w.Refuse("is no member of %s");`, g.names[t.Decl])
		g.Close("}")
	case isClass(t):
		g.Line("%s;", g.writeInPlace(t, "value.Value"))
	default:
		g.Line("%s;", g.writeInPlace(t, "value"))
	}
	if t.Recursive {
		g.Line("w.Leave();")
	}
	g.Close("}")
}

// read returns the expression that reads a nested value with the WireReader r.
func (g *generator) read(t *layout.Type) string {
	if t.Decl != nil && t.IsComposite() {
		return "Read" + g.suffixes[t] + "(r)"
	}
	return g.readInPlace(t)
}

// readClass is read for an object of t's class.
func (g *generator) readClass(t *layout.Type) string {
	if isClass(t) {
		return g.read(t)
	}
	return fmt.Sprintf("new %s { Value = %s }", g.classes[t.Decl], g.read(t))
}

func (g *generator) readInPlace(t *layout.Type) string {
	switch t.Kind {
	case layout.Bool:
		return "r.Bool()"
	case layout.Int, layout.Float:
		return g.readNumber(t)
	case layout.String:
		return fmt.Sprintf("r.Text(%d)", t.Limit)
	case layout.Array:
		return fmt.Sprintf("WireReader.Array<%s>(%d, () => %s)", g.typeOf(t.Elem), t.Len, g.read(t.Elem))
	case layout.Slice:
		return fmt.Sprintf("r.List<%s>(%d, %d, () => %s)", g.typeOf(t.Elem), t.Elem.MinSize(), t.Limit, g.read(t.Elem))
	case layout.Map:
		return fmt.Sprintf("r.Map<%s, %s>(%d, %d, () => %s, () => %s)", g.typeOf(t.Key), g.typeOf(t.Elem), t.EntrySize(), t.Limit, g.read(t.Key), g.read(t.Elem))
	case layout.Pointer:
		return fmt.Sprintf("r.Optional(%d) ? %s : null", t.Elem.MinSize(), g.read(t.Elem))
	}
	return fmt.Sprintf("r.Bytes(%d)", t.Limit)
}

func (g *generator) readNumber(t *layout.Type) string {
	read := "r." + t.Primitive() + "()"
	if t.PerUnit != 0 {
		read = fmt.Sprintf("(%s)r.Steps(%d)", number(t, t.Bits), t.PerUnit)
	}
	read = g.checked(t, "r", read)
	if t.IsEnum() || t.Bits != t.WireBits() {
		return "(" + g.underlying(t) + ")" + read
	}
	return read
}

func (g *generator) readMethod(t *layout.Type) {
	g.Blank()
	g.block("private static %s Read%s(WireReader r)", g.typeOf(t), g.suffixes[t])
	if t.Recursive {
		g.Line("r.Enter();")
	}
	result := "value"
	switch {
	case t.Kind == layout.Struct:
		g.Line("var value = %s;", g.zero(t))
		for i, f := range t.Fields {
			if f.MayEnd {
				g.Line("if (r.Remaining == 0) return value;")
			}
			g.Line("value.%s = %s;", g.fields[t.Decl][i], g.read(f.Type))
		}
	case t.Kind == layout.Union:
		g.Line("%s value = null;", g.typeOf(t))
		g.Line("uint tag = r.Uvarint32();")
		g.block("switch (tag)")
		g.Line("case 0: break;")
		for _, m := range t.Members {
			g.Line("case %d: r.Claim(%d); value = %s; break;", m.Tag, m.Type.MinSize(), g.readClass(m.Type))
		}
		g.Line(`default: throw r.Malformed($"{tag} is no %s");`, g.names[t.Decl])
		g.Close("}")
	case isClass(t):
		result = fmt.Sprintf("new %s { Value = %s }", g.typeOf(t), g.readInPlace(t))
	default:
		result = g.readInPlace(t)
	}
	if t.Recursive {
		result = "r.Leave(" + result + ")"
	}
	g.Line("return %s;", result)
	g.Close("}")
}
