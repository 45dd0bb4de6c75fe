// Package botloop is the logic shared by everything that drives bots: how often they are updated,
// in which order, and what one turn is. The clock and the match are the caller's. Package framework
// uses it, so it cannot name that package's types.
//
//minigame:deterministic
package botloop

import (
	"cmp"
	"iter"
	"time"

	"github.com/minigame/minigame/protocol"
)

// ratePerSecond is for a game without ticks.
const ratePerSecond = 20

// Rate returns the frames a second in a game with the given TickRate. A bot has
// one turn in each frame.
func Rate(tickRate int) int { return cmp.Or(tickRate, ratePerSecond) }

// Order yields the seats from 0 to seats-1, as they take their turns in a frame.
// The first changes each frame, so that no seat always wins a race.
func Order(frame int64, seats int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range seats {
			if !yield(int((frame + int64(i)) % int64(seats))) {
				return
			}
		}
	}
}

// Bot is a *framework.ClientDriver.
type Bot interface {
	Update(dt time.Duration) error
	Drain(dst []protocol.Command) []protocol.Command
}

// Runner gives bots their turns, and keeps its buffer from one to the next.
// The zero value is ready. It is not safe for concurrent use.
type Runner struct{ commands []protocol.Command }

// Turn tells bot that dt has passed, and returns all that it has sent since its
// last turn. The slice is valid until the next call; the payloads are the
// caller's. What the bot sends in reply to these commands waits for its next
// turn, so time passes however much it talks.
func (t *Runner) Turn(bot Bot, dt time.Duration) ([]protocol.Command, error) {
	if err := bot.Update(dt); err != nil {
		return nil, err
	}
	t.commands = bot.Drain(t.commands[:0])
	return t.commands, nil
}

// Receive reads whole frames from wire, and hands each to receive, as decode
// gives it. It stops at the first error.
func Receive[M any](wire []byte, decode func(protocol.Frame) (M, error), receive func(M) error) error {
	for len(wire) > 0 {
		frame, n, err := protocol.DecodeFrame(wire)
		if err != nil {
			return err
		}
		m, err := decode(frame)
		if err != nil {
			return err
		}
		if err := receive(m); err != nil {
			return err
		}
		wire = wire[n:]
	}
	return nil
}
