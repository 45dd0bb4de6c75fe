package jsondoc

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// Value is a JSON value with its path. Its methods report what is wrong with it
// and then return a default, so that a spec reads like its layout and every
// fault is found in one pass.
type Value struct {
	file   *file
	node   int32 // for an absent value, the object that lacks it
	Absent bool  // missing or null
	parent string
	key    string // empty for an array item, whose path is parent
}

// Location returns where v is, or the object that lacks it.
func (v Value) Location() Location {
	n := v.file.nodes[v.node]
	return Location{File: v.file.name, Line: int(n.line), Column: int(n.column), Path: v.Path()}
}

// Path returns the keys and indexes that lead to v.
func (v Value) Path() string {
	if v.parent == "" || v.key == "" {
		return v.parent + v.key
	}
	return v.parent + "." + v.key
}

// Faultf reports a mistake at v.
func (v Value) Faultf(format string, args ...any) { v.file.Addf(v.Location(), format, args...) }

func (v Value) raw() jsontext.Value {
	n := v.file.nodes[v.node]
	return v.file.text[n.start:n.end]
}

// Required reports v if it is absent.
func (v Value) Required() Value { return v.RequiredIf(true) }

// RequiredIf reports v if it is needed and absent.
func (v Value) RequiredIf(needed bool) Value {
	if needed && v.Absent {
		v.Faultf("%q is required", v.key)
	}
	return v
}

// When reads as absent unless the key applies. Exporters write every field of a
// class, so keys of other kinds are known but not looked at.
func (v Value) When(applies bool) Value {
	v.Absent = v.Absent || !applies
	return v
}

// RequiredWhen requires the key where it applies, and ignores it elsewhere.
func (v Value) RequiredWhen(applies bool) Value { return v.RequiredIf(applies).When(applies) }

// is reports whether v is present and of the wanted kind.
func (v Value) is(want jsontext.Kind) bool {
	if v.Absent {
		return false
	}
	got := v.raw().Kind()
	switch {
	case got == want, got == 'f' && want == 't':
		return true
	case got == '"' && (want == '0' || want == 't'):
		v.Faultf("want %s without quotes, not the string %.40q", kindName(want), v.Unquoted())
	default:
		v.Faultf("want %s, not %s", kindName(want), kindName(got))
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

// Unquoted returns the text of a value that is known to be a string.
func (v Value) Unquoted() string {
	// The decoder has already accepted this string.
	s, _ := jsontext.AppendUnquote(nil, v.raw())
	return string(s)
}

// Text reads a string of at most limit bytes.
func (v Value) Text(limit int) string {
	if !v.is('"') {
		return ""
	}
	s := v.Unquoted()
	if len(s) > limit {
		v.Faultf("is longer than %d bytes", limit)
		return ""
	}
	return s
}

// NonEmpty reads a string that must not be empty.
func (v Value) NonEmpty(limit int) string {
	if !v.Absent && string(v.raw()) == `""` {
		v.Faultf("must not be empty")
	}
	return v.Text(limit)
}

// Name reads an id, a tag or the like.
func (v Value) Name() string { return v.NonEmpty(MaxName) }

// Boolean reads true or false.
func (v Value) Boolean(def bool) bool {
	if !v.is('t') {
		return def
	}
	return v.raw().Kind() == 't'
}

func (v Value) number(lo, hi float64) (float64, bool) {
	if !v.is('0') {
		return 0, false
	}
	x, err := strconv.ParseFloat(string(v.raw()), 64)
	if err != nil || x < lo || x > hi {
		v.Faultf("must be from %s to %s, not %.40s",
			strconv.FormatFloat(lo, 'f', -1, 64), strconv.FormatFloat(hi, 'f', -1, 64), string(v.raw()))
		return 0, false
	}
	return x, true
}

// Float reads a number from lo to hi.
func (v Value) Float(def float32, lo, hi float64) float32 {
	if x, ok := v.number(lo, hi); ok {
		return float32(x)
	}
	return def
}

// aboveZero reads a number that must not be negative, nor round to zero.
func (v Value) aboveZero(hi, smallest float64) float64 {
	if !v.is('0') {
		return 0
	}
	if x, _ := strconv.ParseFloat(string(v.raw()), 64); x < smallest {
		v.Faultf("must be above 0, not %.40s", string(v.raw()))
		return 0
	}
	x, _ := v.number(0, hi)
	return x
}

// Positive reads a number above 0, and at most hi.
func (v Value) Positive(hi float64) float32 {
	return float32(v.aboveZero(hi, math.SmallestNonzeroFloat32))
}

// Integer reads a whole number from lo to hi, which may be written as 1.0.
func (v Value) Integer(def, lo, hi int32) int32 {
	x, ok := v.number(float64(lo), float64(hi))
	if !ok {
		return def
	}
	if x != math.Trunc(x) {
		v.Faultf("must be a whole number, not %.40s", string(v.raw()))
		return def
	}
	return int32(x)
}

// Seconds reads a time of at least lo, rounded once to nanoseconds.
func (v Value) Seconds(lo float64) time.Duration {
	x, _ := v.number(lo, MaxSeconds)
	return toDuration(x)
}

// PositiveSeconds reads a time above 0.
func (v Value) PositiveSeconds() time.Duration { return toDuration(v.aboveZero(MaxSeconds, 1e-9)) }

func toDuration(seconds float64) time.Duration {
	return time.Duration(math.Round(float64(seconds * 1e9)))
}

// Unknown stands for an enum value that has been reported. It matches no kind,
// so that no further fault follows from it.
const Unknown = math.MaxUint8

// Enum reads one of names, a list of words in order of their numbers, in any
// letter case. If only is not empty, it lists the values that are allowed here.
func Enum[E ~uint8](v Value, names string, def E, only ...E) E {
	if v.Absent {
		return def
	}
	if !v.is('"') {
		return Unknown
	}
	word := v.Unquoted()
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
	v.Faultf("%.40q is not one of %s%s", word, strings.Join(allowed, ", "), v.file.suggest(word, allowed))
	return Unknown
}

// List reads an array of at most limit items.
func List[T any](v Value, limit int, read func(Value) T) []T {
	if !v.is('[') {
		return nil
	}
	var out []T
	path, nodes := v.Path(), v.file.nodes
	for i := v.node + 1; i < nodes[v.node].next && !v.file.Truncated; i = nodes[i].next {
		if len(out) == limit {
			v.Faultf("has more than %d items", limit)
			break
		}
		out = append(out, read(Value{file: v.file, node: i, parent: path + "[" + strconv.Itoa(len(out)) + "]"}))
	}
	return out
}

// Compact reads an object of at most limit bytes, as text without white space.
func (v Value) Compact(limit int) string {
	if !v.is('{') {
		return ""
	}
	text := v.raw().Clone()
	// The text has parsed once already, so only a duplicate can fail here.
	if text.Format() != nil {
		v.Faultf("has a duplicate key")
	} else if len(text) > limit {
		v.Faultf("is longer than %d bytes", limit)
	}
	return string(text)
}

// Suggest returns a clause that names the candidate nearest to the string v, or
// nothing if none is near.
func (v Value) Suggest(candidates []string) string { return v.file.suggest(v.Unquoted(), candidates) }
