// Package guard keeps a panic in a user's code from ending the process.
package guard

import (
	"fmt"
	"runtime/debug"

	"github.com/minigame/minigame/framework"
)

// Run calls f, and turns a panic in it into a [framework.PanicError].
func Run(f func() error) (err error) {
	defer func() {
		if v := recover(); v != nil {
			err = &framework.PanicError{Text: fmt.Sprint(v), Stack: string(debug.Stack())}
		}
	}()
	return f()
}
