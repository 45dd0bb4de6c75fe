package guest_test

import (
	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework/wasm/guest"
)

// In a module, this line is the body of an init function of package main.
func Example() {
	guest.Export(rps.Game())
	// Output:
}
