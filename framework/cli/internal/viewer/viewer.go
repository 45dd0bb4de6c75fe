// Package viewer is the server of the view command. The page never gets the
// recording: it asks for an outline, and then for one moment, one range of the
// log or one search at a time, which the server replays.
package viewer

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"sync"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/cli/internal/findings"
	"github.com/minigame/minigame/framework/cli/internal/narrate"
	"github.com/minigame/minigame/framework/internal/pages"
	"github.com/minigame/minigame/framework/replay"
)

// scriptName is the file of a game's Web that draws its view.
const scriptName = "draw.js"

// Options says how to show a recording.
type Options struct {
	Name string // the page's title
	Game framework.Game
	// Old and Compare are as in replay.ExamineOptions.
	Old     *framework.Game
	Compare replay.Comparison
	// FileChanged, if set, reports whether the file on disk is no longer what is shown.
	FileChanged func() bool
}

// Viewer shows one recording. It is safe for concurrent use.
type Viewer struct {
	opts   Options
	id     string // lets a page notice that the command has been restarted
	file   *io.SectionReader
	names  narrate.Names
	seeker *seeker
	texts  textCache

	mu      sync.Mutex
	outline outline // Check adds to it
}

// outline is what is known of the whole recording.
type outline struct {
	Name       string            `json:"name"`
	Game       string            `json:"game"`
	Version    int32             `json:"version"`
	ReplayedBy int32             `json:"replayedBy"`
	Seed       uint64            `json:"seed,string"`
	Params     map[string]string `json:"params,omitempty"`
	Script     string            `json:"script,omitempty"`
	Players    []player          `json:"players"`
	Labels     map[string]string `json:"labels"`
	Reason     string            `json:"reason,omitempty"`
	// Last is the last step that can be read or, once checked, that the replay takes.
	Last       place  `json:"last"`
	Incomplete bool   `json:"incomplete"`
	Corrupt    bool   `json:"corrupt"`
	Damage     string `json:"damage,omitempty"` // why there is nothing after Last

	Checked  int64         `json:"checked"` // steps
	Checking bool          `json:"checking"`
	Compared string        `json:"compared"`
	Diverged bool          `json:"diverged"`
	Findings findings.List `json:"findings,omitempty"`
}

// status is what may change while the page is open, in few enough bytes to poll at /api/pulse.
type status struct {
	Checked     int64   `json:"checked"`
	Checking    bool    `json:"checking"`
	Replayed    float64 `json:"replayed"` // how far into the file the latest seek has come, from 0 to 1
	FileChanged bool    `json:"fileChanged"`
}

type place = findings.Place

type player struct {
	ID      framework.PlayerID `json:"id"`
	Name    string             `json:"name"`
	IsAI    bool               `json:"isAI"`
	Outcome string             `json:"outcome,omitempty"`
}

// Open reads through a recording, without replaying it, to find its end. Damage after the first
// step is no error: the page shows it. The file must not change. The caller closes the viewer.
func Open(ctx context.Context, file *io.SectionReader, opts Options) (*Viewer, error) {
	v := &Viewer{opts: opts, id: rand.Text(), file: file, texts: textCache{limit: maxCachedBytes}}
	reader, err := replay.NewReader(v.fromStart())
	if err != nil {
		return nil, err
	}
	h, game, o := reader.Header(), opts.Game, &v.outline
	*o = outline{
		Name: opts.Name, Game: h.GameID, Version: h.GameVersion, ReplayedBy: game.Version,
		Seed: h.Config.Seed, Params: h.Config.Params, Last: place{Step: -1}, Checking: true, Compared: opts.Compare.String(),
	}
	if pages.Has(game, scriptName) {
		o.Script = pages.Path(game, scriptName)
	}
	for _, seat := range h.Config.Seats {
		o.seat(seat)
	}
	for rec, err := range reader.Records() {
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err == nil:
			o.add(rec)
		case o.Last.Step < 0 || !isDamage(err):
			return nil, err
		default:
			o.stopAt(err)
		}
	}
	members := make([]framework.Member, len(o.Players))
	for i, p := range o.Players {
		members[i].ID, members[i].Name = p.ID, p.Name
	}
	v.names = narrate.NamesIn(game, members)
	o.Labels = v.names.Labels()
	if v.seeker, err = newSeeker(game, file, opts.Compare == replay.CompareAll && h.GameVersion == game.Version); err != nil {
		return nil, err
	}
	return v, nil
}

func isDamage(err error) bool {
	return errors.Is(err, replay.ErrIncomplete) || errors.Is(err, replay.ErrCorrupt)
}

func (o *outline) seat(s framework.Seat) {
	o.Players = append(o.Players, player{ID: s.ID, Name: s.Name, IsAI: s.IsAI})
}

func (o *outline) add(rec *replay.Record) {
	o.Last = place{Step: rec.Index, Time: rec.Time}
	switch {
	case rec.Input.Presence == framework.Joined && rec.Refusal == nil:
		o.seat(rec.Input.Seat)
	case rec.Result != nil:
		o.Reason = rec.Result.Reason.String()
		// Standings leave out forgotten players, so they are matched by id.
		outcomes := map[framework.PlayerID]string{}
		for _, s := range rec.Result.Standings {
			outcomes[s.Player] = s.Outcome.String()
		}
		for i := range o.Players {
			o.Players[i].Outcome = outcomes[o.Players[i].ID]
		}
	}
}

func (o *outline) stopAt(err error) {
	o.Damage, o.Incomplete, o.Corrupt = err.Error(), errors.Is(err, replay.ErrIncomplete), errors.Is(err, replay.ErrCorrupt)
}

func (v *Viewer) fromStart() *io.SectionReader { return io.NewSectionReader(v.file, 0, v.file.Size()) }

// Close waits for a seek that is under way, and closes its match.
func (v *Viewer) Close() error { return v.seeker.close() }

func (v *Viewer) currentOutline() outline {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.outline
}

func (v *Viewer) status() status {
	o := v.currentOutline()
	return status{
		Checked: o.Checked, Checking: o.Checking, Replayed: v.seeker.progress(),
		FileChanged: v.opts.FileChanged != nil && v.opts.FileChanged(),
	}
}

// Check replays the whole recording, while the page is in use, and keeps the
// outline up to date with what it finds. It stops when ctx ends.
func (v *Viewer) Check(ctx context.Context) {
	var last place
	onStep := func(_ *framework.Match, step *framework.Step) error {
		last = place{Step: step.Index, Time: step.Time}
		v.mu.Lock()
		defer v.mu.Unlock()
		v.outline.Checked = step.Index + 1
		return ctx.Err()
	}
	report, err := replay.Examine(v.opts.Game, v.fromStart(), replay.ExamineOptions{Compare: v.opts.Compare, Old: v.opts.Old, OnStep: onStep})
	if ctx.Err() != nil {
		return
	}
	found := findings.Of(report, v.opts.Game, v.opts.Old, err)
	if found != nil {
		v.seeker.disableKeyframes()
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	o := &v.outline
	o.Checking, o.Last, o.Findings = false, last, found
	o.Compared, o.Diverged = report.Compared.String(), report.Divergence() != nil
	if err != nil {
		o.stopAt(err) // a forged result shows only in a replay
	}
}
