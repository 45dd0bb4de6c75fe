// Module is the arena as a WebAssembly module. docs/sandbox.md tells
// how to build and publish it.
package main

import (
	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/framework/wasm/guest"
)

func init() { guest.Export(arena.Game()) }

func main() {}
