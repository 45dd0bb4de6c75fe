package gametest

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
)

const (
	recordingExt = ".mgr"
	updateSwitch = "GAMETEST_UPDATE"
)

// Golden verifies every recording in dir against game, and restores each of its
// keyframes. It thus fails when a rule, a message or the saved state changes,
// but not when a bot does. Recordings from a live server can be added to dir.
//
// Each of matches needs a seed of its own, and the file seed-N.mgr. With the
// environment variable GAMETEST_UPDATE=1, those that are missing or no longer
// verify are played and written anew.
func Golden(t testing.TB, game framework.Game, dir string, matches ...framework.PlayOptions) {
	t.Helper()
	played := map[string]bool{}
	for _, opts := range matches {
		path := filepath.Join(dir, fmt.Sprintf("seed-%d%s", opts.Seed, recordingExt))
		if played[path] {
			t.Fatalf("two golden matches have the seed %d", opts.Seed)
		}
		played[path] = true
		if os.Getenv(updateSwitch) == "1" && checkGolden(game, path) != nil {
			if err := writeGolden(game, path, opts); err != nil {
				t.Fatalf("%s: %v", path, err)
			}
			t.Logf("wrote %s", path)
		}
		if _, err := os.Stat(path); err != nil {
			t.Errorf("%v\nRun the test with %s=1 to write it.", err, updateSwitch)
		}
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	found := len(matches) > 0
	for _, e := range entries {
		if !strings.EqualFold(filepath.Ext(e.Name()), recordingExt) {
			continue
		}
		found = true
		path := filepath.Join(dir, e.Name())
		if err := checkGolden(game, path); err != nil {
			advice := "delete the file"
			if played[path] {
				advice = fmt.Sprintf("run the test with %s=1", updateSwitch)
			}
			t.Errorf("%s: %v\nIf the change is meant, raise the game's Version and %s.", path, err, advice)
		}
	}
	if !found {
		t.Errorf("%s holds no %s file, and no match was given to record", dir, recordingExt)
	}
}

func checkGolden(game framework.Game, path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	summary, err := replay.Verify(game, bytes.NewReader(data))
	if d, ok := errors.AsType[*replay.Divergence](err); ok {
		return fmt.Errorf("%w\n%s", err, difference("recorded", d.Recorded, "replayed", d.Replayed))
	}
	if err != nil || summary.Header.GameVersion != game.Version {
		return err
	}
	reader, err := replay.NewReader(bytes.NewReader(data))
	if err != nil {
		return err
	}
	for rec, err := range reader.Records() {
		if err == nil && rec.Kind == replay.RecordKeyframe {
			err = checkKeyframe(game, rec)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func checkKeyframe(game framework.Game, rec *replay.Record) error {
	m, err := framework.RestoreMatch(game, rec.State, framework.MatchOptions{})
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("the keyframe after step %d: %w", rec.Index, err)
	}
	again, err := m.AppendState(nil)
	if err == nil && !bytes.Equal(again, rec.State) {
		err = fmt.Errorf("the keyframe after step %d restores to another state", rec.Index)
	}
	return errors.Join(err, m.Close())
}

func writeGolden(game framework.Game, path string, opts framework.PlayOptions) error {
	var file bytes.Buffer
	opts.OnStep, opts.SkipHashes = replay.NewRecorder(&file, replay.RecorderOptions{}).Record, false
	// A game without an end is recorded up to MaxTime.
	if _, err := framework.Play(game, opts); err != nil && !errors.Is(err, framework.ErrUnfinished) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, file.Bytes(), 0o666)
}
