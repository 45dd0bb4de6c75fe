// Package jsgen writes the codecs of what crosses the wire as one JavaScript module,
// with types in JSDoc.
package jsgen

import (
	_ "embed" // for the runtime
	"strings"

	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/code"
	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/layout"
)

// runtime ends each module, which therefore imports nothing.
//
//go:embed runtime.js
var runtime string

// reserved are the names with a capital that the module uses or declares, beside those
// of the Go types, and those that JSDoc takes for its own types. All its other names begin with a small letter.
const reserved = `Array ArrayBuffer BigInt DataView Infinity InstanceType Map Math NaN Number Object Partial RangeError Record Set
	TextDecoder TextEncoder TypeError Uint8Array MalformedError UTF8 WireReader WireWriter AnyCommand AnyEvent AnyMessage __proto__
	Omit OwnBytes Reflect ReturnType Sparse Boolean Function Null String Undefined Void`

type generator struct {
	code.Lines
	names  map[*layout.Decl]string
	fields map[*layout.Decl][]string
	// suffixes end the names of each composite type's read and write functions.
	suffixes map[*layout.Type]string
}

// Generate returns the text of the module.
func Generate(c *layout.Clients) []byte {
	g := &generator{
		Lines: code.Lines{Indent: "  "},
		names: map[*layout.Decl]string{}, fields: map[*layout.Decl][]string{}, suffixes: map[*layout.Type]string{},
	}
	g.chooseNames(c)
	g.Line("%s", code.Header)
	for _, t := range c.Decls {
		g.declare(t)
	}
	g.opcodes(c)
	for _, group := range c.Groups {
		g.group(group)
	}
	for _, t := range c.Roots {
		g.codec(t)
	}
	for _, t := range c.Decls {
		if t.Kind == layout.Struct {
			g.zeroFunction(t)
		}
	}
	for _, t := range c.Types {
		if t.IsComposite() {
			g.writeFunction(t)
			g.readFunction(t)
		}
	}
	g.Blank()
	// runtime.js exports these classes only so that it passes the linter by itself.
	return []byte(g.String() + strings.ReplaceAll(runtime, "export class Wire", "class Wire"))
}

func (g *generator) chooseNames(c *layout.Clients) {
	names, suffixes := code.Reserve(reserved), code.Names{}
	for _, t := range c.Decls {
		name := code.Upper(c.Name(t.Decl))
		// The module uses Error only as a value, which a type hides only by having constants.
		if name == "Error" && len(t.Decl.Constants) > 0 {
			name += "_"
		}
		g.names[t.Decl] = names.WithUnderscores(name)
		taken, fields := code.Reserve("__proto__"), make([]string, len(t.Fields))
		for _, i := range t.OrderedFields() {
			fields[i] = taken.WithUnderscores(code.Lower(t.Fields[i].Name))
		}
		g.fields[t.Decl] = fields
	}
	for _, t := range c.Types {
		g.suffixes[t] = suffixes.WithNumber(g.names[t.Decl])
	}
}

// codec writes the exported functions of a type that is sent by itself.
func (g *generator) codec(t *layout.Type) {
	name := g.names[t.Decl]
	g.Blank()
	g.doc("", "@param {"+g.inputType(t)+"} value", "@param {UTF8} [utf8]", "@returns {OwnBytes}")
	g.Open("export function encode%s(value, utf8) {", name)
	g.Line("const w = new WireWriter(utf8);")
	g.Line("w.at(%q);", name)
	read := "r.rest()"
	if t.Kind == layout.Custom {
		g.Line("w.rest(value);")
	} else {
		value := "value"
		if t.IsComposite() {
			value = "/** @type {" + name + "} */ (value)"
		}
		g.Line("%s;", g.write(t, value))
		read = g.read(t)
	}
	g.Line("return w.finish();")
	g.Close("}")

	g.Blank()
	g.doc("", "@param {Uint8Array} bytes", "@param {UTF8} [utf8]", "@returns {"+name+"}")
	g.Open("export function decode%s(bytes, utf8) {", name)
	g.Line("const r = new WireReader(bytes, utf8);")
	if t.Decl.Extensible {
		g.Line("return %s;", read)
	} else {
		g.Line("return r.end(%s);", read)
	}
	g.Close("}")
}

// inputType is what an encoder takes: fields may be left out.
func (g *generator) inputType(t *layout.Type) string {
	if t.IsComposite() {
		return "Sparse<" + g.names[t.Decl] + ">"
	}
	return g.names[t.Decl]
}

func (g *generator) opcodes(c *layout.Clients) {
	if len(c.Groups) == 0 {
		return
	}
	g.Blank()
	g.Open("export const opcodes = Object.freeze({")
	for _, t := range c.Roots {
		if t.Decl.HasOpcode {
			g.Line("%s: %d,", g.names[t.Decl], t.Decl.Opcode)
		}
	}
	g.Close("});")
}

// group writes the functions that choose a type by its opcode.
func (g *generator) group(group layout.Group) {
	var inputs, outputs []string
	for _, t := range group.Types {
		input := tagged(g.names[t.Decl], g.inputType(t))
		if isEmpty(t) {
			input = strings.Replace(input, "value:", "value?:", 1)
		}
		inputs = append(inputs, input)
		outputs = append(outputs, tagged(g.names[t.Decl], g.names[t.Decl]))
	}
	const packed = "{opcode: number, payload: Uint8Array}"
	kind := strings.ToLower(group.Name)
	g.Blank()
	g.doc("", "@typedef {"+oneOf(outputs)+"} Any"+group.Name)

	g.Blank()
	g.doc("Encodes any "+kind+", and gives its opcode.", "@param {"+oneOf(inputs)+"} "+kind, "@param {UTF8} [utf8]", "@returns {{opcode: number, payload: OwnBytes}}")
	g.Open("export function pack%s({ type, value }, utf8) {", group.Name)
	g.Open("switch (type) {")
	for _, t := range group.Types {
		value := "value"
		if isEmpty(t) {
			value += " ?? {}"
		}
		g.Line("case %q: return { opcode: %d, payload: encode%[1]s(%[3]s, utf8) };", g.names[t.Decl], t.Decl.Opcode, value)
	}
	g.Line("default: throw new TypeError(`there is no %s ${type}`);", kind)
	g.Close("}")
	g.Close("}")

	g.Blank()
	g.doc("Decodes the "+kind+" that an opcode names, or returns null if none has it.",
		"@param {"+packed+"} packed", "@param {UTF8} [utf8]", "@returns {Any"+group.Name+" | null}")
	g.Open("export function unpack%s({ opcode, payload }, utf8) {", group.Name)
	g.Open("switch (opcode) {")
	for _, t := range group.Types {
		g.Line("case %d: return { type: %q, value: decode%[2]s(payload, utf8) };", t.Decl.Opcode, g.names[t.Decl])
	}
	g.Line("default: return null;")
	g.Close("}")
	g.Close("}")
}
