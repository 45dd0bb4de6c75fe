// Module is rock-paper-scissors as a WebAssembly module. docs/sandbox.md tells
// how to build and publish it.
package main

import (
	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework/wasm/guest"
)

func init() { guest.Export(rps.Game()) }

func main() {}
