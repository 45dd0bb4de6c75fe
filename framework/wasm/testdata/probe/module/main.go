package main

import (
	"github.com/minigame/minigame/framework/wasm/guest"
	"github.com/minigame/minigame/framework/wasm/testdata/probe"
)

func init() { guest.Export(probe.Game()) }

func main() {}
