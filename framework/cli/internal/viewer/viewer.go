// Package viewer is the server of the view command. The page never gets the
// recording: it asks for an outline, and then for one moment at a time, which the
// server replays from the nearest keyframe.
package viewer

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/cli/internal/web"
	"github.com/minigame/minigame/framework/replay"
)

// scriptName is the file of a game's Web that draws its view.
const scriptName = "draw.js"

// Viewer shows one recording. It is safe for concurrent use.
type Viewer struct {
	game framework.Game
	file *io.SectionReader

	mu      sync.Mutex
	outline outline // Check adds to it

	seeking  sync.Mutex
	playback *replay.Playback // kept, because it remembers where the keyframes are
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
	Last       place             `json:"last"` // the last step that can be read
	Reason     string            `json:"reason,omitempty"`
	Incomplete bool              `json:"incomplete"`
	Damage     string            `json:"damage,omitempty"` // why nothing can be read after Last
	Checked    int64             `json:"checked"`          // steps
	Checking   bool              `json:"checking"`
	Divergence *divergence       `json:"divergence,omitempty"`
}

type place struct {
	Step int64         `json:"step"`
	Time time.Duration `json:"timeNs"`
}

type player struct {
	ID      framework.PlayerID `json:"id"`
	Name    string             `json:"name"`
	IsAI    bool               `json:"isAI"`
	Outcome string             `json:"outcome,omitempty"`
}

type divergence struct {
	place
	Text     string `json:"text"`
	Keyframe int64  `json:"keyframeStep"`
	Recorded string `json:"recorded"`
	Replayed string `json:"replayed"`

	input framework.Input[framework.Message]
}

// asDivergence returns nil for any other error.
func asDivergence(err error) *divergence {
	d, ok := errors.AsType[*replay.Divergence](err)
	if !ok {
		return nil
	}
	return &divergence{place{d.Index, d.Time}, d.Error(), d.KeyframeIndex, d.Recorded, d.Replayed, d.Input}
}

// Open reads through a recording of game, without replaying it, to find its end.
// Damage after the first step is for the page to tell. The name is the page's
// title. The caller closes the viewer.
func Open(ctx context.Context, name string, game framework.Game, file *io.SectionReader) (*Viewer, error) {
	v := &Viewer{game: game, file: file}
	reader, err := replay.NewReader(v.fromStart())
	if err != nil {
		return nil, err
	}
	h := reader.Header()
	o := &v.outline
	*o = outline{
		Name: name, Game: h.GameID, Version: h.GameVersion, ReplayedBy: game.Version,
		Seed: h.Config.Seed, Params: h.Config.Params, Last: place{Step: -1}, Checking: true,
	}
	if web.Has(game, scriptName) {
		o.Script = web.Path(game, scriptName)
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
			o.Damage, o.Incomplete = err.Error(), errors.Is(err, replay.ErrIncomplete)
		}
	}
	if v.playback, err = v.newPlayback(); err != nil {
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
	o.Last = place{rec.Index, rec.Time}
	switch {
	case rec.Input.Presence == framework.Joined && rec.Refusal == nil:
		o.seat(rec.Input.Seat)
	case rec.Result != nil:
		o.Reason = rec.Result.Reason.String()
		// Standings are in seat order, as the players are.
		for i, s := range rec.Result.Standings[:min(len(rec.Result.Standings), len(o.Players))] {
			o.Players[i].Outcome = s.Outcome.String()
		}
	}
}

func (v *Viewer) fromStart() *io.SectionReader { return io.NewSectionReader(v.file, 0, v.file.Size()) }

func (v *Viewer) newPlayback() (*replay.Playback, error) {
	return replay.NewPlayback(v.game, v.fromStart(), replay.PlaybackOptions{})
}

// Close waits for a seek that is under way, and closes its match.
func (v *Viewer) Close() error {
	v.seeking.Lock()
	defer v.seeking.Unlock()
	return v.playback.Close()
}

func (v *Viewer) known() outline {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.outline
}

// Check replays the whole recording, while the page is in use, and keeps the
// outline up to date with what it finds. It stops when ctx ends. A divergence or
// damage is no error.
func (v *Viewer) Check(ctx context.Context) error {
	p, err := v.newPlayback()
	if err != nil {
		return err
	}
	defer p.Close() //nolint:errcheck // the match was only looked at
	for _, err = range p.Steps() {
		if ctx.Err() != nil {
			return nil
		}
		v.mu.Lock()
		v.outline.Checked = p.Index() + 1
		v.mu.Unlock()
	}
	d := asDivergence(err)
	if err != nil && d == nil && !isDamage(err) {
		return err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.outline.Checking, v.outline.Divergence = false, d
	if isDamage(err) {
		v.outline.Damage = err.Error() // a forged result shows only in a replay
	}
	return nil
}
