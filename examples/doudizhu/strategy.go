package doudizhu

import (
	"math"

	"github.com/minigame/minigame/examples/doudizhu/cards"
)

// Suggest returns the move that the bot would make with this view, which must
// come from [DecodeView]. It is legal if it is the viewer's turn, and a pass if
// it is not. The same view always gives the same move.
func Suggest(v View) Command {
	c := Command{Kind: Pass, Round: v.Round, Move: v.Move}
	if !v.MyTurn() {
		return c
	}
	t := newPlanner(v)
	if v.Phase == Bidding {
		if bid := t.highestBid(); bid > v.Bid {
			c.Kind, c.Bid = Bid, bid
		}
	} else if set := t.choose(); set != 0 {
		c.Kind, c.Cards = Play, set.Cards()
	}
	return c
}

// planner works out one move.
type planner struct {
	View
	*scale
	threats cards.Set // every card that an opponent may hold
	// The sizes of the opponents' smallest and largest hands.
	minOpponentCards, maxOpponentCards int
	keepsLeadMemo                      map[cards.Play]bool // results of keepsLead
	finishMemo                         map[position]finish // results of findFinishAsLeader
}

func newPlanner(v View) *planner {
	t := &planner{View: v, threats: cards.Deck &^ v.Hand &^ v.allPlayed(), minOpponentCards: math.MaxInt, keepsLeadMemo: map[cards.Play]bool{}, finishMemo: map[position]finish{}}
	for s := range Seat(seats) {
		if t.opposes(s) {
			t.minOpponentCards, t.maxOpponentCards = min(t.minOpponentCards, v.Held(s)), max(t.maxOpponentCards, v.Held(s))
		}
	}
	t.scale = newScale(t.threats)
	return t
}

func (t *planner) opposes(s Seat) bool { return (s == t.Landlord) != (t.Seat == t.Landlord) }

// These are burdens, and were tuned with those of the scale.
const (
	passCost        = 100 // of letting an opponent's play stand
	urgentCost      = 200 // more, once that opponent is down to urgentCards
	rankCost        = 13  // of leading one rank higher
	cardGain        = 4   // of leading one card more
	prohibitiveCost = 10_000
)

const (
	urgentCards = 6
	lookahead   = 4 // plays, besides bombs
)

// highestBid returns the highest bid that the hand is good for. Against two bots, a
// landlord with a burden near 200 wins half of its rounds.
func (t *planner) highestBid() uint8 {
	var bid uint8
	burden := t.burden(t.Hand)
	for _, limit := range [maxBid]int{280, 200, 120} {
		if burden <= limit {
			bid++
		}
	}
	return bid
}

// choose returns the cards to play, or none to pass.
func (t *planner) choose() cards.Set {
	last, following := t.ToBeat.Play()
	if f := t.findFinish(t.Hand, last, lookahead); f.first != 0 {
		return f.first
	}
	partner := t.Seat.next()
	switch {
	case !following && !t.opposes(partner) && t.Held(partner) == 1:
		return t.Hand.Lowest(1)
	case !following:
		return t.lead()
	case t.opposes(t.Leader()):
		return t.followOpponent(last)
	}
	return t.followPartner(last)
}

// keepsLead reports whether no opponent can beat play, short of a bomb.
func (t *planner) keepsLead(play cards.Play) bool {
	if play.Len() > t.maxOpponentCards || play.IsBomb() {
		return true
	}
	sure, known := t.keepsLeadMemo[play]
	if !known {
		sure = true
		for _, answer := range cards.Answers(t.threats, play) {
			sure = answer.IsBomb() // bombs come last
			break
		}
		t.keepsLeadMemo[play] = sure
	}
	return sure
}

// risky reports whether an opponent might go out on play.
func (t *planner) risky(play cards.Play) bool {
	return (play.Len() == t.minOpponentCards || play.Len() == t.maxOpponentCards) && play.Len() <= 2 && !t.keepsLead(play)
}

// best returns the answer to last with the lowest cost, if that is below limit.
func (t *planner) best(last cards.Play, limit int, cost func(rest cards.Set, play cards.Play) int) (choice cards.Set) {
	for set, play := range cards.Answers(t.Hand, last) {
		if c := cost(t.Hand&^set, play); c < limit {
			choice, limit = set, c
		}
	}
	return choice
}

// lead sheds what is hardest to shed later, unless an opponent could go out on it.
func (t *planner) lead() cards.Set {
	return t.best(cards.Play{}, math.MaxInt, func(rest cards.Set, play cards.Play) int {
		if t.risky(play) {
			return t.burden(rest) + t.riskCost(play)
		}
		return t.burden(rest) + rankCost*int(play.Rank()) - cardGain*play.Len()
	})
}

// riskCost prefers, among risky plays, the highest single. A pair is less of a
// risk, as two cards are seldom one.
func (t *planner) riskCost(play cards.Play) int {
	if play.Len() == 2 {
		return 250
	}
	return prohibitiveCost - 300*int(play.Rank())
}

// followOpponent beats an opponent's play if that does the hand little harm. The nearer
// the opponent is to going out, the more harm it accepts.
func (t *planner) followOpponent(last cards.Play) cards.Set {
	limit := t.burden(t.Hand) + passCost
	switch left := t.Held(t.Leader()); {
	case left <= 2:
		limit = math.MaxInt
	case left <= urgentCards:
		limit += urgentCost
	}
	return t.best(last, limit, t.followCost)
}

func (t *planner) followCost(rest cards.Set, play cards.Play) int {
	if next := t.Seat.next(); play.Len() == 1 && t.opposes(next) && t.Held(next) == 1 && t.risky(play) {
		return t.burden(rest) + t.riskCost(play)
	}
	return t.burden(rest)
}

// followPartner follows the other peasant. It overtakes only to shed a card below 2 while
// the partner is far from out, or to keep the landlord from going out.
func (t *planner) followPartner(last cards.Play) cards.Set {
	if t.Seat.next() != t.Landlord {
		return 0 // the landlord has passed, so the partner gets the lead
	}
	if last.Len() == 1 && t.risky(last) {
		return t.best(last, math.MaxInt, t.followCost)
	}
	if last.Len() > 2 || t.Held(t.Leader()) <= 2 {
		return 0
	}
	return t.best(last, t.burden(t.Hand), func(rest cards.Set, play cards.Play) int {
		if play.Rank() > cards.Ace || play.IsBomb() {
			return prohibitiveCost
		}
		return t.burden(rest)
	})
}
