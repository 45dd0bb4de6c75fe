package doudizhu

import "github.com/minigame/minigame/examples/doudizhu/cards"

// counts is the number of cards of each rank, indexed by cards.Rank.
type counts [cards.BigJoker + 1]int8

func countsOf(s cards.Set) (c counts) {
	for r := cards.Three; r <= cards.BigJoker; r++ {
		c[r] = int8(s.Count(r))
	}
	return c
}

// A burden says how hard cards are to get rid of. A low single needs the lead or
// luck. What wins the lead back is below zero, as it pays for another play. The
// values were tuned by playing the bot against itself.
const (
	lowBurden     = 75 // the most for a single or a pair
	lowTrioBurden = 110
	chainBurden   = 70
	planeBurden   = 30  // a chain of trios
	topBurden     = -40 // a single, pair or trio that nothing unseen beats
	bombBurden    = -130

	// What each unseen answer adds to topBurden.
	perSingle = 30
	perGroup  = 80
)

// scale weighs hands against the cards that are still out.
type scale struct {
	// group[n][r] is the burden of n cards of rank r played together.
	group [4][cards.BigJoker + 1]int
}

func newScale(unseen cards.Set) *scale {
	var s scale
	var singles, pairs, trios int // that could beat the rank at hand
	for r := cards.BigJoker; r >= cards.Three; r-- {
		// The last term keeps low cards in order, so that the lowest go first.
		s.group[1][r] = min(topBurden+perSingle*singles, lowBurden) - int(r)
		s.group[2][r] = min(topBurden+perGroup*pairs, lowBurden) - int(r)
		s.group[3][r] = min(topBurden+perGroup*trios, lowTrioBurden) - int(r)
		n := unseen.Count(r)
		singles += n
		pairs += n / 2
		trios += n / 3
	}
	return &s
}

// burden returns that of the best way to split hand into plays.
func (s *scale) burden(hand cards.Set) int {
	c := countsOf(hand)
	return s.withChains(&c, cards.Three, 0)
}

// withChains tries every way to take chains that start at from or above out of
// c, which it leaves as it was. Chains taken so far can carry this many wings.
func (s *scale) withChains(c *counts, from cards.Rank, wings int) int {
	best := s.withoutChains(c, wings)
	for low := from; low < cards.Ace; low++ {
		for copies := int8(1); copies <= min(c[low], 3); copies++ {
			shortest := [...]cards.Rank{1: 5, 2: 3, 3: 2}[copies]
			end := low
			for ; end <= cards.Ace && c[end] >= copies; end++ {
				c[end] -= copies
				switch length := end - low + 1; {
				case length < shortest:
				case copies == 3:
					best = min(best, planeBurden+s.withChains(c, low, wings+int(length)))
				default:
					best = min(best, chainBurden-3*int(end)+s.withChains(c, low, wings))
				}
			}
			for r := low; r < end; r++ {
				c[r] += copies
			}
		}
	}
	return best
}

// withoutChains plays each rank whole, and gives the lowest singles and pairs
// to the trios as wings.
func (s *scale) withoutChains(c *counts, wings int) int {
	total, top := 0, cards.BigJoker
	if c[cards.SmallJoker] > 0 && c[cards.BigJoker] > 0 {
		total, top = bombBurden+topBurden, cards.Two
	}
	for _, n := range c {
		if n == 3 {
			wings++
		}
	}
	for r := cards.Three; r <= top; r++ {
		switch n := c[r]; {
		case n == 0:
		case n == 4:
			total += min(bombBurden, 2*s.group[2][r])
		case n < 3 && wings > 0 && s.group[n][r] > 0:
			wings--
		default:
			// High cards can win a trick each.
			total += min(s.group[n][r], int(n)*s.group[1][r])
		}
	}
	return total
}
