package framework

import (
	"errors"
	"fmt"
	"reflect"
	"time"
)

// Transition is one call of Init or Step, in the game's own types. Players, State
// and Events belong to the game: read them during the call, and change nothing.
type Transition[S, C, E any] struct {
	_ struct{}
	// Index is that of the match's [Step]. The last step of a match makes a second
	// call, with InputEnd, under the same index.
	Index   int64
	Time    time.Duration
	Players []Member // in seat order
	Input   Input[C]
	State   S // after the step
	Events  []E
	Err     error // a refusal or a failure
}

// Observe returns game with rooms that call observe after each step of the
// rules, live or in a replay, on the goroutine that drives the match. Making a
// room fails unless game's rooms come from [Adapt] with exactly these types. To read recordings,
// replay.TypedSteps is simpler.
//
// A panic in observe leaves the match as it would be without it. It is logged,
// and reported in Step.ObserverFailure.
func Observe[S, C, E any](game Game, observe func(Transition[S, C, E])) Game {
	newRoom := game.NewRoom
	game.NewRoom = func(env Env) (Room, error) {
		room, err := newRoom(env)
		if err != nil {
			return nil, err
		}
		a, ok := room.(*adapter[S, C, E])
		if !ok {
			err := fmt.Errorf("%w: cannot observe a %T as %v", ErrInvalid, room, reflect.TypeFor[Rules[S, C, E]]())
			return nil, errors.Join(err, closeIfCloser(room))
		}
		a.observers = append(a.observers, observe)
		return a, nil
	}
	return game
}

// notifyObservers hands t to each observer, and keeps the first panic of the step.
func (a *adapter[S, C, E]) notifyObservers(ctx *Context, t Transition[S, C, E]) {
	for _, observe := range a.observers {
		err := Guard(func() error { observe(t); return nil })
		if err != nil && ctx.observerFailure == nil {
			ctx.observerFailure = fmt.Errorf("an observer failed at step %d: %w", t.Index, err)
			ctx.logger.Error("an observer failed", "step", t.Index, "error", err)
		}
	}
}
