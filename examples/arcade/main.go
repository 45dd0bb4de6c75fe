// Command arcade plays, records, checks and serves the example games.
package main

import (
	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework/cli"
)

func main() { cli.Main(rps.Game(), doudizhu.Game(), arena.Game()) }
