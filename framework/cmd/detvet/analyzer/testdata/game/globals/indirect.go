package globals

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/big"
	"reflect"
	"slices"
	"strconv"
	"sync"

	"game/far"
)

type hero struct {
	tags []string
	card *card
}

func (h hero) clone() hero {
	h.tags = slices.Clone(h.tags)
	return h
}

var (
	Speed   int
	fixed   = []int{1}
	roomy   = make([]int, 1, 8)
	scratch [16]byte
	hand    = []*card{{}}
	grid    = [][]int{{1}}
	model   = hero{tags: []string{"a"}}
	ten     = big.NewInt(10)
	digest  = sha256.New()
	queue   = make(chan int, 1)
	boxed   any
	once2   sync.Once
	errLost = errors.New("lost")
	built   = sync.OnceValue(func() []int { return []int{1} })
)

func byTheLibrary(data []byte, r io.Reader) {
	json.Unmarshal(data, &starter)            // want `globals.starter is written`
	json.NewDecoder(r).Decode(&deck)          // want `globals.deck`
	fmt.Sscan("1 2", new(int), &count)        // want `globals.count`
	binary.BigEndian.PutUint16(scratch[:], 1) // want `globals.scratch`
	io.ReadFull(r, scratch[:])                // want `globals.scratch`
	r.Read(scratch[:])                        // want `globals.scratch`
	bytes.NewBuffer(scratch[:0])              // want `globals.scratch`
	ten.Add(ten, ten)                         // want `globals.ten`
	digest.Write(data)                        // want `globals.digest`
	reflect.ValueOf(&count).Elem().SetInt(1)  // want `globals.count`
	shallow := model
	json.Unmarshal(data, &shallow) // want `globals.model`

	mine := starter
	json.Unmarshal(scratch[:], &mine)
	json.Marshal(&starter)
	fmt.Sprint(&starter, errLost.Error())
	bytes.NewReader(scratch[:]).Read(data)
	new(big.Int).DivMod(ten, ten, new(big.Int))
	sha256.New().Write(scratch[:])
	reflect.ValueOf(&count).Elem().Int()
}

func with(list []int, n int) []int { return append(list, n) }
func over(list []int, n int) []int { return append(list[:0], n) }

func appends() {
	_ = append(roomy, 1)                  // want `^package variable globals.roomy is written by an append, if it has spare capacity; use a copy`
	_ = append(fixed[:0], 1)              // want `globals.fixed`
	_ = append(far.Roomy, "a")            // want `far.Roomy`
	strconv.AppendInt(scratch[:0], 1, 10) // want `globals.scratch`
	with(roomy, 1)                        // want `globals.roomy`
	over(fixed, 1)                        // want `globals.fixed`

	_ = append(fixed, 1) // a literal has no room
	_ = append(far.Names, "a")
	_ = append(slices.Clip(roomy), 1)
	append(roomy[:1:1], 1)[0] = 2
	append([]int(nil), roomy...)[0] = 2
	with(fixed, 1)
}

func first() *card                { return hand[0] }
func find() (c *card, found bool) { c = &starter; return }
func same(list []int) []int       { return list[:1] }

func sorted(list []int) []int {
	list = slices.Clone(list)
	slices.Sort(list)
	return list
}

func all() func(func(*card) bool) {
	return func(yield func(*card) bool) { yield(&starter) }
}

func retag(h *hero) { h.tags[0] = "c" }

func aliases(sometimes bool) {
	first().cost++ // want `globals.hand`
	c, _ := find()
	c.cost++                      // want `globals.starter`
	same(deck)[0]++               // want `globals.deck`
	built()[0]++                  // want `globals.built`
	far.Weights()["a"]++          // want `far.weights`
	slices.Clone(hand)[0].cost++  // want `globals.hand`
	maps.Clone(cards)["a"].cost++ // want `globals.cards`
	boxed.(*card).cost++          // want `globals.boxed`
	switch b := boxed.(type) {
	case *card:
		b.cost++ // want `globals.boxed`
	}
	for c := range all() {
		c.cost++ // want `globals.starter`
	}
	p := new(card)
	if sometimes {
		p = &starter
	}
	p.cost++ // want `globals.starter`
	q := new(card)
	for range 2 {
		q.cost++ // want `globals.starter`
		q = &starter
	}
	list := []*card{&starter}
	list[0].cost++ // want `globals.starter`
	copied := make([]*card, 1)
	copy(copied, hand)
	copied[0].cost++ // want `globals.hand`
	h := model.clone()
	h.card.cost++ // want `globals.model`
	queue <- 1    // want `globals.queue`
	<-queue       // want `globals.queue`

	sorted(deck)[0]++
	slices.Reverse(slices.Clone(hand))
	list[0] = nil
	h.tags[0] = "b"
	retag(&h)
	mine := deck
	mine = slices.Clone(mine)
	mine[0]++
	rows := slices.Clone(grid)
	for i := range rows {
		rows[i] = slices.Clone(rows[i])
	}
	rows[0][0]++
}

type game struct {
	pile, rules []int
	units       []*card
}

func (g *game) draw() { g.pile[0] = g.rules[0]; g.units[0].cost-- }

func newGame(pile []int) *game { return &game{pile: pile} }

func fields(g *game) {
	g.pile = deck                       // want `^package variable globals.deck is shared with the field pile, which is written through; use a copy`
	_ = game{pile: deck}                // want `globals.deck`
	newGame(deck)                       // want `globals.deck`
	g.units = append(g.units, &starter) // want `globals.starter`
	_ = far.Unit{Log: far.Names}        // want `far.Names is shared with the field Log`
	far.NewUnit().Tags[0] = "b"         // want `far.Names`

	g.rules = deck
	newGame(slices.Clone(deck))
	own := game{rules: make([]int, 1)}
	own.rules[0] = 1
}

var opening game

type (
	sharingRules struct{}
	copyingRules struct{}
)

func (sharingRules) Init() game       { return opening } // want `globals.opening is shared with the state that Step gets`
func (sharingRules) Step(g game) game { g.pile[0]++; return g }
func (copyingRules) Init() card       { return starter }
func (copyingRules) Step(c card) card { c.cost++; return c }

type (
	stream   struct{ n int }
	constant struct{ n *int }
	spell    interface{ cast(*card) }
	fireball struct{ damage []int }
)

func (s *stream) Next() int     { s.n++; return s.n }
func (c constant) Next() int    { return *c.n }
func (f fireball) cast(c *card) { c.cost -= f.damage[0] }

var (
	noise  stream
	steady            = constant{new(int)}
	source far.Source = new(stream)
	spells            = map[string]spell{"fire": fireball{}}
	tricks            = []func(*card){discount}

	nextID  = far.Counter()    // want `globals.nextID holds a function that changes its own variables`
	nextTwo = new(stream).Next // want `globals.nextTwo holds`
	adder   = func(n int) func() int { return func() int { return n + 1 } }(1)
)

func each(list []*card, visit func(*card)) {}

func calls(c *card, seed int) {
	far.Draw(&noise)                  // want `globals.noise`
	source.Next()                     // want `globals.source`
	_ = noise.Next                    // want `globals.noise`
	spells["fire"].cast(&starter)     // want `globals.starter`
	tricks[0](&starter)               // want `globals.starter`
	each(hand, discount)              // want `globals.hand`
	once2.Do(func() { count = seed }) // want `globals.count is written once, with what the first caller brings`
	far.Count()                       // want `far.Count -> far.count .*far.count changes while the program runs`
	far.Order()                       // want `far.Order -> far.order -> far.init .*range over a map`

	far.Draw(steady)
	spells["fire"].cast(c)
	tricks[0](c)
	each(hand, func(c *card) { _ = c.cost })
}
