package protocol

import (
	"fmt"
	"slices"
	"strings"
)

// The opcodes of the messages that get a client into a room and out of it.
// These messages may gain fields at their end. docs/session.md gives their order.
const (
	OpHello   uint16 = 13
	OpWelcome uint16 = 14
	OpJoin    uint16 = 15
	OpWaiting uint16 = 16
	OpBegin   uint16 = 17
	OpEntered uint16 = 18
	OpResume  uint16 = 19
	OpLeave   uint16 = 20
)

// SessionVersion is the newest version of the session protocol.
const SessionVersion = 1

// Hello is a client's first frame, if it knows more than opcodes 1 to 7.
//
//minigame:wire handwritten extensible opcode=13
type Hello struct {
	_           struct{}
	Version     uint32 // the newest session protocol that the client speaks
	Name        string
	Credentials []byte // for the embedding server to check
	// Takes are the further messages that the client understands.
	Takes Extras `wire:"added"`
}

// Opcode returns [OpHello].
func (Hello) Opcode() uint16 { return OpHello }

// Append appends m to dst.
func (m Hello) Append(dst []byte) []byte {
	w := NewWriter(dst)
	w.Uvarint32(m.Version)
	w.Text(m.Name)
	w.Blob(m.Credentials)
	if m.Takes != 0 {
		w.Uvarint32(uint32(m.Takes))
	}
	return w.Bytes()
}

// Decode reads m from data. Credentials aliases data.
func (m *Hello) Decode(data []byte) error {
	r := NewReader(data)
	m.Version = r.Uvarint32()
	m.Name = r.Text()
	m.Credentials = r.Blob()
	m.Takes = 0
	if r.Remaining() > 0 {
		m.Takes = Extras(r.Uvarint32())
	}
	return r.Err()
}

// Welcome accepts a [Hello].
//
//minigame:wire handwritten extensible opcode=14
type Welcome struct {
	_          struct{}
	Version    uint32 // the session protocol in use
	Name       string // as others will see it
	SilenceMs  uint32 // the host hangs up on a client that it has not heard for so long
	MaxPayload uint32 // bytes, of a frame to the host
	// FrameRate is how many frames a second the host takes, and FrameBurst how many
	// at once. Both are 0 from a host that does not say.
	FrameRate, FrameBurst uint32 `wire:"added=2"`
}

// Opcode returns [OpWelcome].
func (Welcome) Opcode() uint16 { return OpWelcome }

// Append appends m to dst.
func (m Welcome) Append(dst []byte) []byte {
	w := NewWriter(dst)
	w.Uvarint32(m.Version)
	w.Text(m.Name)
	w.Uvarint32(m.SilenceMs)
	w.Uvarint32(m.MaxPayload)
	if m.FrameRate != 0 || m.FrameBurst != 0 {
		w.Uvarint32(m.FrameRate)
		w.Uvarint32(m.FrameBurst)
	}
	return w.Bytes()
}

// Decode reads m from data.
func (m *Welcome) Decode(data []byte) error {
	r := NewReader(data)
	m.Version = r.Uvarint32()
	m.Name = r.Text()
	m.SilenceMs = r.Uvarint32()
	m.MaxPayload = r.Uvarint32()
	m.FrameRate, m.FrameBurst = 0, 0
	if r.Remaining() > 0 {
		m.FrameRate = r.Uvarint32()
		m.FrameBurst = r.Uvarint32()
	}
	return r.Err()
}

// JoinMode says which room a [Join] asks for.
type JoinMode uint8

// The ways to join.
const (
	JoinQueue  JoinMode = 0 // any match of GameID and Version
	JoinCreate JoinMode = 1 // a new private room of GameID and Version, with Params
	JoinCode   JoinMode = 2 // a seat in the private room with Code
	JoinWatch  JoinMode = 3 // no seat, in the room whose code or id is Code
	JoinAgain  JoinMode = 4 // as JoinCode, but it opens the room anew if its match has ended
)

// Join asks for a place in a room. The host ignores fields that do not belong
// to its Mode.
//
//minigame:wire handwritten extensible opcode=15
type Join struct {
	_       struct{}
	Mode    JoinMode
	GameID  string
	Version int32
	Code    string
	Private []byte // the seat's bytes that only the rules see
	Params  map[string]string
	// Queue is the one that the player would like. The embedding server decides.
	Queue string `wire:"added"`
}

// minParamSize is an empty key and an empty value.
const minParamSize = 2

// Opcode returns [OpJoin].
func (Join) Opcode() uint16 { return OpJoin }

// Append appends m to dst, with Params in the order of their keys.
func (m Join) Append(dst []byte) []byte {
	w := NewWriter(dst)
	w.Uint8(uint8(m.Mode))
	w.Text(m.GameID)
	w.Varint32(m.Version)
	w.Text(m.Code)
	w.Blob(m.Private)
	w.Count(len(m.Params))
	type param struct{ key, value string }
	params := make([]param, 0, 8) // on the stack
	for key, value := range m.Params {
		params = append(params, param{key, value})
	}
	//minigame:allow keys differ, so there are no ties
	slices.SortFunc(params, func(a, b param) int { return strings.Compare(a.key, b.key) })
	for _, p := range params {
		w.Text(p.key)
		w.Text(p.value)
	}
	if m.Queue != "" {
		w.Text(m.Queue)
	}
	return w.Bytes()
}

// Decode reads m from data. Private aliases data. Params is a new map, or nil
// when there are none; of two equal keys the last counts.
func (m *Join) Decode(data []byte) error {
	r := NewReader(data)
	m.Mode = JoinMode(r.Uint8())
	m.GameID = r.Text()
	m.Version = r.Varint32()
	m.Code = r.Text()
	m.Private = r.Blob()
	m.Params = nil
	if n := r.Count(minParamSize); n > 0 {
		// A host keeps GameID longest, so that has no share in this copy.
		all := string(data)
		m.Params = map[string]string{}
		for range n {
			key := r.textIn(all)
			m.Params[key] = r.textIn(all)
		}
	}
	m.Queue = ""
	if r.Remaining() > 0 {
		m.Queue = r.Text()
	}
	return r.Err()
}

// Waiting tells a client that its match has not begun, anew at each change.
//
//minigame:wire handwritten extensible opcode=16
type Waiting struct {
	_            struct{}
	GameID       string
	Version      int32
	Code         string   // of a private room; empty in a queue
	Taken, Seats uint32   // the match begins when all seats are taken
	Owner        bool     // whether this client may send [Begin]
	Names        []string // of those who wait in a private room, the owner first
	// Token resumes this place on another connection, and later the seat that it
	// leads to. Keep it secret. It is empty for a spectator, and from a host that
	// keeps no places.
	Token string `wire:"added"`
	// Queue is the named queue that the player or the party waits in, if any.
	Queue string `wire:"added"`
	// StartsInMs is when the queue stops waiting for more people, or 0 if it has no such time.
	StartsInMs uint32 `wire:"added"`
}

// Opcode returns [OpWaiting].
func (Waiting) Opcode() uint16 { return OpWaiting }

// Append appends m to dst.
func (m Waiting) Append(dst []byte) []byte {
	w := NewWriter(dst)
	w.Text(m.GameID)
	w.Varint32(m.Version)
	w.Text(m.Code)
	w.Uvarint32(m.Taken)
	w.Uvarint32(m.Seats)
	w.Bool(m.Owner)
	w.Count(len(m.Names))
	for _, name := range m.Names {
		w.Text(name)
	}
	if m.Token != "" || m.Queue != "" || m.StartsInMs != 0 {
		w.Text(m.Token)
	}
	if m.Queue != "" || m.StartsInMs != 0 {
		w.Text(m.Queue)
	}
	if m.StartsInMs != 0 {
		w.Uvarint32(m.StartsInMs)
	}
	return w.Bytes()
}

// Decode reads m from data. Names is a new slice, or nil when there are none.
func (m *Waiting) Decode(data []byte) error {
	r, all := NewReader(data), string(data)
	m.GameID = r.textIn(all)
	m.Version = r.Varint32()
	m.Code = r.textIn(all)
	m.Taken = r.Uvarint32()
	m.Seats = r.Uvarint32()
	m.Owner = r.Bool()
	n := r.Count(1)
	m.Names = slices.Grow([]string(nil), n)
	for range n {
		m.Names = append(m.Names, r.textIn(all))
	}
	m.Token = ""
	if r.Remaining() > 0 {
		m.Token = r.textIn(all)
	}
	m.Queue = ""
	if r.Remaining() > 0 {
		m.Queue = r.textIn(all)
	}
	m.StartsInMs = 0
	if r.Remaining() > 0 {
		m.StartsInMs = r.Uvarint32()
	}
	return r.Err()
}

// Begin starts a private room's match now, with bots in the empty seats.
//
//minigame:wire handwritten extensible opcode=17
type Begin struct{ _ struct{} }

// Opcode returns [OpBegin].
func (Begin) Opcode() uint16 { return OpBegin }

// Append returns dst: the message has no fields.
func (Begin) Append(dst []byte) []byte { return dst }

// Decode accepts any data.
func (*Begin) Decode([]byte) error { return nil }

// Entered is the [MatchFound] of a client that has greeted. It comes again after
// each [Resume].
//
//minigame:wire handwritten extensible opcode=18
type Entered struct {
	_       struct{}
	RoomID  string
	GameID  string
	Version int32
	Code    string   // of a private room, for its players
	Self    PlayerID // 0 for a spectator
	Token   string   // resumes the seat; keep it secret
	LastSeq uint32   // of the seat's last [Command] that was applied
	Players []Player
}

// Opcode returns [OpEntered].
func (Entered) Opcode() uint16 { return OpEntered }

// Append appends m to dst.
func (m Entered) Append(dst []byte) []byte {
	w := NewWriter(dst)
	w.Text(m.RoomID)
	w.Text(m.GameID)
	w.Varint32(m.Version)
	w.Text(m.Code)
	w.Varint32(int32(m.Self))
	w.Text(m.Token)
	w.Uvarint32(m.LastSeq)
	return appendPlayers(w.Bytes(), m.Players)
}

// Decode reads m from data. Players is a new slice, or nil when there are none.
func (m *Entered) Decode(data []byte) error {
	r, all := NewReader(data), string(data)
	m.RoomID = r.textIn(all)
	m.GameID = r.textIn(all)
	m.Version = r.Varint32()
	m.Code = r.textIn(all)
	m.Self = PlayerID(r.Varint32())
	m.Token = r.textIn(all)
	m.LastSeq = r.Uvarint32()
	m.Players = r.players(all)
	return r.Err()
}

// Resume takes a seat, or a place among those who wait, by its token, from
// whatever connection or bot holds it.
//
//minigame:wire handwritten extensible opcode=19
type Resume struct {
	_     struct{}
	Token string
}

// Opcode returns [OpResume].
func (Resume) Opcode() uint16 { return OpResume }

// Append appends m to dst.
func (m Resume) Append(dst []byte) []byte {
	return append(appendLength(dst, len(m.Token)), m.Token...)
}

// Decode reads m from data.
func (m *Resume) Decode(data []byte) error {
	r := NewReader(data)
	m.Token = r.Text()
	return r.Err()
}

// Leave cancels a request, or gives up a place in a room for good. The host
// echoes it, and sends nothing of that request or room afterwards.
//
//minigame:wire handwritten extensible opcode=20
type Leave struct {
	_ struct{}
	// Token, if set, also cancels the wait that it belongs to, which another
	// connection began. The echo has none.
	Token string `wire:"added"`
}

// Opcode returns [OpLeave].
func (Leave) Opcode() uint16 { return OpLeave }

// Append appends m to dst, which is nothing without a token.
func (m Leave) Append(dst []byte) []byte {
	if m.Token == "" {
		return dst
	}
	return Resume{Token: m.Token}.Append(dst)
}

// Decode reads m from data.
func (m *Leave) Decode(data []byte) error {
	r := NewReader(data)
	m.Token = ""
	if r.Remaining() > 0 {
		m.Token = r.Text()
	}
	return r.Err()
}

func sessionDecoder(opcode uint16) func([]byte) (Control, error) {
	switch opcode {
	case OpHello:
		return decodeAs[Hello]
	case OpWelcome:
		return decodeAs[Welcome]
	case OpJoin:
		return decodeAs[Join]
	case OpWaiting:
		return decodeAs[Waiting]
	case OpBegin:
		return decodeAs[Begin]
	case OpEntered:
		return decodeAs[Entered]
	case OpResume:
		return decodeAs[Resume]
	case OpLeave:
		return decodeAs[Leave]
	case OpDismissed:
		return decodeAs[Dismissed]
	case OpEnqueue:
		return decodeAs[Enqueue]
	case OpDeclined:
		return decodeAs[Declined]
	case OpDelta:
		return decodeAs[Delta]
	case OpStandIns:
		return decodeAs[StandIns]
	}
	return nil
}

// describeSession leaves out credentials, tokens, codes and private bytes.
func describeSession(m Control) string {
	switch m := m.(type) {
	case Hello:
		return fmt.Sprintf("Hello version=%d name=%.64q", m.Version, m.Name) //minigame:allow only people read it
	case Welcome:
		return fmt.Sprintf("Welcome version=%d name=%.64q silence=%dms maxPayload=%d", m.Version, m.Name, m.SilenceMs, m.MaxPayload) //minigame:allow only people read it
	case Join:
		return fmt.Sprintf("Join mode=%d game=%.64q version=%d params=%d", m.Mode, m.GameID, m.Version, len(m.Params)) //minigame:allow only people read it
	case Waiting:
		return fmt.Sprintf("Waiting game=%.64q version=%d seats=%d/%d owner=%t", m.GameID, m.Version, m.Taken, m.Seats, m.Owner) //minigame:allow only people read it
	case Begin:
		return "Begin"
	case Entered:
		return fmt.Sprintf("Entered room=%.64q game=%.64q version=%d self=%d seq=%d players=%s", //minigame:allow only people read it
			m.RoomID, m.GameID, m.Version, m.Self, m.LastSeq, describePlayers(m.Players))
	case Resume:
		return "Resume"
	case Leave:
		return "Leave"
	case Dismissed:
		return fmt.Sprintf("Dismissed player=%d reason=%d code=%d text=%.200q", m.Player, m.Reason, m.Code, m.Text) //minigame:allow only people read it
	case Enqueue:
		return fmt.Sprintf("Enqueue queue=%.64q cancel=%t", m.Queue, m.Cancel) //minigame:allow only people read it
	case Declined:
		return fmt.Sprintf("Declined code=%d text=%.200q", m.Code, m.Text) //minigame:allow only people read it
	case Delta:
		return fmt.Sprintf("Delta ticks=%d ms=%d seqs=%d state=%s", m.Ticks, m.Ms, m.Seqs, hexPrefix(m.State))
	case StandIns:
		return fmt.Sprintf("StandIns players=%d returned=%d", len(m.Players), m.Returned)
	}
	return fmt.Sprintf("control 0x%04x", m.Opcode())
}
