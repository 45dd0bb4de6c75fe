package behavior

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// value is a JSON value with its path. Its methods report what is wrong with it
// and then return a default, so that a spec reads like its layout and every
// fault is found in one pass.
type value struct {
	file   *jsonFile
	node   int32 // for an absent value, the object that lacks it
	absent bool  // missing or null
	parent string
	key    string // empty for an array item, whose path is parent
}

func (v value) location() Location {
	n := v.file.nodes[v.node]
	return Location{File: v.file.name, Line: int(n.line), Column: int(n.column), Path: v.path()}
}

func (v value) path() string {
	if v.parent == "" || v.key == "" {
		return v.parent + v.key
	}
	return v.parent + "." + v.key
}

func (v value) faultf(format string, args ...any) { v.file.addf(v.location(), format, args...) }

func (v value) raw() jsontext.Value {
	n := v.file.nodes[v.node]
	return v.file.text[n.start:n.end]
}

// required reports v if it is absent.
func (v value) required() value { return v.requiredIf(true) }

func (v value) requiredIf(needed bool) value {
	if needed && v.absent {
		v.faultf("%q is required", v.key)
	}
	return v
}

// when reads as absent unless the key applies. Exporters write every field of a
// class, so keys of other kinds are known but not looked at.
func (v value) when(applies bool) value {
	v.absent = v.absent || !applies
	return v
}

// only is required where the key applies, and ignored elsewhere.
func (v value) only(applies bool) value { return v.requiredIf(applies).when(applies) }

// is reports whether v is present and of the wanted kind.
func (v value) is(want jsontext.Kind) bool {
	if v.absent {
		return false
	}
	got := v.raw().Kind()
	switch {
	case got == want, got == 'f' && want == 't':
		return true
	case got == '"' && (want == '0' || want == 't'):
		v.faultf("want %s without quotes, not the string %.40q", kindName(want), v.unquoted())
	default:
		v.faultf("want %s, not %s", kindName(want), kindName(got))
	}
	return false
}

func kindName(k jsontext.Kind) string {
	switch k {
	case '"':
		return "a string"
	case '0':
		return "a number"
	case '{':
		return "an object"
	case '[':
		return "an array"
	case 'n':
		return "null"
	}
	return "true or false"
}

func (v value) unquoted() string {
	// The decoder has already accepted this string.
	s, _ := jsontext.AppendUnquote(nil, v.raw())
	return string(s)
}

func (v value) text(limit int) string {
	if !v.is('"') {
		return ""
	}
	s := v.unquoted()
	if len(s) > limit {
		v.faultf("is longer than %d bytes", limit)
		return ""
	}
	return s
}

// word reads a string that must not be empty.
func (v value) word(limit int) string {
	if !v.absent && string(v.raw()) == `""` {
		v.faultf("must not be empty")
	}
	return v.text(limit)
}

func (v value) name() string { return v.word(maxNameLength) }

func (v value) boolean(def bool) bool {
	if !v.is('t') {
		return def
	}
	return v.raw().Kind() == 't'
}

func (v value) number(lo, hi float64) (float64, bool) {
	if !v.is('0') {
		return 0, false
	}
	x, err := strconv.ParseFloat(string(v.raw()), 64)
	if err != nil || x < lo || x > hi {
		v.faultf("must be from %s to %s, not %.40s",
			strconv.FormatFloat(lo, 'f', -1, 64), strconv.FormatFloat(hi, 'f', -1, 64), string(v.raw()))
		return 0, false
	}
	return x, true
}

func (v value) float(def float32, lo, hi float64) float32 {
	if x, ok := v.number(lo, hi); ok {
		return float32(x)
	}
	return def
}

// aboveZero reads a number that must not be negative, nor round to zero.
func (v value) aboveZero(hi, smallest float64) float64 {
	if !v.is('0') {
		return 0
	}
	if x, _ := strconv.ParseFloat(string(v.raw()), 64); x < smallest {
		v.faultf("must be above 0, not %.40s", string(v.raw()))
		return 0
	}
	x, _ := v.number(0, hi)
	return x
}

func (v value) size(hi float64) float32 {
	return float32(v.aboveZero(hi, math.SmallestNonzeroFloat32))
}

func (v value) integer(def, lo, hi int32) int32 {
	x, ok := v.number(float64(lo), float64(hi))
	if !ok {
		return def
	}
	if x != math.Trunc(x) {
		v.faultf("must be a whole number, not %.40s", string(v.raw()))
		return def
	}
	return int32(x)
}

func (v value) seconds(lo float64) time.Duration {
	x, _ := v.number(lo, maxSeconds)
	return toDuration(x)
}

func (v value) lifetime() time.Duration { return toDuration(v.aboveZero(maxSeconds, 1e-9)) }

func toDuration(seconds float64) time.Duration {
	return time.Duration(math.Round(float64(seconds * 1e9)))
}

// unknown stands for an enum value that has been reported. It matches no kind,
// so that no further fault follows from it.
const unknown = math.MaxUint8

// enum reads one of names in any letter case; see enumName. If only is not
// empty, it lists the values that are allowed here.
func enum[E ~uint8](v value, names string, def E, only ...E) E {
	if v.absent {
		return def
	}
	if !v.is('"') {
		return unknown
	}
	word := v.unquoted()
	var allowed []string
	for i, name := range strings.Fields(names) {
		if len(only) > 0 && !slices.Contains(only, E(i)) {
			continue
		}
		//minigame:allow the names are ASCII, and what folds to that does not change
		if strings.EqualFold(word, name) {
			return E(i)
		}
		allowed = append(allowed, name)
	}
	v.faultf("%.40q is not one of %s%s", word, strings.Join(allowed, ", "), v.file.suggest(word, allowed))
	return unknown
}

// list reads an array of at most limit items.
func list[T any](v value, limit int, read func(value) T) []T {
	if !v.is('[') {
		return nil
	}
	var out []T
	path, nodes := v.path(), v.file.nodes
	for i := v.node + 1; i < nodes[v.node].next && !v.file.Truncated; i = nodes[i].next {
		if len(out) == limit {
			v.faultf("has more than %d items", limit)
			break
		}
		out = append(out, read(value{file: v.file, node: i, parent: path + "[" + strconv.Itoa(len(out)) + "]"}))
	}
	return out
}

// object hands out the members of a JSON object by key, in any letter case.
type object struct {
	value
	prefix  string
	members []member
	known   []string
}

type member struct {
	name string
	node int32 // of the key; its value follows
	used bool
}

// fields adapts a reader of an object's members to a reader of a value. It
// reports the keys that read did not ask for.
func fields[T any](read func(*object) T) func(value) T {
	return func(v value) (spec T) {
		if !v.is('{') {
			return spec
		}
		o := &object{value: v, prefix: v.path()}
		nodes := v.file.nodes
		for i := v.node + 1; i < nodes[v.node].next; i = nodes[i+1].next {
			o.members = append(o.members, member{name: value{file: v.file, node: i}.unquoted(), node: i})
		}
		spec = read(o)
		for _, note := range []string{"$schema", "name", "comment"} {
			if !slices.Contains(o.known, note) {
				o.get(note).is('"')
			}
		}
		for _, m := range o.members {
			if !m.used && !v.file.Truncated {
				o.keyOf(m).faultf("unknown key %.40q%s", m.name, v.file.suggest(m.name, o.known))
			}
		}
		return spec
	}
}

func (o *object) keyOf(m member) value { return value{file: o.file, node: m.node, parent: o.prefix} }

// get must be called once for each key that the object may have.
func (o *object) get(key string) value {
	o.known = append(o.known, key)
	v := value{file: o.file, node: o.node, absent: true, parent: o.prefix, key: key}
	for i := range o.members {
		m := &o.members[i]
		//minigame:allow the keys are ASCII, and what folds to that does not change
		if m.used || !strings.EqualFold(m.name, key) {
			continue
		}
		m.used = true
		if v.node != o.node {
			o.keyOf(*m).faultf("duplicate key %q, first given on line %d", m.name, o.file.nodes[v.node].line)
			continue
		}
		v.node = m.node + 1
		v.absent = v.raw().Kind() == 'n'
	}
	return v
}
