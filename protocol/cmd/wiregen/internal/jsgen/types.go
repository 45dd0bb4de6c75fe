package jsgen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/code"
	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/layout"
)

// plainText keeps a user's words from ending the comment, beginning a tag, or opening a
// block of code that would swallow the tags after it.
func plainText(comment string) []string {
	escape := strings.NewReplacer("*/", "*&#47;", "@", "&#64;", "`", "'")
	lines := code.CommentLines(comment)
	for i := range lines {
		lines[i] = escape.Replace(lines[i])
	}
	return lines
}

// doc writes a JSDoc comment.
func (g *generator) doc(comment string, tags ...string) {
	lines := plainText(comment)
	for _, tag := range tags {
		lines = append(lines, strings.Split(tag, "\n")...)
	}
	if len(lines) == 1 {
		g.Line("/** %s */", lines[0])
	} else if len(lines) > 1 {
		g.Line("/**")
		for _, line := range lines {
			g.Line("%s", strings.TrimRight(" * "+line, " "))
		}
		g.Line(" */")
	}
}

func tagged(name, valueType string) string {
	return fmt.Sprintf("{type: %q, value: %s}", name, valueType)
}

func oneOf(types []string) string { return strings.Join(types, "\n  | ") }

func isEmpty(t *layout.Type) bool { return t.Kind == layout.Struct && len(t.Fields) == 0 }

// declare writes a type, and its constants.
func (g *generator) declare(t *layout.Type) {
	name := g.names[t.Decl]
	g.Blank()
	switch {
	case isEmpty(t):
		g.doc(t.Decl.Doc, "@typedef {Record<string, never>} "+name)
	case t.Kind == layout.Struct:
		tags := []string{"@typedef {object} " + name}
		for i, f := range t.Fields {
			tags = append(tags, fmt.Sprintf("@property {%s} %s", g.typeOf(f.Type), g.fields[t.Decl][i]))
			if text := plainText(f.Doc); len(text) > 0 {
				tags[i+1] += " - " + strings.Join(text, " ")
			}
		}
		g.doc(t.Decl.Doc, tags...)
	default:
		g.doc(t.Decl.Doc, "@typedef {"+g.underlying(t)+"} "+name)
	}
	if t.Kind != layout.Int || len(t.Decl.Constants) == 0 {
		return
	}
	g.Blank()
	g.Open("export const %s = Object.freeze({", name)
	taken := code.Reserve("__proto__")
	for _, c := range t.Decl.Constants {
		g.doc(c.Doc)
		g.Line("%s: %s,", taken.WithUnderscores(code.Upper(c.Go.Name())), literal(t, c.Value))
	}
	g.Close("});")
}

func (g *generator) typeOf(t *layout.Type) string {
	if t.Decl != nil {
		return g.names[t.Decl]
	}
	return g.underlying(t)
}

func (g *generator) underlying(t *layout.Type) string {
	switch t.Kind {
	case layout.Bool:
		return "boolean"
	case layout.Int, layout.Float:
		if t.IsEnum() {
			var values []string
			for _, c := range t.Decl.Constants {
				values = append(values, literal(t, c.Value))
			}
			return strings.Join(slices.Compact(values), " | ")
		}
		if isBigInt(t) {
			return "bigint"
		}
		return "number"
	case layout.String:
		return "string"
	case layout.Array, layout.Slice:
		if elem := g.typeOf(t.Elem); !strings.Contains(elem, "|") {
			return elem + "[]"
		}
		return "(" + g.typeOf(t.Elem) + ")[]"
	case layout.Map:
		return "Map<" + g.typeOf(t.Key) + ", " + g.typeOf(t.Elem) + ">"
	case layout.Pointer:
		return g.typeOf(t.Elem) + " | null"
	case layout.Union:
		var members []string
		for _, m := range t.Members {
			members = append(members, tagged(g.names[m.Type.Decl], g.names[m.Type.Decl]))
		}
		return oneOf(append(members, "null"))
	}
	return "Uint8Array"
}

// isBigInt reports whether a number is a bigint: one of 64 bits, but for an enum whose
// constants a number holds exactly.
func isBigInt(t *layout.Type) bool {
	return t.Kind == layout.Int && t.Bits == 64 && (!t.IsEnum() || slices.ContainsFunc(t.Decl.Constants, func(c layout.Constant) bool {
		n, err := strconv.ParseInt(c.Value, 10, 64)
		return err != nil || n < -maxSafeInteger || n > maxSafeInteger
	}))
}

func literal(t *layout.Type, number string) string {
	if isBigInt(t) {
		return number + "n"
	}
	return number
}

// zero returns an expression for a new zero value.
func (g *generator) zero(t *layout.Type) string {
	switch t.Kind {
	case layout.Bool:
		return "false"
	case layout.Int, layout.Float:
		if t.IsEnum() { // which may have no constant of that value
			return fmt.Sprintf("/** @type {%s} */ (%s)", g.names[t.Decl], literal(t, "0"))
		}
		return literal(t, "0")
	case layout.String:
		return `""`
	case layout.Bytes, layout.Custom:
		return "new Uint8Array()"
	case layout.Array:
		return fmt.Sprintf("Array.from({ length: %d }, () => %s)", t.Len, g.zero(t.Elem))
	case layout.Slice:
		return "[]"
	case layout.Map:
		return "new Map()"
	case layout.Struct:
		return "zero" + g.names[t.Decl] + "()"
	}
	return "null"
}

func (g *generator) zeroFunction(t *layout.Type) {
	g.Blank()
	g.doc("", "@returns {"+g.names[t.Decl]+"}")
	g.Open("function zero%s() {", g.names[t.Decl])
	g.returnObject(t, func(f layout.Field) string { return g.zero(f.Type) })
	g.Close("}")
}

// returnObject returns an object literal with t's fields.
func (g *generator) returnObject(t *layout.Type, value func(layout.Field) string) {
	if len(t.Fields) == 0 {
		g.Line("return {};")
		return
	}
	g.Open("return {")
	for i, f := range t.Fields {
		g.Line("%s: %s,", g.fields[t.Decl][i], value(f))
	}
	g.Close("};")
}

// maxSafeInteger is the largest whole number that a JavaScript number holds exactly.
const maxSafeInteger = 1<<53 - 1
