package doudizhu

import (
	"errors"
	"fmt"

	"github.com/minigame/minigame/examples/doudizhu/cards"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

// EventKind is what happened, and the opcode of the event.
type EventKind uint16

// The kinds of event.
const (
	EventDeal     EventKind = 16 // cards were dealt for Round, and Seat bids first
	EventBid      EventKind = 17 // Seat made Bid
	EventPass     EventKind = 18 // Seat passed, perhaps having TimedOut
	EventLandlord EventKind = 19 // Seat is the landlord at Bid, and takes Cards
	EventPlay     EventKind = 20 // Seat played Cards, perhaps having TimedOut
	EventScore    EventKind = 21 // Seat went out and ended Round: see Bid, Bombs, Spring and Points
)

// Event is one thing that happened at the table. Everyone is sent the same
// events, so none holds a hidden card: a hand comes only in its owner's view.
// Fields that do not belong to its Kind are zero.
type Event struct {
	_        struct{}
	Kind     EventKind
	Seat     Seat
	Round    uint16
	Bid      uint8
	Cards    cards.Set
	TimedOut bool // the rules moved for the seat, at its deadline
	Bombs    uint8
	Spring   bool
	Points   [seats]int64 // won or lost in the round, by Seat
}

func (rules) EncodeEvent(_ State, e Event, _ framework.Viewer) (framework.Message, bool) {
	return e.message(), true
}

func (e Event) message() framework.Message {
	w := protocol.NewWriter(make([]byte, 0, 16))
	w.Uint8(uint8(e.Seat))
	switch e.Kind {
	case EventDeal:
		w.Uint16(e.Round)
	case EventBid:
		w.Uint8(e.Bid)
	case EventPass:
		w.Bool(e.TimedOut)
	case EventLandlord:
		w.Uint8(e.Bid)
		w.Uint64(uint64(e.Cards))
	case EventPlay:
		w.Bool(e.TimedOut)
		w.Uint64(uint64(e.Cards))
	case EventScore:
		w.Uint16(e.Round)
		w.Uint8(e.Bid)
		w.Uint8(e.Bombs)
		w.Bool(e.Spring)
		for _, points := range e.Points {
			w.Varint64(points)
		}
	}
	return framework.Message{Opcode: uint16(e.Kind), Payload: w.Bytes()}
}

// DecodeEvent reads an event, all of it. The Seat that it returns is 0, 1 or 2.
// Its errors match protocol.ErrMalformed.
func DecodeEvent(m framework.Message) (Event, error) {
	r := protocol.NewReader(m.Payload)
	e := Event{Kind: EventKind(m.Opcode), Seat: Seat(r.Uint8())}
	if !e.Seat.seated() {
		r.Fail(fmt.Errorf("there is no seat %d", e.Seat))
	}
	switch e.Kind {
	case EventDeal:
		e.Round = r.Uint16()
	case EventBid:
		e.Bid = readBid(r)
	case EventPass:
		e.TimedOut = r.Bool()
	case EventLandlord:
		e.Bid, e.Cards = readBid(r), readSet(r)
		if e.Cards.Len() != kittySize {
			r.Fail(errors.New("the landlord takes three cards"))
		}
	case EventPlay:
		e.TimedOut, e.Cards = r.Bool(), readSet(r)
		if _, legal := e.Cards.Play(); !legal {
			r.Fail(errors.New("the cards make no play"))
		}
	case EventScore:
		e.Round, e.Bid, e.Bombs, e.Spring = r.Uint16(), readBid(r), r.Uint8(), r.Bool()
		e.Points = [seats]int64{r.Varint64(), r.Varint64(), r.Varint64()}
	default:
		r.Fail(fmt.Errorf("opcode %d is no event", m.Opcode))
	}
	if err := r.End(); err != nil {
		return Event{}, err
	}
	return e, nil
}

func readBid(r *protocol.Reader) uint8 {
	bid := r.Uint8()
	if bid < 1 || bid > maxBid {
		r.Fail(fmt.Errorf("%d is no bid", bid))
	}
	return bid
}
