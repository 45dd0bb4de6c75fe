package replay

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
)

// SeekTime leaves the match just after its last step at or before t, which is
// the start at least. It restores the nearest keyframe and replays from there,
// so it checks only those steps. A time past the end stops at the end, also of
// a recording that is incomplete. Errors are otherwise those of
// [Playback.Steps]; a seek to an earlier place clears them.
//
// Under another version, or with less than [CompareAll], the recording's keyframes
// cannot be used. The first seek to a place then replays up to it, and keeps
// snapshots on the way, 64 MiB at most, for later ones.
func (p *Playback) SeekTime(t time.Duration) error {
	return p.seek(target{index: math.MaxInt64, time: max(t, 0)})
}

// SeekStep is [Playback.SeekTime] to just after the step of this index.
func (p *Playback) SeekStep(index int64) error {
	return p.seek(target{index: max(index, 0), time: math.MaxInt64})
}

// SeekKeyframe restores the keyframe at an offset that [Recorder.LastKeyframe]
// gave, and reads nothing before it. It fails with errors.ErrUnsupported for a
// stream, for another version of the game, with less than [CompareAll], and for a
// game that cannot restore. After a failure, only a seek moves the playback again.
func (p *Playback) SeekKeyframe(offset int64) error {
	if p.match == nil {
		return p.err
	}
	p.pending = nil
	p.err = p.restoreAt(offset)
	return p.err
}

func (p *Playback) restoreAt(offset int64) error {
	if p.seeker == nil {
		return fmt.Errorf("seeking in a stream: %w", errors.ErrUnsupported)
	}
	if err := p.moveTo(place{offset: offset}); err != nil {
		return err
	}
	kind, body, err := p.reader.entries.next()
	if err != nil {
		return err
	}
	var rec Record
	if kind != RecordKeyframe || rec.decode(kind, body) != nil {
		return fmt.Errorf("%w: no keyframe starts at byte %d", framework.ErrInvalid, offset)
	}
	return p.restore(place{offset: offset, index: rec.Index, time: rec.Time})
}

type target struct {
	index int64
	time  time.Duration
}

var noLimit = target{index: math.MaxInt64, time: math.MaxInt64}

func (t target) includes(index int64, at time.Duration) bool { return index <= t.index && at <= t.time }

func (p *Playback) seek(to target) error {
	if p.match == nil {
		return p.err
	}
	if p.seeker != nil {
		if err := p.jump(to); err != nil {
			p.err = err
			return err
		}
	} else if !to.includes(p.index, p.match.Now()) {
		return fmt.Errorf("seeking back in a stream: %w", errors.ErrUnsupported)
	}
	for {
		step, err := p.stepWithin(to)
		if step != nil {
			p.keepSnapshot()
			continue
		}
		// An error in the record after the target is left for the next step to report.
		if err == io.EOF || p.index >= 0 && (errors.Is(err, ErrIncomplete) || p.index == to.index) { //nolint:errorlint // as in untilEOF
			return nil
		}
		return err
	}
}

// here returns the place from which the playback would read its next step.
func (p *Playback) here() place {
	if p.pending != nil {
		return p.before
	}
	return p.reader.place()
}

// jump moves to the best place from which to step to the target: where the
// playback is, a keyframe, a snapshot of its own, or the start.
func (p *Playback) jump(to target) error {
	here := p.here()
	usable := p.err == nil && to.includes(p.index, p.match.Now())
	p.pending, p.err = nil, nil

	if p.canUseKeyframes() {
		keyframe, found, err := p.findKeyframe(to)
		if err != nil {
			return err
		}
		if found && (!usable || keyframe.index > p.index) {
			// A game without Restore is replayed from the start instead.
			if err := p.restore(keyframe); !errors.Is(err, errors.ErrUnsupported) {
				return err
			}
		}
	} else if s, found := p.snapshots.nearest(to); found && (!usable || s.index > p.index) {
		if m, err := framework.RestoreMatch(p.game, s.state, p.matchOptions()); err == nil {
			err = errors.Join(p.replaceMatch(m, s.index), p.moveTo(s.next))
			p.extraSteps = s.extraSteps
			return err
		}
		p.snapshots = snapshots{disabled: true}
	}
	if usable {
		return p.moveTo(here)
	}
	m, err := framework.NewMatch(p.game, p.reader.header.Config, p.matchOptions())
	if err != nil {
		return err
	}
	return errors.Join(p.replaceMatch(m, -1), p.moveTo(p.start))
}

// canUseKeyframes reports whether the recording's keyframes are states of this replay.
func (p *Playback) canUseKeyframes() bool {
	return p.comparison == CompareAll && p.game.Version == p.header.GameVersion
}

func (p *Playback) restore(keyframe place) error {
	if !p.canUseKeyframes() {
		return errors.ErrUnsupported
	}
	if err := p.moveTo(keyframe); err != nil {
		return err
	}
	rec, err := p.reader.next()
	if err != nil {
		return err
	}
	m, err := framework.RestoreMatch(p.game, rec.State, p.matchOptions())
	if err != nil {
		return fmt.Errorf("restoring the keyframe after step %d: %w", rec.Index, err)
	}
	return p.replaceMatch(m, rec.Index)
}

func (p *Playback) replaceMatch(m *framework.Match, index int64) error {
	old := p.match
	p.match, p.index, p.steps, p.extraSteps = m, index, index+1, 0
	return old.Close()
}

func (p *Playback) moveTo(to place) error {
	if _, err := p.seeker.Seek(p.base+to.offset, io.SeekStart); err != nil {
		return fmt.Errorf("seeking in a recording: %w", err)
	}
	p.reader.moveTo(p.seeker, to)
	return nil
}

// findKeyframe returns the last keyframe within the target. It starts from the
// nearest one that it knows, and skips the steps between by their lengths.
func (p *Playback) findKeyframe(to target) (best place, found bool, err error) {
	best, found = p.keyframes.nearest(to)
	if !found {
		best = p.start
	}
	if err := p.moveTo(best); err != nil {
		return best, false, err
	}
	entries := &p.reader.entries
	var rec Record
	for {
		// Damage ends the search. If it lies before the target, stepping meets it.
		offset := entries.offset
		kind, size, err := entries.peek()
		if err == nil && kind != RecordKeyframe && entries.discard(size) == nil {
			continue
		}
		if err != nil || kind != RecordKeyframe {
			return best, found, nil
		}
		if _, body, err := entries.next(); err != nil || rec.decode(kind, body) != nil {
			return best, found, nil
		}
		keyframe := place{offset: offset, index: rec.Index, time: rec.Time}
		p.keyframes.add(keyframe)
		if !to.includes(rec.Index, rec.Time) {
			return best, found, nil
		}
		best, found = keyframe, true
	}
}

// maxIndexed keeps the index at a fixed size, however long the recording.
const maxIndexed = 1024

// keyframeIndex remembers where keyframes are. When full, it forgets every
// other one, and from then on keeps half as many.
type keyframeIndex struct {
	places []place
	last   int64 // the offset of the last keyframe seen
	seen   int
	shift  int // one keyframe in 1<<shift is kept
}

func (x *keyframeIndex) add(p place) {
	if p.offset <= x.last {
		return
	}
	if len(x.places) == maxIndexed {
		for i := range maxIndexed / 2 {
			x.places[i] = x.places[2*i]
		}
		x.places, x.shift = x.places[:maxIndexed/2], x.shift+1
	}
	if x.seen%(1<<x.shift) == 0 {
		x.places = append(x.places, p)
	}
	x.last, x.seen = p.offset, x.seen+1
}

func (x *keyframeIndex) nearest(to target) (place, bool) {
	for _, p := range slices.Backward(x.places) {
		if to.includes(p.index, p.time) {
			return p, true
		}
	}
	return place{}, false
}
