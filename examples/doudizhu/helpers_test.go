package doudizhu

import (
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/examples/doudizhu/cards"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/internal/proptest"
)

func TestMain(m *testing.M) { proptest.Main(m) }

func config(params map[string]string) framework.Config {
	cfg := framework.Config{Params: params}
	for id := range framework.PlayerID(seats) {
		cfg.Seats = append(cfg.Seats, framework.Seat{Player: framework.Player{ID: id + 1}})
	}
	return cfg
}

// scene is a match that a test moves by hand. Seat n is the player n+1.
type scene struct {
	*State
	t      testing.TB
	match  *framework.Match
	events []Event // as a spectator was sent them
}

// newScene starts a match in which seat 0 bids first.
func newScene(t testing.TB, params map[string]string) *scene {
	t.Helper()
	m, err := framework.NewMatch(Game(), config(params), framework.MatchOptions{})
	if err != nil {
		t.Fatal(err)
	}
	s := &scene{State: framework.StateOf[State](m), t: t, match: m}
	s.wait(0)
	s.Turn = 0
	return s
}

// dealt gives the seats these ranks, and other cards up to 17 each.
func (s *scene) dealt(hands ...string) *scene {
	s.t.Helper()
	rest := cards.Deck
	s.Hands = [seats]cards.Set{}
	for seat, text := range hands {
		s.Hands[seat] = pick(s.t, rest, text)
		rest &^= s.Hands[seat]
	}
	for seat, hand := range s.Hands {
		s.Hands[seat] |= rest.Lowest(handSize - hand.Len())
		rest &^= s.Hands[seat]
	}
	return s
}

func pick(t testing.TB, from cards.Set, text string) cards.Set {
	t.Helper()
	ranks, err := cards.ParseRanks(text)
	set, ok := from.Pick(ranks...)
	if err != nil || !ok {
		t.Fatalf("%q is not in %v: %v", text, from, err)
	}
	return set
}

func (s *scene) take(step *framework.Step) {
	s.t.Helper()
	if step.Failure != nil {
		s.t.Fatal(step.Failure)
	}
	for _, o := range step.Outputs {
		if o.To == 0 && o.Kind == framework.DeliveryEvent {
			e, err := DecodeEvent(o.Message)
			if err != nil {
				s.t.Fatal(err)
			}
			s.events = append(s.events, e)
		}
	}
}

func (s *scene) wait(d time.Duration) {
	s.t.Helper()
	for step := range s.match.Advance(s.match.Now() + d) {
		s.take(step)
	}
}

func (s *scene) apply(in framework.Input[framework.Message]) *framework.Refusal {
	s.t.Helper()
	step, err := s.match.Apply(in)
	if err != nil {
		s.t.Fatal(err)
	}
	s.take(step)
	return step.Refusal
}

func (s *scene) send(seat Seat, m framework.Message) *framework.Refusal {
	s.t.Helper()
	return s.apply(framework.Input[framework.Message]{Kind: framework.InputCommand, Player: s.players[seat], Command: m})
}

// command reads "-" as a pass, "b2" as a bid, and anything else as ranks.
func (s *scene) command(word string) Command {
	s.t.Helper()
	c := Command{Kind: Pass, Round: s.Round, Move: s.Move}
	if bid, ok := strings.CutPrefix(word, "b"); ok {
		c.Kind, c.Bid = Bid, bid[0]-'0'
	} else if word != "-" {
		c.Kind, c.Cards = Play, pick(s.t, s.Hands[s.Turn], word).Cards()
	}
	return c
}

// moves makes each move of the script in turn.
func (s *scene) moves(script string) *scene {
	s.t.Helper()
	for word := range strings.FieldsSeq(script) {
		if r := s.send(s.Turn, s.command(word).Message()); r != nil {
			s.t.Fatalf("%s in %q: %v", word, script, r)
		}
	}
	return s
}

func (s *scene) viewOf(id framework.PlayerID) View {
	s.t.Helper()
	d, err := s.match.View(id)
	if err != nil {
		s.t.Fatal(err)
	}
	v, err := DecodeView(d.Payload)
	if err != nil {
		s.t.Fatal(err)
	}
	return v
}

func (s *scene) lastEvent() Event { return s.events[len(s.events)-1] }

// Three hands for scripts. They leave 2, B and R for the landlord.
const (
	runner  = "33334444555566667"
	middle  = "777888899TTJJQQKK"
	closer  = "99TTJJQQKKAAAA222"
	bySeat0 = "b1 - - "
)

func newScript(t testing.TB, params map[string]string) *scene {
	t.Helper()
	return newScene(t, params).dealt(runner, middle, closer)
}

// sweep is a whole round of newScript after the bidding. Seat 0 is the landlord,
// and wins with the rocket before anyone else has played.
const sweep = "333444555666 - - 34567 - - 2 - - BR"
