// Module is Dou Dizhu as a WebAssembly module. docs/sandbox.md tells
// how to build and publish it.
package main

import (
	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/framework/wasm/guest"
)

func init() { guest.Export(doudizhu.Game()) }

func main() {}
