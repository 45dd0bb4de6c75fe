package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/textdiff"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/terminal"
)

const recordingExt = ".mgr"

// gameFinder returns the game to run a recording through.
type gameFinder func(replay.Header) (framework.Game, error)

func (a *app) verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify FILE...",
		Short: "Replay recordings, or folders of them, and compare every step",
		Args:  cobra.MinimumNArgs(1),
	}
	bundles := addBundleFlags(cmd, "bundle", "replay with the version from this base `URL` or folder that made each recording, or with the one at BASE/GAME/VERSION")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		return a.withGames(ctx, bundles, func(find gameFinder) error { return a.verify(ctx, args, find) })
	}
	return cmd
}

func (a *app) verify(ctx context.Context, args []string, find gameFinder) error {
	files := findRecordings(args)
	check := func(ctx context.Context, i int) (verdict, error) { return verifyFile(ctx, files[i], find), ctx.Err() }
	bar := a.progress(len(files), "recordings")
	defer bar.close()
	findings := 0
	err := inOrder(ctx, len(files), check, func(v verdict) error {
		defer bar.advance()
		if v.Status != statusOK {
			findings++
		}
		bar.clear()
		return a.print(v)
	})
	if err != nil {
		return err
	}
	if len(files) > 1 && !a.json {
		fmt.Fprintf(a.stdout, "%d of %d verified\n", len(files)-findings, len(files))
	}
	if findings > 0 {
		return terminal.ErrReported
	}
	return nil
}

// foundFile is a recording to verify, or a place that could not be searched.
type foundFile struct {
	path string
	err  error
}

func findRecordings(args []string) []foundFile {
	var files []foundFile
	for _, arg := range args {
		if info, err := os.Stat(arg); err != nil || !info.IsDir() {
			files = append(files, foundFile{arg, err})
			continue
		}
		before := len(files)
		// DirFS follows arg itself where it is a link, as filepath.WalkDir would not.
		_ = fs.WalkDir(os.DirFS(arg), ".", func(path string, d fs.DirEntry, err error) error {
			if err != nil || !d.IsDir() && strings.EqualFold(filepath.Ext(path), recordingExt) {
				files = append(files, foundFile{filepath.Join(arg, path), err})
			}
			return nil
		})
		if len(files) == before {
			files = append(files, foundFile{arg, fmt.Errorf("the folder holds no %s file", recordingExt)})
		}
	}
	return files
}

const statusOK = "ok"

// verdict is what verifying one file found.
type verdict struct {
	File       string            `json:"file"`
	Status     string            `json:"status"`
	Error      string            `json:"error,omitempty"`
	Game       string            `json:"game,omitempty"`
	Version    int32             `json:"version,omitempty"`
	ReplayedBy int32             `json:"replayedBy,omitempty"` // the version that replayed it
	Steps      int64             `json:"steps"`
	Time       time.Duration     `json:"timeNs"`
	StateHash  hash              `json:"stateHash"`
	Result     *resultReport     `json:"result,omitempty"`
	Divergence *divergenceReport `json:"divergence,omitempty"`

	err error
}

type divergenceReport struct {
	Kind     string        `json:"kind"`
	Step     int64         `json:"step"`
	Time     time.Duration `json:"timeNs"`
	Input    string        `json:"input"`
	Keyframe int64         `json:"keyframeStep"`
	Recorded string        `json:"recorded"`
	Replayed string        `json:"replayed"`
}

func verifyFile(ctx context.Context, f foundFile, find gameFinder) verdict {
	var game framework.Game
	var s replay.Summary
	if f.err == nil {
		f.err = withRecording(ctx, f.path, func(src io.ReadSeeker, h replay.Header) (err error) {
			if game, err = find(h); err == nil {
				s, err = replay.Verify(game, src)
			}
			s.Header = h
			return err
		})
	}
	v := verdict{
		File: f.path, Status: status(f.err), Game: s.Header.GameID, Version: s.Header.GameVersion, ReplayedBy: game.Version,
		Steps: s.Steps, Time: s.Time, StateHash: hash(s.StateHash), Result: reportResult(s.Result), err: f.err,
	}
	if f.err != nil {
		v.Error = f.err.Error()
	}
	if d, ok := errors.AsType[*replay.Divergence](f.err); ok {
		v.Divergence = &divergenceReport{
			Kind: d.Kind.String(), Step: d.Index, Time: d.Time, Input: game.InputText(d.Input),
			Keyframe: d.KeyframeIndex, Recorded: d.Recorded, Replayed: d.Replayed,
		}
	}
	return v
}

func status(err error) string {
	_, diverged := errors.AsType[*replay.Divergence](err)
	switch {
	case err == nil:
		return statusOK
	case diverged:
		return "diverged"
	case errors.Is(err, replay.ErrIncomplete):
		return "incomplete"
	case errors.Is(err, replay.ErrCorrupt):
		return "corrupt"
	}
	return "error"
}

func (v verdict) writeText(w io.Writer) {
	text := v.Error
	if v.err == nil {
		text = fmt.Sprintf("ok: %s version %d, %d steps, %v, %s, state hash %v", v.Game, v.Version, v.Steps, v.Time, v.Result.Reason, v.StateHash)
		if v.ReplayedBy != v.Version {
			text += fmt.Sprintf(", replayed by version %d", v.ReplayedBy)
		}
	}
	fmt.Fprintln(w, terminal.Line(v.File+": "+text)+terminal.Text(difference(v.err)))
}

// difference returns the lines that follow a divergence, and none for any other error.
func difference(err error) string {
	d, ok := errors.AsType[*replay.Divergence](err)
	switch {
	case !ok || d.Recorded == "":
		return ""
	case d.Recorded == d.Replayed:
		return fmt.Sprintf("\nAt the next keyframe, after step %d, both states print the same.", d.KeyframeIndex)
	}
	return fmt.Sprintf("\nAt the next keyframe, after step %d (- recorded, + replayed):\n%s", d.KeyframeIndex, textdiff.Lines(d.Recorded, d.Replayed))
}
