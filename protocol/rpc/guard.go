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
		// The value may hold a peer's text. It is not wrapped, as one that matched io.EOF
		// would pass for the peer hanging up.
		err = fmt.Errorf("panic: %q\n%s", p.Text, p.Stack)
	}
}
