package layout

import (
	"go/types"
	"path/filepath"
	"strings"
)

// ownMember returns t's own method or field of that name, or nil. One that comes
// from an embedded field does not count: it knows only that field.
func ownMember(t types.Type, name string) types.Object {
	var pkg *types.Package
	if named, ok := types.Unalias(t).(*types.Named); ok {
		pkg = named.Obj().Pkg()
	}
	if obj, path, _ := types.LookupFieldOrMethod(t, true, pkg, name); len(path) == 1 {
		return obj
	}
	return nil
}

// hasPointerReceiver reports whether t has its own method of that name, with a pointer receiver.
func hasPointerReceiver(t types.Type, name string) bool {
	method, ok := ownMember(t, name).(*types.Func)
	if ok {
		_, ok = method.Signature().Recv().Type().(*types.Pointer)
	}
	return ok
}

// hasMethod reports whether t has its own method of that name and signature. The
// signature is given without the names of parameters.
func hasMethod(t *types.Named, name, signature string) bool {
	method, ok := ownMember(t, name).(*types.Func)
	if !ok || types.IsInterface(t) || method.Signature().Variadic() {
		return false
	}
	list := func(vars *types.Tuple) string {
		var names []string
		for v := range vars.Variables() {
			names = append(names, strings.ReplaceAll(types.TypeString(types.Unalias(v.Type()), (*types.Package).Name), "uint8", "byte"))
		}
		return strings.Join(names, ", ")
	}
	return "func("+list(method.Signature().Params())+") "+list(method.Signature().Results()) == signature
}

// hasHook is hasMethod for a method that would be silently ignored if its signature were
// wrong, so it reports that.
func (b *builder) hasHook(t *types.Named, name, signature string) bool {
	if hasMethod(t, name, signature) {
		return true
	}
	if method, ok := ownMember(t, name).(*types.Func); ok && method.Pkg() == b.Go && !types.IsInterface(t) {
		b.report(method.Pos(), "%s.%s must be a %s, or have another name", t.Obj().Name(), name, signature)
	}
	return false
}

// findCodec decides whether the type is sent through methods of its own.
func (b *builder) findCodec(d *declared, t *types.Named) {
	appends, decodes := hasMethod(t, "Append", "func([]byte) []byte"), hasMethod(t, "Decode", "func([]byte) error")
	switch {
	case appends && decodes:
		generated := filepath.Base(b.fset.Position(ownMember(t, "Append").Pos()).Filename) == GoFile
		// Where it can be, what another package generated is laid out in place, as its own types are.
		inPlace := generated && !d.Extensible && b.canRead(t) || d.Handwritten && d.Local
		if !inPlace {
			d.encoder, d.decoder = "Append", "Decode"
		}
	case d.Local && (appends || decodes || d.Handwritten):
		b.report(d.pos, "%s needs both Append(dst []byte) []byte and Decode(data []byte) error for a codec of its own", d.Name)
	case d.Marked && d.Local, !hasMethod(t, "UnmarshalBinary", "func([]byte) error"):
	case hasMethod(t, "AppendBinary", "func([]byte) []byte, error"):
		d.encoder, d.decoder = "AppendBinary", "UnmarshalBinary"
	case hasMethod(t, "MarshalBinary", "func() []byte, error"):
		d.encoder, d.decoder = "MarshalBinary", "UnmarshalBinary"
	}
	if d.encoder != "" && d.decoder != "Decode" {
		d.HasMethods = true // it has a codec, and needs no second
	}
	if d.encoder != "" && !d.Local {
		d.Extensible = false // its blob has a length, so it can be nested
	}
}

// canRead reports whether the generated file can see all that t is directly made of.
func (b *builder) canRead(t types.Type) bool {
	s, ok := t.Underlying().(*types.Struct)
	if !ok {
		return b.canNameType(t.Underlying())
	}
	for f := range s.Fields() {
		if !f.Exported() && f.Pkg() != b.Go || !b.canNameType(f.Type()) {
			return false
		}
	}
	return true
}
