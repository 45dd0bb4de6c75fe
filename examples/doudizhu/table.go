package doudizhu

import (
	"errors"
	"fmt"

	"github.com/minigame/minigame/examples/doudizhu/cards"
	"github.com/minigame/minigame/protocol"
)

const (
	seats     = 3
	handSize  = 17
	kittySize = 3
	maxBid    = 3
	maxDeals  = 3
	maxBombs  = 14 // one of each rank, and the rocket
)

// Seat is a place at the table: 0, 1 or 2, in the order of the match's players,
// which is also the order of play.
type Seat int8

// NoSeat stands for nobody, and for a spectator.
const NoSeat Seat = -1

func (s Seat) next() Seat   { return (s + 1) % seats }
func (s Seat) seated() bool { return s >= 0 && s < seats }

// Phase is how far a round has come.
type Phase uint8

// The phases.
const (
	Bidding  Phase = 1
	Playing  Phase = 2
	Finished Phase = 3 // the last round has been scored
)

// String returns the phase's name, such as "bidding".
func (p Phase) String() string {
	return [...]string{"unknown", "bidding", "playing", "finished", "unknown"}[min(p, Finished+1)]
}

// Table is what everyone may know of a match. Arrays are indexed by [Seat].
type Table struct {
	_      struct{}
	Rounds uint16 // in the match
	Round  uint16 // from 1
	Move   uint16 // bids, plays and passes so far in this round
	Phase  Phase
	Turn   Seat  // who is to move; when the match is finished, who went out
	Deals  uint8 // in this round, from 1
	Passes uint8 // in a row, since the last deal, bid or play

	Bid      uint8     // the highest, or 0
	Landlord Seat      // during the bidding, who has bid highest, or NoSeat
	Kitty    cards.Set // the landlord's three extra cards; empty during the bidding

	ToBeat cards.Set // empty when Turn leads
	Played [seats]cards.Set
	Plays  [seats]uint8 // how often each has played cards
	Bombs  uint8        // bombs and rockets played

	Scores [seats]int64 // of the rounds that are over
}

// Held returns the number of cards in a seat's hand, or 0 for [NoSeat].
func (t Table) Held(s Seat) int {
	if !s.seated() {
		return 0
	}
	n := handSize - t.Played[s].Len()
	if s == t.Landlord {
		n += t.Kitty.Len()
	}
	return n
}

// Leader returns who played ToBeat, or [NoSeat] if there is nothing to beat.
func (t Table) Leader() Seat {
	if t.ToBeat == 0 {
		return NoSeat
	}
	return (t.Turn + seats - 1 - Seat(t.Passes)) % seats
}

func (t *Table) allPlayed() cards.Set { return t.Played[0] | t.Played[1] | t.Played[2] }

func (t *Table) write(w *protocol.Writer) {
	w.Uint16(t.Rounds)
	w.Uint16(t.Round)
	w.Uint16(t.Move)
	w.Uint8(uint8(t.Phase))
	w.Uint8(uint8(t.Turn))
	w.Uint8(t.Deals)
	w.Uint8(t.Passes)
	w.Uint8(t.Bid)
	w.Uint8(uint8(t.Landlord))
	w.Uint64(uint64(t.Kitty))
	w.Uint64(uint64(t.ToBeat))
	w.Uint8(t.Bombs)
	for s := range seats {
		w.Uint64(uint64(t.Played[s]))
		w.Uint8(t.Plays[s])
		w.Varint64(t.Scores[s])
	}
}

func readTable(r *protocol.Reader) Table {
	t := Table{
		Rounds: r.Uint16(), Round: r.Uint16(), Move: r.Uint16(),
		Phase: Phase(r.Uint8()), Turn: Seat(r.Uint8()), Deals: r.Uint8(), Passes: r.Uint8(),
		Bid: r.Uint8(), Landlord: Seat(r.Uint8()), Kitty: readSet(r), ToBeat: readSet(r), Bombs: r.Uint8(),
	}
	for s := range seats {
		t.Played[s], t.Plays[s], t.Scores[s] = readSet(r), r.Uint8(), r.Varint64()
	}
	if err := t.check(); err != nil {
		r.Fail(err)
	}
	return t
}

func readSet(r *protocol.Reader) cards.Set {
	s := cards.Set(r.Uint64())
	if s&^cards.Deck != 0 {
		r.Fail(errors.New("a card id is above 53"))
	}
	return s
}

// check refuses a table that the rules could not go on from.
func (t *Table) check() error {
	switch {
	case t.Round < 1 || t.Round > t.Rounds || t.Rounds > maxRounds:
		return fmt.Errorf("round %d of %d is out of range", t.Round, t.Rounds)
	case t.Deals < 1 || t.Deals > maxDeals || !t.Turn.seated():
		return fmt.Errorf("deal %d or turn %d is out of range", t.Deals, t.Turn)
	case t.Bid > maxBid || t.Bid == 0 && t.Landlord != NoSeat || t.Bid > 0 && !t.Landlord.seated():
		return fmt.Errorf("seat %d cannot have bid %d", t.Landlord, t.Bid)
	case t.Passes > 2 || t.Passes == 2 && t.Bid > 0:
		return fmt.Errorf("%d passes in a row are too many", t.Passes)
	case t.Scores[0]+t.Scores[1]+t.Scores[2] != 0:
		return fmt.Errorf("the scores %v do not sum to zero", t.Scores)
	case t.Phase == Bidding:
		if t.Bid == maxBid || t.Kitty|t.ToBeat|t.allPlayed() != 0 || t.Bombs != 0 || t.Plays != [seats]uint8{} {
			return errors.New("the bidding should be over")
		}
		return nil
	case t.Phase == Playing || t.Phase == Finished && t.Round == t.Rounds:
		return t.checkPlay()
	}
	return fmt.Errorf("phase %d cannot be in round %d of %d", t.Phase, t.Round, t.Rounds)
}

func (t *Table) checkPlay() error {
	played := t.allPlayed()
	_, legal := t.ToBeat.Play()
	switch {
	case t.Bid == 0 || t.Kitty.Len() != kittySize:
		return errors.New("play needs a landlord, with three extra cards")
	case played.Len() != t.Played[0].Len()+t.Played[1].Len()+t.Played[2].Len():
		return errors.New("a card was played twice")
	case t.Kitty&played&^t.Played[t.Landlord] != 0:
		return errors.New("a peasant played a card of the landlord's")
	case t.Bombs > maxBombs || 2*int(t.Bombs) > played.Len():
		return fmt.Errorf("%d bombs are too many", t.Bombs)
	case t.ToBeat == 0 && t.Passes != 0, t.ToBeat != 0 && (!legal || t.ToBeat&^t.Played[t.Leader()] != 0):
		return errors.New("the play to beat was not made")
	}
	for s := range Seat(seats) {
		out := t.Phase == Finished && s == t.Turn
		if held := t.Held(s); held < 0 || (held == 0) != out {
			return fmt.Errorf("seat %d cannot hold %d cards", s, held)
		}
	}
	return nil
}

// checkHand refuses a hand that seat s cannot hold at this table, which has
// passed its own check.
func (t *Table) checkHand(s Seat, hand cards.Set) error {
	var extra cards.Set
	if s == t.Landlord {
		extra = t.Kitty &^ t.allPlayed()
	}
	if hand.Len() != t.Held(s) || hand&t.allPlayed() != 0 || hand&t.Kitty != extra {
		return fmt.Errorf("the hand of seat %d does not fit the table", s)
	}
	return nil
}
