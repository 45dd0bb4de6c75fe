package layout

import (
	"cmp"
	"go/types"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// nearTag matches a tag that is meant for us, also where reflect cannot read it.
var nearTag = regexp.MustCompile(`(?i)(^|[\s,;])wire\s*[:=]`)

// quoted matches the values of a tag, which may hold any text.
var quoted = regexp.MustCompile(`"(\\.|[^"\\])*"`)

func (b *builder) fillStruct(t *Type, s *types.Struct, outer useSite) {
	if !b.canRead(t.Go) {
		b.reject(outer, "%s has fields that this package cannot see: skip the field with `wire:\"-\"`, "+
			"wrap the type in one with a codec or, if it is yours, mark it with %s and generate in its package", b.typeString(t.Go), directivePrefix)
		return
	}
	if outer.limit != 0 {
		b.wantNoOptions(t, outer)
		return
	}
	t.Kind = Struct
	var last tag
	for i := range s.NumFields() {
		f := s.Field(i)
		u := useSite{pos: outer.pos, name: t.Decl.Name + "." + f.Name(), depth: outer.depth}
		if f.Pkg() == b.Go && outer.options == t.Decl.options {
			u.pos = f.Pos()
		}
		tag, ok := b.readTag(s.Tag(i), u)
		if !ok || tag.skip || f.Name() == "_" {
			// The generated file still names its type, to notice a change.
			if strings.Contains(f.Type().String(), "invalid type") {
				b.rejectInvalid(u)
			}
			continue
		}
		switch {
		case tag.added && !t.Decl.Extensible:
			b.reject(u, "only a type with %s extensible can gain fields, and it must have had that from its first release", directivePrefix)
		case last.added && !tag.added:
			b.reject(u, "it follows an added field, so it needs `wire:\"added\"` too")
		}
		u.options, u.outerRange = tag.or(outer.options), outer.outerRange && tag.low == ""
		t.Fields = append(t.Fields, Field{
			Name: f.Name(), Doc: b.annotationsOf(f).docs[f.Pos()], Type: b.resolve(f.Type(), u), pos: u.pos,
			MayEnd: tag.added && (tag.batch == 0 || tag.batch != last.batch),
		})
		last = tag
	}
}

func (b *builder) readTag(all string, u useSite) (tag, bool) {
	text, found := reflect.StructTag(all).Lookup("wire")
	if !found && nearTag.MatchString(quoted.ReplaceAllString(all, "")) {
		b.reject(u, "the tag %q is malformed: write it as `wire:\"max=8,added\"`, with a space between keys", all)
		return tag{}, false
	}
	t, err := parseTag(text)
	if err != nil {
		b.reject(u, "%v", err)
	}
	return t, err == nil
}

// fillUnion finds an interface's members: the types of its package that implement it.
func (b *builder) fillUnion(t *Type, iface *types.Interface, u useSite) {
	named, ok := types.Unalias(t.Go).(*types.Named)
	if !ok || iface.NumMethods() == 0 || named.Obj().Pkg() == nil {
		b.reject(u, "%s could hold anything: a union is a named interface with a method, and its members have %s tag=N", b.typeString(t.Go), directivePrefix)
		return
	}
	b.wantNoOptions(t, u)
	t.Kind = Union
	u.options = options{}
	notes, scope := b.annotationsOf(named.Obj()), named.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		obj, ok := scope.Lookup(name).(*types.TypeName)
		if !ok || obj.IsAlias() {
			continue
		}
		if m, ok := b.member(named, obj, notes.directives[obj.Pos()], u); ok {
			m.Type = b.resolve(obj.Type(), u)
			t.Members = append(t.Members, m)
		}
	}
	slices.SortStableFunc(t.Members, func(a, b Member) int { return cmp.Compare(a.Tag, b.Tag) })
	for i, m := range t.Members {
		if i > 0 && m.Tag == t.Members[i-1].Tag {
			b.reject(u, "%s and %s both have tag %d in the union %s", b.typeString(t.Members[i-1].Type.Go), b.typeString(m.Type.Go), m.Tag, t.Decl.Name)
		}
	}
	if len(t.Members) == 0 {
		b.reject(u, "the union %s has no members: put %s tag=N above the types that implement it", b.typeString(t.Go), directivePrefix)
	}
}

// member returns obj's place in a union, without its Type.
func (b *builder) member(union *types.Named, obj *types.TypeName, d Directive, u useSite) (Member, bool) {
	if g := b.unions[union.Obj()]; g != nil {
		in := g.takes(d)
		if in && d.Opcode == 0 {
			b.reject(u, "%s has opcode 0, which in a field stands for nil", obj.Name())
		}
		return Member{Tag: uint32(d.Opcode)}, in
	}
	iface, _ := union.Underlying().(*types.Interface)
	named, ok := obj.Type().(*types.Named)
	if !ok || named.TypeParams().Len() > 0 || types.IsInterface(named) || !types.Implements(types.NewPointer(named), iface) {
		return Member{}, false
	}
	if d.Tag == 0 {
		if obj.Pkg() == b.Go {
			u.pos = obj.Pos()
		}
		b.report(u.pos, "%s implements the union %s, so it needs %s tag=N; if it only embeds a member, give that field a name",
			b.typeString(named), b.typeString(union), directivePrefix)
	}
	return Member{Tag: d.Tag, Pointer: !types.Implements(named, iface)}, d.Tag != 0
}
