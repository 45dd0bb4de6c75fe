package viewer

import (
	"context"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
)

// These bound a moment, however long the recording.
const (
	logSteps      = 120  // on each side of the present, in which the log looks for rows
	maxAheadSteps = 2000 // replayed for frames
	maxFrames     = 64
)

// question is what the page asks for.
type question struct {
	place
	byTime bool
	whole  bool               // the state, and everyone's events
	viewer framework.PlayerID // otherwise
	ahead  time.Duration      // how far the frames should reach, to play without waiting
}

// moment is a match just after one step.
type moment struct {
	place
	Text   string  `json:"text"`
	Before string  `json:"before"` // the text one step earlier
	Log    []row   `json:"log"`
	Frames []frame `json:"frames"` // for the game's script; the first is the present
	// Divergence is set if the step is not reproduced. Text and Frames are then
	// those of the step before.
	Divergence *divergence `json:"divergence,omitempty"`
}

type frame struct {
	Time time.Duration `json:"timeNs"`
	View []byte        `json:"view"`
}

// moment answers q, or shows the last step that a replay reaches on the way.
func (v *Viewer) moment(ctx context.Context, q question) (*moment, error) {
	v.seeking.Lock()
	defer v.seeking.Unlock()
	o := v.known()
	last := o.Last
	if o.Divergence != nil {
		last = o.Divergence.place
	}
	var err error
	switch {
	case !q.byTime:
	case q.Time >= last.Time:
		q.Step = last.Step
	default:
		err = v.playback.SeekTime(q.Time)
		q.Step = v.playback.Index()
	}
	// A divergence that Check has yet to find moves the question back to it.
	for ctx.Err() == nil {
		if d := asDivergence(err); d != nil {
			q.Step = d.Step
		} else if err != nil {
			return nil, err
		}
		q.Step = min(q.Step, last.Step)
		w := window{question: q, game: v.game, last: last.Step, drawn: o.Script != ""}
		if err = v.replay(&w); err == nil {
			return &w.result, nil
		}
	}
	return nil, ctx.Err()
}

func (v *Viewer) replay(w *window) (err error) {
	p := v.playback
	if from := w.Step - logSteps; from >= 0 {
		err = p.SeekStep(from)
	} else if p, err = v.newPlayback(); err == nil { // no seek stands before the first step
		defer p.Close() //nolint:errcheck // the match was only looked at
	}
	if err != nil {
		return err
	}
	return w.fill(p)
}

// window gathers a moment from the steps around it.
type window struct {
	question
	game   framework.Game
	last   int64
	drawn  bool
	result moment
}

func (w *window) fill(p *replay.Playback) error {
	m := &w.result
	for step, err := range p.Steps() {
		if err != nil {
			d := asDivergence(err)
			if d == nil || d.Step < w.Step {
				return err
			}
			if d.Step == w.Step {
				m.place, m.Before, m.Divergence = d.place, m.Text, d
			}
			m.Log = append(m.Log, row{place: d.place, Input: w.game.InputText(d.input), Fault: "the replay does not reproduce this step"})
			break
		}
		if step.Index <= w.Step+logSteps {
			w.log(step, p.Match())
		}
		if w.look(step, p.Match()); w.isFull(step) {
			break
		}
	}
	m.Log = around(m.Log, w.Step)
	return nil
}

func (w *window) look(step *framework.Step, match *framework.Match) {
	m := &w.result
	switch {
	case step.Index < w.Step-1:
	case step.Index <= w.Step:
		m.place, m.Before, m.Text, m.Frames = place{step.Index, step.Time}, m.Text, w.text(match), nil
		if step.Index == 0 {
			m.Before = m.Text
		}
		w.addFrame(match)
	case w.wantsFrames(step) && step.Time >= m.Frames[len(m.Frames)-1].Time+w.ahead/maxFrames:
		// Between two ticks nothing moves, and a frame there would make motion stutter.
		if w.game.TickRate == 0 || step.Input.Kind == framework.InputTick {
			w.addFrame(match)
		}
	}
}

func (w *window) wantsFrames(step *framework.Step) bool {
	m := &w.result
	return len(m.Frames) > 0 && len(m.Frames) < maxFrames && step.Time-m.Time < w.ahead && step.Index-w.Step < maxAheadSteps
}

func (w *window) isFull(step *framework.Step) bool {
	return step.Index >= w.last || step.Index >= w.Step+logSteps && !w.wantsFrames(step)
}

func (w *window) text(match *framework.Match) string {
	if w.whole {
		return match.StateText()
	}
	view, err := match.View(w.viewer)
	if err != nil { // as for a player who joins later
		return "(" + err.Error() + ")"
	}
	return w.game.ViewText(view.Payload)
}

func (w *window) addFrame(match *framework.Match) {
	if !w.drawn {
		return
	}
	view, err := match.View(w.viewer)
	if err != nil {
		return // the text tells why
	}
	if rate := time.Duration(w.game.TickRate); rate > 0 { // things stand where the last tick left them
		view.Time = time.Duration(view.Tick) * time.Second / rate
	}
	w.result.Frames = append(w.result.Frames, frame{view.Time, view.Payload})
}
