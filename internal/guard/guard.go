// Package guard is the one place where a panic in a user's code is recovered.
// Whatever may import framework calls framework.Guard instead.
package guard

import (
	"fmt"
	"runtime/debug"
)

// Panic is a recovered panic.
type Panic struct {
	Text  string // the value, printed
	Cause error  // the value, if it was an error
	Stack string
}

// Catch calls f, and returns its panic, or nil if it returned.
func Catch(f func()) (caught *Panic) {
	defer func() {
		if v := recover(); v != nil {
			cause, _ := v.(error)
			//minigame:allow the stack is for people, and is neither hashed nor sent
			caught = &Panic{Text: fmt.Sprint(v), Cause: cause, Stack: string(debug.Stack())}
		}
	}()
	f()
	return nil
}
