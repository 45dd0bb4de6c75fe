package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"log/slog"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
)

// PlaybackOptions tunes a [Playback]. The zero value compares everything, and
// logs nothing.
type PlaybackOptions struct {
	_ [0]func() // not comparable, so that it can gain any field

	Logger *slog.Logger // for the game's own log lines
	// Compare says what must agree with the recording. With anything but CompareAll,
	// steps are numbered as the replay takes them, and a seek restores no keyframe
	// of the recording.
	Compare Comparison
}

// Playback runs a recording through a game, and checks each step against what
// was recorded. It is not safe for concurrent use.
type Playback struct {
	runner
	comparison Comparison
	seeker     io.ReadSeeker // nil for a stream
	base       int64         // where the recording starts in seeker
	reader     *Reader
	start      place // just after the header

	index   int64   // of the last step taken; -1 before the first
	pending *Record // read, but not yet acted on
	before  place   // where the reader stood before it
	err     error   // io.EOF after the result

	keyframes keyframeIndex
	snapshots snapshots
}

// NewPlayback reads the header of a recording and stands before its first step.
// The game must have the recording's id. It may be another version, to see what
// that would change. Seeking back needs src to be an io.Seeker. The caller
// closes the playback, which does not close src.
func NewPlayback(game framework.Game, src io.Reader, opts PlaybackOptions) (*Playback, error) {
	if err := opts.Compare.validate(); err != nil {
		return nil, err
	}
	p := &Playback{comparison: opts.Compare, index: -1}
	// A pipe has the methods of a file, and fails when they are called.
	if seeker, ok := src.(io.ReadSeeker); ok {
		if base, err := seeker.Seek(0, io.SeekCurrent); err == nil {
			p.seeker, p.base = seeker, base
		}
	}
	var keyframe []byte
	if opts.Compare == CompareOutputs {
		keyframe, src = readAhead(game, src)
	}
	reader, err := NewReader(src)
	if err != nil {
		return nil, err
	}
	p.reader, p.start = reader, reader.place()
	if p.runner, err = newRunner(game, reader.header, opts.Logger); err != nil {
		return nil, err
	}
	p.stamps.keyframe = keyframe
	return p, nil
}

// Header returns the recording's header.
func (p *Playback) Header() Header { return p.reader.header }

// Match returns the match as it stands, to look at. It belongs to the playback,
// and a seek may replace it. After a divergence it has gone on to the keyframe
// that was compared.
func (p *Playback) Match() *framework.Match { return p.match }

// Index returns the index of the last step taken, or -1 before the first.
func (p *Playback) Index() int64 { return p.index }

// Close closes the match.
func (p *Playback) Close() error {
	if p.match == nil {
		return nil
	}
	return p.match.Close()
}

// Steps takes and yields the steps that remain. Each is valid until the next.
// After the result it stops; otherwise its last pair holds an error, which is a
// [*Divergence], or matches [ErrIncomplete] or [ErrCorrupt], or is src's own.
// If an observer has failed in one of these steps, the last pair reports that too.
func (p *Playback) Steps() iter.Seq2[*framework.Step, error] {
	return func(yield func(*framework.Step, error) bool) {
		var observerFailure error
		for step, err := range untilEOF(p.step) {
			if err != nil {
				yield(nil, joinIfAny(err, observerFailure))
				return
			}
			observerFailure = cmp.Or(observerFailure, step.ObserverFailure)
			if !yield(step, nil) {
				return
			}
		}
		if observerFailure != nil {
			yield(nil, observerFailure)
		}
	}
}

// joinIfAny is errors.Join, but leaves a lone error unwrapped.
func joinIfAny(err, other error) error {
	if other == nil {
		return err
	}
	return errors.Join(err, other)
}

// Watch is [Playback.Steps] as one player saw them, or with 0, a spectator. In
// a match under way it begins with that viewer's present view.
func (p *Playback) Watch(viewer framework.PlayerID) iter.Seq2[framework.Delivery, error] {
	return func(yield func(framework.Delivery, error) bool) {
		seated := viewer == 0 || slices.ContainsFunc(p.match.Players(), func(m framework.Member) bool { return m.ID == viewer })
		// In a game with late joining, the viewer may be yet to come.
		if seated && p.index >= 0 || !seated && !p.game.LateJoin {
			if view, err := p.match.View(viewer); !yield(view, err) || err != nil {
				return
			}
		}
		for step, err := range p.Steps() {
			if err != nil {
				yield(framework.Delivery{}, err)
				return
			}
			for i := range step.Outputs {
				if o := &step.Outputs[i]; o.To == viewer && !yield(o.Delivery, nil) {
					return
				}
			}
		}
	}
}

func (p *Playback) step() (*framework.Step, error) { return p.stepWithin(noLimit) }

// stepWithin takes the next step. It returns neither a step nor an error if that
// lies beyond the target.
func (p *Playback) stepWithin(to target) (*framework.Step, error) {
	for {
		rec, err := p.peekStep()
		if err != nil {
			return nil, err
		}
		if !to.includes(p.index+1, p.nextTime(rec)) {
			return nil, nil
		}
		if rec.Kind == RecordResult {
			return p.setIndex(p.runOn()), nil
		}
		try := p.follow(rec)
		if try.done {
			p.pending = nil
		}
		if d := p.compare(p.comparison, rec, try); d != nil {
			p.pending = nil
			p.err = p.explain(d, rec, try)
			return nil, p.err
		}
		if p.err = p.checkStepLimits(rec); p.err != nil {
			return nil, p.err
		}
		if try.step != nil {
			return p.setIndex(try.step), nil
		}
	}
}

func (p *Playback) setIndex(step *framework.Step) *framework.Step {
	p.index = step.Index
	return step
}

// nextTime returns the time of the next step, which is the record's unless the comparison allows
// extra ticks and timers.
func (p *Playback) nextTime(rec *Record) time.Duration {
	wake, due := p.match.NextWake()
	if due && p.comparison != CompareAll && (wake < rec.Time || rec.Kind == RecordResult) {
		return wake
	}
	return rec.Time
}

// peekStep reads up to the next step, without taking it. It returns the result
// for as long as a match that outlasts its recording runs on.
func (p *Playback) peekStep() (*Record, error) {
	for p.err == nil {
		switch {
		case p.pending == nil || p.pending.Kind == RecordKeyframe:
			p.before = p.reader.place()
			p.pending, p.err = p.reader.next()
		case p.pending.Kind == RecordStep || p.comparison >= CompareResult && p.canRunOn():
			return p.pending, nil
		default:
			p.pending, p.err = nil, p.checkResult(p.pending)
		}
	}
	return nil, p.err
}

func (p *Playback) checkResult(rec *Record) error {
	d := p.compareResult(rec)
	switch {
	case d == nil || p.comparison == CompareNothing:
		return nil
	case p.comparison == CompareAll:
		return errWrongResult(p.reader)
	}
	return d
}

// errWrongResult is the error for a result that differs although the last step's
// hash, which covers it, does not.
func errWrongResult(r *Reader) error {
	return corruptAt(r.whole, errors.New("the result is not the one that the steps lead to"))
}

// Size returns the number of bytes up to the end of the last whole record read.
func (p *Playback) Size() int64 { return p.reader.whole }

// Resume carries on a match whose recording was cut off, as after a crash. Take
// all the steps, until the error that matches [ErrIncomplete]; cut the file to
// [Playback.Size]; and pass a writer at its end. The match then reads storage
// through load, which may be nil, and is the caller's to close. If it is over
// already, Resume writes the result.
func (p *Playback) Resume(w io.Writer, load func(key string) ([]byte, error), opts RecorderOptions) (*framework.Match, *Recorder, error) {
	if p.comparison != CompareAll {
		return nil, nil, fmt.Errorf("%w: only a playback that compares everything can be resumed", framework.ErrInvalid)
	}
	if !errors.Is(p.err, ErrIncomplete) || p.index < 0 || p.match == nil {
		return nil, nil, fmt.Errorf("%w: only a recording that has started, and was played to where it is cut off, can be resumed", framework.ErrInvalid)
	}
	recorder := NewRecorder(w, opts)
	recorder.next, recorder.size = p.index+1, p.Size()
	if result, over := p.match.Result(); over {
		recorder.addResult(p.match.Now(), &result)
		recorder.flush()
		if recorder.err != nil {
			return nil, nil, recorder.err
		}
	}
	m := p.match
	p.match, *p.storage = nil, recordedStorage{live: load}
	p.err = fmt.Errorf("%w: the playback was resumed", framework.ErrInvalid)
	return m, recorder, nil
}
