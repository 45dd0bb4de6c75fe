package gogen

import (
	"strings"

	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/layout"
)

// rules writes what framework.Rules needs, for those of the state, the view and the
// messages that are marked.
func (g *generator) rules() {
	p := g.pkg
	if p.State == nil && p.View == nil && len(p.GoGroups()) == 0 {
		return
	}
	for _, group := range p.GoGroups() {
		g.group(group)
	}
	g.Line("// wireRules has the methods of framework.Rules that deal in bytes. Embed it in your rules.")
	g.Line("type wireRules struct{}\n")
	if len(p.Commands.Types) > 0 {
		g.Line("// DecodeCommand reads a player's message.")
		g.Line("func (wireRules) DecodeCommand($m $framework.Message) (%s, error) {", p.Commands.GoType())
		g.Line("return %s($m)\n}\n", p.Commands.Decoder())
	}
	if p.State != nil {
		g.stateRules()
	}
	g.printer()
}

func (g *generator) group(group layout.Group) {
	kind := strings.ToLower(group.Name)
	if len(group.Types) > 1 {
		var names []string
		for _, t := range group.Types {
			names = append(names, "["+t.Decl.Name+"]")
		}
		g.Line("// %s is one of %s.", group.Name, strings.Join(names, ", "))
		g.Line("type %s interface {\nOpcode() uint16\nAppend(dst []byte) []byte\nis%[1]s()\n}\n", group.Name)
		for _, t := range group.Types {
			g.Line("func (%s) is%s() {}", t.Decl.Name, group.Name)
		}
		g.Line("")
	}
	g.Line("// %s reads the %s that $m's opcode names. Its errors match protocol.ErrMalformed.", group.Decoder(), kind)
	g.Line("func %s($m $framework.Message) (%s, error) {", group.Decoder(), group.GoType())
	if len(group.Types) == 1 {
		g.Line("var $v %s", group.GoType())
		g.Line("if $m.Opcode != %d {\nreturn $v, $wire.UnknownOpcode(%q, $m.Opcode)\n}", group.Types[0].Decl.Opcode, kind)
		g.Line("$err := $v.Decode($m.Payload)\nreturn $v, $err\n}\n")
		return
	}
	g.Line("switch $m.Opcode {")
	for _, t := range group.Types {
		g.Line("case %d:\nvar $v %s", t.Decl.Opcode, t.Decl.Name)
		g.Line("if $err := $v.Decode($m.Payload); $err != nil {\nreturn nil, $err\n}\nreturn $v, nil")
	}
	g.Line("}\nreturn nil, $wire.UnknownOpcode(%q, $m.Opcode)\n}\n", kind)
}

// hooks writes an interface assertion, so that the compiler names any method that the
// state lacks, with its signature.
func (g *generator) hooks() {
	var methods []string
	if g.pkg.State.Decl.Restore {
		methods = append(methods, g.sprintf("restore(cfg $framework.Config) error"))
	}
	if g.pkg.View != nil {
		methods = append(methods, g.sprintf("viewFor(v $framework.Viewer) %s", g.pkg.View.Decl.Name))
	}
	if len(g.pkg.Events.Types) > 0 {
		methods = append(methods, g.sprintf("eventFor(e %s, v $framework.Viewer) (shown %[1]s, visible bool)", g.pkg.Events.GoType()))
	}
	if len(methods) > 0 {
		g.Line("// wireHooks has the methods of the state that you write.")
		g.Line("type wireHooks interface {\n%s\n}\n", strings.Join(methods, "\n"))
		g.Line("var _ wireHooks = (*%s)(nil)\n", g.pkg.State.Decl.Name)
	}
}

func (g *generator) stateRules() {
	d := g.pkg.State.Decl
	state, result := d.Name, g.local("s")
	if d.ByPointer {
		state, result = "*"+state, "&"+result
	}
	g.hooks()
	g.Line("// AppendState appends the whole state.")
	g.Line("func (wireRules) AppendState($dst []byte, $s %s) []byte { return $s.Append($dst) }\n", state)

	g.Line("// DecodeState reads what AppendState wrote.")
	config := "_"
	if d.Restore {
		config = g.local("cfg")
	}
	g.Line("func (wireRules) DecodeState(%s $framework.Config, $data []byte) (%s, error) {", config, state)
	g.Line("var $s %s\n$err := $s.Decode($data)", d.Name)
	if d.Restore {
		g.Line("if $err == nil {\n$err = $wire.Malformed($s.restore($cfg))\n}")
	}
	g.Line("return %s, $err\n}\n", result)

	if g.pkg.View != nil {
		g.Line("// AppendView appends what $v may know.")
		g.Line("func (wireRules) AppendView($dst []byte, $s %s, $v $framework.Viewer) []byte {", state)
		g.Line("$view := $s.viewFor($v)\nreturn $view.Append($dst)\n}\n")
	}
	if len(g.pkg.Events.Types) > 0 {
		event := g.pkg.Events.GoType()
		g.Line("// EncodeEvent encodes what $v may know of $e.")
		g.Line("func (wireRules) EncodeEvent($after %s, $e %s, $v $framework.Viewer) ($framework.Message, bool) {", state, event)
		g.Line("$e, $visible := $after.eventFor($e, $v)")
		g.Line("if !$visible {\nreturn $framework.Message{}, false\n}")
		g.Line("return $framework.MessageOf($e), true\n}\n")
	}
}

func (g *generator) printer() {
	// A String method of the game's must not be given a value that was refused.
	show := func(printer string) {
		g.Line("if $err != nil {\nreturn \"\", $err\n}\nreturn $framework.%s($v), nil\n},", printer)
	}
	g.Line("// Printer returns the value for Game.Text, with which the tools show fields instead of bytes.")
	g.Line("func (wireRules) Printer() $framework.Printer {\nreturn $framework.Printer{")
	if g.pkg.State != nil {
		g.Line("State: func(_ $framework.Env, $cfg $framework.Config, $data []byte) (string, error) {")
		g.Line("$v, $err := wireRules{}.DecodeState($cfg, $data)")
		show("FieldsText")
	}
	if g.pkg.View != nil {
		g.Line("View: func(_ $framework.Env, $data []byte) (string, error) {")
		g.Line("var $v %s\n$err := $v.Decode($data)", g.pkg.View.Decl.Name)
		show("FieldsText")
	}
	for _, group := range g.pkg.GoGroups() {
		g.Line("%s: func($m $framework.Message) (string, error) {", group.Name)
		g.Line("$v, $err := %s($m)", group.Decoder())
		show("FieldsLine")
	}
	g.Line("}\n}\n")
}
