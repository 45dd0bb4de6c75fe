package replay

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"log/slog"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
)

// PlaybackOptions tunes a [Playback]. The zero value logs nothing.
type PlaybackOptions struct {
	_ [0]func() // not comparable, so that it can gain any field

	Logger *slog.Logger // for the game's own log lines
}

// Playback runs a recording through a game, and checks each step against what
// was recorded. It is not safe for concurrent use.
type Playback struct {
	game   framework.Game
	logger *slog.Logger
	seeker io.ReadSeeker // nil for a stream
	base   int64         // where the recording starts in seeker
	reader *Reader
	start  place // just after the header

	match   *framework.Match
	storage *recordedStorage
	index   int64   // of the last step taken; -1 before the first
	pending *Record // read, but not yet acted on
	before  place   // where the reader stood before it
	err     error   // io.EOF after the result

	keyframes keyframeIndex
}

// NewPlayback reads the header of a recording and stands before its first step.
// The game must have the recording's id. It may be another version, to see what
// that would change. Seeking back needs src to be an io.Seeker. The caller
// closes the playback, which does not close src.
func NewPlayback(game framework.Game, src io.Reader, opts PlaybackOptions) (*Playback, error) {
	p := &Playback{game: game, logger: opts.Logger, storage: &recordedStorage{}, index: -1}
	// A pipe has the methods of a file, and fails when they are called.
	if seeker, ok := src.(io.ReadSeeker); ok {
		if base, err := seeker.Seek(0, io.SeekCurrent); err == nil {
			p.seeker, p.base = seeker, base
		}
	}
	reader, err := NewReader(src)
	if err != nil {
		return nil, err
	}
	switch h := reader.header; {
	case h.EngineVersion > framework.LatestEngineVersion:
		return nil, fmt.Errorf("recording %w: engine %d, but this library has %d", framework.ErrNewerFormat, h.EngineVersion, framework.LatestEngineVersion)
	case h.GameID != game.ID:
		return nil, fmt.Errorf("%w: the recording is of %.128q, not %q", framework.ErrInvalid, h.GameID, game.ID)
	}
	p.reader, p.start = reader, reader.place()
	if p.match, err = framework.NewMatch(game, reader.header.Config, p.matchOptions()); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Playback) matchOptions() framework.MatchOptions {
	return framework.MatchOptions{Load: p.storage.load, Logger: p.logger}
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
func (p *Playback) Steps() iter.Seq2[*framework.Step, error] { return untilEOF(p.step) }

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

func (p *Playback) step() (*framework.Step, error) {
	rec, err := p.peekStep()
	if err != nil {
		return nil, err
	}
	p.pending = nil
	step, err := p.take(rec)
	if d := p.compare(rec, step, err); d != nil {
		p.err = p.explain(d, rec)
		return nil, p.err
	}
	p.index = rec.Index
	return step, nil
}

// peekStep reads up to the next step, without taking it.
func (p *Playback) peekStep() (*Record, error) {
	for p.pending == nil && p.err == nil {
		var rec *Record
		p.before = p.reader.place()
		switch rec, p.err = p.reader.next(); {
		case p.err != nil:
		case rec.Kind == RecordStep:
			p.pending = rec
		case rec.Kind == RecordResult:
			p.err = p.checkResult(rec)
		}
	}
	return p.pending, p.err
}

// checkResult finds only forgeries: the last step's hash covers the result.
func (p *Playback) checkResult(rec *Record) error {
	got, over := p.match.Result()
	want := rec.Result
	if over && got.Reason == want.Reason && slices.Equal(got.Standings, want.Standings) && bytes.Equal(got.Data, want.Data) {
		return nil
	}
	return corruptAt(p.reader.whole, errors.New("the result is not the one that the steps lead to"))
}

// take does what the record says happened. It returns the first step that the
// match takes, which is another one if the two have parted ways. A record thus
// costs one step, however far its time jumps.
func (p *Playback) take(rec *Record) (*framework.Step, error) {
	p.storage.loads, p.storage.unrecorded = rec.Loads, false
	kind := rec.Input.Kind
	byClock := kind == framework.InputStart || kind == framework.InputTick || kind == framework.InputTimer
	// At the same instant, an input may have come before a timer that was due.
	if byClock || rec.Time > p.match.Now() {
		for step := range p.match.Advance(rec.Time) {
			return step, nil
		}
	}
	switch {
	case byClock:
		if _, over := p.match.Result(); over {
			return nil, framework.ErrOver
		}
		return nil, errors.New("it does not come due")
	case kind == framework.InputEnd:
		return p.match.Abort(rec.Input.Cause)
	}
	return p.match.Apply(rec.Input)
}

// recordedStorage answers a game's loads from the step's record.
type recordedStorage struct {
	loads      []framework.Load
	unrecorded bool // the game asked for something else
	live       func(key string) ([]byte, error)
}

func (s *recordedStorage) load(key string) ([]byte, error) {
	if s.live != nil {
		return s.live(key)
	}
	if len(s.loads) == 0 || s.loads[0].Key != key {
		s.unrecorded = true
		return nil, nil
	}
	l := s.loads[0]
	if s.loads = s.loads[1:]; l.Failed {
		return nil, errors.New("it failed when recorded")
	}
	return l.Value, nil
}

// Size returns the number of bytes up to the end of the last whole record read.
func (p *Playback) Size() int64 { return p.reader.whole }

// Resume carries on a match whose recording was cut off, as after a crash. Take
// all the steps, until the error that matches [ErrIncomplete]; cut the file to
// [Playback.Size]; and pass a writer at its end. The match then reads storage
// through load, which may be nil, and is the caller's to close. If it is over
// already, Resume writes the result.
func (p *Playback) Resume(w io.Writer, load func(key string) ([]byte, error), opts RecorderOptions) (*framework.Match, *Recorder, error) {
	if !errors.Is(p.err, ErrIncomplete) || p.index < 0 || p.match == nil {
		return nil, nil, fmt.Errorf("%w: only a recording that has started, and was played to where it is cut off, can be resumed", framework.ErrInvalid)
	}
	recorder := NewRecorder(w, opts)
	recorder.next, recorder.size = p.index+1, p.Size()
	if result, over := p.match.Result(); over {
		recorder.addResult(p.match.Now(), &result)
		if recorder.flush(); recorder.err != nil {
			return nil, nil, recorder.err
		}
	}
	m := p.match
	p.match, p.storage.loads, p.storage.live = nil, nil, load
	p.err = fmt.Errorf("%w: the playback was resumed", framework.ErrInvalid)
	return m, recorder, nil
}

// Summary is what [Verify] found, as far as it got.
type Summary struct {
	_         struct{}
	Header    Header
	Steps     int64         // that were reproduced
	Time      time.Duration // of the last of those
	StateHash uint64        // after it, as computed by the replay
	Result    *framework.Result
}

// Verify plays a whole recording through game. A nil error means that it is
// complete, and that every step gave the recorded state and outputs. Errors are
// those of [NewPlayback] and [Playback.Steps].
func Verify(game framework.Game, src io.Reader) (s Summary, err error) {
	p, err := NewPlayback(game, src, PlaybackOptions{})
	if err != nil {
		return s, err
	}
	s.Header = p.Header()
	for step, err := range p.Steps() {
		if err != nil {
			return s, errors.Join(err, p.Close())
		}
		s.Steps, s.Time, s.StateHash, s.Result = s.Steps+1, step.Time, step.StateHash, step.Result
	}
	return s, p.Close()
}
