package framework

import (
	"errors"

	"github.com/minigame/minigame/framework/internal/dump"
)

// Logic is a game's rules over its own state, command and event types. All that
// changes during a match belongs in S, and all that is random or timed comes
// from the [Context].
type Logic[S, C, E any] interface {
	// Init returns the first state. Any error aborts the match.
	Init(ctx *Context, cfg Config) (S, []E, error)
	// Step takes one input and returns the next state, with the events that tell
	// of it. It may change state in place, as append does, but not before a
	// refusal. A [*Refusal] turns the input down; any other error aborts the match.
	Step(ctx *Context, state S, in Input[C]) (S, []E, error)
	// AppendState appends the whole state. Equal states must give equal bytes.
	AppendState(dst []byte, state S) []byte
	// DecodeState reads what AppendState wrote, and refuses damaged data. cfg is
	// the config that the match started from.
	DecodeState(cfg Config, data []byte) (S, error)
}

// Rules adds to [Logic] what players send and see.
type Rules[S, C, E any] interface {
	Logic[S, C, E]
	// DecodeCommand reads a player's message, which may hold anything. An error
	// refuses it, with [CodeUndecodable] unless the error is a [*Refusal].
	DecodeCommand(m Message) (C, error)
	// EncodeEvent is called for each event and each viewer, with the state after
	// the step. The payload is copied at once, so its buffer can be used again.
	EncodeEvent(after S, e E, v Viewer) (m Message, visible bool)
	// AppendView appends what v may know of the state.
	AppendView(dst []byte, state S, v Viewer) []byte
}

// Adapt returns a room that plays by rules. Closing it closes the rules, if they
// are an io.Closer.
func Adapt[S, C, E any](rules Rules[S, C, E]) Room { return &adapter[S, C, E]{rules: rules} }

type adapter[S, C, E any] struct {
	rules     Rules[S, C, E]
	state     S
	observers []func(Transition[S, C, E])
}

func (a *adapter[S, C, E]) Start(ctx *Context, cfg Config) error {
	state, events, err := a.rules.Init(ctx, cfg)
	return a.finishStep(ctx, Input[C]{Kind: InputStart}, state, events, err)
}

func (a *adapter[S, C, E]) Handle(ctx *Context, raw Input[Message]) error {
	var command C
	if raw.Kind == InputCommand {
		var err error
		if command, err = a.rules.DecodeCommand(raw.Command); err != nil {
			if _, ok := errors.AsType[*Refusal](err); ok {
				return err
			}
			return Refuse(CodeUndecodable, "cannot decode command 0x%04x: %v", raw.Command.Opcode, err)
		}
	}
	in := withCommand(raw, command)
	state, events, err := a.rules.Step(ctx, a.state, in)
	return a.finishStep(ctx, in, state, events, err)
}

func (a *adapter[S, C, E]) finishStep(ctx *Context, in Input[C], state S, events []E, err error) error {
	if err == nil {
		a.state = state
	} else {
		events = nil
	}
	for i := range events {
		for id := range ctx.audience {
			if m, visible := a.rules.EncodeEvent(a.state, events[i], Viewer{Player: id, Now: ctx.now}); visible {
				ctx.emitEvent(id, m.Opcode, ctx.copyToArena(m.Payload))
			}
		}
	}
	if len(a.observers) > 0 {
		a.notifyObservers(ctx, Transition[S, C, E]{Index: ctx.index, Time: ctx.now, Players: ctx.members, Input: in, State: a.state, Events: events, Err: err})
	}
	return err
}

func (a *adapter[S, C, E]) AppendView(dst []byte, v Viewer) []byte {
	return a.rules.AppendView(dst, a.state, v)
}

func (a *adapter[S, C, E]) AppendState(dst []byte) []byte { return a.rules.AppendState(dst, a.state) }

func (a *adapter[S, C, E]) Restore(cfg Config, data []byte) error {
	state, err := a.rules.DecodeState(cfg, data)
	if err == nil {
		a.state = state
	}
	return err
}

func (a *adapter[S, C, E]) Close() error { return closeIfCloser(a.rules) }

func (a *adapter[S, C, E]) typedState() *S { return &a.state } //nolint:unused // StateOf calls it through an interface

// WatchEvents calls watch for each event of a step, with a function that encodes that event against
// any state. Package gametest calls it through an interface, as it does not know E.
func (a *adapter[S, C, E]) WatchEvents(watch func(encode func(after S, v Viewer) (Message, bool))) {
	a.observers = append(a.observers, func(t Transition[S, C, E]) {
		for _, e := range t.Events {
			watch(func(after S, v Viewer) (Message, bool) { return a.rules.EncodeEvent(after, e, v) })
		}
	})
}

func (a *adapter[S, C, E]) StateText() string { return dump.Text(a.state) }

// StateOf returns a pointer to the live state of m, for tools and tests, or nil
// unless its room comes from [Adapt] with the state type S. A change made
// through the pointer is in no recording.
func StateOf[S any](m *Match) *S {
	if a, ok := m.room.(interface{ typedState() *S }); ok {
		return a.typedState()
	}
	return nil
}
