// Package cards knows the cards of Dou Dizhu: which of them make a play, which
// play beats which, and how a hand can answer one. It has no state, and all of
// it is safe for concurrent use.
//
//minigame:deterministic
package cards

import "math/bits"

// Card is the id of a card. Ids 0 to 51 have the rank id/4 + 3, 52 is the small
// joker and 53 the big one. Suits never matter.
type Card uint8

const deckSize = 54

// Rank returns the card's rank, or 0 for an unknown id.
func (c Card) Rank() Rank {
	switch {
	case c < 53:
		return Rank(c/4) + Three
	case c == 53:
		return BigJoker
	}
	return 0
}

// Rank is a card's strength. Up to 10 it is the number on the card.
type Rank uint8

// The lowest rank, and those above 10.
const (
	Three      Rank = 3
	Jack       Rank = 11
	Queen      Rank = 12
	King       Rank = 13
	Ace        Rank = 14
	Two        Rank = 15
	SmallJoker Rank = 16
	BigJoker   Rank = 17
)

const rankLetters = "3456789TJQKA2BR"

// String returns one of the letters 3456789TJQKA2BR, or "?" for an unknown rank.
func (r Rank) String() string {
	if r < Three || r > BigJoker {
		return "?"
	}
	return rankLetters[r-Three:][:1]
}

// cards returns the deck's cards of this rank.
func (r Rank) cards() Set {
	switch {
	case r >= Three && r <= Two:
		return 0xf << (4 * (r - Three))
	case r == SmallJoker || r == BigJoker:
		return 1 << (52 + r - SmallJoker)
	}
	return 0
}

// Set is a set of cards: bit n stands for the card with the id n. Join and
// part sets with |, & and &^. The zero Set is empty.
type Set uint64

// Deck holds all 54 cards.
const Deck Set = 1<<deckSize - 1

const jokers Set = 3 << 52

// SetOf returns the set of these cards. It reports false for a repeated or
// unknown id.
func SetOf(hand ...Card) (Set, bool) {
	var s Set
	for _, c := range hand {
		if c >= deckSize || s&(1<<c) != 0 {
			return 0, false
		}
		s |= 1 << c
	}
	return s, true
}

// Len returns the number of cards in s.
func (s Set) Len() int { return bits.OnesCount64(uint64(s)) }

// Count returns the number of cards of rank r in s.
func (s Set) Count(r Rank) int { return (s & r.cards()).Len() }

// byCount sorts the ranks by how many cards s has of each: for n from 1, bit r
// of element n is set when it has just n of rank r.
func (s Set) byCount() (having [5]uint32) {
	for r, rest := Three, s; r <= Two; r, rest = r+1, rest>>4 {
		having[bits.OnesCount8(uint8(rest&0xf))] |= 1 << r
	}
	having[1] |= uint32(s&jokers>>52) << SmallJoker
	return having
}

// Cards returns the cards of s in a new slice, lowest first.
func (s Set) Cards() []Card {
	list := make([]Card, 0, s.Len())
	for ; s != 0; s &= s - 1 {
		list = append(list, Card(bits.TrailingZeros64(uint64(s))))
	}
	return list
}

// Lowest returns the n cards of s with the lowest ids, or all of a smaller set.
func (s Set) Lowest(n int) Set {
	rest := s
	for ; n > 0 && rest != 0; n-- {
		rest &= rest - 1
	}
	return s &^ rest
}

// Pick returns one card of s for each of the ranks, the lowest ids first. It
// reports false if s lacks any.
func (s Set) Pick(ranks ...Rank) (Set, bool) {
	var picked Set
	for _, r := range ranks {
		card := (s &^ picked & r.cards()).Lowest(1)
		if card == 0 {
			return 0, false
		}
		picked |= card
	}
	return picked, true
}

// String returns the ranks of s, lowest first, such as "33344".
func (s Set) String() string {
	text := make([]byte, 0, deckSize)
	for _, c := range s.Cards() {
		text = append(text, c.Rank().String()...)
	}
	return string(text)
}
