package cli_test

import (
	"context"
	"os"

	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework/cli"
)

func Example() {
	// In a program, this is func main() { cli.Main(rps.Game()) }.
	cli.Run(context.Background(), []string{"simulate", "--seed", "7"}, os.Stdout, os.Stderr, rps.Game())
	// Output:
	// rps version 1, seed 7: 9 steps in 3.2s of match time
	// result: finished
	//   player  -1  win        score 2
	//   player  -2  loss       score 1
	// state hash, live:     6c5fba0bca3232db
}
