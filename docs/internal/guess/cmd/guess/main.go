// Command guess simulates, verifies, shows and serves the game.
package main

import (
	"os"

	"github.com/minigame/minigame/docs/internal/guess"
	"github.com/minigame/minigame/framework/cli"
)

func main() {
	game := guess.Game()
	game.Web = os.DirFS("web") // for browsers; go:embed would put it into the program
	cli.Main(game)
}
