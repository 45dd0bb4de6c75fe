package protocol

import "time"

// The opcodes of the messages that a host sends only to a client that asks for them in
// [Hello.Takes]. These messages may gain fields at their end.
const (
	OpDelta    uint16 = 24
	OpStandIns uint16 = 25
)

// Extras is a set of optional messages that a client accepts. A host ignores bits that it
// does not know.
type Extras uint32

// The extras.
const (
	ExtraDeltas   Extras = 1 << 0 // [Delta]
	ExtraStandIns Extras = 1 << 1 // [StandIns]
)

// Delta is a [View] encoded as its difference from the previous View or Delta on the
// connection.
//
//minigame:wire handwritten extensible opcode=24
type Delta struct {
	_     struct{}
	Ticks int64  // since the previous view
	Ms    int64  // match time since the previous view, in whole milliseconds
	Seqs  int32  // how much Seq has risen, wrapping at 32 bits
	State []byte // as package delta writes it
	// Ns is the rest of that time, in nanoseconds. In many games it is always 0.
	Ns int32 `wire:"added"`
}

// DeltaBetween returns the Delta from one view to the next, with state as its State.
func DeltaBetween(last, next View, state []byte) Delta {
	passed := next.Time - last.Time
	return Delta{Ticks: next.Tick - last.Tick, Ms: passed.Milliseconds(), Ns: int32(passed % time.Millisecond), Seqs: int32(next.Seq - last.Seq), State: state}
}

// After returns the view that follows last by m, with state as its State.
func (m Delta) After(last View, state []byte) View {
	passed := time.Duration(m.Ms)*time.Millisecond + time.Duration(m.Ns)
	return View{Tick: last.Tick + m.Ticks, Time: last.Time + passed, Seq: last.Seq + uint32(m.Seqs), State: state}
}

// Opcode returns [OpDelta].
func (Delta) Opcode() uint16 { return OpDelta }

// Append appends m to dst.
func (m Delta) Append(dst []byte) []byte {
	w := NewWriter(dst)
	w.Varint64(m.Ticks)
	w.Varint64(m.Ms)
	w.Varint32(m.Seqs)
	w.Blob(m.State)
	if m.Ns != 0 {
		w.Varint32(m.Ns)
	}
	return w.Bytes()
}

// Decode reads m from data. State aliases data.
func (m *Delta) Decode(data []byte) error {
	r := NewReader(data)
	m.Ticks = r.Varint64()
	m.Ms = r.Varint64()
	m.Seqs = r.Varint32()
	m.State = r.Blob()
	m.Ns = 0
	if r.Remaining() > 0 {
		m.Ns = r.Varint32()
	}
	return r.Err()
}

// StandIns lists the people for whom a bot is playing. It is sent at each change, and
// after [Entered] only if it is not empty.
//
//minigame:wire handwritten extensible opcode=25
type StandIns struct {
	_        struct{}
	Players  []PlayerID
	Returned PlayerID // who has just taken the seat back from a bot, or 0
}

// Opcode returns [OpStandIns].
func (StandIns) Opcode() uint16 { return OpStandIns }

// Append appends m to dst.
func (m StandIns) Append(dst []byte) []byte {
	w := NewWriter(dst)
	w.Count(len(m.Players))
	for _, id := range m.Players {
		w.Varint32(int32(id))
	}
	w.Varint32(int32(m.Returned))
	return w.Bytes()
}

// Decode reads m from data. Players is a new slice, or nil when there are none.
func (m *StandIns) Decode(data []byte) error {
	r := NewReader(data)
	m.Players = nil
	for range r.Count(1) {
		m.Players = append(m.Players, PlayerID(r.Varint32()))
	}
	m.Returned = PlayerID(r.Varint32())
	return r.Err()
}
