package globals

import (
	"bytes"
	"container/list"
	"context"
	"io"
	"maps"
	"math/big"
	"slices"
	"sync"
	"sync/atomic"

	"game/far"
)

func weather() int { return far.Weather() }

func point(out *[]int)              { *out = deck }
func pointTwice(out *[]int)         { point(out) }
func pointAtCopy(out *[]int)        { *out = slices.Clone(deck) }
func file(m map[int][]int, l []int) { m[0] = l }

func fileInCopy(m map[int][]int) {
	m = maps.Clone(m)
	m[0] = deck
}

func storesOfCallees(g *game) {
	var a, b, c []int
	var names []string
	point(&a)
	a[0]++ // want `globals.deck`
	pointTwice(&b)
	b[0]++ // want `globals.deck`
	far.Fill(&names)
	names[0] = "" // want `far.Names`
	m := map[int][]int{}
	file(m, deck)
	m[0][0]++      // want `globals.deck`
	point(&g.pile) // want `globals.deck is shared with the field pile`

	m[1] = nil
	pointAtCopy(&c)
	c[0]++
	point(&g.rules)
	mine := map[int][]int{}
	fileInCopy(mine)
	mine[0][0]++
}

func storesThroughOtherNames() {
	var a, b, c []int
	p := &a
	*p = deck
	a[0]++ // want `globals.deck`
	later := func() {
		b[0]++ // want `globals.deck`
	}
	own := func() {
		c = make([]int, 1)
		c[0]++
	}
	b, c = deck, deck
	later()
	own()
	ch := make(chan []int, 1)
	ch <- deck
	(<-ch)[0]++ // want `globals.deck`
}

func storesOfTheLibrary(ctx context.Context, data []byte) {
	var p atomic.Pointer[int]
	p.Store(&count)
	*p.Load()++ // want `globals.count`
	l := list.New()
	l.PushBack(&starter)
	l.Front().Value.(*card).cost++                       // want `globals.starter`
	*context.WithValue(ctx, 1, &count).Value(1).(*int)++ // want `globals.count`
	slices.Insert([][]int(nil), 0, deck)[0][0]++         // want `globals.deck`
	copied := map[string]*card{}
	maps.Copy(copied, cards)
	copied["a"].cost++                         // want `globals.cards`
	io.Copy(bytes.NewBuffer(scratch[:0]), nil) // want `globals.scratch`

	p.Store(nil)
	l.Remove(l.Front())
	io.Copy(io.Discard, bytes.NewBuffer(scratch[:]))
}

// An amount shares its digits, and changes only new ones.
type amount struct{ digits *big.Int }

func tenner() amount { return amount{ten} }

func (a amount) scaled() (amount, bool) {
	if a.digits == nil {
		return amount{new(big.Int)}, false
	}
	out := amount{digits: new(big.Int).Set(a.digits)}
	return out, true
}

func (a amount) doubled() amount {
	out, _ := a.scaled()
	out.digits.Lsh(out.digits, 1)
	return out
}

// A debt is an amount whose digits are not always new.
type debt struct{ digits *big.Int }

func owed() debt { return debt{ten} } // want `globals.ten is shared with the field digits`

func (d debt) scaled() debt {
	if d.digits.Sign() > 0 {
		return d
	}
	return debt{new(big.Int)}
}

func (d debt) doubled() debt {
	out := d.scaled()
	out.digits.Lsh(out.digits, 1)
	return out
}

type (
	pond     struct{ fish []int }
	settings struct {
		bonus map[string]int
		order []int
	}
	match struct{ settings settings }
)

var defaults settings

func (p *pond) reset() { p.fish = deck } // want `globals.deck is shared with the field fish`

func (m *match) play() { m.settings.bonus["a"]++ }

func newStates() {
	p := pond{}
	p.reset()
	p.fish[0]++

	half := match{settings: defaults} // want `globals.defaults is shared with the field settings`
	half.settings.order = nil
	same := match{settings: defaults} // want `globals.defaults is shared with the field settings`
	same.settings.bonus, same.settings.order = maps.Clone(defaults.bonus), defaults.order
	whole := match{settings: defaults}
	whole.settings.bonus, whole.settings.order = maps.Clone(defaults.bonus), nil
	whole.settings = defaults
	whole.settings.bonus, whole.settings.order = maps.Clone(defaults.bonus), nil
}

var dirty, buffers, emptied sync.Pool

func pools() {
	c := dirty.Get().(*card) // want `^sync.Pool.Get hands back what its last user left in it`
	c.cost++
	dirty.Put(c)

	b := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(b)
	b.Reset()
	fresh := dirty.Get().(*card)
	*fresh = card{}
	_ = dirty.Get().([]int)[:0]
	e := emptied.Get().(map[int]int)
	e[0]++
	clear(e)
	emptied.Put(e)
}
