package doudizhu

import (
	"encoding/hex"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/examples/doudizhu/cards"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/gametest"
	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/rng"
)

func commands() *rapid.Generator[Command] {
	return rapid.Custom(func(t *rapid.T) Command {
		c := Command{
			Kind:  rapid.SampledFrom([]CommandKind{Bid, Play, Pass}).Draw(t, "kind"),
			Round: rapid.Uint16Range(1, 2).Draw(t, "round"),
			Move:  rapid.Uint16().Draw(t, "move"),
		}
		switch c.Kind {
		case Bid:
			c.Bid = rapid.Uint8().Draw(t, "bid")
		case Play:
			for _, id := range rapid.SliceOfN(rapid.Uint8(), 0, 54).Draw(t, "cards") {
				c.Cards = append(c.Cards, cards.Card(id))
			}
		}
		return c
	})
}

// randomRound returns every step of a round between random players.
func randomRound(seed uint64) (steps []framework.Transition[State, Command, Event]) {
	game := framework.Observe(Game(), func(tr framework.Transition[State, Command, Event]) { steps = append(steps, tr) })
	newBot := func(int, framework.Env) (framework.Client, error) { return &bot{choose: atRandom(rng.New(seed))}, nil }
	if _, err := framework.Play(game, framework.PlayOptions{Seed: seed, NewBot: newBot, SkipHashes: true}); err != nil {
		panic(err)
	}
	return steps
}

func drawStep(t *rapid.T) framework.Transition[State, Command, Event] {
	steps := randomRound(rapid.Uint64().Draw(t, "seed"))
	// The very last is the end of the match, which has no events.
	return steps[rapid.IntRange(0, len(steps)-2).Draw(t, "step")]
}

func appendMessage(dst []byte, m framework.Message) []byte {
	return append(append(dst, byte(m.Opcode)), m.Payload...)
}

func asMessage(data []byte) framework.Message {
	if len(data) == 0 {
		return framework.Message{}
	}
	return framework.Message{Opcode: uint16(data[0]), Payload: data[1:]}
}

func TestRoundTrips(t *testing.T) {
	t.Run("command", func(t *testing.T) {
		gametest.RoundTrip(t, commands(),
			func(dst []byte, c Command) []byte { return appendMessage(dst, c.Message()) },
			func(data []byte) (Command, error) { return DecodeCommand(asMessage(data)) })
	})
	t.Run("event", func(t *testing.T) {
		events := rapid.Custom(func(t *rapid.T) Event { return rapid.SampledFrom(drawStep(t).Events).Draw(t, "event") })
		gametest.RoundTrip(t, events,
			func(dst []byte, e Event) []byte { return appendMessage(dst, e.message()) },
			func(data []byte) (Event, error) { return DecodeEvent(asMessage(data)) })
	})
	t.Run("view", func(t *testing.T) {
		views := rapid.Custom(func(t *rapid.T) View {
			step := drawStep(t)
			return step.State.view(framework.Viewer{Player: framework.PlayerID(rapid.IntRange(-3, 0).Draw(t, "viewer")), Now: step.Time})
		})
		gametest.RoundTrip(t, views, func(dst []byte, v View) []byte { return v.append(dst) }, DecodeView)
	})
}

// A round trip misses a mistake that is made in both directions, so these bytes
// are written out from the layouts in docs/doudizhu.md.
func TestGoldenMessages(t *testing.T) {
	for want, m := range map[string]framework.Message{
		"01 0100 0200 03":              Command{Kind: Bid, Round: 1, Move: 2, Bid: 3}.Message(),
		"02 0100 0200 02 35 34":        Command{Kind: Play, Round: 1, Move: 2, Cards: []cards.Card{53, 52}}.Message(),
		"03 0100 0200":                 Command{Kind: Pass, Round: 1, Move: 2}.Message(),
		"10 02 0100":                   Event{Kind: EventDeal, Seat: 2, Round: 1}.message(),
		"11 01 03":                     Event{Kind: EventBid, Seat: 1, Bid: 3}.message(),
		"12 00 01":                     Event{Kind: EventPass, TimedOut: true}.message(),
		"13 01 02 0700000000000000":    Event{Kind: EventLandlord, Seat: 1, Bid: 2, Cards: 7}.message(),
		"14 02 00 0000000000003000":    Event{Kind: EventPlay, Seat: 2, Cards: 3 << 52}.message(),
		"15 00 0100 03 00 01 18 0b 0b": Event{Kind: EventScore, Round: 1, Bid: 3, Spring: true, Points: [seats]int64{12, -6, -6}}.message(),
	} {
		if got := hex.EncodeToString(appendMessage(nil, m)); got != strings.ReplaceAll(want, " ", "") {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	want := "0100 0100 0400 02 01 01 00 01 00 0000000000003800 0100000000000000 00" +
		"0100000000000000 01 00 0000000000000000 00 00 0000000000000000 00 00" +
		"00 feff010000003800 30750000"
	view := newScript(t, nil).moves(bySeat0 + "3").viewOf(1)
	if got := hex.EncodeToString(view.append(nil)); got != strings.ReplaceAll(want, " ", "") {
		t.Errorf("the view is %s, want %s", got, want)
	}
}

func TestDamagedStates(t *testing.T) {
	for want, damage := range map[string]func(*State){
		"round 2 of 1":        func(s *State) { s.Round++ },
		"turn 3":              func(s *State) { s.Turn = 3 },
		"cannot have bid":     func(s *State) { s.Landlord = NoSeat },
		"passes in a row":     func(s *State) { s.Passes = 2 },
		"sum to zero":         func(s *State) { s.Scores[0]++ },
		"should be over":      func(s *State) { s.Phase = Bidding },
		"phase 4":             func(s *State) { s.Phase = 4 },
		"three extra cards":   func(s *State) { s.Kitty = 0 },
		"played twice":        func(s *State) { s.Played[2] = s.Played[0] },
		"of the landlord's":   func(s *State) { s.Played[2] = s.Kitty },
		"bombs":               func(s *State) { s.Bombs = 64 },
		"was not made":        func(s *State) { s.ToBeat = s.Played[0] },
		"cannot hold 0":       func(s *State) { s.Played[2] = s.Hands[2] },
		"above 53":            func(s *State) { s.Hands[0] |= 1 << 54 },
		"not fit the table":   func(s *State) { s.Hands[0], s.Hands[1] = s.Hands[1], s.Hands[0] },
		"in two hands":        func(s *State) { s.Hands[2] = s.Hands[1] | s.Hands[2].Lowest(1) },
		"not fit the match":   func(s *State) { s.Rounds++ },
		"deadline -1ns does ": func(s *State) { s.deadline = -1 },
	} {
		s := *newScript(t, nil).moves(bySeat0 + "3 7").State
		damage(&s)
		_, err := rules{}.DecodeState(config(nil), rules{}.AppendState(nil, s))
		if !errors.Is(err, protocol.ErrMalformed) || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want an error with %q", err, want)
		}
	}
}

func TestPrinter(t *testing.T) {
	s, p := newScript(t, nil).moves(bySeat0+"3 7"), printer()
	var all strings.Builder
	add := func(text string, err error) {
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprintln(&all, text)
	}
	add(p.View(framework.Env{}, s.viewOf(2).append(nil)))
	if strings.Count(all.String(), "hand:") != 1 {
		t.Errorf("want one hand in the view:\n%s", &all)
	}
	add(p.State(framework.Env{}, config(nil), rules{}.AppendState(nil, *s.State)))
	add(p.Command(s.command("222").Message()))
	for _, e := range s.events {
		add(p.Event(e.message()))
	}
	for _, want := range []string{
		"to beat: 7 [17]\n", "seat 1 hand: 77888899TTJJQQKK [", "seat 2 hand: " + closer, "time left: 30s\n", "play 222 (round 1, move 5)\n",
		"seat 0 bids 1\nseat 1 passes\n", "seat 0 is the landlord at 1 and takes 2BR\nseat 0 plays 3 (single)\n",
	} {
		if !strings.Contains(all.String(), want) {
			t.Errorf("%q is missing from\n%s", want, &all)
		}
	}
}

// fuzz checks a decoder's bounds, errors and round trip, and hands on what it accepts.
func fuzz[T any](f *testing.F, seeds []T, encode func(T) []byte, decode func([]byte) (T, error), use func(*testing.T, T)) {
	for _, seed := range seeds {
		f.Add(encode(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var v T
		var err error
		proptest.BoundAlloc(t, len(data), 4096, func() { v, err = decode(data) })
		if err != nil {
			if !errors.Is(err, protocol.ErrMalformed) {
				t.Fatalf("%v does not match ErrMalformed", err)
			}
			return
		}
		if again, err := decode(encode(v)); err != nil || !reflect.DeepEqual(v, again) {
			t.Fatalf("%+v reads back as %+v: %v", v, again, err)
		}
		use(t, v)
	})
}

func FuzzDecodeCommand(f *testing.F) {
	s := *newScript(f, nil).moves(bySeat0).State
	seeds := []Command{{Kind: Bid, Bid: 1}, {Kind: Pass, Round: 1, Move: 3}, {Kind: Play, Round: 1, Move: 3, Cards: []cards.Card{0, 1, 2, 4}}}
	fuzz(f, seeds, func(c Command) []byte { return appendMessage(nil, c.Message()) },
		func(data []byte) (Command, error) { return DecodeCommand(asMessage(data)) },
		func(t *testing.T, c Command) {
			stepSoundly(t, s, framework.Input[Command]{Kind: framework.InputCommand, Player: 1, Command: c})
		})
}

func FuzzDecodeEvent(f *testing.F) {
	fuzz(f, newScript(f, nil).moves(bySeat0+sweep).events, func(e Event) []byte { return appendMessage(nil, e.message()) },
		func(data []byte) (Event, error) { return DecodeEvent(asMessage(data)) },
		func(t *testing.T, e Event) {
			if text := e.String(); !strings.HasPrefix(text, "seat ") {
				t.Fatalf("%+v prints as %q", e, text)
			}
		})
}

func FuzzDecodeView(f *testing.F) {
	var seeds []View
	for _, step := range randomRound(1) {
		seeds = append(seeds, step.State.view(framework.Viewer{Player: step.State.players[step.State.Turn]}))
	}
	fuzz(f, seeds, func(v View) []byte { return v.append(nil) }, DecodeView, func(t *testing.T, v View) {
		if !v.MyTurn() {
			return
		}
		s := State{Table: v.Table}
		s.Hands[v.Seat] = v.Hand
		if err := s.judge(v.Seat, Suggest(v)); err != nil {
			t.Fatalf("the bot's move is refused with %v at\n%s", err, v.text())
		}
	})
}

func FuzzDecodeState(f *testing.F) {
	var seeds []State
	for _, step := range randomRound(1) {
		seeds = append(seeds, step.State)
	}
	cfg := config(nil)
	fuzz(f, seeds, func(s State) []byte { return rules{}.AppendState(nil, s) },
		func(data []byte) (State, error) { return rules{}.DecodeState(cfg, data) },
		func(t *testing.T, s State) { stepSoundly(t, s, framework.Input[Command]{Kind: framework.InputTimer}) })
}

// stepSoundly fails unless the input is refused, or leads to a sound state.
func stepSoundly(t *testing.T, s State, in framework.Input[Command]) {
	var members []framework.Member
	for _, seat := range config(nil).Seats {
		members = append(members, framework.Member{Seat: seat})
	}
	after, _, err := rules{}.Step(framework.NewContext(framework.ContextConfig{Players: members}), s, in)
	if _, refused := errors.AsType[*framework.Refusal](err); !refused {
		if err = errors.Join(err, invariant(after)); err != nil {
			t.Fatalf("%v, after %+v at\n%s", err, in, s.text())
		}
	}
}
