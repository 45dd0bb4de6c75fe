package viewer

import (
	"context"
	"errors"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
)

// These bound a moment, however long the recording.
const (
	logSteps      = 120  // on each side of the present, in which the log looks for rows
	maxAheadSteps = 2000 // replayed for frames
	maxFrames     = 64
	maxFrameViews = 16 // players whose own views a frame may have
)

// moment is a match just after one step.
type moment struct {
	place
	// Together is how many of the next steps have the same time, and Next is the time
	// after that, or 0 if the log has none.
	Together int           `json:"together"`
	Next     time.Duration `json:"nextNs"`
	Text     string        `json:"text"`
	Before   string        `json:"before"` // the text one step earlier
	Log      logRange      `json:"log"`
	Frames   []frame       `json:"frames"` // for the game's script; the first is the present
}

type frame struct {
	Time  time.Duration                 `json:"timeNs"`
	View  []byte                        `json:"view"`
	Views map[framework.PlayerID][]byte `json:"views,omitempty"`
}

// moment answers q, or shows the last step if the replay ends before.
func (v *Viewer) moment(ctx context.Context, q request) (m *moment, err error) {
	o := v.currentOutline()
	if q.byTime && q.Time >= o.Last.Time {
		q.byTime, q.Step = false, o.Last.Step
	}
	err = v.seeker.withPlayback(ctx, func(p *replay.Playback) error {
		if q.byTime {
			if err := p.SeekTime(q.Time); err != nil && !endsReplay(err) {
				return err
			}
			q.Step = p.Index()
		}
		for q.Step = min(q.Step, o.Last.Step); q.Step >= 0; {
			from := max(q.Step-logSteps, 0)
			w := momentBuilder{request: q, game: v.opts.Game, hasScript: o.Script != "", log: v.newLogBuilder(q.perspective, from, q.Step)}
			last, err := v.seeker.replayFrom(p, from, w.visit)
			if err != nil {
				return err
			}
			if last >= q.Step {
				w.result.Log = w.log.around(q.Step)
				m = &w.result
				return nil
			}
			q.Step = last
		}
		return errors.New("the replay takes no step")
	})
	return m, err
}

// momentBuilder gathers a moment from the steps around it.
type momentBuilder struct {
	request
	game      framework.Game
	hasScript bool
	log       logBuilder
	result    moment
}

// visit reports whether the next step is needed too.
func (w *momentBuilder) visit(match *framework.Match, step *framework.Step) bool {
	if step.Index <= w.Step+logSteps {
		w.log.add(match, step)
	}
	w.capture(step, match)
	switch m := &w.result; {
	case step.Index <= w.Step || m.Next != 0:
	case step.Time == m.Time:
		m.Together++
	default:
		m.Next = step.Time
	}
	return step.Index < w.Step+logSteps || w.wantsFrames(step)
}

func (w *momentBuilder) capture(step *framework.Step, match *framework.Match) {
	m := &w.result
	switch {
	case step.Index < w.Step-1:
	case step.Index <= w.Step:
		m.place, m.Before, m.Text, m.Frames = place{Step: step.Index, Time: step.Time}, m.Text, w.text(match), nil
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

func (w *momentBuilder) wantsFrames(step *framework.Step) bool {
	m := &w.result
	return len(m.Frames) > 0 && len(m.Frames) < maxFrames && step.Time-m.Time < w.ahead && step.Index-w.Step < maxAheadSteps
}

func (w *momentBuilder) text(match *framework.Match) string {
	if w.perspective.All {
		return match.StateText()
	}
	note := w.perspective.ViewNote(match)
	if w.perspective.HasLeft(match) {
		return note
	}
	view, err := match.View(w.perspective.Viewer)
	if err != nil { // as for a player who joins later
		return "(" + err.Error() + ")"
	}
	return note + w.game.ViewText(view.Payload)
}

func (w *momentBuilder) addFrame(match *framework.Match) {
	if !w.hasScript || w.perspective.HasLeft(match) {
		return
	}
	view, err := match.View(w.perspective.Viewer)
	if err != nil {
		return // the text tells why
	}
	if rate := time.Duration(w.game.TickRate); rate > 0 { // things stand where the last tick left them
		view.Time = time.Duration(view.Tick) * time.Second / rate
	}
	w.result.Frames = append(w.result.Frames, frame{view.Time, view.Payload, w.ownViews(match)})
}

// ownViews lets a game of turns draw every hand beside the whole state.
func (w *momentBuilder) ownViews(match *framework.Match) map[framework.PlayerID][]byte {
	if !w.perspective.All || w.game.TickRate > 0 || len(match.Players()) > maxFrameViews {
		return nil
	}
	views := map[framework.PlayerID][]byte{}
	for _, p := range match.Players() {
		if view, err := match.View(p.ID); err == nil {
			views[p.ID] = view.Payload
		}
	}
	return views
}
