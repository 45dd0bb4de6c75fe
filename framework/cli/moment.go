package cli

import (
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/cli/internal/narrate"
	"github.com/minigame/minigame/internal/terminal"
)

// moment is a point in a recording, by default its end, and whose view to show.
type moment struct {
	time                     time.Duration
	step                     int64
	viewer                   framework.PlayerID
	byTime, byStep, asViewer bool
}

// momentReport has a state, or a viewer and their view.
type momentReport struct {
	Step   int64               `json:"step"`
	Time   time.Duration       `json:"timeNs"`
	State  string              `json:"state,omitempty"`
	Viewer *framework.PlayerID `json:"viewer,omitempty"`
	View   string              `json:"view,omitempty"`
	Note   string              `json:"note,omitempty"` // why the viewer may not have had that view
}

func (a *app) show(rep replayer, src io.Reader, at moment) error {
	if at.time < 0 || at.step < 0 {
		return fmt.Errorf("a match starts at time 0 and step 0, and %v is before that", at)
	}
	p, err := rep.play(src)
	if err != nil {
		return err
	}
	defer p.Close() //nolint:errcheck // the match was only looked at
	switch {
	case at.byTime:
		err = p.SeekTime(at.time)
	case at.byStep:
		err = p.SeekStep(at.step)
	default:
		err = p.SeekStep(math.MaxInt64)
	}
	if err != nil {
		return rep.addHint(p.Header(), err)
	}
	m := p.Match()
	r := momentReport{Step: p.Index(), Time: m.Now()}
	if !at.asViewer {
		r.State = m.StateText()
		return a.print(r)
	}
	view, err := m.View(at.viewer)
	if err != nil {
		var later string
		if _, over := m.Result(); rep.game.LateJoin && !over {
			later = "; others may join later"
		}
		return fmt.Errorf("%w; the players are%s, and 0 is the spectators%s", err, playerIDs(m), later)
	}
	r.Note = narrate.Perspective{Viewer: at.viewer}.ViewNote(m)
	r.Viewer, r.View = &at.viewer, rep.game.ViewText(view.Payload)
	return a.print(r)
}

func (at moment) String() string {
	if at.byStep {
		return fmt.Sprintf("step %d", at.step)
	}
	return at.time.String()
}

func playerIDs(m *framework.Match) string {
	var b strings.Builder
	for _, p := range m.Players() {
		fmt.Fprintf(&b, " %d", p.ID)
	}
	return b.String()
}

func (r momentReport) writeText(w io.Writer) {
	what := "state"
	if r.Viewer != nil {
		what = fmt.Sprintf("view of player %d", *r.Viewer)
	}
	fmt.Fprintf(w, "%s after step %d, at %v:\n%s\n", what, r.Step, r.Time, terminal.Text(strings.TrimSuffix(r.State+r.Note+r.View, "\n")))
}
