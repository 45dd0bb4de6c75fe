package botloop_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/framework/internal/botloop"
	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/protocol"
)

func TestMain(m *testing.M) { proptest.Main(m) }

func TestRate(t *testing.T) {
	if without, with := botloop.Rate(0), botloop.Rate(30); without != 20 || with != 30 {
		t.Errorf("got %d without ticks, and %d with 30", without, with)
	}
}

func TestEachSeatActsOnceAndTheFirstChanges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		frame, seats := rapid.Int64Range(0, 1<<40).Draw(t, "frame"), rapid.IntRange(1, 20).Draw(t, "seats")
		now, next := slices.Collect(botloop.Order(frame, seats)), slices.Collect(botloop.Order(frame+1, seats))
		if !slices.Equal(slices.Concat(now[1:], now[:1]), next) {
			t.Fatalf("%v is followed by %v", now, next)
		}
		for seat := range seats {
			if len(now) != seats || !slices.Contains(now, seat) {
				t.Fatalf("%v is no order of %d seats", now, seats)
			}
		}
	})
}

// counter sends one command in each turn, numbered by the seconds so far.
type counter struct {
	passed time.Duration
	err    error
}

func (c *counter) Update(dt time.Duration) error { c.passed += dt; return c.err }

func (c *counter) Drain(dst []protocol.Command) []protocol.Command {
	return append(dst, protocol.Command{Seq: uint32(c.passed / time.Second)})
}

func TestTurn(t *testing.T) {
	var turns botloop.Runner
	bot := new(counter)
	for want := uint32(1); want <= 2; want++ {
		if got, err := turns.Turn(bot, time.Second); err != nil || len(got) != 1 || got[0].Seq != want {
			t.Errorf("turn %d gave %v, %v", want, got, err)
		}
	}
	bot.err = errors.New("broken")
	if got, err := turns.Turn(bot, time.Second); !errors.Is(err, bot.err) || got != nil {
		t.Errorf("a broken bot gave %v, %v", got, err)
	}
}

func TestReceiveStopsAtTheFirstError(t *testing.T) {
	var wire []byte
	for opcode := range uint16(3) {
		wire = protocol.AppendFrame(wire, protocol.Frame{Channel: protocol.ChannelGame, Opcode: opcode})
	}
	const never = 9
	for name, c := range map[string]struct {
		wire                 []byte
		undecoded, unwelcome uint16
		want                 []uint16
	}{
		"whole":      {wire, never, never, []uint16{0, 1, 2}},
		"cut short":  {wire[:len(wire)-1], never, never, []uint16{0, 1}},
		"undecoded":  {wire, 1, never, []uint16{0}},
		"turned off": {wire, never, 0, []uint16{0}},
	} {
		failAt := func(opcode, bad uint16) error {
			if opcode == bad {
				return errors.New("no")
			}
			return nil
		}
		var got []uint16
		err := botloop.Receive(c.wire,
			func(f protocol.Frame) (uint16, error) { return f.Opcode, failAt(f.Opcode, c.undecoded) },
			func(opcode uint16) error { got = append(got, opcode); return failAt(opcode, c.unwelcome) })
		if !slices.Equal(got, c.want) || (err == nil) != (name == "whole") {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}
