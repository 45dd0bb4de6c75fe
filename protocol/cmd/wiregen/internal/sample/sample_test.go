package sample

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/sample/cards"
	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/wiretest"
)

func TestMain(m *testing.M) { proptest.Main(m) }

// crossing is the types that clients get too.
func crossing() wiretest.Set {
	return wiretest.Set{
		Roots: []wiretest.Codec{
			&Numbers{}, &Tagged{}, &Containers{}, &Drawing{}, &Chain{}, &Tree{}, new(Guess), &Ping{}, &OldProfile{}, &NewProfile{}, &Awkward{}, &Dealt{},
			&Walk{}, &Route{},
		},
		Choices: map[reflect.Type][]any{
			reflect.TypeFor[Suit]():       {Clubs, Hearts, Spades},
			reflect.TypeFor[Math]():       {void, Void, yield},
			reflect.TypeFor[Step]():       {Stay},
			reflect.TypeFor[Guess]():      {Guess(1), Guess(100)},
			reflect.TypeFor[Purse]():      {Purse(0), Purse(500)},
			reflect.TypeFor[cards.Card](): {cards.Card(0), cards.Card(51)},
			reflect.TypeFor[Shape]():      {Circle{}, Label(""), &Group{}},
			reflect.TypeFor[Event]():      {Say{}, Dealt{}},
		},
		Extensible: func(root wiretest.Codec) bool { return strings.HasSuffix(fmt.Sprintf("%T", root), "Profile") },
	}
}

func all() wiretest.Set {
	set := crossing()
	set.Roots = append(set.Roots, &Vault{}, &Bet{}, new(Suit), &Hand{})
	return set
}

func TestProperties(t *testing.T) { all().Check(t) }

func unhex(t testing.TB, text string) []byte {
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

type pin struct {
	value wiretest.Codec
	hex   string
}

// pinned has bytes that were worked out from docs/wiregen.md. The programs in testdata
// have the same values.
func pinned() []pin {
	return []pin{
		{&Numbers{true, 1, -2, 3, -4, 300, -6, 1 << 63, math.MinInt64, 9, -10, 1.5, -2, time.Microsecond, -1},
			"01 01 fe 0300 fcff ac02 0b 80808080808080808001 ffffffffffffffffff01 09 13 0000c03f 00000000000000c0 d00f 01"},
		{&Tagged{1, -2, 3, -4, 300, -300, 6, -5, 0.1, 0.5, geom.Vec3{X: 0.07, Z: -100}, geom.Vec3{Y: 1}, "é", []byte{7}, []uint8{1, 6}, nil},
			"01000000 feffffff 0300000000000000 fcffffffffffffff ac02 d704 06 09 cdcccc3d 8002 0e009f9c01 000000000000803f00000000 02c3a9 0107 020106"},
		{&Containers{
			Text: "a", Blob: []byte{1}, Hash: [12]byte{11: 9}, Seats: [2]Seat{NoSeat, 1}, Grid: [2][]int16{{-1}, nil}, Hand: Hand{51}, Suits: []Suit{Spades},
			// In UTF-16, the last two keys are the other way round.
			Scores: map[string]int32{"b": 1, "aa": 2, "\uff21": 3, "\U0001f600": 4},
			BySuit: map[Suit][]string{Hearts: {"x"}, Spades: nil}, ByFlag: map[bool]*Seat{true: nil, false: new(Seat(2))},
			Set: map[uint64]struct{}{10: {}, 9: {}}, Maybe: new(""), Pairs: []*Pair[uint32]{nil, {1, 2}}, Inline: struct{ X, Y uint8 }{3, 4},
			Note: Note{"hi"}, Player: protocol.Player{ID: 1, Name: "p", IsAI: true}, hidden: 5,
		}, "0161 0101 000000000000000000000009 ff01 01ffff00 0133 0105 04 02616104 016202 03efbca106 04f09f988008 02 0500 04010178" +
			"02 000102 0100 02090a 0100 02 00 010102 0304 026869 02017001 05"},
		{&Drawing{&Group{[]Shape{Circle{1}, nil, Label("l")}}}, "ac02 03 010000803f 00 02016c"},
		{&Tree{{}, {{}}}, "02 00 0100"},
		{&OldProfile{"n"}, "016e"},
		{&NewProfile{Name: "n", Level: 1, Title: "t"}, "016e 02 00 0174"},
		{&Awkward{class: 1, function: 2, Class: 3, Awkward: 4, Encode: 5, __proto__: 6, __arglist: 7, 名前: 8, 𝐀: 9, Error: Error{yield}},
			"01020000000000 0304050000 00 06070809 0000 00 00 00 ac02 00"},
	}
}

func TestGoldenBytes(t *testing.T) {
	for _, p := range pinned() {
		if got, want := p.value.Append(nil), unhex(t, p.hex); !bytes.Equal(got, want) {
			t.Errorf("%T is %x, want %x", p.value, got, want)
		}
	}
}

func TestGoldenListsOfNumbers(t *testing.T) {
	route := Route{Points: []geom.Vec3{{X: 1}, {Y: -1, Z: 0.5}}}
	route.Stops[1] = slices.Grow(route.Stops[1], 1)[:1]
	route.Stops[1][0].Seat, route.Stops[1][0].Paid, route.Stops[1][0].Fare = NoSeat, true, 300
	if got, want := route.Append(nil), unhex(t, "02 040000 000302 00 01 ff01ac02"); !bytes.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

// chain returns the bytes of so many Chains, one inside the other.
func chain(depth int) []byte { return append(bytes.Repeat([]byte{1}, depth-1), 0) }

// edges returns inputs at each limit and one past it, with what the failure must say.
func edges(t testing.TB) map[*wiretest.Case]string {
	edit := func(i int, old, replacement string) *wiretest.Case {
		p := pinned()[i]
		if !strings.Contains(p.hex, old) {
			t.Fatalf("%T has no %s", p.value, old)
		}
		return &wiretest.Case{Root: p.value, Data: unhex(t, strings.Replace(p.hex, old, replacement, 1))}
	}
	// Each level claims 2,000 children, which the bytes after it could hold, but only once.
	greedy := append(bytes.Repeat([]byte{0xd0, 0x0f}, maxDepth-1), make([]byte, 2000)...)
	maze := append(bytes.Repeat([]byte{1, 0, 1, 1, 0, 1, 1}, maxDepth-1), 0)
	return map[*wiretest.Case]string{
		edit(0, "ac02", "ffffffff0f"):                                     "",
		edit(0, "ac02", "ffffffff10"):                                     "too long",
		edit(0, "ac02", "8000"):                                           "",
		edit(0, "ffffffffffffffffff01", "ffffffffffffffffff02"):           "too long",
		edit(0, "0000c03f 00000000000000c0", "0100c0ff 010000000000f0ff"): "",
		edit(1, "ac02", "ffff03"):                                         "",
		edit(1, "ac02", "808004"):                                         "Tagged.U16 is 65536",
		edit(1, "d704", "818004"):                                         "Tagged.I16 is -32769",
		edit(1, " 06 ", " 07 "):                                           "Tagged.Die is 7, and must be from 1 to 6",
		edit(1, " 06 ", " 00 "):                                           "Tagged.Die is 0",
		edit(1, " 09 ", " 0b "):                                           "Tagged.Bet is -6",
		edit(1, "cdcccc3d", "cecccc3d"):                                   "Tagged.Share",
		edit(1, "cdcccc3d", "0000c07f"):                                   "Tagged.Share is NaN",
		edit(1, "8002", "feffffffffffff1f"):                               "",
		edit(1, "8002", "8080808080808020"):                               "steps",
		edit(1, "9f9c01", "a19c01"):                                       "Vec3.Z",
		edit(1, "02c3a9", "0461616161"):                                   "",
		edit(1, "02c3a9", "056161616161"):                                 "Tagged.Name has length 5, and may have 4",
		edit(1, "0107", "03070707"):                                       "Tagged.Key has length 3",
		edit(1, "020106", "0401010101"):                                   "Tagged.Rolls has length 4",
		edit(2, "0133", "0134"):                                           "is 52",
		edit(2, "0105", "0102"):                                           "1 is no Suit",
		edit(2, "02090a", "020a09"):                                       "",
		edit(2, "02090a", "02098900"):                                     "Containers.Set has a key twice",
		edit(2, "02616104 016202", "01fe04 01ff02"):                       "",
		edit(2, "02616104 016202", "01ff04 01ff02"):                       "Containers.Scores has a key twice",
		edit(2, "0161", "04efbbbf61"):                                     "",
		edit(2, "02090a", "ffffffff0f"):                                   "unexpected EOF",
		edit(3, "ac02", "03"):                                             "3 is no Shape",
		{Root: new(Guess), Data: []byte{101}}:                             "Guess is 101",
		{Root: &Chain{}, Data: chain(maxDepth)}:                           "",
		{Root: &Chain{}, Data: chain(maxDepth + 1)}:                       "more than 256 deep",
		{Root: &Tree{}, Data: chain(maxDepth)}:                            "",
		{Root: &Tree{}, Data: chain(100_000)}:                             "more than 256 deep",
		{Root: &Maze{}, Data: maze}:                                       "",
		{Root: &Tree{}, Data: greedy}:                                     "unexpected EOF",
		{Root: &OldProfile{}, Data: unhex(t, "016e020000")}:               "",
		{Root: &NewProfile{}, Data: unhex(t, "016e")}:                     "",
		{Root: &NewProfile{}, Data: unhex(t, "016e02")}:                   "",
		{Root: &NewProfile{}, Data: unhex(t, "016e0200")}:                 "unexpected EOF", // within a batch
		{Root: &NewProfile{}, Data: unhex(t, "016e80")}:                   "unexpected EOF",
		{Root: &NewProfile{}, Data: nil}:                                  "unexpected EOF",
	}
}

func TestLimits(t *testing.T) {
	for c, want := range edges(t) {
		wiretest.CheckInput(t, c.Root, c.Data)
		if err := c.Root.Decode(c.Data); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%T %.100x: got %v, want %q", c.Root, c.Data, err, want)
		}
	}
}

func TestLanguagesAgree(t *testing.T) {
	cases := crossing().Cases(25)
	for c := range edges(t) {
		cases = append(cases, *c)
	}
	wiretest.Compare(t, "clients/sample.js", "clients/Sample.cs", cases)
}

// Agreeing on bytes misses a field that is read into the wrong place and written from it.
func TestLanguagesMeanTheSame(t *testing.T) {
	var input strings.Builder
	for _, p := range pinned() {
		fmt.Fprintf(&input, "%s %x\n", reflect.TypeOf(p.value).Elem().Name(), p.value.Append(nil))
	}
	for _, angle := range []float64{0.5 / 256, 1.5 / 256, -0.5 / 256, -1.5 / 256, math.NaN(), math.Inf(1), -1e300} {
		fmt.Fprintf(&input, "Angle %x\n", Tagged{Die: 1, Angle: angle}.Append(nil))
	}
	for name, run := range map[string]func(*testing.T) string{
		"Node": func(t *testing.T) string {
			return wiretest.Node(t, "clients/sample.js", "testdata/values.mjs", input.String())
		},
		"dotnet": func(t *testing.T) string {
			return wiretest.Dotnet(t, "clients/Sample.cs", "testdata/Values.cs", input.String())
		},
	} {
		t.Run(name, func(t *testing.T) {
			if out := run(t); strings.TrimSpace(out) != "passed" {
				t.Error(out)
			}
		})
	}
}

func TestOldAndNewReadEachOther(t *testing.T) {
	var old OldProfile
	if err := old.Decode(NewProfile{"n", 3, map[string]uint8{"b": 1}, "t"}.Append(nil)); err != nil || old.Name != "n" {
		t.Errorf("the old code reads %+v: %v", old, err)
	}
	next := NewProfile{Level: 9}
	if err := next.Decode(old.Append(nil)); err != nil || !reflect.DeepEqual(next, NewProfile{Name: "n", Badges: map[string]uint8{}}) {
		t.Errorf("the new code reads %#v: %v", next, err)
	}
	if got := next.Append([]byte{0}); !bytes.Equal(got, old.Append([]byte{0})) {
		t.Errorf("with its added fields zero, the message is %x", got)
	}
}

func TestEncodingDoesNotAllocate(t *testing.T) {
	buf := make([]byte, 0, 1024)
	vault := &Vault{board: map[Cell]Purse{{}: 1, {Open: true}: 2}, deck: cards.NewPile(1), log: []Event{Say{}}}
	for _, p := range append(pinned(), pin{value: vault}) {
		if n := testing.AllocsPerRun(10, func() { p.value.Append(buf) }); n > 0 {
			t.Errorf("%T allocates %v times", p.value, n)
		}
	}
}

type stranger struct{ Circle }

func TestWhatCannotBeEncodedPanics(t *testing.T) {
	loop := &Chain{}
	loop.Next = loop
	for want, v := range map[string]wiretest.Codec{"256 deep": loop, "sample.stranger is no member of the union Shape": &Drawing{stranger{}}} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got %s, want a panic with %q", got, want)
				}
			}()
			v.Append(nil)
		}()
	}
}

// The bits of a NaN depend on the CPU and the language that made it.
func TestGoldenNaN(t *testing.T) {
	data := Numbers{F32: math.Float32frombits(0xffc00001), F64: math.NaN()}.Append(nil)
	if want := unhex(t, "0000c07f 000000000000f87f 00 00"); !bytes.HasSuffix(data, want) {
		t.Errorf("%x does not end in %x", data, want)
	}
}

func TestGoldenPlainIntFitsTheCPU(t *testing.T) {
	var n Numbers
	err := n.Decode(unhex(t, strings.Replace(pinned()[0].hex, " 13 ", " 8080808010 ", 1)))
	if fits := math.MaxInt > math.MaxInt32; fits && int64(n.Int) != 1<<31 || !fits && !errors.Is(err, protocol.ErrMalformed) {
		t.Errorf("1<<31 reads as %d: %v", n.Int, err)
	}
}

func FuzzDecode(f *testing.F) {
	roots := all().Roots
	for _, c := range all().Cases(1) {
		f.Add(uint8(slices.IndexFunc(roots, func(root wiretest.Codec) bool { return reflect.TypeOf(root) == reflect.TypeOf(c.Root) })), c.Data)
	}
	f.Fuzz(func(t *testing.T, root uint8, data []byte) { wiretest.CheckInput(t, roots[int(root)%len(roots)], data) })
}

// maxDepth is the documented limit on nesting.
const maxDepth = 256
