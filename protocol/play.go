package protocol

import "time"

// The opcodes of the messages that carry a match to and from a client that
// knows more than opcodes 1 to 7. These messages may gain fields at their end.
const (
	OpCommand uint16 = 8
	OpAnswer  uint16 = 9
	OpView    uint16 = 10
	OpRoster  uint16 = 11
	OpResult  uint16 = 12
)

// Command is a game's own message with a number, so that it can be answered,
// applied only once, and recognised in a [View].
//
//minigame:wire handwritten extensible opcode=8
type Command struct {
	_          struct{}
	Seq        uint32 // rises with each command of a seat
	Call       bool   // asks for an [Answer] even when it is accepted
	GameOpcode uint16
	Payload    []byte
}

// Opcode returns [OpCommand].
func (Command) Opcode() uint16 { return OpCommand }

// Append appends m to dst.
func (m Command) Append(dst []byte) []byte {
	w := NewWriter(dst)
	w.Uvarint32(m.Seq)
	w.Bool(m.Call)
	w.Uint16(m.GameOpcode)
	w.Blob(m.Payload)
	return w.Bytes()
}

// Decode reads m from data. Payload aliases data.
func (m *Command) Decode(data []byte) error {
	r := NewReader(data)
	m.Seq = r.Uvarint32()
	m.Call = r.Bool()
	m.GameOpcode = r.Uint16()
	m.Payload = r.Blob()
	return r.Err()
}

// Answer tells the sender of a [Command] what became of it.
//
//minigame:wire handwritten extensible opcode=9
type Answer struct {
	_       struct{}
	Seq     uint32
	Refused bool
	Code    int32 // of the refusal
	Text    string
}

// Opcode returns [OpAnswer].
func (Answer) Opcode() uint16 { return OpAnswer }

// Append appends m to dst.
func (m Answer) Append(dst []byte) []byte {
	w := NewWriter(dst)
	w.Uvarint32(m.Seq)
	w.Bool(m.Refused)
	w.Varint32(m.Code)
	w.Text(m.Text)
	return w.Bytes()
}

// Decode reads m from data.
func (m *Answer) Decode(data []byte) error {
	r := NewReader(data)
	m.Seq = r.Uvarint32()
	m.Refused = r.Bool()
	m.Code = r.Varint32()
	m.Text = r.Text()
	return r.Err()
}

// View is a [Snapshot] that also gives what a client needs to predict.
//
//minigame:wire handwritten extensible opcode=10
type View struct {
	_     struct{}
	Tick  int64
	Time  time.Duration // match time
	Seq   uint32        // the last of the viewer's commands that State includes
	State []byte
}

// Opcode returns [OpView].
func (View) Opcode() uint16 { return OpView }

// Append appends m to dst.
func (m View) Append(dst []byte) []byte {
	w := NewWriter(dst)
	w.Varint64(m.Tick)
	w.Varint64(int64(m.Time))
	w.Uvarint32(m.Seq)
	w.Blob(m.State)
	return w.Bytes()
}

// Decode reads m from data. State aliases data.
func (m *View) Decode(data []byte) error {
	r := NewReader(data)
	m.Tick = r.Varint64()
	m.Time = time.Duration(r.Varint64())
	m.Seq = r.Uvarint32()
	m.State = r.Blob()
	return r.Err()
}

// Roster lists a room's players anew, after someone has joined late.
//
//minigame:wire handwritten extensible opcode=11
type Roster struct {
	_       struct{}
	Players []Player
}

// Opcode returns [OpRoster].
func (Roster) Opcode() uint16 { return OpRoster }

// Append appends m to dst.
func (m Roster) Append(dst []byte) []byte { return appendPlayers(dst, m.Players) }

// Decode reads m from data. Players is a new slice, or nil when there are none.
func (m *Roster) Decode(data []byte) error {
	r := NewReader(data)
	m.Players = r.players(string(data))
	return r.Err()
}

// Result is a [RoomEnd] that gives every player's outcome. Package framework
// names the values of Reason and Outcome.
//
//minigame:wire handwritten extensible opcode=12
type Result struct {
	_         struct{}
	Reason    uint8
	Standings []Standing
	Data      []byte // the game's own bytes
}

// Standing is one player's line in a [Result].
type Standing struct {
	Player  PlayerID
	Outcome uint8
	Score   int64
	Role    string
}

// minStandingSize is one byte for each field.
const minStandingSize = 4

// Opcode returns [OpResult].
func (Result) Opcode() uint16 { return OpResult }

// Append appends m to dst.
func (m Result) Append(dst []byte) []byte {
	w := NewWriter(dst)
	w.Uint8(m.Reason)
	w.Count(len(m.Standings))
	for _, s := range m.Standings {
		w.Varint32(int32(s.Player))
		w.Uint8(s.Outcome)
		w.Varint64(s.Score)
		w.Text(s.Role)
	}
	w.Blob(m.Data)
	return w.Bytes()
}

// Decode reads m from data. Data aliases data.
func (m *Result) Decode(data []byte) error {
	r, all := NewReader(data), string(data)
	m.Reason = r.Uint8()
	m.Standings = nil
	if n := r.Count(minStandingSize); n > 0 {
		m.Standings = make([]Standing, n)
	}
	for i := range m.Standings {
		m.Standings[i] = Standing{PlayerID(r.Varint32()), r.Uint8(), r.Varint64(), r.textIn(all)}
	}
	m.Data = r.Blob()
	return r.Err()
}
