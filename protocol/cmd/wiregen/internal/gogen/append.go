package gogen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/layout"
)

// keysOnStack is how many keys a map can have before sorting them allocates.
const keysOnStack = 64

// appendBody writes the statements of a function that appends a value and returns dst.
func (g *generator) appendBody(t *layout.Type, value string) {
	if t.Kind != layout.Struct {
		g.appendInPlace(t, value)
		g.Line("return $dst")
		return
	}
	if starts := g.appendFields(t, value); len(starts) > 0 {
		g.Line("return $wire.TrimAdded($dst, %s)", strings.Join(starts, ", "))
	} else {
		g.Line("return $dst")
	}
}

// appendFields writes the statements that append a struct's fields. It returns the
// variables that note where each field starts that may be trimmed.
func (g *generator) appendFields(t *layout.Type, value string) (starts []string) {
	// Single bytes in a row go in one append, which checks for room once.
	var row []string
	endRow := func() {
		if len(row) > 0 {
			g.Line("$dst = append($dst, %s)", strings.Join(row, ", "))
		}
		row = nil
	}
	for _, f := range t.Fields {
		var singles []string
		if g.funcs[f.Type].append == "" {
			singles = g.singleBytes(f.Type, selector(value, f.Name))
		}
		if f.Trim || singles == nil || len(row)+len(singles) > maxBytesPerAppend {
			endRow()
		}
		if f.Trim {
			starts = append(starts, g.local(fmt.Sprint("added", len(starts)+1)))
			g.Line("%s := len($dst)", starts[len(starts)-1])
		}
		row = append(row, singles...)
		if singles == nil {
			g.append(f.Type, selector(value, f.Name))
		}
	}
	endRow()
	return starts
}

// append writes the statements that append a nested value to dst.
func (g *generator) append(t *layout.Type, value string) {
	if f := g.funcs[t].append; f != "" {
		g.Line("$dst = %s($dst, %s%s)", f, addressOf(value), depthArgument(t, g.depth))
	} else {
		g.appendInPlace(t, value)
	}
}

func (g *generator) appendInPlace(t *layout.Type, value string) {
	if singles := g.singleBytes(t, value); singles != nil {
		g.Line("$dst = append($dst, %s)", strings.Join(singles, ", "))
		return
	}
	g.loops++
	defer func() { g.loops-- }()
	switch t.Kind {
	case layout.Int, layout.Float:
		g.appendNumber(t, unparen(value))
	case layout.String:
		g.Line("$dst = $wire.AppendText($dst, %s)", unparen(value))
	case layout.Bytes:
		g.Line("$dst = $wire.AppendBlob($dst, %s)", unparen(value))
	case layout.Array:
		g.appendElements(t, value, indexable(t, value)+"[:]")
	case layout.Slice:
		g.Line("$dst = $wire.AppendCount($dst, len(%s))", unparen(value))
		g.appendElements(t, value, unparen(value))
	case layout.Map:
		g.appendMap(t, value)
	case layout.Pointer:
		p := g.loopVar("p")
		g.Line("$dst = append($dst, $wire.Bit(%s != nil))", unparen(value))
		g.Line("if %s := %s; %[1]s != nil {", p, g.plainPointer(t, unparen(value)))
		g.append(t.Elem, "(*"+p+")")
		g.Line("}")
	case layout.Union:
		g.appendUnion(t, value)
	case layout.Custom:
		helpers := map[string]string{"Append": "AppendNested", "AppendBinary": "AppendBinary", "MarshalBinary": "AppendMarshaled"}
		g.Line("$dst = $wire.%s($dst, %s)", helpers[t.Encoder], selector(value, t.Encoder))
	}
}

// plainPointer converts a named pointer, through which no method can be called.
func (g *generator) plainPointer(t *layout.Type, value string) string {
	if t.Decl != nil {
		return fmt.Sprintf("(*%s)(%s)", g.typeString(t.Elem.Go), value)
	}
	return value
}

func (g *generator) appendNumber(t *layout.Type, value string) {
	switch {
	case t.PerUnit != 0:
		g.Line("$dst = $wire.AppendSteps($dst, %s, %d)", value, t.PerUnit)
	case t.Kind == layout.Float:
		g.Line("$dst = $wire.AppendFloat%d($dst, %s)", t.Bits, value)
	case t.Varint && t.Signed:
		g.Line("$dst = $wire.AppendVarint($dst, %s)", value)
	case t.Varint:
		g.Line("$dst = $wire.AppendUvarint($dst, %s)", value)
	default:
		g.Line("$dst = $wire.AppendFixed%d($dst, %s)", t.Bits, value)
	}
}

func isOneByte(t *layout.Type) bool { return t.Kind == layout.Int && t.Bits == 8 }

// maxBytesPerAppend is the most single bytes that one line appends.
const maxBytesPerAppend = 6

// singleBytes returns an expression for each byte of a value that is one byte, or a
// short array of such. For another it returns nil.
func (g *generator) singleBytes(t *layout.Type, value string) []string {
	switch {
	case t.Kind == layout.Bool:
		return []string{g.sprintf("$wire.Bit(%s)", unparen(value))}
	case isOneByte(t) && t.Decl == nil && !t.Signed:
		return []string{unparen(value)}
	case isOneByte(t):
		return []string{"byte(" + unparen(value) + ")"}
	case t.Kind != layout.Array || t.Len > maxBytesPerAppend || t.Elem.IsComposite():
		return nil
	}
	var singles []string
	for i := range t.Len {
		singles = append(singles, g.singleBytes(t.Elem, fmt.Sprintf("%s[%d]", indexable(t, value), i))...)
	}
	return singles
}

func (g *generator) appendElements(t *layout.Type, value, slice string) {
	if isOneByte(t.Elem) {
		g.Line("$dst = $wire.AppendEach($dst, %s)", slice)
		return
	}
	i := g.loopVar("i")
	g.Line("for %s := range %s {", i, unparen(value))
	if element := indexable(t, value) + "[" + i + "]"; isFlat(t.Elem) {
		// A call for each element would add a tenth to the time.
		e := g.loopVar("e")
		g.Line("%s := %s", e, addressOf(element))
		g.appendFields(t.Elem, "(*"+e+")")
	} else {
		g.append(t.Elem, element)
	}
	g.Line("}")
}

// isFlat reports whether t is a struct of numbers and bools that are always sent.
func isFlat(t *layout.Type) bool {
	return t.Kind == layout.Struct && len(t.Fields) > 0 && !slices.ContainsFunc(t.Fields, func(f layout.Field) bool {
		return f.Trim || f.Type.Kind != layout.Int && f.Type.Kind != layout.Float && f.Type.Kind != layout.Bool
	})
}

func (g *generator) appendMap(t *layout.Type, value string) {
	key, entry := g.loopVar("key"), g.loopVar("entry")
	buf := fmt.Sprintf("make([]%s, 0, %d)", g.typeString(t.Key.Go), keysOnStack)
	g.Line("$dst = $wire.AppendCount($dst, len(%s))", unparen(value))
	if t.Key.Kind == layout.Int || t.Key.Kind == layout.String {
		g.Line("for _, %s := range $wire.SortedKeys(%s, %s) {", key, buf, unparen(value))
	} else {
		g.Line("for _, %s := range $wire.SortedKeysFunc(%s, %s, %s) {", key, buf, unparen(value), g.comparison(t.Key))
	}
	g.append(t.Key, key)
	g.Line("%s := %s[%s]", entry, value, key)
	g.append(t.Elem, entry)
	g.Line("}")
}

// comparison returns a function that orders two keys.
func (g *generator) comparison(t *layout.Type) string {
	if t.Kind == layout.Bool {
		return g.sprintf("$wire.CompareBools")
	}
	if !t.IsComposite() {
		return g.sprintf("$cmp.Compare")
	}
	steps := g.compare(t, g.local("a"), g.local("b"))
	order := "0"
	if len(steps) == 1 {
		order = steps[0]
	} else if len(steps) > 1 {
		order = g.sprintf("$cmp.Or(%s)", strings.Join(steps, ", "))
	}
	return g.sprintf("func($a, $b %s) int {\nreturn %s\n}", g.typeString(t.Go), order)
}

// compare returns the comparisons of a with b, the most significant first.
func (g *generator) compare(t *layout.Type, a, b string) []string {
	switch t.Kind {
	case layout.Struct:
		var steps []string
		for _, f := range t.Fields {
			steps = append(steps, g.compare(f.Type, selector(a, f.Name), selector(b, f.Name))...)
		}
		return steps
	case layout.Array:
		return []string{g.sprintf("$slices.CompareFunc(%s[:], %s[:], %s)", a, b, g.comparison(t.Elem))}
	}
	return []string{fmt.Sprintf("%s(%s, %s)", g.comparison(t), a, b)}
}

func (g *generator) appendUnion(t *layout.Type, value string) {
	g.Line("switch $member := %s.(type) {", value)
	g.Line("case nil:\n$dst = append($dst, 0)")
	for _, m := range t.Members {
		form := func(star, value string) {
			g.Line("case %s%s:", star, g.typeString(m.Type.Go))
			g.Line("$dst = $wire.AppendTag($dst, %d)", m.Tag)
			g.append(m.Type, value)
		}
		if !m.Pointer {
			form("", g.local("member"))
		}
		form("*", g.sprintf("(*$member)")) // where a value fits, Go lets a pointer in too
	}
	g.Line("default:\npanic($wire.NotInUnion(%q, $member))\n}", t.Decl.Name)
}
