package analyzer

import "go/types"

func is[T types.Type](t types.Type) bool {
	_, ok := t.(T)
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
