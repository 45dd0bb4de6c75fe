package csgen

import (
	"fmt"
	"html"
	"strings"

	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/code"
	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/layout"
)

// doc writes a comment as XML documentation.
func (g *generator) doc(comment string) {
	lines := code.CommentLines(strings.NewReplacer("&#39;", "'", "&#34;", `"`).Replace(html.EscapeString(comment)))
	if len(lines) == 1 {
		g.Line("/// <summary>%s</summary>", lines[0])
	} else if len(lines) > 1 {
		g.Line("/// <summary>")
		for _, line := range lines {
			g.Line("%s", strings.TrimSpace("/// "+line))
		}
		g.Line("/// </summary>")
	}
}

func (g *generator) declare(t *layout.Type) {
	if t.Kind == layout.Union {
		g.Blank()
		g.doc(t.Decl.Doc)
		g.Line("%s interface %s { }", g.access, g.names[t.Decl])
	}
	if t.Kind == layout.Int && len(t.Decl.Constants) > 0 {
		g.constants(t)
	}
	if g.classes[t.Decl] != "" {
		g.class(t)
	}
}

// constants writes an enum or, for a type that allows other values too, a static class.
func (g *generator) constants(t *layout.Type) {
	name := g.names[t.Decl]
	g.Blank()
	g.doc(t.Decl.Doc)
	form := "%s = %s,"
	if t.IsEnum() {
		g.block("%s enum %s : %s", g.access, name, number(t, t.Bits))
	} else {
		g.block("%s static class %s", g.access, name)
		form = "public const " + number(t, t.Bits) + " %s = %s;"
	}
	taken := code.Reserve(reservedMembers + " " + name)
	for _, c := range t.Decl.Constants {
		g.doc(c.Doc)
		g.Line(form, taken.WithUnderscores(code.Upper(c.Go.Name())), c.Value)
	}
	g.Close("}")
}

// enumValues writes the table that an enum's values are checked against.
func (g *generator) enumValues(t *layout.Type) {
	var values []string
	for _, c := range t.Decl.Constants {
		values = append(values, c.Value)
	}
	g.Blank()
	g.Line("private static readonly %s[] ValuesOf%s = { %s };", number(t, t.WireBits()), g.suffixes[t], strings.Join(values, ", "))
}

func (g *generator) class(t *layout.Type) {
	d, class := t.Decl, g.classes[t.Decl]
	var bases string
	if len(g.bases[d]) > 0 {
		bases = " : " + strings.Join(g.bases[d], ", ")
	}
	g.Blank()
	g.doc(d.Doc)
	g.block("%s sealed partial class %s%s", g.access, class, bases)
	if t.Kind != layout.Struct {
		g.field(g.underlying(t), "Value", g.underlyingZero(t))
	}
	for i, f := range t.Fields {
		g.doc(f.Doc)
		g.field(g.typeOf(f.Type), g.fields[d][i], g.zero(f.Type))
	}
	if d.ForClients() && d.Local {
		g.Blank()
		if d.HasOpcode {
			g.Line("public ushort Opcode => %d;", d.Opcode)
		}
		g.Line("public byte[] Encode() => global::%s.Codec.Encode%s(this);", g.namespace, class)
		g.Line("public static %s Decode(%s data) => global::%s.Codec.Decode%[1]s(data);", class, segment, g.namespace)
	}
	g.Close("}")
}

func (g *generator) field(typeName, name, zero string) {
	if zero == "default" {
		g.Line("public %s %s;", typeName, name)
	} else {
		g.Line("public %s %s = %s;", typeName, name, zero)
	}
}

// isClass reports whether a nested value of t is an object of its class. Most named
// types that are no struct are nested as their underlying type.
func isClass(t *layout.Type) bool {
	return t.Kind == layout.Struct || t.Recursive && t.Kind != layout.Union
}

func isValueType(t *layout.Type) bool {
	return t.Kind == layout.Bool || t.Kind == layout.Int || t.Kind == layout.Float
}

func (g *generator) typeOf(t *layout.Type) string {
	if isClass(t) {
		return g.classes[t.Decl]
	}
	return g.underlying(t)
}

func (g *generator) underlying(t *layout.Type) string {
	switch t.Kind {
	case layout.Bool:
		return "bool"
	case layout.Int, layout.Float:
		if t.IsEnum() {
			return g.names[t.Decl]
		}
		return number(t, t.Bits)
	case layout.String:
		return "string"
	case layout.Array:
		return g.typeOf(t.Elem) + "[]"
	case layout.Slice:
		return "List<" + g.typeOf(t.Elem) + ">"
	case layout.Map:
		return "Dictionary<" + g.typeOf(t.Key) + ", " + g.typeOf(t.Elem) + ">"
	case layout.Pointer:
		return g.typeOf(t.Elem) + "?"
	case layout.Union:
		return g.names[t.Decl] + "?"
	}
	return "byte[]"
}

// number returns the C# type of a number like t that has so many bits.
func number(t *layout.Type, bits int) string {
	switch {
	case t.Kind == layout.Float:
		return map[int]string{32: "float", 64: "double"}[bits]
	case t.Signed:
		return map[int]string{8: "sbyte", 16: "short", 32: "int", 64: "long"}[bits]
	}
	return map[int]string{8: "byte", 16: "ushort", 32: "uint", 64: "ulong"}[bits]
}

// zero returns an expression for a new zero value. Only what is optional is null.
func (g *generator) zero(t *layout.Type) string {
	if isClass(t) {
		return "new " + g.typeOf(t) + "()"
	}
	return g.underlyingZero(t)
}

func (g *generator) underlyingZero(t *layout.Type) string {
	switch t.Kind {
	case layout.String:
		return `""`
	case layout.Bytes, layout.Custom:
		return "global::System.Array.Empty<byte>()"
	case layout.Array:
		if isValueType(t.Elem) {
			return fmt.Sprintf("new %s[%d]", g.typeOf(t.Elem), t.Len)
		}
		return fmt.Sprintf("global::%s.Runtime.WireReader.Array<%s>(%d, () => %s)", g.namespace, g.typeOf(t.Elem), t.Len, g.zero(t.Elem))
	case layout.Slice, layout.Map:
		return "new " + g.underlying(t) + "()"
	}
	return "default"
}
