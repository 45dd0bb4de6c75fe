package replay_test

import (
	"bytes"
	"fmt"
	"log"
	"time"

	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
)

func Example() {
	game := rps.Game()

	var file bytes.Buffer
	recorder := replay.NewRecorder(&file, replay.RecorderOptions{})
	result, err := framework.Play(game, framework.PlayOptions{Seed: 7, OnStep: recorder.Record})
	if err != nil {
		log.Fatal(err)
	}

	summary, err := replay.Verify(game, &file)
	if err != nil {
		log.Fatal(err) // incomplete, corrupt, or the first step that differs
	}
	fmt.Println("winner", result.Winner(), "after", summary.Steps, "steps, all reproduced")
	// Output: winner -1 after 9 steps, all reproduced
}

func recordRPS(seed uint64) *bytes.Reader {
	var file bytes.Buffer
	recorder := replay.NewRecorder(&file, replay.RecorderOptions{})
	if _, err := framework.Play(rps.Game(), framework.PlayOptions{Seed: seed, OnStep: recorder.Record}); err != nil {
		log.Fatal(err)
	}
	return bytes.NewReader(file.Bytes())
}

func ExamplePlayback_Watch() {
	game, file := rps.Game(), recordRPS(7)

	playback, err := replay.NewPlayback(game, file, replay.PlaybackOptions{})
	if err != nil {
		log.Fatal(err)
	}
	defer playback.Close()
	if err := playback.SeekTime(time.Second); err != nil {
		log.Fatal(err)
	}
	for d, err := range playback.Watch(-1) {
		if err != nil {
			log.Fatal(err)
		}
		if d.Kind == framework.DeliveryEvent {
			fmt.Println(playback.Match().Now(), game.EventText(d.Message))
		}
	}
	// Output:
	// 1.45s round 2: scissors against rock
	// 2.25s round 3: paper against rock
	// 3.2s round 4: rock against scissors
}
