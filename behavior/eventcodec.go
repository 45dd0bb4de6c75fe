package behavior

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/protocol"
)

// The fields of an event on the wire, in order. Neighbouring events have much in
// common, so each holds its kind, a mask of the fields that differ from the event
// before it, and those fields. The first is compared with the zero Event.
const (
	fieldTime      = 1 << 0 // as the difference
	fieldInstance  = 1 << 1
	fieldSource    = 1 << 2
	fieldTarget    = 1 << 3
	fieldID        = 1 << 4
	fieldPosition  = 1 << 5
	fieldDirection = 1 << 6
	fieldName      = 1 << 7
	fieldValue     = 1 << 8
	fieldDuration  = 1 << 9
	fieldReason    = 1 << 10
	fieldStacks    = 1 << 11
	fieldCatalog   = 1 << 12
	fieldPoint     = 1 << 13
	fieldCritical  = 1 << 14 // no bytes: the value flips
	fieldParams    = 1 << 15
	fieldCause     = 1 << 16 // from version 2
	fieldReactions = 1 << 17 // from version 2
	allFields      = 1<<18 - 1
)

// AppendEvents appends the wire form of events to dst, and allocates nothing if
// dst has room. A batch stands alone, and is much smaller than its events sent
// one by one.
func AppendEvents(dst []byte, events []Event) []byte {
	w := protocol.NewWriter(dst)
	w.Uint8(firstVersion)
	version := uint8(firstVersion)
	w.Count(len(events))
	last := &Event{}
	for i := range events {
		e := &events[i]
		mask := e.changedFrom(last)
		w.Uint8(uint8(e.Kind))
		w.Uvarint32(mask)
		for rest := mask; rest != 0; rest &= rest - 1 {
			e.writeField(w, rest&-rest, last.Time)
		}
		version, last = max(version, versionOf(e.Kind, mask)), e
	}
	out := w.Bytes()
	out[len(dst)] = version
	return out
}

// versionOf returns the first version of the format that can hold an event.
func versionOf(kind EventKind, mask uint32) uint8 {
	if kind > CustomRequested || mask >= fieldCause {
		return extendedVersion
	}
	return firstVersion
}

// DecodeEvents appends to dst the events that [AppendEvents] wrote as data, and
// keeps no reference to data. It refuses unknown kinds and numbers that are not
// finite, with an error that matches protocol.ErrMalformed, and another format
// version with [ErrMismatch]. After an error it returns dst at its old length.
func DecodeEvents(dst []Event, data []byte) ([]Event, error) {
	r := protocol.NewReader(data)
	version := r.Uint8()
	if r.Err() == nil && version != firstVersion && version != extendedVersion {
		return dst, fmt.Errorf("%w: events of format version %d; this library reads up to %d", ErrMismatch, version, extendedVersion)
	}
	n := r.Count(2)
	out := slices.Grow(dst, n)
	var e Event
	for i := 0; i < n && r.Err() == nil; i++ {
		e.Kind = EventKind(r.Uint8())
		mask := r.Uvarint32()
		for rest := mask & allFields; rest != 0; rest &= rest - 1 {
			e.readField(r, rest&-rest)
		}
		if mask > allFields || versionOf(e.Kind, mask) > version || !e.wellFormed() {
			r.Fail(errors.New("an event has an unknown kind or field, or a number that is not finite"))
		}
		out = append(out, e)
	}
	if err := r.End(); err != nil {
		return dst, fmt.Errorf("behavior: events: %w", err)
	}
	return out, nil
}

func (e *Event) wellFormed() bool {
	return e.Kind >= BehaviorStarted && e.Kind <= lastEventKind && e.Reactions <= allReactions && within(e.Value, math.MaxFloat32) &&
		e.Position.Finite() && e.Direction.Finite() && e.Point.Finite()
}

func (e *Event) changedFrom(last *Event) uint32 {
	return bit(fieldTime, e.Time != last.Time) |
		bit(fieldInstance, e.Instance != last.Instance) |
		bit(fieldSource, e.Source != last.Source) |
		bit(fieldTarget, e.Target != last.Target) |
		bit(fieldID, e.ID != last.ID) |
		bit(fieldPosition, vecBits(e.Position) != vecBits(last.Position)) |
		bit(fieldDirection, vecBits(e.Direction) != vecBits(last.Direction)) |
		bit(fieldName, e.Name != last.Name) |
		bit(fieldValue, math.Float32bits(e.Value) != math.Float32bits(last.Value)) |
		bit(fieldDuration, e.Duration != last.Duration) |
		bit(fieldReason, e.Reason != last.Reason) |
		bit(fieldStacks, e.Stacks != last.Stacks) |
		bit(fieldCatalog, e.Catalog != last.Catalog) |
		bit(fieldPoint, vecBits(e.Point) != vecBits(last.Point)) |
		bit(fieldCritical, e.Critical != last.Critical) |
		bit(fieldParams, e.Params != last.Params) |
		bit(fieldCause, e.Cause != last.Cause) |
		bit(fieldReactions, e.Reactions != last.Reactions)
}

func bit(field uint32, set bool) uint32 {
	if set {
		return field
	}
	return 0
}

// vecBits tells 0 from -0, which == does not.
func vecBits(v geom.Vec3) [3]uint32 {
	return [3]uint32{math.Float32bits(v.X), math.Float32bits(v.Y), math.Float32bits(v.Z)}
}

func (e *Event) writeField(w *protocol.Writer, field uint32, lastTime time.Duration) {
	switch field {
	case fieldTime:
		w.Varint64(int64(e.Time - lastTime))
	case fieldInstance:
		w.Uvarint64(e.Instance)
	case fieldSource:
		w.Varint32(int32(e.Source))
	case fieldTarget:
		w.Varint32(int32(e.Target))
	case fieldID:
		w.Text(e.ID)
	case fieldPosition:
		writeSparse(w, e.Position)
	case fieldDirection:
		writeSparse(w, e.Direction)
	case fieldName:
		w.Text(e.Name)
	case fieldValue:
		w.Float32(e.Value)
	case fieldDuration:
		w.Varint64(int64(e.Duration))
	case fieldReason:
		w.Uint8(uint8(e.Reason))
	case fieldStacks:
		w.Varint32(e.Stacks)
	case fieldCatalog:
		w.Text(e.Catalog)
	case fieldPoint:
		writeSparse(w, e.Point)
	case fieldParams:
		w.Text(e.Params)
	case fieldCause:
		w.Text(e.Cause)
	case fieldReactions:
		w.Uint8(uint8(e.Reactions))
	}
}

func (e *Event) readField(r *protocol.Reader, field uint32) {
	switch field {
	case fieldTime:
		e.Time += time.Duration(r.Varint64())
	case fieldInstance:
		e.Instance = r.Uvarint64()
	case fieldSource:
		e.Source = ActorID(r.Varint32())
	case fieldTarget:
		e.Target = ActorID(r.Varint32())
	case fieldID:
		e.ID = r.Text()
	case fieldPosition:
		e.Position = readSparse(r)
	case fieldDirection:
		e.Direction = readSparse(r)
	case fieldName:
		e.Name = r.Text()
	case fieldValue:
		e.Value = r.Float32()
	case fieldDuration:
		e.Duration = time.Duration(r.Varint64())
	case fieldReason:
		e.Reason = StopReason(r.Uint8())
	case fieldStacks:
		e.Stacks = r.Varint32()
	case fieldCatalog:
		e.Catalog = r.Text()
	case fieldPoint:
		e.Point = readSparse(r)
	case fieldCritical:
		e.Critical = !e.Critical
	case fieldParams:
		e.Params = r.Text()
	case fieldCause:
		e.Cause = r.Text()
	case fieldReactions:
		e.Reactions = ReactionSet(r.Uint8())
	}
}

// writeSparse writes a byte with a bit for each of X, Y and Z that is not zero,
// and then those.
func writeSparse(w *protocol.Writer, v geom.Vec3) {
	b := vecBits(v)
	w.Uint8(uint8(bit(1, b[0] != 0) | bit(2, b[1] != 0) | bit(4, b[2] != 0)))
	for _, coordinate := range b {
		if coordinate != 0 {
			w.Uint32(coordinate)
		}
	}
}

func readSparse(r *protocol.Reader) geom.Vec3 {
	present := r.Uint8()
	if present > 7 {
		r.Fail(errors.New("a vector has more than three coordinates"))
	}
	var v [3]float32
	for i := range v {
		if present>>i&1 == 1 {
			v[i] = r.Float32()
		}
	}
	return geom.Vec3{X: v[0], Y: v[1], Z: v[2]}
}
