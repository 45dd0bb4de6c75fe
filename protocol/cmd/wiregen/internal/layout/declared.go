package layout

import (
	"cmp"
	"go/types"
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
func (b *builder) resolveDeclared(goType types.Type, u useSite) *Type {
	if !b.canNameType(goType) {
		return b.reject(u, "%s cannot be named from this package", b.typeString(goType))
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
	// Register it before filling it in, as it may contain itself.
	t := &Type{Go: goType, Decl: &d.Decl}
	u.outerRange = u.low != "" && d.options.low == ""
	d.variants[u.options] = t
	b.all = append(b.all, t)
	if d.Local && u.options == d.options {
		u.pos, u.name = d.pos, d.Name
	}
	switch {
	case d.encoder != "":
		t.Kind, t.Encoder, t.Decoder = Custom, d.encoder, d.decoder
		if u.options != (options{}) {
			b.reject(u, "%s has a codec of its own, so it takes no options", b.typeString(goType))
		}
	case d.Enum && u.low != "":
		b.reject(u, "%s is an enum, whose constants are its range", d.Name)
	default:
		b.fill(t, u)
	}
	return t
}

func (b *builder) declare(goType types.Type, u useSite) *declared {
	d := &declared{Decl: Decl{Name: joinWords(u.name), pos: u.pos}, variants: map[options]*Type{}}
	named, ok := types.Unalias(goType).(*types.Named)
	if !ok {
		return d
	}
	obj := named.Obj()
	notes := b.annotationsOf(obj)
	d.Name, d.Doc, d.Directive = obj.Name(), notes.docs[obj.Pos()], notes.directives[obj.Pos()]
	if obj.Pkg() != nil && obj.Pkg() != b.Go {
		d.pkg = obj.Pkg().Name()
	}
	for arg := range named.TypeArgs().Types() {
		d.Name += joinWords(b.typeString(arg))
	}
	if obj.Pkg() == b.Go && named.TypeArgs().Len() == 0 && b.unions[obj] == nil {
		d.pos = obj.Pos()
		switch named.Underlying().(type) {
		case *types.Interface, *types.Pointer: // Go gives these no methods
		default:
			d.Local = true
		}
	}
	d.InModule = obj.Pkg() == b.Go || b.src.inModule(obj.Pkg())
	if d.Enum || d.InModule {
		// Clients get the constants, and an unexported one may be the server's secret.
		d.Constants = slices.DeleteFunc(constantsOf(named, notes), func(c Constant) bool { return !d.Enum && !c.Go.Exported() })
	}
	d.Validate = b.hasHook(named, "Validate", "func() error")
	d.Restore = d.State && d.Local && b.hasHook(named, "restore", "func(framework.Config) error")
	if d.Restore && !hasPointerReceiver(named, "restore") {
		b.report(ownMember(named, "restore").Pos(), "%s.restore needs a pointer receiver, or what it sets is lost", d.Name)
	}
	d.HasMethods = ownMember(named, "Append") != nil || ownMember(named, "Decode") != nil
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

func constantsOf(named *types.Named, notes *annotations) []Constant {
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
	x, y := parseRat(a), parseRat(b)
	if x == nil || y == nil { // a constant that does not compile
		return cmp.Compare(a, b)
	}
	return x.Cmp(y)
}
