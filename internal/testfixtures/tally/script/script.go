// Package script drives matches of tally for tests.
package script

import (
	"errors"
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/internal/testfixtures/tally"
)

// Move is a wait, and then an input. InputEnd aborts, and the zero input does nothing.
type Move struct {
	Wait  time.Duration
	Input framework.Input[framework.Message]
}

// Presence returns a change of presence.
func Presence(id framework.PlayerID, p framework.Presence) framework.Input[framework.Message] {
	in := framework.Input[framework.Message]{Kind: framework.InputPresence, Player: id, Presence: p}
	in.Seat = framework.Seat{Player: framework.Player{ID: id, Name: "late", IsAI: id < 0}, Private: []byte("hand")}
	return in
}

// Everything returns a match with every kind of input, a refusal, a failed load
// and a result.
func Everything() []Move {
	numbered := tally.Command(1, tally.OpAdd, 7)
	numbered.Seq = 5
	return []Move{
		{0, numbered},
		{0, tally.Command(-2, tally.OpTimer, 4)},
		{100 * time.Millisecond, tally.Command(1, tally.OpRefuse, 0)},
		{0, tally.Command(1, tally.OpStore, 0)},
		{0, tally.Command(1, tally.OpStore, 0)},
		{0, tally.Command(1, tally.OpStore, 2)},
		{400 * time.Millisecond, Presence(3, framework.Joined)},
		{0, Presence(1, framework.Dropped)},
		{0, Presence(1, framework.TakenOver)},
		{0, Presence(1, framework.Returned)},
		{0, framework.Input[framework.Message]{Kind: framework.InputSignal, Signal: framework.Message{Opcode: 9, Payload: []byte("hi")}}},
		{0, tally.Command(3, tally.OpTimer, 200)},
		{time.Second, Presence(3, framework.Left)},
		{0, tally.Command(1, tally.OpEnd, 1)},
	}
}

// Moves draws a match, which always ends: by the rules, a panic or an abort.
func Moves() *rapid.Generator[[]Move] {
	move := rapid.Custom(func(t *rapid.T) Move {
		id := rapid.SampledFrom([]framework.PlayerID{1, -2, 3, -4}).Draw(t, "player")
		// Round waits put inputs, timers and ticks at the same instant.
		m := Move{Wait: rapid.SampledFrom([]time.Duration{0, 0, 1, 100 * time.Millisecond, time.Second}).Draw(t, "wait")}
		switch kind := rapid.IntRange(0, 6).Draw(t, "kind"); kind {
		case 0:
			m.Input = Presence(id, framework.Presence(rapid.IntRange(1, 5).Draw(t, "presence")))
		case 5:
			m.Input.Kind, m.Input.Signal.Payload = framework.InputSignal, rapid.SliceOf(rapid.Byte()).Draw(t, "signal")
		default:
			m.Input = tally.Command(id, uint16(kind%5), rapid.ByteRange(0, 20).Draw(t, "value"))
			m.Input.Seq, m.Input.ByBot = rapid.Uint32Range(0, 9).Draw(t, "seq"), rapid.IntRange(0, 5).Draw(t, "by bot") == 5
		}
		return m
	})
	abort := Move{Input: framework.Input[framework.Message]{Kind: framework.InputEnd, Cause: "enough"}}
	endings := []Move{{Input: tally.Command(-2, tally.OpEnd, 0)}, {Input: tally.Command(-2, tally.OpPanic, 0)}, abort}
	return rapid.Custom(func(t *rapid.T) []Move {
		return append(rapid.SliceOfN(move, 3, 60).Draw(t, "moves"), rapid.SampledFrom(endings).Draw(t, "ending"), abort)
	})
}

// Storage holds what a match has saved. Loading the key "c" fails.
type Storage map[string][]byte

// Load fits framework.MatchOptions.
func (s Storage) Load(key string) ([]byte, error) {
	if key == "c" {
		return nil, errors.New("the disk is on fire")
	}
	return s[key], nil
}

// Play makes the moves, passes each step to see, and applies its saves. Inputs
// that the match does not admit are left out.
func (s Storage) Play(m *framework.Match, moves []Move, see func(*framework.Step)) {
	settle := func(step *framework.Step) {
		see(step)
		for _, save := range step.Saves {
			s[save.Key] = slices.Clone(save.Value)
		}
	}
	for _, move := range moves {
		for step := range m.Advance(m.Now() + move.Wait) {
			settle(step)
		}
		step, err := m.Apply(move.Input)
		if move.Input.Kind == framework.InputEnd {
			step, err = m.Abort(move.Input.Cause)
		}
		if err == nil {
			settle(step)
		}
	}
}
