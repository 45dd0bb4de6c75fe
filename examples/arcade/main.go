// Command arcade plays, records, checks and serves the example games.
package main

import (
	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework/cli"
)

func main() { cli.Main(rps.Game()) }
