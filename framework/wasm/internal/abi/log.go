package abi

import (
	"fmt"
	"log/slog"
	"math"
	"time"

	"github.com/minigame/minigame/protocol"
)

const (
	valueText     = 0
	valueBool     = 1
	valueInt      = 2
	valueUint     = 3
	valueFloat    = 4
	valueDuration = 5
)

// WriteAttr writes one attribute of a log line, under its key with prefix before
// it. A group becomes its members, with dotted keys.
func WriteAttr(w *protocol.Writer, prefix string, a slog.Attr) {
	v := a.Value.Resolve()
	if v.Kind() == slog.KindGroup {
		if a.Key != "" {
			prefix += a.Key + "."
		}
		for _, member := range v.Group() {
			WriteAttr(w, prefix, member)
		}
		return
	}
	if a.Key == "" && v.Any() == nil {
		return
	}
	w.Text(prefix + a.Key)
	switch v.Kind() {
	case slog.KindBool:
		w.Uint8(valueBool)
		w.Bool(v.Bool())
	case slog.KindInt64:
		w.Uint8(valueInt)
		w.Varint64(v.Int64())
	case slog.KindUint64:
		w.Uint8(valueUint)
		w.Uvarint64(v.Uint64())
	case slog.KindFloat64:
		w.Uint8(valueFloat)
		w.Uint64(math.Float64bits(v.Float64()))
	case slog.KindDuration:
		w.Uint8(valueDuration)
		w.Varint64(int64(v.Duration()))
	default:
		w.Uint8(valueText)
		w.Text(v.String())
	}
}

// ReadAttr reads one attribute that WriteAttr wrote.
func ReadAttr(r *protocol.Reader) slog.Attr {
	switch key, kind := r.Text(), r.Uint8(); kind {
	case valueText:
		return slog.String(key, r.Text())
	case valueBool:
		return slog.Bool(key, r.Bool())
	case valueInt:
		return slog.Int64(key, r.Varint64())
	case valueUint:
		return slog.Uint64(key, r.Uvarint64())
	case valueFloat:
		return slog.Float64(key, math.Float64frombits(r.Uint64()))
	case valueDuration:
		return slog.Duration(key, time.Duration(r.Varint64()))
	default:
		r.Fail(fmt.Errorf("a log value of kind %d", kind))
		return slog.Attr{}
	}
}
