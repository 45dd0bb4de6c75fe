package analyzer

import (
	"go/types"
	"slices"
)

// is reports whether a type, an object or a node is a T.
func is[T, V any](v V) bool {
	_, ok := any(v).(T)
	return ok
}

// someType reports whether test holds for the underlying type of t or, if t
// is a type parameter, of some type that its constraint names.
func someType(t types.Type, test func(types.Type) bool) bool {
	if t == nil {
		return false
	}
	switch u := t.Underlying().(type) {
	case *types.Interface:
		for embedded := range u.EmbeddedTypes() {
			if someType(embedded, test) {
				return true
			}
		}
		return false
	case *types.Union:
		for term := range u.Terms() {
			if someType(term.Type(), test) {
				return true
			}
		}
		return false
	default:
		return test(u)
	}
}

// mayBe reports whether t can be a basic type with one of the given properties.
func mayBe(t types.Type, info types.BasicInfo) bool {
	return someType(t, func(t types.Type) bool {
		b, ok := t.(*types.Basic)
		return ok && b.Info()&info != 0
	})
}

const inexact = types.IsFloat | types.IsComplex

// isPlain reports whether t is ordered, and its equal values cannot be told apart.
func isPlain(t types.Type) bool {
	return mayBe(t, types.IsInteger|types.IsString) && !mayBe(t, inexact)
}

// isReference reports whether copies of a value of type t share memory.
func isReference(t types.Type) bool {
	return someType(t, func(t types.Type) bool {
		return is[*types.Pointer](t) || is[*types.Slice](t) || is[*types.Map](t)
	})
}

// holdsFloat reports whether a value of type t may carry a float that the
// compiler can see. What is in a map or a channel has been through the runtime.
func (c *checker) holdsFloat(t types.Type) bool {
	holds, known := c.hasFloat[t]
	if known || t == nil {
		return holds
	}
	// A type that contains itself counts: that costs time, and never a finding.
	c.hasFloat[t] = true
	switch u := t.Underlying().(type) {
	case *types.Basic:
		holds = u.Info()&inexact != 0
	case *types.Interface:
		holds = is[*types.TypeParam](types.Unalias(t))
	case *types.Pointer, *types.Slice, *types.Array:
		holds = c.holdsFloat(u.(interface{ Elem() types.Type }).Elem())
	case *types.Struct:
		for field := range u.Fields() {
			holds = holds || c.holdsFloat(field.Type())
		}
	case *types.Tuple:
		for v := range u.Variables() {
			holds = holds || c.holdsFloat(v.Type())
		}
	}
	c.hasFloat[t] = holds
	return holds
}

// holdsReference reports whether copies of a value of type t may share memory.
// An error is taken to be constant.
func holdsReference(t types.Type) bool {
	if t == nil || t == types.Universe.Lookup("error").Type() {
		return false
	}
	switch u := t.Underlying().(type) {
	case *types.Basic:
		return u.Kind() == types.UnsafePointer
	case *types.Array:
		return holdsReference(u.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool { return holdsReference(f.Type()) })
	case *types.Tuple:
		return u.Len() > 0 && holdsReference(u.At(0).Type())
	}
	return true
}

// elementsHoldReference is false only for a slice, map or pointer of plain values.
func elementsHoldReference(t types.Type) bool {
	if m, ok := t.Underlying().(*types.Map); ok && holdsReference(m.Key()) {
		return true
	}
	list, ok := t.Underlying().(interface{ Elem() types.Type })
	return !ok || holdsReference(list.Elem())
}

// elementOf returns the type of what a slice holds or an iterator yields, or else t.
func elementOf(t types.Type) types.Type {
	switch u := t.Underlying().(type) {
	case *types.Slice:
		return u.Elem()
	case *types.Signature:
		if u.Params().Len() != 1 {
			break
		}
		if yield, ok := u.Params().At(0).Type().Underlying().(*types.Signature); ok && yield.Params().Len() == 1 {
			return yield.Params().At(0).Type()
		}
	}
	return t
}

// structOf returns the struct that t is or points to, or nil.
func structOf(t types.Type) *types.Struct {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		t = p.Elem()
	}
	s, _ := t.Underlying().(*types.Struct)
	return s
}

// namedOf returns the named type that t is or points to, or nil.
func namedOf(t types.Type) *types.Named {
	if p, ok := types.Unalias(t).(*types.Pointer); ok {
		t = p.Elem()
	}
	named, _ := types.Unalias(t).(*types.Named)
	return named
}
