package viewer

import (
	"context"
	"fmt"
	"slices"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/cli/internal/narrate"
	"github.com/minigame/minigame/framework/replay"
)

const (
	logRows      = 30  // of a moment, on each side of the present
	maxPageSteps = 500 // in a range that the page asks for as it scrolls
	// The present step is shown in full, and the others up to these limits.
	otherEvents = 6
	otherRunes  = 200
)

// row is one step of the log, or the last of a run of ticks without events.
type row struct {
	place
	narrate.Row
	Ticks int `json:"ticks,omitempty"` // in the run
	More  int `json:"more,omitempty"`  // events left out
}

// logRange is the log of the steps From to To.
type logRange struct {
	Rows []row `json:"rows"`
	From int64 `json:"from"`
	To   int64 `json:"to"`
}

// logBuilder builds a logRange.
type logBuilder struct {
	logRange
	perspective narrate.Perspective
	names       narrate.Names
	current     int64
}

func (v *Viewer) newLogBuilder(perspective narrate.Perspective, from, current int64) logBuilder {
	return logBuilder{logRange: logRange{Rows: []row{}, From: from, To: from - 1}, perspective: perspective, names: v.names, current: current}
}

// logPage returns the range that q asks for, or its start if it is too long.
func (v *Viewer) logPage(ctx context.Context, q request) (s *logRange, err error) {
	err = v.seeker.withPlayback(ctx, func(p *replay.Playback) error {
		l := v.newLogBuilder(q.perspective, q.from, q.Step)
		s = &l.logRange
		_, err := v.seeker.replayFrom(p, q.from, func(m *framework.Match, step *framework.Step) bool {
			l.add(m, step)
			return step.Index < q.to && step.Index-q.from < maxPageSteps-1
		})
		return err
	})
	return s, err
}

func (l *logBuilder) add(m *framework.Match, step *framework.Step) {
	l.To = step.Index
	described, known := l.perspective.Row(m, step)
	if !known && step.Index != l.current {
		return
	}
	described.Annotate(l.names)
	r := row{place: place{Step: step.Index, Time: step.Time}, Row: described}
	if step.Index != l.current {
		r.shorten()
		if step.Input.Kind == framework.InputTick && len(r.Events) == 0 && r.Refusal == "" {
			r.Ticks = 1
			if last := len(l.Rows) - 1; last >= 0 && l.Rows[last].Ticks > 0 {
				r.Ticks, l.Rows = l.Rows[last].Ticks+1, l.Rows[:last]
			}
		}
	}
	l.Rows = append(l.Rows, r)
}

func (r *row) shorten() {
	r.More = max(len(r.Events)-otherEvents, 0)
	r.Input, r.Events = clip(r.Input), r.Events[:len(r.Events)-r.More]
	for i := range r.Events {
		r.Events[i].Text = clip(r.Events[i].Text)
	}
}

func clip(text string) string {
	if short := fmt.Sprintf("%.*s", otherRunes, text); short != text {
		return short + "…"
	}
	return text
}

// around returns the part of s that is nearest to a step.
func (s logRange) around(step int64) logRange {
	i := slices.IndexFunc(s.Rows, func(r row) bool { return r.Step == step })
	if end := i + logRows + 1; end < len(s.Rows) {
		s.Rows, s.To = s.Rows[:end], s.Rows[end-1].Step
	}
	if start := i - logRows; start > 0 {
		s.Rows, s.From = s.Rows[start:], s.Rows[start-1].Step+1
	}
	return s
}
