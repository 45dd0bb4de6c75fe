package protocol

import "encoding/binary"

// The opcodes of the control messages that every client knows.
const (
	OpHeartbeat    uint16 = 1
	OpMatchRequest uint16 = 2
	OpMatchFound   uint16 = 3
	OpGameInput    uint16 = 4
	OpSnapshot     uint16 = 5
	OpRoomEnd      uint16 = 6
	OpError        uint16 = 7
)

// PlayerID names a player within one room. People have positive ids and bots
// negative ones; 0 is nobody.
type PlayerID int32

// Player is what everyone in a room may know of a seat.
type Player struct {
	ID   PlayerID
	Name string
	IsAI bool
}

// Heartbeat is sent by a client and echoed by the server.
//
//minigame:wire handwritten extensible opcode=1
type Heartbeat struct {
	ClientTimeMs int64 // the client's own clock, in milliseconds
}

// Opcode returns [OpHeartbeat].
func (Heartbeat) Opcode() uint16 { return OpHeartbeat }

// Append appends m to dst.
func (m Heartbeat) Append(dst []byte) []byte {
	u := zigzag64(m.ClientTimeMs)
	if u >= 1<<28 { // as most clocks are; this saves a third of the time
		dst, u = append(dst, byte(u)|0x80, byte(u>>7)|0x80, byte(u>>14)|0x80, byte(u>>21)|0x80), u>>28
	}
	return binary.AppendUvarint(dst, u)
}

// Decode reads m from data.
func (m *Heartbeat) Decode(data []byte) error {
	r := NewReader(data)
	m.ClientTimeMs = r.Varint64()
	return r.Err()
}

// MatchRequest asks for a seat in a match of one version of a game.
//
//minigame:wire handwritten extensible opcode=2
type MatchRequest struct {
	GameID  string
	Version int32
}

// Opcode returns [OpMatchRequest].
func (MatchRequest) Opcode() uint16 { return OpMatchRequest }

// Append appends m to dst.
func (m MatchRequest) Append(dst []byte) []byte {
	dst = append(appendLength(dst, len(m.GameID)), m.GameID...)
	return appendVarint32(dst, m.Version)
}

// Decode reads m from data.
func (m *MatchRequest) Decode(data []byte) error {
	r := NewReader(data)
	m.GameID = r.Text()
	m.Version = r.Varint32()
	return r.Err()
}

// MatchFound tells a client its room, its own id and who else plays.
//
//minigame:wire handwritten extensible opcode=3
type MatchFound struct {
	RoomID  string
	Version int32
	Self    PlayerID
	Players []Player
}

// minPlayerSize is an id, an empty name and a flag.
const minPlayerSize = 3

// Opcode returns [OpMatchFound].
func (MatchFound) Opcode() uint16 { return OpMatchFound }

// Append appends m to dst.
func (m MatchFound) Append(dst []byte) []byte {
	dst = append(appendLength(dst, len(m.RoomID)), m.RoomID...)
	dst = appendVarint32(dst, m.Version)
	dst = appendVarint32(dst, int32(m.Self))
	return appendPlayers(dst, m.Players)
}

func appendPlayers(dst []byte, players []Player) []byte {
	dst = appendLength(dst, len(players))
	for i := range players {
		p := &players[i]
		if id := zigzag32(int32(p.ID)); uint(id)|uint(len(p.Name)) < 0x80 {
			dst = append(dst, byte(id), byte(len(p.Name)))
		} else {
			dst = appendLength(appendVarint32(dst, int32(p.ID)), len(p.Name))
		}
		dst = appendBool(append(dst, p.Name...), p.IsAI)
	}
	return dst
}

// Decode reads m from data. Players is a new slice, or nil when there are none.
func (m *MatchFound) Decode(data []byte) error {
	r, all := NewReader(data), string(data)
	m.RoomID = r.textIn(all)
	m.Version = r.Varint32()
	m.Self = PlayerID(r.Varint32())
	m.Players = r.players(all)
	return r.Err()
}

func (r *Reader) players(all string) []Player {
	n := r.Count(minPlayerSize)
	if n == 0 {
		return nil
	}
	players := make([]Player, n)
	for i := range players {
		p := &players[i]
		p.ID = PlayerID(r.Varint32())
		p.Name = r.textIn(all)
		p.IsAI = r.Bool()
	}
	return players
}

// textIn is Text for a reader whose whole input has been copied to all. That
// one copy backs every string, instead of an allocation for each.
func (r *Reader) textIn(all string) string {
	n := len(r.Blob())
	return all[r.off-n : r.off]
}

// GameInput wraps a game's own message. It means the same as a frame on
// [ChannelGame].
//
//minigame:wire handwritten extensible opcode=4
type GameInput struct {
	GameOpcode uint16
	Payload    []byte
}

// Opcode returns [OpGameInput].
func (GameInput) Opcode() uint16 { return OpGameInput }

// Append appends m to dst.
func (m GameInput) Append(dst []byte) []byte {
	dst = append(dst, byte(m.GameOpcode), byte(m.GameOpcode>>8))
	return append(appendLength(dst, len(m.Payload)), m.Payload...)
}

// Decode reads m from data. Payload aliases data.
func (m *GameInput) Decode(data []byte) error {
	r := NewReader(data)
	m.GameOpcode = r.Uint16()
	m.Payload = r.Blob()
	return r.Err()
}

// Snapshot carries what one player may see of a game at a tick.
//
//minigame:wire handwritten extensible opcode=5
type Snapshot struct {
	Tick  int32
	State []byte
}

// Opcode returns [OpSnapshot].
func (Snapshot) Opcode() uint16 { return OpSnapshot }

// Append appends m to dst.
func (m Snapshot) Append(dst []byte) []byte {
	return append(appendLength(appendVarint32(dst, m.Tick), len(m.State)), m.State...)
}

// Decode reads m from data. State aliases data.
func (m *Snapshot) Decode(data []byte) error {
	r := NewReader(data)
	m.Tick = r.Varint32()
	m.State = r.Blob()
	return r.Err()
}

// RoomEnd is the last message of a match.
//
//minigame:wire handwritten extensible opcode=6
type RoomEnd struct {
	Winner PlayerID // the sole winner, or 0
	Result []byte   // the game's own bytes
}

// Opcode returns [OpRoomEnd].
func (RoomEnd) Opcode() uint16 { return OpRoomEnd }

// Append appends m to dst.
func (m RoomEnd) Append(dst []byte) []byte {
	return append(appendLength(appendVarint32(dst, int32(m.Winner)), len(m.Result)), m.Result...)
}

// Decode reads m from data. Result aliases data.
func (m *RoomEnd) Decode(data []byte) error {
	r := NewReader(data)
	m.Winner = PlayerID(r.Varint32())
	m.Result = r.Blob()
	return r.Err()
}

// Error tells a client that something it sent was refused.
//
//minigame:wire handwritten extensible opcode=7
type Error struct {
	Code    int32
	Message string
}

// Opcode returns [OpError].
func (Error) Opcode() uint16 { return OpError }

// Append appends m to dst.
func (m Error) Append(dst []byte) []byte {
	return append(appendLength(appendVarint32(dst, m.Code), len(m.Message)), m.Message...)
}

// Decode reads m from data.
func (m *Error) Decode(data []byte) error {
	r := NewReader(data)
	m.Code = r.Varint32()
	m.Message = r.Text()
	return r.Err()
}
