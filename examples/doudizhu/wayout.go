package doudizhu

import "github.com/minigame/minigame/examples/doudizhu/cards"

// way is a run of plays that empties a hand. The zero way is none.
type way struct {
	first   cards.Set
	bombs   int  // played whole, each of which doubles the win
	certain bool // not even a bomb can stop it
}

// better prefers a certain win to a larger one.
func (w way) better(other way) bool {
	switch {
	case other.first == 0:
		return true
	case w.certain != other.certain:
		return w.certain
	}
	return w.bombs > other.bombs
}

// wayOut returns the best way to empty the hand in at most n plays besides bombs,
// of which all but the last are sure to keep the lead.
func (t *thinker) wayOut(hand cards.Set, last cards.Play, n int) (best way) {
	if all, ok := hand.Play(); ok && (last == cards.Play{} || all.Beats(last)) {
		if all.IsBomb() {
			return way{first: hand, bombs: 1, certain: true}
		}
		best = way{first: hand, certain: true}
	}
	armed := hasBomb(hand)
	if !armed && (best.first != 0 || n == 1) {
		return best
	}
	for set, play := range cards.Answers(hand, last) {
		playsLeft, bombs := n-1, 0
		if play.IsBomb() {
			playsLeft, bombs = n, 1
		}
		if playsLeft == 0 || !t.holds(play) {
			continue
		}
		rest := t.wayOutAsLeader(hand&^set, playsLeft)
		if rest.first == 0 {
			continue
		}
		if w := (way{first: set, bombs: bombs + rest.bombs, certain: rest.certain && !t.mayBeBombed(play)}); w.better(best) {
			best = w
		}
		if !armed {
			break // without a bomb, one way is as good as another
		}
	}
	return best
}

// position is a hand that leads, and how many plays besides bombs it may take.
type position struct {
	hand  cards.Set
	plays int
}

// wayOutAsLeader is wayOut with a memory. The same plays in any order leave the same
// hand, and with several bombs there are very many orders.
func (t *thinker) wayOutAsLeader(hand cards.Set, n int) way {
	w, known := t.ways[position{hand, n}]
	if !known {
		w = t.wayOut(hand, cards.Play{}, n)
		t.ways[position{hand, n}] = w
	}
	return w
}

// hasBomb reports whether hand holds a bomb or the rocket.
func hasBomb(hand cards.Set) bool {
	for r := cards.Three; r <= cards.Two; r++ {
		if hand.Count(r) == 4 {
			return true
		}
	}
	return hasRocket(hand)
}

func hasRocket(hand cards.Set) bool {
	return hand.Count(cards.SmallJoker)+hand.Count(cards.BigJoker) == 2
}

// mayBeBombed reports whether an opponent may hold a bomb or the rocket that beats play.
func (t *thinker) mayBeBombed(play cards.Play) bool {
	if t.most >= 2 && hasRocket(t.threats) {
		return true
	}
	for r := cards.Two; r >= cards.Three && t.most >= 4; r-- {
		if t.threats.Count(r) == 4 {
			return !play.IsBomb() || r > play.Rank()
		}
	}
	return false
}
