package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/cli/internal/findings"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/terminal"
)

const (
	statusOK    = "ok"
	statusError = "error"
)

// verdict is what verifying one file found.
type verdict struct {
	File       string        `json:"file"`
	Status     string        `json:"status"`
	Error      string        `json:"error,omitempty"`
	Game       string        `json:"game,omitempty"`
	Version    int32         `json:"version,omitempty"`
	ReplayedBy int32         `json:"replayedBy,omitempty"` // the version that replayed it
	Steps      int64         `json:"steps"`
	Time       time.Duration `json:"timeNs"`
	StateHash  hash          `json:"stateHash"`
	Result     *resultReport `json:"result,omitempty"`

	Compared     string            `json:"compared,omitempty"`
	Incomparable string            `json:"incomparable,omitempty"`
	Divergence   *divergenceReport `json:"divergence,omitempty"`
	Play         *divergenceReport `json:"play,omitempty"`
	// These are set if the results were compared, and anything differs.
	RecordedResult *resultReport `json:"recordedResult,omitempty"`
	ReplayedResult *resultReport `json:"replayedResult,omitempty"`
	Findings       findings.List `json:"findings,omitempty"`

	report  replay.Report
	failure error // why the replay did not reach the end of the recording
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

func reportDivergence(game framework.Game, d *replay.Divergence) *divergenceReport {
	if d == nil {
		return nil
	}
	r := &divergenceReport{Kind: d.Kind.String(), Step: d.Index, Time: d.Time, Keyframe: d.KeyframeIndex, Recorded: d.Recorded, Replayed: d.Replayed}
	if d.Kind != replay.DivergedResult {
		r.Input = game.InputText(d.Input)
	}
	return r
}

func newVerdict(path string, rep replayer, r replay.Report, failure error) verdict {
	v := verdict{
		File: path, Game: r.Header.GameID, Version: r.Header.GameVersion, ReplayedBy: rep.game.Version,
		Steps: r.Steps, Time: r.Time, StateHash: hash(r.StateHash), Result: reportResult(r.Result),
		Divergence: reportDivergence(rep.game, r.Divergence()),
		Findings:   findings.Of(r, rep.game, rep.old, failure), report: r, failure: failure,
	}
	if r.Steps > 0 || v.Divergence != nil {
		v.Compared = r.Compared.String()
	}
	if r.Compared < replay.CompareResult {
		v.Play = reportDivergence(rep.game, r.Play)
	}
	if r.Incomparable != nil {
		v.Incomparable = r.Incomparable.Error()
	}
	err := failure
	if d := r.Divergence(); d != nil {
		err, v.RecordedResult, v.ReplayedResult = d, reportResult(r.Recorded), reportResult(r.Replayed)
	}
	v.Status = status(err)
	if err != nil {
		v.Error = err.Error()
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
	return statusError
}

func (v verdict) writeText(w io.Writer) {
	text := v.Error
	if v.Status == statusOK {
		text = v.okText()
	}
	fmt.Fprintln(w, terminal.Line(v.File+": "+text))
	fmt.Fprint(w, v.Findings.Text())
}

func (v verdict) okText() string {
	end := "no end"
	if v.Result != nil {
		end = v.Result.Reason
	}
	text := fmt.Sprintf("ok: %s version %d, %d steps, %v, %s", v.Game, v.Version, v.Steps, v.Time, end)
	if v.report.Compared == replay.CompareAll {
		text += fmt.Sprintf(", state hash %v", v.StateHash)
	} else {
		text += ", compared: " + v.Compared
	}
	if v.ReplayedBy != v.Version {
		text += fmt.Sprintf(", replayed by version %d", v.ReplayedBy)
	}
	return text
}

// difference returns the lines that follow a divergence, and none for any other error.
func difference(err error) string {
	d, ok := errors.AsType[*replay.Divergence](err)
	if !ok {
		return ""
	}
	return strings.TrimRight("\n"+findings.StatesText(d), "\n")
}
