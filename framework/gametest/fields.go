package gametest

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// A field is a field of a struct type, wherever in a state such structs are. The
// zero field is the state itself.
type field struct {
	owner reflect.Type
	index int
}

// String is "seat.chips".
func (f field) String() string {
	if f.owner == nil {
		return "the state"
	}
	return cmp.Or(f.owner.Name(), "struct") + "." + f.owner.Field(f.index).Name
}

// fieldNames lists the first few fields by name.
func fieldNames(fields []field) string {
	const most = 12
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.String()
	}
	slices.Sort(names)
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// differingFields compares two states with their unexported fields, and returns
// the innermost fields in which they differ. Nil and empty count as equal, as do
// two NaNs. Functions and channels are left out.
//
// It runs after most steps, for which package cmp is too slow.
func differingFields[S any](a, b *S) []field {
	w := fieldWalk{seen: map[referencePair]bool{}}
	w.compare(field{}, reflect.ValueOf(a).Elem(), reflect.ValueOf(b).Elem())
	return w.found
}

type fieldWalk struct {
	seen  map[referencePair]bool
	found []field
}

type referencePair struct {
	a, b   uintptr
	length int
	typ    reflect.Type
}

// compare compares two values that stand in the field f.
func (w *fieldWalk) compare(f field, a, b reflect.Value) {
	if !a.IsValid() || !b.IsValid() || a.Type() != b.Type() {
		w.check(f, !a.IsValid() && !b.IsValid())
		return
	}
	switch a.Kind() {
	case reflect.Pointer:
		if w.isNew(a, b, 0) {
			w.compare(f, a.Elem(), b.Elem())
		}
	case reflect.Interface:
		w.compare(f, a.Elem(), b.Elem())
	case reflect.Struct:
		for i := range a.NumField() {
			w.compare(field{a.Type(), i}, a.Field(i), b.Field(i))
		}
	case reflect.Slice, reflect.Map:
		if w.check(f, a.Len() == b.Len()) && a.Len() > 0 && w.isNew(a, b, a.Len()) {
			w.compareElements(f, a, b)
		}
	case reflect.Array:
		w.compareElements(f, a, b)
	case reflect.Func, reflect.Chan, reflect.UnsafePointer:
	case reflect.Float32, reflect.Float64:
		w.check(f, cmp.Compare(a.Float(), b.Float()) == 0)
	default:
		w.check(f, a.Equal(b))
	}
}

func (w *fieldWalk) compareElements(f field, a, b reflect.Value) {
	switch {
	case a.Kind() != reflect.Map:
		for i := range a.Len() {
			w.compare(f, a.Index(i), b.Index(i))
		}
	case a.Type().Key().Kind() != reflect.Pointer: // a decoded state has other addresses
		for key, value := range a.Seq2() {
			w.compare(f, value, b.MapIndex(key))
		}
	}
}

// isNew passes over what both states share, such as a catalog, and ends cycles.
func (w *fieldWalk) isNew(a, b reflect.Value, length int) bool {
	pair := referencePair{a.Pointer(), b.Pointer(), length, a.Type()}
	if pair.a == pair.b || w.seen[pair] {
		return false
	}
	w.seen[pair] = true
	return true
}

// check notes f unless equal holds, and returns equal.
func (w *fieldWalk) check(f field, equal bool) bool {
	if !equal && !slices.Contains(w.found, f) {
		w.found = append(w.found, f)
	}
	return equal
}
