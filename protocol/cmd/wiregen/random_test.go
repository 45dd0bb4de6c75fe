package main

import (
	"bytes"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// declarations draws a few types that use each other.
type declarations struct {
	t      *rapid.T
	text   strings.Builder
	nested []typeText // those that a later type may use
	// These are Go source for a wiretest.Set.
	roots, choices []string
}

// typeText is a type, with the options that a tag on it may have.
type typeText struct {
	name    string
	options []string
}

func pick[T any](d *declarations, from ...T) T { return rapid.SampledFrom(from).Draw(d.t, "choice") }

func (d *declarations) between(low, high int) int {
	return rapid.IntRange(low, high).Draw(d.t, "number")
}

func (d *declarations) scalar() typeText {
	switch d.between(0, 4) {
	case 0:
		return typeText{pick(d, "int16", "uint16", "int32", "uint32", "int64", "uint64", "int", "uint"), []string{"fixed", "varint", "range=3..200"}}
	case 1:
		return typeText{pick(d, "int8", "uint8", "byte", "rune", "time.Duration"), []string{"range=0..9"}}
	case 2:
		return typeText{pick(d, "float32", "float64", "geom.Vec3"), []string{"precision=0.01", "precision=1/256,range=-2..2", "range=-0.3..7"}}
	case 3:
		return typeText{pick(d, "string", "[]byte"), []string{"max=5"}}
	}
	return typeText{name: "bool"}
}

// anyType draws a type. self is the one being declared, which it may contain.
func (d *declarations) anyType(depth int, self string) typeText {
	kind := d.between(0, 8)
	if depth == 0 || kind <= 1 {
		return d.scalar()
	}
	elem := d.anyType(depth-1, self)
	counted := slices.Concat(elem.options, []string{"max=2"})
	switch {
	case kind == 2:
		return typeText{fmt.Sprintf("[%d]%s", pick(d, 1, 2, 9), elem.name), elem.options}
	case kind == 3:
		return typeText{"[]" + elem.name, counted}
	case kind == 4:
		return typeText{"map[" + pick(d, "string", "int", "uint8", "int16", "uint32", "bool", "protocol.PlayerID") + "]" + elem.name, counted}
	case kind == 5 && elem.name[0] != '*' && !strings.HasSuffix(elem.name, "Union"):
		return typeText{"*" + elem.name, elem.options}
	case kind == 6 && self != "":
		return typeText{name: pick(d, "*", "[]", "map[int8]") + self}
	case kind == 7:
		return typeText{name: d.structType(depth-1, self, false)}
	case len(d.nested) > 0:
		return pick(d, d.nested...)
	}
	return elem
}

// comment draws any text that a Go comment can hold.
func (d *declarations) comment() string {
	pieces := rapid.OneOf(rapid.StringN(0, 4, -1), rapid.SampledFrom([]string{"*/", "/*", "@type {", "</summary>", "&", "\u2028", "\u0085", "\\u000a", "```", "%d", "$v"}))
	text := strings.Join(rapid.SliceOfN(pieces, 0, 4).Draw(d.t, "comment"), "")
	return "// " + strings.NewReplacer("\n", "", "\r", "", "\x00", "", "\uFEFF", "").Replace(text)
}

// mayRefuseZero matches a range without 0, and a declared type, which may be an enum.
var mayRefuseZero = regexp.MustCompile(`range=3|T\d`)

func (d *declarations) structType(depth int, self string, extensible bool) string {
	names := rapid.SliceOfNDistinct(rapid.SampledFrom(strings.Fields(
		"A a B ID Id id class Class new delete this null void string object event params base Value value Count Length Equals toString constructor __proto__ w r e 値",
	)), 1, 4, rapid.ID).Draw(d.t, "fields")
	text, added := "struct {\n", false
	for _, name := range names {
		field := d.anyType(depth, self)
		var options []string
		if len(field.options) > 0 && d.between(0, 1) == 1 {
			options = append(options, pick(d, field.options...))
		}
		if added = added || extensible && d.between(0, 1) == 1; added {
			// Its zero must be allowed, which a pointer's always is.
			if text := field.name + strings.Join(options, ""); mayRefuseZero.MatchString(text) {
				field.name = "*[1]" + field.name
			}
			options = append(options, pick(d, "added", "added=2"))
		}
		tag := fmt.Sprintf("note:%q wire:%q", d.comment(), strings.Join(options, ","))
		text += fmt.Sprintf("%s %s %s %s\n", name, field.name, strconv.Quote(tag), d.comment())
	}
	return text + pick(d, "", "_ struct{}\n", "skipped func() `wire:\"-\"`\n") + "}"
}

func (d *declarations) declare(name, directive, underlying string) {
	fmt.Fprintf(&d.text, "%s\n//minigame:wire %s\ntype %s %s\n\n", d.comment(), directive, name, underlying)
}

func (d *declarations) addType(name string) {
	switch d.between(0, 5) {
	case 0:
		d.declare(name, "enum", pick(d, "uint8", "int16", "int32", "int", "uint64"))
		fmt.Fprintf(&d.text, "const %sA, %[1]sB %[1]s = %d, %d\n\n", name, d.between(0, 1), d.between(2, 127))
		d.choices = append(d.choices, fmt.Sprintf("reflect.TypeFor[%s](): {%[1]sA, %[1]sB},", name))
	case 1:
		union := name + "Union"
		fmt.Fprintf(&d.text, "type %s interface{ is%[1]s() }\n\nfunc (%sA) is%[1]s() {}\nfunc (*%[2]sB) is%[1]s() {}\n\n", union, name)
		d.declare(name+"A", "tag=1", pick(d, "struct{}", "int32", "[]string"))
		d.declare(name+"B", "tag=200", "struct{ Inner []"+union+"; More "+d.anyType(2, "").name+" }")
		d.choices = append(d.choices, fmt.Sprintf("reflect.TypeFor[%s](): {*new(%sA), &%[2]sB{}},", union, name))
		name = union
	case 2:
		under := "[]" + d.anyType(2, name).name
		d.declare(name, "client", pick(d, under, "[2]"+under, "map[string]"+under, "int16", "string", "float32", "bool"))
		d.roots = append(d.roots, "new("+name+"),")
	case 3:
		d.declare(name+"Open", "client extensible", d.structType(2, "", true))
		d.roots = append(d.roots, "new("+name+"Open),")
		return
	default:
		d.declare(name, "client", d.structType(3, name, false))
		d.roots = append(d.roots, "new("+name+"),")
	}
	d.nested = append(d.nested, typeText{name: name})
}

func drawDeclarations(t *rapid.T, prefix string) *declarations {
	d := &declarations{t: t}
	for i := range d.between(1, 3) {
		d.addType(fmt.Sprint(prefix, "T", i))
	}
	all := "struct {\nLast " + d.scalar().name + "\n"
	for _, each := range d.nested {
		all += each.name + " " + each.name + "\n"
	}
	d.declare(prefix+"All", "client", all+"}")
	d.roots = append(d.roots, "new("+prefix+"All),")
	return d
}

const randomHeader = `package scratch

import (
	"time"

	"` + library + `/behavior/geom"
	"` + library + `/protocol"
)

var _, _, _ = time.Second, geom.Vec3{}, protocol.Player{}

`

const randomTest = `package scratch

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"` + library + `/protocol/cmd/wiregen/internal/wiretest"
)

func TestRandom(t *testing.T) {
	set := wiretest.Set{
		Roots: []wiretest.Codec{%s},
		Choices: map[reflect.Type][]any{%s},
		Extensible: func(root wiretest.Codec) bool { return strings.HasSuffix(fmt.Sprintf("%%T", root), "Open") },
	}
	set.Check(t)
	wiretest.Compare(t, "random.js", "Random.cs", set.Cases(3))
}
`

// Each set of declarations is checked in memory. Running code takes a build, so the last
// sets are then put in one package, whose own test draws their values.
func TestRandomDeclarations(t *testing.T) {
	const built = 30
	var sets []*declarations
	rapid.Check(t, func(t *rapid.T) {
		d := drawDeclarations(t, fmt.Sprint("S", len(sets)))
		sets = append(sets, d)
		text := randomHeader + d.text.String()
		first, err := generateFrom(text, true)
		if err == nil {
			err = compiles(text, string(first[0].text))
		}
		if err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		second, _ := generateFrom(text, true)
		if !slices.EqualFunc(first, second, func(a, b output) bool { return bytes.Equal(a.text, b.text) }) {
			t.Fatalf("two runs differ for\n%s", text)
		}
	})
	text, roots, choices := randomHeader, "", ""
	for _, d := range sets[max(len(sets)-built, 0):] {
		text, roots, choices = text+d.text.String(), roots+strings.Join(d.roots, ""), choices+strings.Join(d.choices, "")
	}
	m := newModule(t, map[string]string{"random.go": text, "random_test.go": fmt.Sprintf(randomTest, roots, choices)})
	m.wiregen("", "", "-js", "random.js", "-cs", "Random.cs")
	out, err := m.goCommand("test", "-v", "-vet=off", "-timeout=2m", ".", "-rapid.checks=20", "-rapid.nofailfile", "-rapid.seed="+flag.Lookup("rapid.seed").Value.String())
	for line := range strings.Lines(out) {
		if err != nil && !strings.Contains(line, "[rapid] draw") || strings.Contains(line, "SKIP") || strings.Contains(line, "inputs") {
			t.Log(strings.TrimSpace(line))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
}
