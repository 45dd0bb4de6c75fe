package layout

import (
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// checkRoot checks that a directive fits its type.
func (b *builder) checkRoot(t *Type) {
	d := t.Decl
	switch {
	case !d.Local && (d.ForClients() || d.HasOpcode || d.State || d.Extensible || d.Tag != 0):
		b.report(d.pos, "%s is an interface or a pointer, which cannot be given methods: put it in a struct, and mark that", d.Name)
	case d.Enum && t.Kind != Int:
		b.report(d.pos, "%s is no integer type, so it cannot be an enum", d.Name)
	case d.Enum && len(d.Constants) == 0:
		b.report(d.pos, "the enum %s has no constants of its type", d.Name)
	case d.Extensible && t.Kind != Struct:
		b.report(d.pos, "%s is not laid out as a struct, so it cannot be extensible", d.Name)
	case d.HasMethods && t.Kind != Custom && !d.Handwritten:
		b.report(d.pos, "%s has a field or method named Append or Decode, and wiregen needs those names", d.Name)
	case d.HasOpcode && !d.Handwritten && ownMember(t.Go, "Opcode") != nil:
		b.report(d.pos, "%s has a field or method named Opcode, and wiregen needs that name", d.Name)
	case d.HasOpcode && t.Kind == Custom && hasPointerReceiver(t.Go, "Append"):
		b.report(d.pos, "%s.Append needs a value receiver, as a message is passed by value", d.Name)
	}
}

// checkResolved makes the checks that need every type resolved, and sets Recursive and
// Trim.
func (b *builder) checkResolved() {
	for _, t := range b.all {
		t.Recursive = slices.Contains(Reachable(t.Parts()...), t)
		markTrimmed(t.Fields)
		b.checkAdded(t)
		visitUses(t, func(pos token.Pos, name string, part *Type) {
			switch {
			case part.Kind == Slice && part.Elem.MinSize() == 0:
				b.report(pos, "%s: elements of type %s take no bytes, so nothing could bound their count", name, b.typeString(part.Elem.Go))
			case part.Kind == Map && part.Key.MinSize() == 0:
				b.report(pos, "%s: keys of type %s take no bytes", name, b.typeString(part.Key.Go))
			case part != t && part.Decl != nil && part.Decl.Extensible:
				b.report(pos, "%s: %s is extensible, so it has no end of its own and cannot be inside another type", name, part.Decl.Name)
			}
		})
		if t.Recursive && t.Decl.Extensible {
			b.report(t.Decl.pos, "%s is extensible, so it has no end of its own and cannot contain itself", t.Decl.Name)
		}
	}
	if b.State != nil {
		visitAll([]*Type{b.State}, func(pos token.Pos, name string, part *Type) {
			if part.PerUnit != 0 {
				b.report(pos, "%s: precision rounds, so a restored %s would differ from the saved one: give the view a type of its own", name, b.State.Decl.Name)
			}
		})
	}
	b.checkNames()
	b.checkEmbedding()
}

// checkEmbedding reports a struct that inherits an opcode. It would pass for that message,
// and be sent without its other fields.
func (b *builder) checkEmbedding() {
	hasOpcode := func(t types.Type) bool {
		if p, ok := t.(*types.Pointer); ok {
			t = p.Elem()
		}
		named, ok := types.Unalias(t).(*types.Named)
		return ok && b.annotations[b.Go].directives[named.Obj().Pos()].HasOpcode
	}
	for _, name := range b.Go.Scope().Names() {
		obj, ok := b.Go.Scope().Lookup(name).(*types.TypeName)
		if !ok || hasOpcode(obj.Type()) {
			continue
		}
		s, ok := obj.Type().Underlying().(*types.Struct)
		for i := 0; ok && i < s.NumFields(); i++ {
			if f := s.Field(i); f.Embedded() && hasOpcode(f.Type()) {
				b.report(f.Pos(), "%s embeds %s, and would be sent under its opcode: give %[1]s its own, or give the field a name", name, f.Name())
			}
		}
	}
}

// checkAdded reports an added field that the old side's message would leave out of range.
func (b *builder) checkAdded(t *Type) {
	added := false
	for _, f := range t.Fields {
		added = added || f.MayEnd
		if added && !allowsZero(f.Type) {
			b.report(f.pos, "%s.%s: an added field is zero if it is not sent, which its range or enum must allow: or make it a pointer", t.Decl.Name, f.Name)
		}
	}
}

func allowsZero(t *Type) bool {
	switch {
	case t.Kind == Array, t.Kind == Struct:
		return !slices.ContainsFunc(t.Parts(), func(part *Type) bool { return !allowsZero(part) })
	case t.IsEnum():
		return slices.ContainsFunc(t.Decl.Constants, func(c Constant) bool { return c.Value == "0" })
	}
	return t.Low == "" || parseRat(t.Low).Sign() <= 0 && parseRat(t.High).Sign() >= 0
}

// checkNames reports names of the package that the generated code needs.
func (b *builder) checkNames() {
	var declared []string
	if b.State != nil || b.View != nil {
		declared = append(declared, "wireRules", "wireHooks")
	}
	for _, g := range b.GoGroups() {
		declared = append(declared, "wireRules", g.Decoder())
	}
	for _, name := range declared {
		if obj := b.Go.Scope().Lookup(name); obj != nil {
			b.report(obj.Pos(), "wiregen declares %s: rename or remove this", name)
		}
	}
	for name := range strings.FieldsSeq("append bool byte error false int len make new nil panic string true uint16") {
		if obj := b.Go.Scope().Lookup(name); obj != nil {
			b.report(obj.Pos(), "this hides Go's own %s, which the generated code needs: rename it", name)
		}
	}
}

// markTrimmed sets Trim on the trailing added fields. It stops at a field with a custom
// codec, whose zero value need not be zero bytes.
func markTrimmed(fields []Field) {
	for i := len(fields) - 1; i >= 0 && !fields[i].Type.AlwaysContains(Custom); i-- {
		fields[i].Trim = fields[i].MayEnd
	}
}

// visitUses calls visit with t, which has a Decl, and with what t is made of, down to
// the next types that have one. It tells where each is used.
func visitUses(t *Type, visit func(pos token.Pos, name string, part *Type)) {
	var walk func(pos token.Pos, name string, part *Type)
	walk = func(pos token.Pos, name string, part *Type) {
		visit(pos, name, part)
		if part.Decl == nil {
			for _, inner := range part.Parts() {
				walk(pos, name, inner)
			}
		}
	}
	if t.Kind == Struct {
		for _, f := range t.Fields {
			walk(f.pos, t.Decl.Name+"."+f.Name, f.Type)
		}
		return
	}
	visit(t.Decl.pos, t.Decl.Name, t)
	for _, part := range t.Parts() {
		walk(t.Decl.pos, t.Decl.Name, part)
	}
}

func visitAll(roots []*Type, visit func(pos token.Pos, name string, part *Type)) {
	for _, t := range Reachable(roots...) {
		if t.Decl != nil {
			visitUses(t, visit)
		}
	}
}
