package layout

import (
	"fmt"
	"go/token"
	"go/types"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// useSite is a place where a type is used.
type useSite struct {
	options
	pos   token.Pos // where to report: always in the package itself
	name  string    // such as "Seat.Hand"
	depth int
	// outerRange says that the range comes from outside the declaration being resolved.
	outerRange bool
}

// maxTypeDepth stops a generic type that expands for ever.
const maxTypeDepth = 200

// reject reports a problem at u, and returns an Invalid type.
func (b *builder) reject(u useSite, format string, args ...any) *Type {
	b.report(u.pos, "%s: %s", u.name, fmt.Sprintf(format, args...))
	return &Type{}
}

func (b *builder) typeString(t types.Type) string {
	return types.TypeString(t, func(p *types.Package) string {
		if p == b.Go {
			return ""
		}
		return p.Name()
	})
}

// resolve returns the layout of t where u uses it.
func (b *builder) resolve(t types.Type, u useSite) *Type {
	u.depth++
	if u.depth > maxTypeDepth {
		return b.reject(u, "types nest more than %d deep", maxTypeDepth)
	}
	if alias, ok := t.(*types.Alias); ok && b.canNameType(types.Unalias(t)) {
		if alias.Obj().Pkg() != nil && b.canNameType(alias) && !slices.Contains(b.Aliases, alias) {
			b.Aliases = append(b.Aliases, alias)
		}
		t = types.Unalias(t)
	}
	switch types.Unalias(t).(type) {
	case *types.Named, *types.Struct:
		return b.resolveDeclared(t, u)
	}
	result := &Type{Go: t}
	b.fill(result, u)
	return result
}

// fill sets what t's underlying type says. It leaves t Invalid if that cannot be sent.
func (b *builder) fill(t *Type, u useSite) {
	switch under := t.Go.Underlying().(type) {
	case *types.Basic:
		b.fillBasic(t, under, u)
	case *types.Array:
		t.Kind, t.Len, t.Elem = Array, under.Len(), b.resolve(under.Elem(), u)
	case *types.Pointer:
		t.Kind, t.Elem = Pointer, b.resolve(under.Elem(), u)
		switch under.Elem().Underlying().(type) {
		case *types.Pointer, *types.Interface:
			b.reject(u, "%s is optional twice over: drop one pointer", b.typeString(t.Go))
		}
	case *types.Slice:
		t.Limit, u.limit = u.limit, 0
		t.Kind, t.Elem = Slice, b.resolve(under.Elem(), u)
		switch {
		case t.Elem.Decl != nil || t.Elem.Primitive() != "Uint8":
		case t.Elem.Low == "":
			t.Kind, t.Elem = Bytes, nil
		case u.outerRange:
			// A client has one type for each declaration: either bytes or a list of numbers.
			b.reject(u, "a range on bytes must stand where the []byte is declared")
		}
	case *types.Map:
		t.Limit, u.limit = u.limit, 0
		t.Kind, t.Elem = Map, b.resolve(under.Elem(), u)
		u.options = options{}
		t.Key = b.resolve(under.Key(), u)
		if !isOrdered(t.Key) {
			b.reject(u, "keys of type %s cannot be sorted: use integers, strings, booleans, or structs and arrays of those", b.typeString(under.Key()))
		}
	case *types.Struct:
		b.fillStruct(t, under, u)
	case *types.Interface:
		b.fillUnion(t, under, u)
	default:
		b.rejectType(t.Go, u)
	}
}

func (b *builder) rejectType(t types.Type, u useSite) {
	b.reject(u, "%s cannot be sent: use another type, or skip the field with `wire:\"-\"`", b.typeString(t))
}

// isOrdered reports whether t's values have an order in which only equal ones tie.
func isOrdered(t *Type) bool {
	switch t.Kind {
	case Invalid, Bool, Int, String:
		return true
	case Array, Struct:
		if s, ok := t.Go.Underlying().(*types.Struct); ok && s.NumFields() != len(t.Fields) {
			return false
		}
		return !slices.ContainsFunc(t.Parts(), func(part *Type) bool { return !isOrdered(part) })
	}
	return false
}

func (b *builder) fillBasic(t *Type, basic *types.Basic, u useSite) {
	bits := map[types.BasicKind]int{
		types.Int8: 8, types.Int16: 16, types.Int32: 32, types.Int64: 64, types.Int: 64, types.Float32: 32,
		types.Uint8: 8, types.Uint16: 16, types.Uint32: 32, types.Uint64: 64, types.Uint: 64, types.Float64: 64,
	}
	t.Bits = bits[basic.Kind()]
	switch {
	case basic.Kind() == types.Invalid:
		b.rejectInvalid(u)
	case basic.Kind() == types.Bool:
		t.Kind = Bool
		b.wantNoOptions(t, u)
	case basic.Kind() == types.String:
		t.Kind, t.Limit, u.limit = String, u.limit, 0
		b.wantNoOptions(t, u)
	case t.Bits == 0:
		b.rejectType(t.Go, u)
	case u.limit != 0:
		b.reject(u, "max limits a length, and %s has none: for a number, write range=LOW..HIGH", b.typeString(t.Go))
	case basic.Info()&types.IsFloat != 0:
		b.fillFloat(t, u)
	default:
		t.Signed = basic.Info()&types.IsUnsigned == 0
		t.PlatformSized = basic.Kind() == types.Int || basic.Kind() == types.Uint
		b.fillInt(t, u)
	}
}

// rejectInvalid gives the type checker's reason: one on the same line, or else a
// failed import, or else its first.
func (b *builder) rejectInvalid(u useSite) {
	at := b.fset.Position(u.pos)
	for _, fits := range []func(types.Error) bool{
		func(e types.Error) bool {
			p := b.fset.Position(e.Pos)
			return p.Filename == at.Filename && p.Line == at.Line
		},
		func(e types.Error) bool { return strings.HasPrefix(e.Msg, "could not import") },
		func(e types.Error) bool { return !e.Soft },
	} {
		if i := slices.IndexFunc(b.typeErrors, fits); i >= 0 {
			b.reject(u, "%s", b.typeErrors[i].Msg)
			return
		}
	}
	b.reject(u, "its type does not compile")
}

func (b *builder) wantNoOptions(t *Type, u useSite) {
	switch {
	case u.limit != 0:
		b.reject(u, "max limits a length, and %s has none", b.typeString(t.Go))
	case u.options != options{}:
		b.reject(u, "fixed, varint, precision and range are for numbers, not for %s", b.typeString(t.Go))
	}
}

func (b *builder) fillInt(t *Type, u useSite) {
	t.Kind, t.Varint = Int, u.width == "varint" || u.width == "" && t.Bits >= 32
	least, above := new(big.Int), new(big.Int).Lsh(big.NewInt(1), uint(t.Bits))
	if t.Signed {
		least.Neg(above.Rsh(above, 1))
	}
	most := above.Sub(above, big.NewInt(1))
	switch {
	case u.perUnit != 0:
		b.reject(u, "precision is for floats, not for %s", b.typeString(t.Go))
	case t.Varint && t.Bits == 8:
		b.reject(u, "%s is one byte, which no varint beats", b.typeString(t.Go))
	case u.low != "":
		low, high := parseRat(u.low), parseRat(u.high)
		if !low.IsInt() || !high.IsInt() || low.Num().Cmp(least) < 0 || high.Num().Cmp(most) > 0 {
			b.reject(u, "the range of %s takes whole numbers from %v to %v", b.typeString(t.Go), least, most)
		}
		t.Low, t.High = low.Num().String(), high.Num().String()
	case t.Bits < t.WireBits():
		t.Low, t.High = least.String(), most.String()
	}
}

func (b *builder) fillFloat(t *Type, u useSite) {
	t.Kind, t.PerUnit = Float, u.perUnit
	if u.width == "varint" || u.width == "fixed" && t.PerUnit != 0 {
		b.reject(u, "a float is a varint if it has a precision, and fixed if not: drop %s", u.width)
	}
	if u.low == "" {
		return
	}
	// A bound is rounded as a value of the field would be, so that it is within the range.
	literal := func(bound string) string {
		f, _ := strconv.ParseFloat(bound, t.Bits) // too large gives an infinity
		if math.IsInf(f, 0) {
			b.reject(u, "%s does not fit %s", bound, b.typeString(t.Go))
		}
		if steps := new(big.Rat).Mul(parseRat(bound), big.NewRat(t.PerUnit, 1)); !steps.IsInt() {
			b.reject(u, "%s is no whole number of steps of the precision", bound)
		}
		return strconv.FormatFloat(f, 'f', -1, 64)
	}
	t.Low, t.High = literal(u.low), literal(u.high)
}

// canNameType reports whether the generated file can name t.
func (b *builder) canNameType(t types.Type) bool {
	switch t := t.(type) {
	case interface {
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		return b.canNameObject(t.Obj()) && !slices.ContainsFunc(slices.Collect(t.TypeArgs().Types()), func(arg types.Type) bool { return !b.canNameType(arg) })
	case *types.Map:
		return b.canNameType(t.Key()) && b.canNameType(t.Elem())
	case interface{ Elem() types.Type }:
		return b.canNameType(t.Elem())
	}
	return true
}

func (b *builder) canNameObject(obj types.Object) bool {
	if obj.Pkg() == nil || obj.Pkg() == b.Go {
		return true
	}
	path := "/" + obj.Pkg().Path() + "/"
	if i := strings.LastIndex(path, "/internal/"); i == 0 || i > 0 && !strings.HasPrefix("/"+b.Go.Path()+"/", path[:i+1]) {
		return false
	}
	return obj.Exported()
}
