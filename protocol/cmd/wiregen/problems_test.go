package main

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/layout"
)

const preamble = `package game; import ("time"; "strings"; "` + library + `/framework"); var (_ time.Time; _ strings.Builder; _ framework.Config)` + "\n"

// source makes a file of declarations apart by "|", each of which starts a line. "@" stands
// for the directive, and "'" for a backquote.
func source(short string) string {
	short = regexp.MustCompile(`@([^@|]*?)\btype `).ReplaceAllString(short, "//minigame:wire $1\ntype ")
	return preamble + strings.NewReplacer("|", "\n", "'", "`").Replace(short) + "\n"
}

// mistakes has what wiregen must say of each source. That begins with the line.
func mistakes() map[string]string {
	field := func(text string) string { return "@type T struct{|F " + text + "|}" }
	return map[string]string{
		field("chan int"):                                 "4: T.F: chan int cannot be sent",
		field("[]func()"):                                 "4: T.F: func() cannot be sent",
		field("complex64"):                                "4: T.F: complex64 cannot be sent",
		field("uintptr"):                                  "4: T.F: uintptr cannot be sent",
		field("any"):                                      "4: could hold anything",
		field("error"):                                    "4: could hold anything",
		field("**int"):                                    "4: optional twice over",
		field("map[float32]int"):                          "4: keys of type float32 cannot be sorted",
		field("map[[1]*int]int"):                          "4: cannot be sorted",
		field("map[struct{}]int"):                         "4: take no bytes",
		field("[]struct{}"):                               "4: take no bytes",
		field("strings.Builder"):                          "4: strings.Builder has fields that this package cannot see",
		field("Missing"):                                  "4: T.F: undefined: Missing",
		field(`Missing 'wire:"-"'`):                       "4: undefined: Missing",
		field("T"):                                        "3: invalid recursive type",
		field(`int 'wire:"Fixed"'`):                       `4: unknown option "Fixed"`,
		field(`int 'wire: "fixed"'`):                      "4: is malformed",
		field(`int 'json:"f",wire:"fixed"'`):              "4: is malformed",
		field(`int 'wire:"fixed,varint"'`):                "4: choose one",
		field(`int 'wire:"fixed=1"'`):                     "4: fixed takes no value",
		field(`int 'wire:"max=3"'`):                       "4: write range=LOW..HIGH",
		field(`[]int 'wire:"max=0"'`):                     "4: max takes a whole number from 1",
		field(`[]int 'wire:"max=1,max=2"'`):               "4: given twice",
		field(`struct{A bool} 'wire:"max=1"'`):            "4: max limits a length",
		field(`string 'wire:"fixed"'`):                    "4: are for numbers, not for string",
		field(`time.Time 'wire:"fixed"'`):                 "4: takes no options",
		field(`int8 'wire:"varint"'`):                     "4: is one byte",
		field(`int 'wire:"precision=0.1"'`):               "4: precision is for floats",
		field(`float32 'wire:"precision=0.3"'`):           "4: divides 1",
		field(`float32 'wire:"varint"'`):                  "4: drop varint",
		field(`uint8 'wire:"range=0..256"'`):              "4: from 0 to 255",
		field(`int 'wire:"range=2..1"'`):                  "4: the lower first",
		field(`B 'wire:"range=0..1"'`) + "|type B []byte": "4: where the []byte is declared",
		field(`int 'wire:"added"'`):                       "4: only a type with //minigame:wire extensible",
		field("U") + "|type U struct{|G func()|}":         "7: U.G: func() cannot be sent",
		field("U") + "|@extensible type U struct{}":       "4: cannot be inside another type",

		field(`float32 'wire:"precision=1,range=0..0.5"'`):                     "4: no whole number of steps",
		field("G[int]") + "|type G[A any] struct{ Next *G[[]A] }":              "6: nest more than",
		"@extensible type T struct{|A int 'wire:\"added\"'|B int|}":            "5: it follows an added field",
		"@extensible type T struct{ Next *T }":                                 "3: cannot contain itself",
		"@extensible type T []int":                                             "3: cannot be extensible",
		"// minigame:wire|type T int":                                          "2: write exactly //minigame:wire",
		"//minigame:wires|type T int":                                          "2: write exactly //minigame:wire",
		"//minigame:wire||type T int":                                          "2: just above one type",
		"//minigame:wire|type (A int; B int)":                                  "2: just above one type",
		"//minigame:wire|func f() {}":                                          "2: just above one type",
		"//minigame:wire|@view type T int":                                     "3: two directives",
		"@comand type T int":                                                   `2: unknown option "comand"`,
		"@command type T int":                                                  "2: needs an opcode",
		"@signal type T int":                                                   "2: needs an opcode",
		"@ask opcode=1 type A int|@ask opcode=1 type B int":                    "5: A and B both have opcode 1",
		"@reply opcode=1 type A int|func DecodeReply()":                        "4: wiregen declares DecodeReply",
		"@ask opcode=1 type A *int":                                            "3: cannot be given methods",
		"@opcode=65536 type T int":                                             "2: from 0 to 65535",
		"@pointer type T int":                                                  "2: only with state",
		"@type T = int":                                                        "3: is an alias",
		"@type T[A any] int":                                                   "3: is generic",
		"@view type T *int":                                                    "3: cannot be given methods",
		"@enum type T int":                                                     "3: has no constants",
		"@enum type T string":                                                  "3: is no integer type",
		"@enum range=1..2 type T int|const A T = 1":                            "3: whose constants are its range",
		"@type T struct{ Decode int }":                                         "3: named Append or Decode",
		"@opcode=1 type T struct{ Opcode int }":                                "3: named Opcode",
		"@type T int|func (T) Append([]byte) []byte":                           "3: needs both Append",
		"@handwritten type T int":                                              "3: needs both Append",
		"@type T int|func (T) Validate() bool":                                 "4: T.Validate must be a func() error",
		"@state type T int|func (*T) restore()":                                "4: T.restore must be",
		"@state type T int|func (T) restore(framework.Config) error":           "4: needs a pointer receiver",
		"@state type T int|@state type U int":                                  "5: T is the state already",
		"@state type T int|type wireRules int":                                 "4: wiregen declares wireRules",
		"@state type T struct{ F float32 'wire:\"precision=1\"' }":             "3: precision rounds",
		"@type T int|func len()":                                               "4: hides Go's own len",
		"@event opcode=1 type A int|@event opcode=1 type B int":                "5: A and B both have opcode 1",
		"@event opcode=1 type A int|@event opcode=2 type B int|type Event int": "6: wiregen declares the interface Event",
		"@type U interface{ is() }":                                            "3: has no members",
		"@type U interface{ is() }|type A int|func (A) is()":                   "4: A implements the union U, so it needs",

		"@type U interface{ is() }|@tag=1 type A int|@tag=1 type B int|func (A) is()|func (B) is()": "3: both have tag 1",

		"@extensible type T struct{|A [2]int 'wire:\"added,range=1..6\"'|}":                            "4: T.A: an added field is zero",
		"@extensible type T struct{|A struct{ E } 'wire:\"added\"'|}|@enum type E int|const One E = 1": "4: T.A: an added field is zero",
		"@opcode=1 type T int|func (*T) Append([]byte) []byte|func (*T) Decode([]byte) error":          "3: Append needs a value receiver",

		"@type U interface{ is() }|@tag=1 type A int|func (A) is()|type W struct{ A; Y int }": "7: W implements the union U",
		"@command opcode=1 type Move int|type Dash struct{ Move; Far int }":                   "4: Dash embeds Move",
		"@type T int|//minigame:wier command opcode=2|type U int":                             "4: write exactly //minigame:wire",

		// These are mistakes only with -js or -cs.
		"@state view type T int":                     "3: T is the state, which clients are never given",
		"@state type T int|@view type V struct{ T }": "5: V.T: T is the state",
		"@view type V map[[2]int]bool":               "3: cannot look up keys of type [2]int",
	}
}

func TestMistakesAreNamedWithTheirLine(t *testing.T) {
	for short, want := range mistakes() {
		_, err := generateFrom(source(short), true)
		problems, _ := errors.AsType[layout.Problems](err)
		line, text, _ := strings.Cut(want, ": ")
		if !slices.ContainsFunc(problems, func(p layout.Problem) bool {
			return p.Pos.Filename == "a.go" && strconv.Itoa(p.Pos.Line) == line && strings.Contains(p.Text, text)
		}) {
			t.Errorf("%s\ngives %v\nwant %s", short, err, want)
		}
	}
}

func TestATypeNamedAsAGroupIsOneMistake(t *testing.T) {
	_, err := generateFrom(source("@command opcode=1 type Ask int|@ask opcode=1 type A int|@ask opcode=2 type B int"), true)
	if problems, _ := errors.AsType[layout.Problems](err); len(problems) != 1 || !strings.Contains(problems[0].Text, "declares the interface Ask") {
		t.Error(err)
	}
}

func TestTheStateAloneGivesClientsNothing(t *testing.T) {
	if _, err := generateFrom(source("@type State struct{ deck []uint8 }"), true); err == nil || !strings.Contains(err.Error(), "no type crosses the wire") {
		t.Error(err)
	}
}

func TestClientsGetNoUnexportedConstant(t *testing.T) {
	out, err := generateFrom(source("@view type V struct{ C Chips }|type Chips int32|const Blind, jackpotOdds Chips = 5, 777"), true)
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range out[1:] {
		if text := string(o.text); !strings.Contains(text, "Blind") || strings.Contains(text, "777") {
			t.Errorf("%s must have Blind, and not the odds:\n%.600s", o.name, text)
		}
	}
}

func TestClientsGetNoMessageOfTheServer(t *testing.T) {
	out, err := generateFrom(source("@command ask opcode=1 type Shared int|@ask opcode=2 type SecretAsk struct{ P SecretPart }|type SecretPart int|"+
		"@reply opcode=1 type SecretReply int|@signal opcode=1 type SecretSignal int"), true)
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range out[1:] {
		if text := string(o.text); !strings.Contains(text, "Shared") || strings.Contains(text, "Secret") || strings.Contains(text, "packAsk") {
			t.Errorf("%s must have the command, and nothing else:\n%.900s", o.name, text)
		}
	}
}

// Go's own comments change with its version, and the output must not.
func TestClientsGetNoCommentOfAnotherModule(t *testing.T) {
	out, err := generateFrom(source("@view type V struct{ Left time.Duration }"), true)
	if err != nil || strings.Contains(string(out[1].text), "nanosecond") {
		t.Errorf("%v\n%.600s", err, out[1].text)
	}
}

// unusual has sources that are right, and that the sample lacks.
func unusual() []string {
	return []string{
		`@ opcode = 0x10, client // a remark|type T struct{ A []int 'wire:" max = 3 fixed "' }`,
		"type (|@type A int|B int|)",
		"@type T struct{ At time.Time; Wait *time.Duration; Month time.Month; Who framework.Player }",
		"@type T struct{ D Deck; P P }|type Deck []int|func (d *Deck) Append(card int)|type P *T",
		"@type T struct{ M M }|type M struct{ f func() }|func (M) MarshalBinary() ([]byte, error)|func (*M) UnmarshalBinary([]byte) error",
		"@type T struct{ Own; N int }|type Own int|func (*Own) Append([]byte) []byte|func (*Own) Decode([]byte) error",
		"@command opcode=1 type Own int|func (Own) Append([]byte) []byte|func (*Own) Decode([]byte) error",
		"@command opcode=0 type raise int|@command opcode=1 type fold struct{}|@event opcode=1 type told int",
		"@ask opcode=1 type in int|@ask reply opcode=2 type out int|@reply opcode=1 type ok struct{}|@type T struct{ Open []Ask; Last Reply }",
		"@type T struct{ A, B [0]int; C struct{}; _ func(); D [9]bool; E map[bool]struct{ F []map[int8][]*string } }",
		"@extensible type T struct{ A [2]struct{ M map[int]int } 'wire:\"added\"'; B time.Time 'wire:\"added\"' }",
		"@type T struct{ A L[int]; B Same[int8] }|type L[E any] []E|type Same[E any] = []E",
		"@command opcode=1 type Move int|@event opcode=1 type Moved struct{ Move; By int }|type queued struct{ move Move }",
		"@type T map[key]data|type key [2]m|type m bool|type data struct{ n, i err }|type err []p|type p *int|var wireAppendKey, cmp, slices int",
	}
}

func TestUnusualSourcesCompile(t *testing.T) {
	for _, short := range unusual() {
		text := source(strings.Replace(short, "@ ", "//minigame:wire ", 1))
		text = regexp.MustCompile(`(?m)^func .*`).ReplaceAllString(text, "$0 { panic(0) }")
		text = strings.Replace(text, "(\n//minigame:wire \ntype A", "(\n//minigame:wire\nA", 1)
		out, err := generateFrom(text, false)
		if err == nil {
			err = compiles(text, string(out[0].text))
		}
		if err != nil {
			t.Errorf("%s\n%v", short, err)
		}
	}
}

// Whatever compiles is either refused, or given code that compiles.
func FuzzGenerate(f *testing.F) {
	for short := range mistakes() {
		f.Add(source(short))
	}
	f.Add(table)
	f.Fuzz(func(t *testing.T, text string) {
		out, err := generateFrom(text, false)
		if err != nil {
			if strings.Contains(err.Error(), "wiregen's own") && compiles(text) == nil {
				t.Fatal(err)
			}
			return
		}
		_, _ = generateFrom(text, true) // it may refuse, but not panic
		if compiles(text) != nil {
			return
		}
		if err := compiles(text, string(out[0].text)); err != nil && !regexp.MustCompile("viewFor|eventFor").MatchString(err.Error()) {
			t.Fatalf("%v\n%s", err, out[0].text)
		}
	})
}
