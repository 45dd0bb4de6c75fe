package rps

import (
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/gametest"
	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/rng"
)

func TestMain(m *testing.M) { proptest.Main(m) }

func TestGame(t *testing.T) {
	gametest.Check(t, Game(), gametest.Options[State]{
		ExactSnapshot:  true,
		StrictRefusals: true,
		Invariant: func(s State) error {
			if s.Wins[0]+s.Wins[1] > s.Round {
				return fmt.Errorf("%v wins by round %d", s.Wins, s.Round)
			}
			return nil
		},
		Scramble: func(s State, viewer framework.PlayerID, r rng.Source) State {
			for seat, id := range s.Players {
				if id != viewer && s.Hands[seat] != NoHand {
					s.Hands[seat] = rng.Between(r, Rock, Scissors)
				}
			}
			return s
		},
	})
}

func TestGolden(t *testing.T) {
	gametest.Golden(t, Game(), "testdata/golden", framework.PlayOptions{Seed: 1}, framework.PlayOptions{Seed: 7})
}

func TestThrowRoundTrip(t *testing.T) {
	throws := rapid.Custom(func(t *rapid.T) Throw {
		return Throw{Round: rapid.Uint8().Draw(t, "round"), Hand: Hand(rapid.IntRange(1, 3).Draw(t, "hand"))}
	})
	gametest.RoundTrip(t, throws,
		func(dst []byte, v Throw) []byte { return v.Append(dst) },
		func(data []byte) (Throw, error) {
			return rules{}.DecodeCommand(framework.Message{Opcode: Throw{}.Opcode(), Payload: data})
		})
}

func TestRules(t *testing.T) {
	draw := [2]Hand{Rock, Rock}
	for name, c := range map[string]struct {
		rounds [][2]Hand
		winner framework.PlayerID
		wins   [2]int64
	}{
		"rock and paper win":      {[][2]Hand{{Rock, Scissors}, {Paper, Rock}}, 1, [2]int64{2, 0}},
		"scissors win from 0-1":   {[][2]Hand{{Paper, Rock}, {Paper, Scissors}, draw, {Paper, Scissors}}, 2, [2]int64{1, 2}},
		"no throw loses":          {[][2]Hand{{NoHand, Rock}, {NoHand, NoHand}, {NoHand, Paper}}, 2, [2]int64{0, 2}},
		"nine draws are a draw":   {[][2]Hand{draw, draw, draw, draw, draw, draw, draw, draw, draw}, 0, [2]int64{}},
		"a lead wins after round": {[][2]Hand{{Paper, Rock}, draw, draw, draw, draw, draw, draw, draw, draw}, 1, [2]int64{1, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			m := start(t)
			for i, hands := range c.rounds {
				for seat, h := range hands {
					if h != NoHand {
						send(t, m, seat, Throw{Round: uint8(i + 1), Hand: h})
					}
				}
				if hands[0] == NoHand {
					for range m.Advance(m.Now() + throwTime - time.Nanosecond) {
						t.Fatal("the deadline came early")
					}
					for range m.Advance(m.Now() + time.Nanosecond) {
					}
				}
			}
			r, over := m.Result()
			if wins := [2]int64{r.Standing(1).Score, r.Standing(2).Score}; !over || r.Winner() != c.winner || wins != c.wins {
				t.Errorf("over %t with %+v, want winner %d and wins %v", over, r, c.winner, c.wins)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	m := start(t)
	send(t, m, 0, Throw{Round: 1, Hand: Rock})
	for code, bad := range map[int32]Throw{
		codeAlreadyThrown:         {Round: 1, Hand: Paper},
		codeWrongRound:            {Round: 2, Hand: Paper},
		framework.CodeUndecodable: {Round: 1, Hand: hidden},
	} {
		if r := send(t, m, 0, bad).Refusal; r == nil || r.Code != code {
			t.Errorf("%v: refusal %v, want code %d", bad, r, code)
		}
	}
}

// The ranges in the tags repeat the rules' constants, as a tag cannot name one.
func TestStatesWithinTheRules(t *testing.T) {
	for s, want := range map[State]bool{
		{Round: 1}: true, {Round: 0}: false, {Round: maxRounds}: true, {Round: maxRounds + 1}: false,
		{Round: 1, Wins: [2]uint8{0, winsNeeded}}: true, {Round: 1, Wins: [2]uint8{0, winsNeeded + 1}}: false,
		{Round: 1, Hands: [2]Hand{Scissors}}: true, {Round: 1, Hands: [2]Hand{hidden}}: false,
	} {
		if err := new(State).Decode(s.Append(nil)); (err == nil) != want {
			t.Errorf("%+v: %v", s, err)
		}
		if err := new(sight).Decode(s.Append(nil)); (err == nil) != (want || s.Hands[0] == hidden) {
			t.Errorf("%+v, as a view: %v", s, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte{1, 0, 0, 1, 0})
	f.Add([]byte{1, 2})
	f.Fuzz(func(t *testing.T, data []byte) {
		var s State
		if s.Decode(data) == nil && string(s.Append(nil)) != string(data) {
			t.Errorf("the state %x encodes differently", data)
		}
		if c, err := (rules{}).DecodeCommand(framework.Message{Opcode: Throw{}.Opcode(), Payload: data}); err == nil && string(c.Append(nil)) != string(data) {
			t.Errorf("the throw %x encodes differently", data)
		}
	})
}

func start(t *testing.T) *framework.Match {
	t.Helper()
	seats := []framework.Seat{{Player: framework.Player{ID: 1}}, {Player: framework.Player{ID: 2}}}
	m, err := framework.NewMatch(Game(), framework.Config{Seats: seats}, framework.MatchOptions{})
	if err != nil {
		t.Fatal(err)
	}
	for range m.Advance(0) {
	}
	return m
}

func send(t *testing.T, m *framework.Match, seat int, c Throw) *framework.Step {
	t.Helper()
	step, err := m.Apply(framework.Input[framework.Message]{Kind: framework.InputCommand, Player: framework.PlayerID(seat + 1), Command: framework.MessageOf(c)})
	if err != nil {
		t.Fatal(err)
	}
	return step
}
