package protocol

// The opcodes of the messages about parties and the ends of seats. These messages
// may gain fields at their end.
const (
	OpDismissed uint16 = 21
	OpEnqueue   uint16 = 22
	OpDeclined  uint16 = 23
)

// Dismissed tells a player why their seat has ended while the match goes on. A
// [Result] follows. Package framework names the values of Reason.
//
//minigame:wire handwritten extensible opcode=21
type Dismissed struct {
	_      struct{}
	Player PlayerID
	Reason uint8
	Code   int32 // the game's or the embedding server's own; 0 for none
	Text   string
}

// Opcode returns [OpDismissed].
func (Dismissed) Opcode() uint16 { return OpDismissed }

// Append appends m to dst.
func (m Dismissed) Append(dst []byte) []byte {
	w := NewWriter(dst)
	w.Varint32(int32(m.Player))
	w.Uint8(m.Reason)
	w.Varint32(m.Code)
	w.Text(m.Text)
	return w.Bytes()
}

// Decode reads m from data.
func (m *Dismissed) Decode(data []byte) error {
	r := NewReader(data)
	m.Player = PlayerID(r.Varint32())
	m.Reason = r.Uint8()
	m.Code = r.Varint32()
	m.Text = r.Text()
	return r.Err()
}

// Enqueue sends the players of a private room to a queue, as a party. Only its
// owner may. The answer is [Waiting], [Entered] or [Declined].
//
//minigame:wire handwritten extensible opcode=22
type Enqueue struct {
	_      struct{}
	Queue  string // which the owner would like; the embedding server decides
	Cancel bool   // takes the party out of its queue instead
}

// Opcode returns [OpEnqueue].
func (Enqueue) Opcode() uint16 { return OpEnqueue }

// Append appends m to dst.
func (m Enqueue) Append(dst []byte) []byte {
	w := NewWriter(dst)
	w.Text(m.Queue)
	w.Bool(m.Cancel)
	return w.Bytes()
}

// Decode reads m from data.
func (m *Enqueue) Decode(data []byte) error {
	r := NewReader(data)
	m.Queue = r.Text()
	m.Cancel = r.Bool()
	return r.Err()
}

// Declined refuses an [Enqueue]. Unlike an [Error] it ends no request: the
// players wait on in their private room.
//
//minigame:wire handwritten extensible opcode=23
type Declined struct {
	_    struct{}
	Code int32
	Text string
}

// Opcode returns [OpDeclined].
func (Declined) Opcode() uint16 { return OpDeclined }

// Append appends m to dst.
func (m Declined) Append(dst []byte) []byte {
	w := NewWriter(dst)
	w.Varint32(m.Code)
	w.Text(m.Text)
	return w.Bytes()
}

// Decode reads m from data.
func (m *Declined) Decode(data []byte) error {
	r := NewReader(data)
	m.Code = r.Varint32()
	m.Text = r.Text()
	return r.Err()
}
