package replay

import (
	"bytes"
	"io"
	"slices"

	"github.com/minigame/minigame/framework"
)

// maxReadAhead bounds what is kept of a stream on the way to its first keyframe.
const maxReadAhead = 64 << 20

// stamps holds the two values of a game's ContentStamp. A game whose messages repeat
// that would differ from its first step after any edit of its content, so play is
// compared with the recorded stamp in place of the game's own.
type stamps struct {
	keyframe      []byte // the recording's first, or nil
	known         bool   // recorded and own have been looked up
	recorded, own []byte
	used          bool // a step has agreed only with the recorded one
}

// readAhead returns the state of a recording's first keyframe, if comparing play
// may need it, and a reader that stands where src stood.
func readAhead(game framework.Game, src io.Reader) (keyframe []byte, again io.Reader) {
	if game.ContentStamp == nil {
		return nil, src
	}
	var read bytes.Buffer
	// Errors are ignored here: the replay reports them.
	if reader, err := NewReader(io.TeeReader(io.LimitReader(src, maxReadAhead), &read)); err == nil {
		for rec, err := range reader.Records() {
			if err == nil && rec.Kind == RecordKeyframe {
				keyframe = rec.State
				break
			}
		}
	}
	if seeker, ok := src.(io.Seeker); ok {
		if _, err := seeker.Seek(-int64(read.Len()), io.SeekCurrent); err == nil {
			return keyframe, src
		}
	}
	return keyframe, io.MultiReader(&read, src)
}

// agreesRestamped reports whether the outputs of a step are the recorded ones but for
// the stamp. If they hold a stamp and the recorded one is unknown, caveat says so.
func (r *runner) agreesRestamped(step *framework.Step, rec *Record) (agrees bool, caveat string) {
	s := &r.stamps
	if r.game.ContentStamp == nil {
		return false, ""
	}
	if !s.known {
		state, _ := r.match.AppendState(nil) // a game that cannot save has no stamp
		s.known, s.recorded, s.own = true, r.stampIn(s.keyframe, r.header.GameVersion), r.stampIn(state, r.game.Version)
	}
	stamped := func(o framework.Output) bool { return bytes.Contains(o.Payload, s.own) }
	switch {
	case len(s.own) == 0 || !slices.ContainsFunc(step.Outputs, stamped):
		return false, ""
	case len(s.recorded) == 0:
		return false, ", if only in the stamp of the content, which the recording has no keyframe to give"
	}
	restamped := framework.Step{Refusal: step.Refusal, Outputs: slices.Clone(step.Outputs), Saves: step.Saves, Asks: step.Asks}
	for i := range restamped.Outputs {
		o := &restamped.Outputs[i]
		o.Payload = bytes.ReplaceAll(o.Payload, s.own, s.recorded)
	}
	agrees = restamped.HashOutputs() == rec.OutputHash
	s.used = s.used || agrees
	return agrees, ""
}

// stampIn returns the stamp in a saved match, or nil. The game sees only its room's
// part of that, and RestoreMatch catches a panic.
func (r *runner) stampIn(saved []byte, version int32) (stamp []byte) {
	game := r.game
	finder := framework.Callbacks{Restore: func(_ framework.Config, state []byte) error {
		stamp = r.game.ContentStamp(state)
		return nil
	}}
	game.Version, game.CheckParams = version, nil
	game.NewRoom = func(framework.Env) (framework.Room, error) { return finder.Room(), nil }
	_, _ = framework.RestoreMatch(game, saved, framework.MatchOptions{}) // which leaves nothing to close
	return stamp
}
