package replay_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"log"
	"testing/fstest"

	"github.com/minigame/minigame/examples/arena"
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

func ExampleTypedSteps() {
	game, file := arena.Game(), recordArena(1)

	for step, err := range replay.TypedSteps[arena.State, arena.Command, arena.Event](game, file, replay.PlaybackOptions{}) {
		if err != nil {
			log.Fatal(err)
		}
		for _, e := range step.Events {
			if killer, ok := step.State.Player(e.Killer); e.Kind == arena.EventDeath && ok {
				fmt.Printf("step %d: a %v with %v health killed player %d\n", step.Index, killer.Class, killer.Health, e.Victim)
			}
		}
	}
	// Output: step 393: a mage with 20 health killed player -2
}

func recordArena(seed uint64) *bytes.Reader {
	var file bytes.Buffer
	recorder := replay.NewRecorder(&file, replay.RecorderOptions{})
	if _, err := framework.Play(arena.Game(), framework.PlayOptions{Seed: seed, Players: 2, OnStep: recorder.Record}); err != nil {
		log.Fatal(err)
	}
	return bytes.NewReader(file.Bytes())
}

// healingMore returns an arena whose mages heal 60 instead of 50.
func healingMore() framework.Game {
	game, files := arena.Game(), fstest.MapFS{}
	for _, name := range must(fs.Glob(game.Assets, "*.json")) {
		files[name] = &fstest.MapFile{Data: bytes.Replace(must(fs.ReadFile(game.Assets, name)), []byte(`"value": 50`), []byte(`"value": 60`), 1)}
	}
	game.Assets, game.ContentHash = &files, "edited"
	return game
}

func ExampleExamine() {
	old, changed, file := arena.Game(), healingMore(), recordArena(1)

	report, err := replay.Examine(changed, file, replay.ExamineOptions{Old: &old})
	if err != nil {
		log.Fatal(err) // a difference is no error
	}
	if report.Play != nil {
		fmt.Println("play first differs at step", report.Play.Index)
	}
	fmt.Println("compared:", report.Compared, "- the result changes:", report.ResultChanged())
	// Output:
	// play first differs at step 169
	// compared: outputs - the result changes: false
}
