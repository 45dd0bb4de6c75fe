package replay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/codec"
	"github.com/minigame/minigame/protocol"
)

// RecorderOptions tunes a [Recorder]. The zero value is the default.
type RecorderOptions struct {
	_ [0]func() // not comparable, so that it can gain any field

	// KeyframeEvery is the number of steps between keyframes; 0 means 256. With
	// fewer, a file is larger, a seek is quicker, and the states shown for a
	// divergence are closer to its cause.
	KeyframeEvery int
}

const defaultKeyframeEvery = 256

// Recorder writes the recording of one match. It does not buffer: each step is
// one Write, and there is nothing to close. It is not safe for concurrent use.
type Recorder struct {
	w     io.Writer
	every int64
	next  int64 // the index of the step that must come next
	buf   []byte
	err   error

	size     int64 // of the recording, without buf
	keyframe int64 // where the latest one starts
}

// NewRecorder returns a recorder that writes to w.
func NewRecorder(w io.Writer, opts RecorderOptions) *Recorder {
	return &Recorder{w: w, every: int64(cmp.Or(max(opts.KeyframeEvery, 0), defaultKeyframeEvery))}
}

// Record writes the step that m has just taken. It must be given every step,
// from the start, before m takes the next. An error sticks, and leaves a
// recording that is incomplete.
func (r *Recorder) Record(m *framework.Match, s *framework.Step) error {
	switch {
	case r.err != nil:
	case s.Index != r.next:
		r.err = fmt.Errorf("%w: the recorder was given step %d, and needs step %d", framework.ErrInvalid, s.Index, r.next)
	case s.StateHash == 0 && s.OutputHash == 0:
		r.err = fmt.Errorf("%w: a match with SkipHashes cannot be recorded", framework.ErrInvalid)
	default:
		r.next++
		r.addStep(m, s)
		r.flush()
	}
	return r.err
}

// LastKeyframe returns the offset in the recording of the latest keyframe that r
// has written, or 0 if there is none. Keep it beside a running match's recording,
// and [Playback.SeekKeyframe] can resume that match without reading the earlier steps.
func (r *Recorder) LastKeyframe() int64 { return r.keyframe }

func (r *Recorder) addStep(m *framework.Match, s *framework.Step) {
	if s.Index == 0 {
		buf, start := openEntry(appendPreamble(r.buf), kindHeader)
		buf, r.err = appendHeader(buf, m)
		r.closeRecord(buf, start)
	}
	w, start := r.openRecord(RecordStep, s.Index, s.Time)
	writeStep(&w, s)
	r.closeRecord(w.Bytes(), start)
	// The last keyframe lets any divergence, however late, show its two states.
	if s.Result != nil || r.next%r.every == 0 {
		w, start := r.openRecord(RecordKeyframe, s.Index, s.Time)
		r.keyframe = r.size + int64(start)
		buf, err := m.AppendState(w.Bytes())
		r.err = errors.Join(r.err, err)
		r.closeRecord(buf, start)
	}
	if s.Result != nil {
		r.addResult(s.Time, s.Result)
	}
}

func (r *Recorder) addResult(at time.Duration, result *framework.Result) {
	w, start := r.openRecord(RecordResult, r.next-1, at)
	codec.WriteResult(&w, result)
	r.closeRecord(w.Bytes(), start)
}

func (r *Recorder) openRecord(kind RecordKind, index int64, at time.Duration) (protocol.Writer, int) {
	buf, start := openEntry(r.buf, kind)
	w := protocol.NewWriter(buf)
	w.Varint64(index)
	w.Varint64(int64(at))
	return *w, start
}

func (r *Recorder) closeRecord(buf []byte, start int) {
	if r.err == nil {
		r.buf, r.err = closeEntry(buf, start)
	}
}

func (r *Recorder) flush() {
	if _, err := r.w.Write(r.buf); err != nil {
		r.err = errors.Join(r.err, fmt.Errorf("writing a recording: %w", err))
	}
	r.size += int64(len(r.buf))
	r.buf = r.buf[:0]
}
