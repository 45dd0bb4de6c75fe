package guest

import (
	"context"
	"log/slog"
	"slices"
	"unsafe"

	"github.com/minigame/minigame/framework/wasm/internal/abi"
	"github.com/minigame/minigame/protocol"
)

//go:wasmimport minigame_v1 checkpoint
func hostCheckpoint()

//go:wasmimport minigame_v1 draw
func hostDraw(stream uint32) uint64

//go:wasmimport minigame_v1 ask
//go:noescape
func hostAsk(request unsafe.Pointer, size uint32) (answerSize uint32)

//go:wasmimport minigame_v1 answer
//go:noescape
func hostAnswer(dst unsafe.Pointer)

// stream draws from the host, so the state of the secret stream never enters the
// sandbox.
type stream uint8

func (s stream) Uint64() uint64 { return hostDraw(uint32(s)) }

func newAsk(op abi.Ask) *protocol.Writer { return protocol.NewWriter([]byte{byte(op)}) }

// ask returns the host's answer, past its outcome, in memory of its own.
func ask(request *protocol.Writer) (*protocol.Reader, error) {
	b := request.Bytes()
	answer := make([]byte, hostAsk(unsafe.Pointer(unsafe.SliceData(b)), uint32(len(b))))
	hostAnswer(unsafe.Pointer(unsafe.SliceData(answer)))
	r := protocol.NewReader(answer)
	return r, abi.ReadOutcome(r)
}

func askAbout(op abi.Ask, name string) (*protocol.Reader, error) {
	w := newAsk(op)
	w.Text(name)
	return ask(w)
}

func load(key string) ([]byte, error) {
	r, err := askAbout(abi.AskLoad, key)
	return r.Blob(), err
}

// logHandler sends log lines to the host's logger.
type logHandler struct {
	prefix string // of keys, from WithGroup
	attrs  []byte // from WithAttrs, encoded
}

func (logHandler) Enabled(_ context.Context, level slog.Level) bool {
	w := newAsk(abi.AskLogEnabled)
	w.Varint32(int32(level))
	r, err := ask(w)
	return err == nil && r.Bool()
}

func (h logHandler) Handle(_ context.Context, record slog.Record) error {
	w := newAsk(abi.AskLog)
	w.Varint32(int32(record.Level))
	w.Text(record.Message)
	w = protocol.NewWriter(append(w.Bytes(), h.attrs...))
	for a := range record.Attrs {
		abi.WriteAttr(w, h.prefix, a)
	}
	_, err := ask(w)
	return err
}

func (h logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	w := protocol.NewWriter(slices.Clip(h.attrs))
	for _, a := range attrs {
		abi.WriteAttr(w, h.prefix, a)
	}
	h.attrs = w.Bytes()
	return h
}

func (h logHandler) WithGroup(name string) slog.Handler {
	h.prefix += name + "."
	return h
}
