package cards

import "iter"

// Answers yields every play in hand that beats to or, if to is the zero Play,
// every play in hand. Each choice of ranks comes once, with the lowest ids of
// those ranks. Within a category the weaker come first. Bombs follow all other
// plays, and the rocket is last.
func Answers(hand Set, to Play) iter.Seq2[Set, Play] {
	return func(yield func(Set, Play) bool) {
		l := lister{hand: hand & Deck, to: to, yield: yield}
		if l.plain() && l.category(shape{copies: 4, length: 1}) && hand&jokers == jokers && l.wanted(rocket()) {
			yield(jokers, rocket())
		}
	}
}

// lister walks the plays of a hand. Its methods return false once yield has.
type lister struct {
	hand  Set
	to    Play
	yield func(Set, Play) bool
}

func (l *lister) wanted(p Play) bool { return l.to == Play{} || p.Beats(l.to) }

// plain lists the plays that are no bombs.
func (l *lister) plain() bool {
	if l.to != (Play{}) {
		return l.to.IsBomb() || l.category(l.to.shape)
	}
	for copies := uint8(1); copies <= 4; copies++ {
		longest := l.longestRun(int(copies))
		for length := uint8(1); length <= longest; length++ {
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

// longestRun bounds the length of a body with this many copies.
func (l *lister) longestRun(copies int) (longest uint8) {
	var run uint8
	for r := Three; r <= BigJoker; r++ {
		if run++; l.hand.Count(r) < copies {
			run = 0
		}
		longest = max(longest, run)
	}
	return longest
}

func (l *lister) category(s shape) bool {
	top := BigJoker
	if s.length > 1 {
		top = Ace
	}
	var run uint8
	for high := Three; high <= top; high++ {
		if run++; l.hand.Count(high) < int(s.copies) {
			run = 0
		}
		p := Play{s, high + 1 - Rank(s.length)}
		if run < s.length || !l.wanted(p) {
			continue
		}
		var body Set
		spare := l.hand
		for r := p.low; r <= high; r++ {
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
