package rpc

import (
	"errors"
	"fmt"
	"runtime/debug"
)

var errGoexit = errors.New("the handler called runtime.Goexit")

// guard runs users' code, and calls failed if it returns an error, panics or
// ends its goroutine.
func guard(run func() error, failed func(error)) {
	err := errGoexit
	defer func() {
		if v := recover(); v != nil {
			// The value may hold a peer's text.
			err = fmt.Errorf("panic: %q\n%s", fmt.Sprint(v), debug.Stack())
		}
		if err != nil {
			failed(err)
		}
	}()
	err = run()
}
