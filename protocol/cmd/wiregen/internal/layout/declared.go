package layout

import (
	"cmp"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// declared is a Decl with its layouts, one for each set of options.
type declared struct {
	Decl
	encoder, decoder string // of its own codec, if that is to be used
	variants         map[options]*Type
}

// resolveDeclared is resolve for a named type or a struct.
func (b *builder) resolveDeclared(goType types.Type, u use) *Type {
	if !b.canSpell(goType) {
		return b.refuse(u, "%s cannot be named from this package", b.spell(goType))
	}
	d, _ := b.decls.At(types.Unalias(goType)).(*declared)
	if d == nil {
		d = b.declare(goType, u)
		b.decls.Set(types.Unalias(goType), d)
	}
	u.options = u.or(d.options)
	if t := d.variants[u.options]; t != nil {
		return t
	}
	// It is filed before it is filled, as it may contain itself.
	t := &Type{Go: goType, Decl: &d.Decl}
	u.outerRange = u.low != "" && d.options.low == ""
	d.variants[u.options] = t
	b.all = append(b.all, t)
	if d.Local && u.options == d.options {
		u.pos, u.name = d.pos, d.Name
	}
	switch {
	case d.encoder != "":
		t.Kind, t.Encoder, t.Decoder = Own, d.encoder, d.decoder
		if u.options != (options{}) {
			b.refuse(u, "%s has a codec of its own, so it takes no options", b.spell(goType))
		}
	case d.Enum && u.low != "":
		b.refuse(u, "%s is an enum, whose constants are its range", d.Name)
	default:
		b.fill(t, u)
	}
	return t
}

func (b *builder) declare(goType types.Type, u use) *declared {
	d := &declared{Decl: Decl{Name: joinWords(u.name), pos: u.pos}, variants: map[options]*Type{}}
	named, ok := types.Unalias(goType).(*types.Named)
	if !ok {
		return d
	}
	obj := named.Obj()
	notes := b.notesOf(obj)
	d.Name, d.Doc, d.Directive = obj.Name(), notes.docs[obj.Pos()], notes.directives[obj.Pos()]
	for arg := range named.TypeArgs().Types() {
		d.Name += joinWords(b.spell(arg))
	}
	if obj.Pkg() == b.Go && named.TypeArgs().Len() == 0 && b.unions[obj] == nil {
		d.pos = obj.Pos()
		switch named.Underlying().(type) {
		case *types.Interface, *types.Pointer: // Go gives these no methods
		default:
			d.Local = true
		}
	}
	if d.Enum || obj.Pkg() == b.Go {
		d.Constants = constantsOf(named, notes)
	}
	d.Validate = b.hasHook(named, "Validate", "func() error")
	d.Restore = d.State && d.Local && b.hasHook(named, "restore", "func(framework.Config) error")
	if d.Restore {
		if _, byPointer := declares(named, "restore").(*types.Func).Signature().Recv().Type().(*types.Pointer); !byPointer {
			b.report(declares(named, "restore").Pos(), "%s.restore needs a pointer receiver, or what it sets is lost", d.Name)
		}
	}
	d.HasMethods = declares(named, "Append") != nil || declares(named, "Decode") != nil
	b.findCodec(d, named)
	return d
}

// joinWords makes one name of a text such as "Seat.hand" or "[]cards.Card".
func joinWords(text string) string {
	var name string
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }) {
		letters := []rune(word)
		name += string(unicode.ToUpper(letters[0])) + string(letters[1:])
	}
	if name == "" || unicode.IsDigit([]rune(name)[0]) {
		return "T" + name
	}
	return name
}

func constantsOf(named *types.Named, notes *notes) []Constant {
	if basic, ok := named.Underlying().(*types.Basic); !ok || basic.Info()&types.IsInteger == 0 {
		return nil
	}
	var constants []Constant
	scope := named.Obj().Pkg().Scope()
	for _, name := range scope.Names() {
		if c, ok := scope.Lookup(name).(*types.Const); ok && types.Identical(c.Type(), named) {
			constants = append(constants, Constant{Go: c, Doc: notes.docs[c.Pos()], Value: c.Val().ExactString()})
		}
	}
	// Not by position, which across files depends on the order in which they were parsed.
	slices.SortStableFunc(constants, func(a, b Constant) int { return compareLiterals(a.Value, b.Value) })
	return constants
}

func compareLiterals(a, b string) int {
	x, y := exact(a), exact(b)
	if x == nil || y == nil { // a constant that does not compile
		return cmp.Compare(a, b)
	}
	return x.Cmp(y)
}

// declares returns t's own method or field of that name, or nil. One that comes
// from an embedded field does not count: it knows only that field.
func declares(t types.Type, name string) types.Object {
	var pkg *types.Package
	if named, ok := types.Unalias(t).(*types.Named); ok {
		pkg = named.Obj().Pkg()
	}
	if obj, path, _ := types.LookupFieldOrMethod(t, true, pkg, name); len(path) == 1 {
		return obj
	}
	return nil
}

// hasMethod reports whether t has its own method of that name and signature. The
// signature is given without the names of parameters.
func hasMethod(t *types.Named, name, signature string) bool {
	method, ok := declares(t, name).(*types.Func)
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

// hasHook is hasMethod for a method that would be passed over without a word if its
// signature were wrong.
func (b *builder) hasHook(t *types.Named, name, signature string) bool {
	if hasMethod(t, name, signature) {
		return true
	}
	if method, ok := declares(t, name).(*types.Func); ok && method.Pkg() == b.Go && !types.IsInterface(t) {
		b.report(method.Pos(), "%s.%s must be a %s, or have another name", t.Obj().Name(), name, signature)
	}
	return false
}

// findCodec decides whether the type is sent through methods of its own.
func (b *builder) findCodec(d *declared, t *types.Named) {
	appends, decodes := hasMethod(t, "Append", "func([]byte) []byte"), hasMethod(t, "Decode", "func([]byte) error")
	switch {
	case appends && decodes:
		generated := filepath.Base(b.fset.Position(declares(t, "Append").Pos()).Filename) == GoFile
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
		d.Extensible = false // inside its blob, that is its own affair
	}
}

// canRead reports whether the generated file can see all that t is directly made of.
func (b *builder) canRead(t types.Type) bool {
	s, ok := t.Underlying().(*types.Struct)
	if !ok {
		return b.canSpell(t.Underlying())
	}
	for f := range s.Fields() {
		if !f.Exported() && f.Pkg() != b.Go || !b.canSpell(f.Type()) {
			return false
		}
	}
	return true
}
