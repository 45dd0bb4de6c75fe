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

// Throttle returns a logger for lines that any client can cause, which must not fill the disk.
// It drops what is past the limit, and the next line with that message says how many it has
// dropped.
func Throttle(log *slog.Logger) *slog.Logger {
	return slog.New(throttleHandler{log.Handler(), &lineCounts{byMessage: map[string]lineCount{}}})
}

type throttleHandler struct {
	slog.Handler
	*lineCounts
}

type lineCounts struct {
	mu        sync.Mutex
	byMessage map[string]lineCount
}

type lineCount struct {
	since time.Time
	lines int
}

func (t throttleHandler) Handle(ctx context.Context, line slog.Record) error {
	t.mu.Lock()
	count := t.byMessage[line.Message]
	if line.Time.Sub(count.since) >= time.Second {
		if dropped := count.lines - linesPerSecond; dropped > 0 {
			line = line.Clone()
			line.AddAttrs(slog.Int("dropped", dropped))
		}
		count = lineCount{since: line.Time}
	}
	count.lines++
	t.byMessage[line.Message] = count
	t.mu.Unlock()
	if count.lines > linesPerSecond {
		return nil
	}
	return t.Handler.Handle(ctx, line)
}

func (t throttleHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return throttleHandler{t.Handler.WithAttrs(attrs), t.lineCounts}
}

// WithMute returns a logger that says nothing once muted is set.
func WithMute(log *slog.Logger, muted *atomic.Bool) *slog.Logger {
	return slog.New(muteHandler{log.Handler(), muted})
}

type muteHandler struct {
	slog.Handler
	muted *atomic.Bool
}

func (m muteHandler) Enabled(ctx context.Context, level slog.Level) bool {
	return !m.muted.Load() && m.Handler.Enabled(ctx, level)
}

func (m muteHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return muteHandler{m.Handler.WithAttrs(attrs), m.muted}
}

func (m muteHandler) WithGroup(name string) slog.Handler {
	return muteHandler{m.Handler.WithGroup(name), m.muted}
}
