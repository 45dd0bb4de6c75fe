// This program has the example games with one number changed. TestOneNumberChanges
// builds it, with a copy of a game's package for each change, and a file that
// fills in games.
//
//	changed CHANGE alone ARGS...   the game as edited in place
//	changed CHANGE both ARGS...    the original, and the edit as version 2
//	changed CHANGE first FILE      the first step at which they send other things
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/cli"
	"github.com/minigame/minigame/framework/replay"
)

var games = map[string][2]func() framework.Game{}

func main() {
	old, edited, mode := games[os.Args[1]][0](), games[os.Args[1]][1](), os.Args[2]
	os.Args = append(os.Args[:1], os.Args[3:]...)
	switch mode {
	case "alone":
		cli.Main(edited)
	case "both":
		edited.Version = 2
		cli.Main(old, edited)
	}
	was, is := transcript(old), transcript(edited)
	for i := range was {
		if i == len(is) || was[i] != is[i] {
			fmt.Println(i)
			return
		}
	}
	fmt.Println(-1)
}

// transcript gives what each step sends, as text. It uses no hash.
func transcript(game framework.Game) (steps []string) {
	file, err := os.ReadFile(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	p, err := replay.NewPlayback(game, bytes.NewReader(file), replay.PlaybackOptions{Compare: replay.CompareNothing})
	if err != nil {
		log.Fatal(err)
	}
	for step, err := range p.Steps() {
		if err != nil {
			log.Fatal(err)
		}
		text := fmt.Sprintln(step.Time, step.Result)
		for _, o := range step.Outputs {
			if o.Kind == framework.DeliveryEvent {
				text += fmt.Sprintln(o.To, game.EventText(o.Message))
			} else {
				text += fmt.Sprintln(o.To, o.Kind, string(o.Payload))
			}
		}
		steps = append(steps, text)
	}
	return steps
}
