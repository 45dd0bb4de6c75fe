package wasm_test

import (
	"errors"
	"testing"

	"github.com/minigame/minigame/framework/wasm"
)

// A host that is restoring a room tries again after the errors that say so.
func TestOnlyTheMachinesFailuresAreTemporary(t *testing.T) {
	for err, want := range map[error]bool{wasm.ErrTimeout: true, wasm.ErrInstances: true, wasm.ErrMemory: false, wasm.ErrTrap: false} {
		var marked interface{ Temporary() bool }
		if got := errors.As(err, &marked) && marked.Temporary(); got != want {
			t.Errorf("%v: temporary is %t", err, got)
		}
	}
}
