// Package wiretest checks generated codecs, in Go and against Node and .NET. It draws
// values by reflection and reads tags by itself, so it shares no mistake with wiregen.
package wiretest

import (
	"math"
	"math/big"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"pgregory.net/rapid"
)

// Codec is a pointer to a generated type.
type Codec interface {
	Append(dst []byte) []byte
	Decode(data []byte) error
}

// Set is some types to check.
type Set struct {
	Roots []Codec // a pointer to a value of each
	// Choices has the values of each type that allows only some, and for each union a
	// value of each member.
	Choices    map[reflect.Type][]any
	Extensible func(root Codec) bool
}

// rules are the options of a tag that limit a value.
type rules map[string]string

func (outer rules) with(tag string) rules {
	r := rules{}
	for word := range strings.SplitSeq(tag, ",") {
		name, value, _ := strings.Cut(word, "=")
		r[name] = value
	}
	for name, value := range outer {
		if _, ok := r[name]; !ok {
			r[name] = value
		}
	}
	return r
}

// longest returns the most elements to draw, and the rules for each.
func (outer rules) longest(usual int) (int, rules) {
	if n, err := strconv.Atoi(outer["max"]); err == nil {
		return n, outer.with("max=")
	}
	return usual, outer
}

func fresh(like Codec) Codec {
	return reflect.New(reflect.TypeOf(like).Elem()).Interface().(Codec)
}

// values draws values of root's type.
func (s Set) values(root Codec) *rapid.Generator[Codec] {
	return rapid.Custom(func(t *rapid.T) Codec {
		v := fresh(root)
		s.fill(t, reflect.ValueOf(v).Elem(), nil, rapid.IntRange(2, 5).Draw(t, "depth"))
		return v
	})
}

// fill sets v. When depth has run out, it leaves empty whatever can be.
func (s Set) fill(t *rapid.T, v reflect.Value, r rules, depth int) {
	v = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem() // also if it is unexported
	if choices := s.Choices[v.Type()]; choices != nil && v.Kind() != reflect.Interface {
		v.Set(reflect.ValueOf(rapid.SampledFrom(choices).Draw(t, "constant")))
		return
	}
	count := func() (int, rules) {
		most, inner := r.longest(3)
		return rapid.IntRange(0, min(most, 3*max(depth, 0))).Draw(t, "count"), inner
	}
	switch v.Kind() {
	case reflect.Bool:
		v.SetBool(rapid.Bool().Draw(t, "bool"))
	case reflect.String:
		most, _ := r.longest(200)
		v.SetString(rapid.StringN(0, -1, most).Draw(t, "text"))
	case reflect.Array:
		for i := range v.Len() {
			s.fill(t, v.Index(i), r, depth)
		}
	case reflect.Slice:
		n, inner := count()
		v.Set(reflect.MakeSlice(v.Type(), n, n))
		for i := range n {
			s.fill(t, v.Index(i), inner, depth-1)
		}
	case reflect.Map:
		n, inner := count()
		v.Set(reflect.MakeMap(v.Type()))
		for range n {
			v.SetMapIndex(s.draw(t, v.Type().Key(), nil, depth-1), s.draw(t, v.Type().Elem(), inner, depth-1))
		}
	case reflect.Pointer:
		if depth > 0 && rapid.Bool().Draw(t, "present") {
			v.Set(s.draw(t, v.Type().Elem(), r, depth-1).Addr())
		}
	case reflect.Interface:
		s.fillUnion(t, v, depth)
	case reflect.Struct:
		for field, value := range v.Fields() {
			if tag := field.Tag.Get("wire"); tag != "-" && field.Name != "_" {
				s.fill(t, value, r.with(tag), depth)
			}
		}
	default:
		fillNumber(t, v, r)
	}
}

func (s Set) draw(t *rapid.T, of reflect.Type, r rules, depth int) reflect.Value {
	v := reflect.New(of).Elem()
	s.fill(t, v, r, depth)
	return v
}

func (s Set) fillUnion(t *rapid.T, v reflect.Value, depth int) {
	members := s.Choices[v.Type()]
	i := rapid.IntRange(-1, len(members)-1).Draw(t, "member")
	if i < 0 || depth <= 0 {
		return
	}
	if of := reflect.TypeOf(members[i]); of.Kind() == reflect.Pointer {
		v.Set(s.draw(t, of.Elem(), nil, depth-1).Addr())
	} else {
		v.Set(s.draw(t, of, nil, depth-1))
	}
}

func fillNumber(t *rapid.T, v reflect.Value, r rules) {
	lowText, highText, ranged := strings.Cut(r["range"], "..")
	low, _ := strconv.ParseFloat(lowText, 64)
	high, _ := strconv.ParseFloat(highText, 64)
	step, rounded := new(big.Rat).SetString(r["precision"])
	unused := 64 - v.Type().Bits()
	switch {
	case rounded:
		perUnit := float64(step.Denom().Int64())
		if !ranged {
			low, high = -1000, 1000
		}
		v.SetFloat(float64(rapid.IntRange(int(low*perUnit), int(high*perUnit)).Draw(t, "steps")) / perUnit)
	case v.CanFloat() && ranged:
		v.SetFloat(rapid.Float64Range(low, high).Draw(t, "float"))
	case v.CanFloat():
		v.SetFloat(rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{math.NaN(), math.Inf(-1), math.Copysign(0, -1)})).Draw(t, "float"))
	case ranged:
		v.Set(reflect.ValueOf(rapid.IntRange(int(low), int(high)).Draw(t, "integer")).Convert(v.Type()))
	case v.CanInt():
		v.SetInt(rapid.Int64Range(math.MinInt64>>unused, math.MaxInt64>>unused).Draw(t, "integer"))
	default:
		v.SetUint(rapid.Uint64Max(math.MaxUint64>>unused).Draw(t, "integer"))
	}
}

// isPortable reports whether every language can hold v bit for bit: text that is not
// UTF-8 survives only in Go.
func isPortable(v reflect.Value) bool {
	portable := true
	switch v.Kind() {
	case reflect.String:
		return utf8.ValidString(v.String())
	case reflect.Pointer, reflect.Interface:
		return isPortable(v.Elem())
	case reflect.Struct:
		for _, field := range v.Fields() {
			portable = portable && isPortable(field)
		}
	case reflect.Array, reflect.Slice, reflect.Map:
		for key, element := range v.Seq2() {
			portable = portable && isPortable(key) && isPortable(element)
		}
	}
	return portable
}
