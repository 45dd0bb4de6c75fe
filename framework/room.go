package framework

import (
	"errors"
	"fmt"
	"io"
	"time"
)

// Viewer is whom a view or an event is for.
type Viewer struct {
	_      struct{}
	Player PlayerID      // 0 for the spectators
	Now    time.Duration // match time
}

// Room is a game in bytes, as a [Match] drives it. Most authors write [Rules]
// and call [Adapt] instead. A room serves one match, from one goroutine at a
// time, and owns every config, input and byte slice that it is handed. If it has
// a method StateText() string, tools show that for a game without Text.State.
type Room interface {
	// Start begins the match. Any error aborts it.
	Start(ctx *Context, cfg Config) error
	// Handle takes one input. A [*Refusal] turns it down, and the room must then
	// be as it was. Any other error aborts the match.
	Handle(ctx *Context, in Input[Message]) error
	// AppendView appends what v may know of the state, and changes nothing.
	AppendView(dst []byte, v Viewer) []byte
	// AppendState appends the whole state, and changes nothing. Equal states
	// must give equal bytes.
	AppendState(dst []byte) []byte
	// Restore is called instead of Start, with the config that the match started
	// from and what AppendState wrote. It must refuse damaged data.
	Restore(cfg Config, data []byte) error
}

// Callbacks ports a C# room, callback by callback: each is a method of the
// ported class, and any may be nil. Such a room records and replays as it is.
// AppendState and Restore can come later. Until they do, hashes cover only what
// the room sends, and a seek replays from the start.
type Callbacks struct {
	_         struct{}
	OnStart   func(ctx *Context, cfg Config) error
	OnMessage func(ctx *Context, from PlayerID, m Message) error
	OnTick    func(ctx *Context, dt time.Duration) error
	OnEnd     func(ctx *Context) error

	AppendView  func(dst []byte, v Viewer) []byte
	AppendState func(dst []byte) []byte
	Restore     func(cfg Config, data []byte) error
}

// Room returns a room that calls c.
func (c Callbacks) Room() Room { return callbackRoom{c} }

type callbackRoom struct{ on Callbacks }

func (r callbackRoom) Start(ctx *Context, cfg Config) error {
	if r.on.OnStart == nil {
		return nil
	}
	return r.on.OnStart(ctx, cfg)
}

func (r callbackRoom) Handle(ctx *Context, in Input[Message]) error {
	switch {
	case in.Kind == InputCommand && r.on.OnMessage != nil:
		return r.on.OnMessage(ctx, in.Player, in.Command)
	case in.Kind == InputTick && r.on.OnTick != nil:
		return r.on.OnTick(ctx, in.Elapsed)
	case in.Kind == InputEnd && r.on.OnEnd != nil:
		return r.on.OnEnd(ctx)
	}
	return nil
}

func (r callbackRoom) AppendView(dst []byte, v Viewer) []byte {
	if r.on.AppendView == nil {
		return dst
	}
	return r.on.AppendView(dst, v)
}

func (r callbackRoom) AppendState(dst []byte) []byte {
	if r.on.AppendState == nil {
		return dst
	}
	return r.on.AppendState(dst)
}

func (r callbackRoom) Restore(cfg Config, data []byte) error {
	if r.on.Restore == nil {
		return fmt.Errorf("the room has no Restore callback: %w", errors.ErrUnsupported)
	}
	return r.on.Restore(cfg, data)
}

// closeIfCloser closes a room, a client or rules that hold something.
func closeIfCloser[T any](v T) error {
	if c, ok := any(v).(io.Closer); ok {
		return Guard(c.Close)
	}
	return nil
}
