package doudizhu

import (
	"fmt"
	"strings"

	"github.com/minigame/minigame/examples/doudizhu/cards"
	"github.com/minigame/minigame/framework"
)

func printer() framework.Printer {
	return framework.Printer{
		State: func(_ framework.Env, cfg framework.Config, data []byte) (string, error) {
			s, err := rules{}.DecodeState(cfg, data)
			if err != nil {
				return "", err
			}
			text := s.text()
			for seat, hand := range s.Hands {
				text += fmt.Sprintf("seat %d hand: %s\n", seat, withIDs(hand))
			}
			return text + fmt.Sprintf("deadline: %v\n", s.deadline), nil
		},
		View: func(_ framework.Env, data []byte) (string, error) {
			v, err := DecodeView(data)
			if err != nil {
				return "", err
			}
			text := v.text()
			if v.Seat != NoSeat {
				text += fmt.Sprintf("seat %d hand: %s\n", v.Seat, withIDs(v.Hand))
			}
			return text + fmt.Sprintf("time left: %v\n", v.TimeLeft), nil
		},
		Command: func(m framework.Message) (string, error) {
			c, err := DecodeCommand(m)
			return fmt.Sprintf("%v (round %d, move %d)", c, c.Round, c.Move), err
		},
		Event: func(m framework.Message) (string, error) {
			e, err := DecodeEvent(m)
			return e.String(), err
		},
		EventJSON: func(m framework.Message) (string, error) {
			e, err := DecodeEvent(m)
			return e.json(), err
		},
		SeatsFromZero: true,
	}
}

// withIDs shows the ids too, or two states that differ in a suit would read the same.
func withIDs(s cards.Set) string {
	if s == 0 {
		return "none"
	}
	return fmt.Sprintf("%v %v", s, s.Cards())
}

func (t *Table) text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "round: %d of %d\ndeal: %d\nmove: %d\nphase: %v\n", t.Round, t.Rounds, t.Deals, t.Move, t.Phase)
	fmt.Fprintf(&b, "turn: seat %d\npasses: %d\n", t.Turn, t.Passes)
	if t.Bid > 0 {
		fmt.Fprintf(&b, "bid: %d by seat %d\n", t.Bid, t.Landlord)
	}
	if t.Phase != Bidding {
		fmt.Fprintf(&b, "kitty: %s\nto beat: %s\nbombs: %d\n", withIDs(t.Kitty), withIDs(t.ToBeat), t.Bombs)
	}
	for s := range Seat(seats) {
		fmt.Fprintf(&b, "seat %d score: %d\nseat %d cards held: %d\n", s, t.Scores[s], s, t.Held(s))
		if t.Phase != Bidding {
			fmt.Fprintf(&b, "seat %d plays: %d\nseat %d played: %s\n", s, t.Plays[s], s, withIDs(t.Played[s]))
		}
	}
	return b.String()
}

// String returns the move for people, such as "bid 2", "play 33344" or "pass".
func (c Command) String() string {
	switch c.Kind {
	case Bid:
		return fmt.Sprintf("bid %d", c.Bid)
	case Pass:
		return "pass"
	case Play:
		if set, ok := cards.SetOf(c.Cards...); ok && set != 0 {
			return fmt.Sprintf("play %v", set)
		}
		return fmt.Sprintf("play the ids %v", c.Cards)
	}
	return fmt.Sprintf("unknown command %d", c.Kind)
}

// String returns the event for people, such as "seat 1 bids 2".
func (e Event) String() string {
	var text string
	switch e.Kind {
	case EventDeal:
		text = fmt.Sprintf("bids first in round %d", e.Round)
	case EventBid:
		text = fmt.Sprintf("bids %d", e.Bid)
	case EventPass:
		text = "passes"
	case EventLandlord:
		text = fmt.Sprintf("is the landlord at %d and takes %v", e.Bid, e.Cards)
	case EventPlay:
		play, _ := e.Cards.Play()
		text = fmt.Sprintf("plays %v (%v)", e.Cards, play)
	case EventScore:
		text = fmt.Sprintf("goes out in round %d: bid %d, bombs %d, spring %t, points %v", e.Round, e.Bid, e.Bombs, e.Spring, e.Points)
	default:
		return fmt.Sprintf("unknown event %d", e.Kind)
	}
	if e.TimedOut {
		text += ", out of time"
	}
	return fmt.Sprintf("seat %d %s", e.Seat, text)
}

// json needs no encoder, as none of its texts has a character to escape.
func (e Event) json() string {
	var kind, fields string
	switch e.Kind {
	case EventDeal:
		kind, fields = "deal", fmt.Sprintf(`"round":%d`, e.Round)
	case EventBid:
		kind, fields = "bid", fmt.Sprintf(`"bid":%d`, e.Bid)
	case EventPass:
		kind, fields = "pass", fmt.Sprintf(`"timedOut":%t`, e.TimedOut)
	case EventLandlord:
		kind, fields = "landlord", fmt.Sprintf(`"bid":%d,"cards":"%v"`, e.Bid, e.Cards)
	case EventPlay:
		play, _ := e.Cards.Play()
		kind, fields = "play", fmt.Sprintf(`"cards":"%v","category":"%s","timedOut":%t`, e.Cards, play.Category(), e.TimedOut)
	case EventScore:
		kind, fields = "score", fmt.Sprintf(`"round":%d,"bid":%d,"bombs":%d,"spring":%t,"points":[%d,%d,%d]`,
			e.Round, e.Bid, e.Bombs, e.Spring, e.Points[0], e.Points[1], e.Points[2])
	}
	return fmt.Sprintf(`{"kind":"%s","seat":%d,%s}`, kind, e.Seat, fields)
}
