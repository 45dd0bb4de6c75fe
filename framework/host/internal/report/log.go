package report

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minigame/minigame/framework"
)

// Failure logs err, with the stack if it is a panic.
func Failure(log *slog.Logger, what string, err error) {
	if p, ok := errors.AsType[*framework.PanicError](err); ok {
		log = log.With("stack", p.Stack)
	}
	log.Error(what, "error", err)
}

// CallHook calls a hook that has no way to fail but a panic.
func CallHook(log *slog.Logger, name string, hook func()) {
	if err := framework.Guard(func() error { hook(); return nil }); err != nil {
		Failure(log, name+" failed", err)
	}
}

// linesPerSecond is how often a throttled logger repeats one message.
const linesPerSecond = 20

// Throttle returns a logger for lines that any stranger can cause, which must
// not fill the disk. It drops what is past the limit, and the next line with
// that message says how many it has dropped.
func Throttle(log *slog.Logger) *slog.Logger {
	return slog.New(throttle{log.Handler(), &tallies{byMessage: map[string]tally{}}})
}

type throttle struct {
	slog.Handler
	*tallies
}

type tallies struct {
	mu        sync.Mutex
	byMessage map[string]tally
}

type tally struct {
	since time.Time
	lines int
}

func (t throttle) Handle(ctx context.Context, line slog.Record) error {
	t.mu.Lock()
	count := t.byMessage[line.Message]
	if line.Time.Sub(count.since) >= time.Second {
		if dropped := count.lines - linesPerSecond; dropped > 0 {
			line = line.Clone()
			line.AddAttrs(slog.Int("dropped", dropped))
		}
		count = tally{since: line.Time}
	}
	count.lines++
	t.byMessage[line.Message] = count
	t.mu.Unlock()
	if count.lines > linesPerSecond {
		return nil
	}
	return t.Handler.Handle(ctx, line)
}

func (t throttle) WithAttrs(attrs []slog.Attr) slog.Handler {
	return throttle{t.Handler.WithAttrs(attrs), t.tallies}
}

// Mutable returns a logger that says nothing once muted is set.
func Mutable(log *slog.Logger, muted *atomic.Bool) *slog.Logger {
	return slog.New(mutable{log.Handler(), muted})
}

type mutable struct {
	slog.Handler
	muted *atomic.Bool
}

func (m mutable) Enabled(ctx context.Context, level slog.Level) bool {
	return !m.muted.Load() && m.Handler.Enabled(ctx, level)
}

func (m mutable) WithAttrs(attrs []slog.Attr) slog.Handler {
	return mutable{m.Handler.WithAttrs(attrs), m.muted}
}

func (m mutable) WithGroup(name string) slog.Handler {
	return mutable{m.Handler.WithGroup(name), m.muted}
}
