package replay

import (
	"errors"
	"fmt"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/codec"
	"github.com/minigame/minigame/protocol"
)

// Header says what a recording is of. It holds no wall clock or build id, so
// one match always gives one file.
type Header struct {
	_                            struct{}
	FormatVersion, EngineVersion int
	GameID                       string
	GameVersion                  int32
	ContentHash                  string
	Config                       framework.Config
}

func appendHeader(dst []byte, m *framework.Match) ([]byte, error) {
	game := m.Game()
	w := protocol.NewWriter(dst)
	w.Uint16(uint16(game.Engine()))
	w.Text(game.ID)
	w.Varint32(game.Version)
	w.Text(game.ContentHash)
	return m.Config().AppendBinary(w.Bytes())
}

func (h *Header) decode(body []byte) error {
	r := protocol.NewReader(body)
	h.EngineVersion = int(r.Uint16())
	h.GameID = r.Text()
	h.GameVersion = r.Varint32()
	h.ContentHash = r.Text()
	if r.Err() != nil {
		return r.Err()
	}
	return h.Config.UnmarshalBinary(body[r.Offset():])
}

// RecordKind says what a [Record] holds.
type RecordKind uint8

// The kinds of record.
const (
	// RecordStep is one step of the match.
	RecordStep RecordKind = 1
	// RecordKeyframe is the match as saved after the step before it.
	RecordKeyframe RecordKind = 2
	// RecordResult is the last record.
	RecordResult RecordKind = 3
)

// Record is one record after the header. Fields that do not belong to its Kind
// are zero.
type Record struct {
	_    struct{}
	Kind RecordKind
	// Index and Time are those of the step, or of the last step before.
	Index int64
	Time  time.Duration

	// These are as in framework.Step. Failure is its text, with the stack of a
	// panic.
	Input                 framework.Input[framework.Message]
	Refusal               *framework.Refusal
	Failure               string
	Loads                 []framework.Load
	StateHash, OutputHash uint64

	State  []byte // of a keyframe, for framework.RestoreMatch
	Result *framework.Result
}

// The flags of a step say which of its rare parts follow.
const (
	hasRefusal = 1 << iota
	hasFailure
	hasLoads
	knownFlags = 1<<iota - 1
)

const (
	minLoadSize     = 3
	maxFailureBytes = 64 << 10
)

func writeStep(w *protocol.Writer, s *framework.Step) {
	codec.WriteInput(w, &s.Input)
	w.Uint64(s.StateHash)
	w.Uint64(s.OutputHash)
	w.Uint8(flagIf(s.Refusal != nil, hasRefusal) | flagIf(s.Failure != nil, hasFailure) | flagIf(len(s.Loads) > 0, hasLoads))
	if s.Refusal != nil {
		w.Varint32(s.Refusal.Code)
		w.Text(s.Refusal.Text)
	}
	if s.Failure != nil {
		w.Text(failureText(s.Failure))
	}
	if len(s.Loads) > 0 {
		w.Count(len(s.Loads))
	}
	for _, l := range s.Loads {
		w.Text(l.Key)
		w.Blob(l.Value)
		w.Bool(l.Failed)
	}
}

func flagIf(set bool, flag uint8) uint8 {
	if set {
		return flag
	}
	return 0
}

func failureText(err error) string {
	text := err.Error()
	if p, ok := errors.AsType[*framework.PanicError](err); ok {
		text += "\n" + p.Stack
	}
	return text[:min(len(text), maxFailureBytes)]
}

func (rec *Record) decode(kind RecordKind, body []byte) error {
	r := protocol.NewReader(body)
	*rec = Record{Kind: kind, Index: r.Varint64(), Time: time.Duration(r.Varint64())}
	switch kind {
	case RecordStep:
		rec.readStep(r)
	case RecordKeyframe:
		rec.State = body[r.Offset():]
		return r.Err()
	case RecordResult:
		rec.Result = codec.ReadResult(r)
	default:
		return fmt.Errorf("a record of kind %d", kind)
	}
	return r.End()
}

func (rec *Record) readStep(r *protocol.Reader) {
	rec.Input = codec.ReadInput(r)
	rec.StateHash = r.Uint64()
	rec.OutputHash = r.Uint64()
	flags := r.Uint8()
	if flags&^knownFlags != 0 {
		r.Fail(fmt.Errorf("step flags %#x", flags))
	}
	if flags&hasRefusal != 0 {
		rec.Refusal = &framework.Refusal{Code: r.Varint32(), Text: r.Text()}
	}
	if flags&hasFailure != 0 {
		rec.Failure = r.Text()
	}
	if flags&hasLoads != 0 {
		rec.Loads = make([]framework.Load, r.Count(minLoadSize))
	}
	for i := range rec.Loads {
		rec.Loads[i] = framework.Load{Key: r.Text(), Value: r.Blob(), Failed: r.Bool()}
	}
}
