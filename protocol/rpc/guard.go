package rpc

import (
	"errors"
	"fmt"

	"github.com/minigame/minigame/internal/guard"
)

var errGoexit = errors.New("the handler called runtime.Goexit")

// runHandler runs users' code, and calls failed if it returns an error, panics or
// ends its goroutine.
func runHandler(run func() error, failed func(error)) {
	err := errGoexit
	defer func() {
		if err != nil {
			failed(err)
		}
	}()
	if p := guard.Catch(func() { err = run() }); p != nil {
		err = handlerPanic{p}
	}
}

// handlerPanic is a panic in users' code, as an error.
type handlerPanic struct{ *guard.Panic }

// Error quotes the panic's value, which may hold a peer's text.
func (p handlerPanic) Error() string { return fmt.Sprintf("panic: %q\n%s", p.Text, p.Stack) }

func (p handlerPanic) Unwrap() error { return p.Cause }
