package testfixtures_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/testfixtures/tally"
	"github.com/minigame/minigame/rng"
)

// The folders v1 and v2 stand for what users have stored. When a test here fails, the
// library is wrong: make it read the old format, and leave the files alone.

func read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	ok(t, err)
	return data
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestNothingWasRegenerated(t *testing.T) {
	for folder, want := range map[string]string{
		"v1": "53240566ac8da13380f4c0eca779154138a0b8f7db67f5913677d19d0124e102",
		"v2": "6963b9eac64370715ddff329deea7302387b523bd770bca8f5079c5fb855d87a",
	} {
		digest := sha256.New()
		ok(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, d fs.DirEntry, err error) error {
			if err == nil && !d.IsDir() {
				fmt.Fprintf(digest, "%s %x\n", name, sha256.Sum256(read(t, folder+"/"+name)))
			}
			return err
		}))
		if got := fmt.Sprintf("%x", digest.Sum(nil)); got != want {
			t.Errorf("the digest of %s is %s: put its files back as they were", folder, got)
		}
	}
}

// wantEvents compares events with a file that has a line for each.
func wantEvents(t *testing.T, name string, events []behavior.Event) {
	t.Helper()
	var text []byte
	for _, e := range events {
		text = fmt.Appendln(text, e)
	}
	if diff := cmp.Diff(string(read(t, name)), string(text)); diff != "" {
		t.Error(diff)
	}
}

func TestGoldenStoredStreamAndConfig(t *testing.T) {
	var r rng.SplitMix64
	if ok(t, r.UnmarshalBinary(read(t, "v1/stream"))); r.State() != 42 {
		t.Errorf("the stream's state is %d", r.State())
	}
	var cfg framework.Config
	ok(t, cfg.UnmarshalBinary(read(t, "v1/config")))
	if diff := cmp.Diff(tally.Config(1), cfg); diff != "" {
		t.Error(diff)
	}
}

func TestGoldenStoredMatchAndRecording(t *testing.T) {
	game, recording := tally.Game(nil), read(t, "v1/recording.mgr")
	summary, err := replay.Verify(game, bytes.NewReader(recording))
	if ok(t, err); summary.Steps != 20 || summary.Result.Winner() != 1 {
		t.Errorf("%+v", summary)
	}

	// The match was saved just before the recording's last step, past a keyframe.
	m, err := framework.RestoreMatch(game, read(t, "v1/match"), framework.MatchOptions{})
	ok(t, err)
	p, err := replay.NewPlayback(game, bytes.NewReader(recording), replay.PlaybackOptions{})
	ok(t, err)
	ok(t, p.SeekStep(18))
	if diff := cmp.Diff(p.Match().StateText(), m.StateText()); diff != "" {
		t.Error(diff)
	}
	step, err := m.Apply(tally.Command(1, tally.OpEnd, 1))
	if ok(t, err); step.StateHash != summary.StateHash {
		t.Errorf("the restored match ends with the hash %x, not %x", step.StateHash, summary.StateHash)
	}
}

func TestGoldenStoredWorld(t *testing.T) {
	catalog, err := behavior.LoadCatalogFS(os.DirFS("v1/catalog"), "mage")
	ok(t, err)
	server, client := behavior.NewWorld(behavior.Options{Seed: 7}), behavior.NewWorld(behavior.Options{Mode: behavior.ClientPresentation})
	ok(t, server.RegisterCatalog(catalog))
	ok(t, client.RegisterCatalog(catalog))
	ok(t, server.Restore(read(t, "v1/world")))
	ok(t, client.LoadView(read(t, "v1/world-view")))
	for _, w := range []*behavior.World{server, client} {
		if !w.HasActiveBehavior(3) || w.ActiveProjectileCount() == 0 || w.ActiveBuffCount(2) == 0 {
			t.Error("a cast, a projectile or a buff is missing")
		}
	}

	events, err := behavior.DecodeEvents(nil, read(t, "v1/world-events"))
	ok(t, err)
	server.Tick(10 * time.Second)
	wantEvents(t, "v1/world.txt", server.DrainEvents(events))
}
