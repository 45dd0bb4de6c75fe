package cards

import (
	"math/bits"
	"strconv"
)

const maxPlay = 20 // cards

// Play is what a legal set of cards amounts to: its category and its strength.
// Every play but the rocket has a body, which is a run of ranks with equally
// many cards of each, and may have wings, which count for nothing.
//
// Plays are comparable. The zero Play is no play.
type Play struct {
	shape
	low Rank
}

// shape is a category.
type shape struct {
	copies uint8 // of each rank in the body
	length uint8 // ranks in the body
	wing   uint8 // cards in one wing: 0, 1 or 2
}

// rocket is the only body of two single cards, which are too few for a chain.
func rocket() Play { return Play{shape{copies: 1, length: 2}, SmallJoker} }

// wings returns the number of wings that the body takes, if it takes any.
func (s shape) wings() int {
	if s.copies == 4 {
		return 2
	}
	return int(s.length)
}

func (s shape) size() int { return int(s.copies)*int(s.length) + s.wings()*int(s.wing) }

// legal reports whether s is a category other than the rocket.
func (s shape) legal() bool {
	if s.wing > 0 && s.copies < 3 || s.size() > maxPlay {
		return false
	}
	shortestChain := [...]uint8{1: 5, 2: 3, 3: 2, 4: maxPlay}[s.copies]
	return s.length == 1 || s.length >= shortestChain
}

// Classify returns the play that hand makes, in any order. It reports false if
// hand makes none, or holds a repeated or unknown id.
func Classify(hand []Card) (Play, bool) {
	s, _ := SetOf(hand...) // empty on failure, and so no play
	return s.Play()
}

// Play is [Classify] for a set.
func (s Set) Play() (Play, bool) {
	size := s.Len()
	if s == jokers {
		return rocket(), true
	}
	if size == 0 || size > maxPlay || s&^Deck != 0 || s&jokers == jokers {
		return Play{}, false
	}
	having := s.byCount()
	// No wing has more cards of a rank than the body, nor four of one.
	copies := 4
	for having[copies] == 0 {
		copies--
	}
	if copies == 4 && bits.OnesCount32(having[4]) > 1 {
		return Play{}, false
	}
	// A trio next to the body is no wing, so a body is always a whole run.
	for rest := having[copies]; rest != 0; {
		low := Rank(bits.TrailingZeros32(rest))
		length := 1
		for low+Rank(length) <= Ace && rest>>(int(low)+length)&1 != 0 {
			length++
		}
		rest &^= (1<<length - 1) << low
		for wing := range uint8(3) {
			form := shape{copies: uint8(copies), length: uint8(length), wing: wing}
			paired := wing < 2 || bits.OnesCount32(having[2]) == form.wings()
			if form.size() == size && paired && form.legal() {
				return Play{form, low}, true
			}
		}
	}
	return Play{}, false
}

// Beats reports whether p may be played on q. The zero Play neither beats nor
// is beaten.
func (p Play) Beats(q Play) bool {
	switch {
	case p == Play{} || q == Play{}:
		return false
	case p.IsBomb() != q.IsBomb():
		return p.IsBomb()
	}
	// The rocket's rank is above that of every bomb.
	return (p.shape == q.shape || p.IsBomb()) && p.low > q.low
}

// IsBomb reports whether p is a bomb or the rocket, each of which doubles the
// stake. Four of a rank with wings is neither.
func (p Play) IsBomb() bool { return p.shape == shape{copies: 4, length: 1} || p == rocket() }

// Rank returns the lowest rank of the body, which is [SmallJoker] for the rocket.
func (p Play) Rank() Rank { return p.low }

// Len returns the number of cards in p.
func (p Play) Len() int { return p.size() }

// Category returns the name of one of the 37 categories, such as "pair" or
// "trio_solo_chain_2", and "" for the zero Play.
func (p Play) Category() string {
	switch {
	case p == Play{}:
		return ""
	case p == rocket():
		return "rocket"
	case p.IsBomb():
		return "bomb"
	}
	name := [...]string{1: "solo", 2: "pair", 3: "trio", 4: "four_two"}[p.copies] + [...]string{"", "_solo", "_pair"}[p.wing]
	if p.length > 1 {
		name += "_chain_" + strconv.Itoa(int(p.length))
	}
	return name
}

// String describes p for people, such as "trio with a pair" or "chain of 5".
func (p Play) String() string {
	switch {
	case p == Play{}:
		return "no play"
	case p.IsBomb():
		return p.Category()
	}
	body := [...]string{1: "single", 2: "pair", 3: "trio", 4: "four"}[p.copies]
	if p.length > 1 {
		body = "chain of " + strconv.Itoa(int(p.length)) + [...]string{1: "", 2: " pairs", 3: " trios"}[p.copies]
	}
	wing := [...]string{1: "single", 2: "pair"}[p.wing]
	switch {
	case p.wing == 0:
		return body
	case p.wings() == 1:
		return body + " with a " + wing
	}
	return body + " with " + strconv.Itoa(p.wings()) + " " + wing + "s"
}
