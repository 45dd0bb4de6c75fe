package games

import (
	"time"

	"github.com/minigame/minigame/protocol"
)

// These have the same bytes as their namesakes, through protocol's Writer and Reader.
type (
	// RaiseByHand is a [Raise].
	RaiseByHand Raise
	// TableByHand is a [Table].
	TableByHand Table
	// FieldByHand is a [Field].
	FieldByHand Field
)

// Opcode returns that of [Raise].
func (RaiseByHand) Opcode() uint16 { return 1 }

// Append appends m to dst.
func (m RaiseByHand) Append(dst []byte) []byte {
	w := protocol.NewWriter(dst)
	w.Uvarint32(m.Hand)
	w.Varint64(m.Amount)
	return w.Bytes()
}

// Decode reads m from data.
func (m *RaiseByHand) Decode(data []byte) error {
	r := protocol.NewReader(data)
	m.Hand, m.Amount = r.Uvarint32(), r.Varint64()
	return r.End()
}

// Opcode returns that of [Table].
func (TableByHand) Opcode() uint16 { return 2 }

// Append appends m to dst.
func (m TableByHand) Append(dst []byte) []byte {
	w := protocol.NewWriter(dst)
	w.Uvarint32(m.Hand)
	w.Uint8(m.Button)
	w.Uint8(m.Turn)
	w.Varint64(int64(m.Deadline))
	w.Count(len(m.Seats))
	for i := range m.Seats {
		s := &m.Seats[i]
		w.Varint32(int32(s.Player))
		w.Text(s.Name)
		w.Varint64(s.Stack)
		w.Varint64(s.Bet)
		w.Uint8(uint8(s.First))
		w.Uint8(uint8(s.Second))
		w.Bool(s.Folded)
		w.Bool(s.Acted)
	}
	for _, cards := range [...][]Card{m.Board, m.Deck} {
		w.Count(len(cards))
		for _, c := range cards {
			w.Uint8(uint8(c))
		}
	}
	w.Count(len(m.Pots))
	for _, pot := range m.Pots {
		w.Varint64(pot)
	}
	return w.Bytes()
}

// Decode reads m from data.
func (m *TableByHand) Decode(data []byte) error {
	r := protocol.NewReader(data)
	m.Hand, m.Button, m.Turn, m.Deadline = r.Uvarint32(), r.Uint8(), r.Uint8(), time.Duration(r.Varint64())
	m.Seats = make([]Seat, r.Count(8))
	for i := range m.Seats {
		s := &m.Seats[i]
		s.Player, s.Name, s.Stack, s.Bet = protocol.PlayerID(r.Varint32()), r.Text(), r.Varint64(), r.Varint64()
		s.First, s.Second, s.Folded, s.Acted = Card(r.Uint8()), Card(r.Uint8()), r.Bool(), r.Bool()
	}
	m.Board, m.Deck = readCards(r), readCards(r)
	m.Pots = make([]int64, r.Count(1))
	for i := range m.Pots {
		m.Pots[i] = r.Varint64()
	}
	return r.End()
}

func readCards(r *protocol.Reader) []Card {
	ids := r.Blob()
	cards := make([]Card, len(ids))
	for i, id := range ids {
		cards[i] = Card(id)
	}
	return cards
}

// Opcode returns that of [Field].
func (FieldByHand) Opcode() uint16 { return 3 }

// Append appends m to dst.
func (m FieldByHand) Append(dst []byte) []byte {
	w := protocol.NewWriter(dst)
	w.Uvarint32(m.Tick)
	w.Count(len(m.Entities))
	for i := range m.Entities {
		e := &m.Entities[i]
		w.Uvarint32(e.ID)
		w.Uint8(e.Kind)
		w.Float32(e.X)
		w.Float32(e.Y)
		w.Uvarint32(e.Mass)
	}
	return w.Bytes()
}

// Decode reads m from data.
func (m *FieldByHand) Decode(data []byte) error {
	r := protocol.NewReader(data)
	m.Tick = r.Uvarint32()
	m.Entities = make([]Entity, r.Count(11))
	for i := range m.Entities {
		e := &m.Entities[i]
		e.ID, e.Kind, e.X, e.Y, e.Mass = r.Uvarint32(), r.Uint8(), r.Float32(), r.Float32(), r.Uvarint32()
	}
	return r.End()
}
