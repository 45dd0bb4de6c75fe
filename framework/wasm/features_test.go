package wasm_test

import (
	"bytes"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/moduletest"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/testfixtures/cashtable"
)

func TestFeaturesAreTheSameInTheSandbox(t *testing.T) {
	sandboxed := load(t, moduletest.Build(t, "internal/testfixtures/cashtable/module"), patient()).Game()
	sandboxed.ContentHash = ""
	var recordings [2]bytes.Buffer
	for i, game := range []framework.Game{cashtable.Game(), sandboxed} {
		var log strings.Builder
		_, _ = framework.Play(game, framework.PlayOptions{ // it has no end
			Seed: 1, MaxTime: time.Minute, OnStep: replay.NewRecorder(&recordings[i], replay.RecorderOptions{}).Record,
			Logger: slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug})),
			Reply: func(ask framework.Ask) (framework.Message, error) {
				if ask.Number%3 == 0 {
					return framework.Message{}, framework.Refuse(4, "not now")
				}
				return ask.Message, nil
			},
		})
		if !strings.Contains(log.String(), `why="not now"`) {
			t.Errorf("no bot was told why its seat ended: %s", &log)
		}
	}
	if sandboxed.Features != cashtable.Game().Features || !bytes.Equal(recordings[0].Bytes(), recordings[1].Bytes()) {
		t.Errorf("features %b; recordings of %d and %d bytes", sandboxed.Features, recordings[0].Len(), recordings[1].Len())
	}
}
