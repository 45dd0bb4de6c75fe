// Command guess simulates, verifies, shows and serves the game.
package main

import (
	"github.com/minigame/minigame/docs/internal/guess"
	"github.com/minigame/minigame/framework/cli"
)

func main() { cli.Main(guess.Game()) }
