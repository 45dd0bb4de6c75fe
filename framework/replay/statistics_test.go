package replay_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
)

func Example_statistics() {
	var files [5]bytes.Buffer
	for i := range files {
		recorder := replay.NewRecorder(&files[i], replay.RecorderOptions{})
		if _, err := framework.Play(doudizhu.Game(), framework.PlayOptions{Seed: uint64(i), OnStep: recorder.Record}); err != nil {
			log.Fatal(err)
		}
	}

	deals := 0
	game := framework.Observe(doudizhu.Game(), func(t framework.Transition[doudizhu.State, doudizhu.Command, doudizhu.Event]) {
		for _, e := range t.Events {
			if e.Kind == doudizhu.EventDeal {
				deals++
			}
		}
	})
	for i := range files {
		if _, err := replay.Verify(game, &files[i]); err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(deals >= len(files))
	// Output: true
}
