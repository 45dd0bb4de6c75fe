package cards

import (
	"iter"
	"math/bits"
)

// Answers yields every play in hand that beats to or, if to is the zero Play,
// every play in hand. Each choice of ranks comes once, with the lowest ids of
// those ranks. Within a category the weaker come first. Bombs follow all other
// plays, and the rocket is last.
func Answers(hand Set, to Play) iter.Seq2[Set, Play] {
	return func(yield func(Set, Play) bool) {
		l := lister{hand: hand & Deck, having: hand.byCount(), to: to, yield: yield}
		for n := 3; n > 0; n-- {
			l.having[n] |= l.having[n+1]
		}
		if l.plain() && l.category(shape{copies: 4, length: 1}) && hand&jokers == jokers && l.wanted(rocket()) {
			yield(jokers, rocket())
		}
	}
}

// lister walks the plays of a hand. Its methods return false once yield has.
type lister struct {
	hand   Set
	having [5]uint32 // bit r of having[n]: at least n cards of rank r
	to     Play
	yield  func(Set, Play) bool
}

func (l *lister) wanted(p Play) bool { return l.to == Play{} || p.Beats(l.to) }

// plain lists the plays that are no bombs.
func (l *lister) plain() bool {
	if l.to != (Play{}) {
		return l.to.IsBomb() || l.category(l.to.shape)
	}
	for copies := uint8(1); copies <= 4; copies++ {
		for length := uint8(1); l.bodies(copies, length) != 0; length++ {
			for wing := range uint8(3) {
				s := shape{copies: copies, length: length, wing: wing}
				if s.legal() && !(Play{shape: s}).IsBomb() && !l.category(s) {
					return false
				}
			}
		}
	}
	return true
}

// bodies has bit r set if the hand holds such a body from rank r up.
func (l *lister) bodies(copies, length uint8) uint32 {
	ranks := l.having[copies]
	if length > 1 {
		ranks &= 1<<Two - 1
	}
	lows := ranks
	for i := range length {
		lows &= ranks >> i
	}
	return lows
}

func (l *lister) category(s shape) bool {
	for lows := l.bodies(s.copies, s.length); lows != 0; lows &= lows - 1 {
		p := Play{s, Rank(bits.TrailingZeros32(lows))}
		if !l.wanted(p) {
			continue
		}
		var body Set
		spare := l.hand
		for r := p.low; r < p.low+Rank(s.length); r++ {
			body |= (l.hand & r.cards()).Lowest(int(s.copies))
			spare &^= r.cards()
		}
		if !l.addWings(p, body, spare, Three) {
			return false
		}
	}
	return true
}

// addWings completes chosen in every way, with spare cards of rank from or above.
func (l *lister) addWings(p Play, chosen, spare Set, from Rank) bool {
	if chosen.Len() == p.Len() {
		// Which wings are forbidden is written once, in Set.Play.
		if p.wing != 0 {
			if made, _ := chosen.Play(); made != p {
				return true
			}
		}
		return l.yield(chosen, p)
	}
	for r := from; r <= BigJoker; r++ {
		wing := (spare & r.cards()).Lowest(int(p.wing))
		if wing.Len() == int(p.wing) && !l.addWings(p, chosen|wing, spare&^wing, r) {
			return false
		}
	}
	return true
}
