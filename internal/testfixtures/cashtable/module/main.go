// Command module is the cash table as a WebAssembly module.
package main

import (
	"github.com/minigame/minigame/framework/wasm/guest"
	"github.com/minigame/minigame/internal/testfixtures/cashtable"
)

func init() { guest.Export(cashtable.Game()) }

func main() {}
