package doudizhu

import "github.com/minigame/minigame/examples/doudizhu/cards"

// finish is a sequence of plays that empties a hand. The zero value is none.
type finish struct {
	first   cards.Set
	bombs   int  // played whole, each of which doubles the win
	certain bool // not even a bomb can stop it
}

// better prefers a certain win to a larger one.
func (w finish) better(other finish) bool {
	switch {
	case other.first == 0:
		return true
	case w.certain != other.certain:
		return w.certain
	}
	return w.bombs > other.bombs
}

// findFinish returns the best finish that empties the hand in at most n plays besides bombs,
// of which all but the last are sure to keep the lead.
func (t *planner) findFinish(hand cards.Set, last cards.Play, n int) (best finish) {
	if all, ok := hand.Play(); ok && (last == cards.Play{} || all.Beats(last)) {
		if all.IsBomb() {
			return finish{first: hand, bombs: 1, certain: true}
		}
		best = finish{first: hand, certain: true}
	}
	withBomb := hasBomb(hand)
	if !withBomb && (best.first != 0 || n == 1) {
		return best
	}
	for set, play := range cards.Answers(hand, last) {
		playsLeft, bombs := n-1, 0
		if play.IsBomb() {
			playsLeft, bombs = n, 1
		}
		if playsLeft == 0 || !t.keepsLead(play) {
			continue
		}
		rest := t.findFinishAsLeader(hand&^set, playsLeft)
		if rest.first == 0 {
			continue
		}
		if w := (finish{first: set, bombs: bombs + rest.bombs, certain: rest.certain && !t.mayBeBombed(play)}); w.better(best) {
			best = w
		}
		if !withBomb {
			break // without a bomb, one finish is as good as another
		}
	}
	return best
}

// position is a hand that leads, and how many plays besides bombs it may take.
type position struct {
	hand  cards.Set
	plays int
}

// findFinishAsLeader is findFinish, memoized. The same plays in any order leave the same
// hand, and with several bombs there are very many orders.
func (t *planner) findFinishAsLeader(hand cards.Set, n int) finish {
	w, known := t.finishMemo[position{hand, n}]
	if !known {
		w = t.findFinish(hand, cards.Play{}, n)
		t.finishMemo[position{hand, n}] = w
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
func (t *planner) mayBeBombed(play cards.Play) bool {
	if t.maxOpponentCards >= 2 && hasRocket(t.threats) {
		return true
	}
	for r := cards.Two; r >= cards.Three && t.maxOpponentCards >= 4; r-- {
		if t.threats.Count(r) == 4 {
			return !play.IsBomb() || r > play.Rank()
		}
	}
	return false
}
