package framework

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/minigame/minigame/protocol"
)

// Ask is a request from a game to the embedding server, such as for a buy-in.
type Ask struct {
	_      struct{}
	Number uint64   // counts from 1 within a match
	Player PlayerID // the player that it concerns; 0 for none
	Message
}

// String returns the ask as one line, with its bytes in hex.
func (a Ask) String() string { return Game{}.AskText(a) }

// Reply is the server's answer to an [Ask]: a message, or a refusal.
type Reply struct {
	_   struct{}
	Ask Ask
	Message
	Refusal *Refusal // nil if the server agreed
}

// Clone returns a copy of r that shares no memory with it, or nil for nil.
func (r *Reply) Clone() *Reply {
	if r == nil {
		return nil
	}
	c := *r
	c.Ask.Payload, c.Payload = cloneOrNil(r.Ask.Payload), cloneOrNil(r.Payload)
	if r.Refusal != nil {
		c.Refusal = new(*r.Refusal)
	}
	return &c
}

// Ask sends a copy of m to the embedding server, once this step is accepted and recorded, and
// returns the ask's number. about is a player who has or had a seat, or 0. The answer comes as one
// InputReply, unless the match ends first. A replay sends nothing, and uses the recorded replies.
// Ask panics without [FeatureAsk].
func (c *Context) Ask(about PlayerID, m Message) (number uint64) {
	c.requireFeature(FeatureAsk, "FeatureAsk")
	if _, seated := c.seatOf[about]; !seated && about != 0 {
		panic(errNoSeat(about))
	}
	if len(m.Payload) > maxAskBytes {
		panic(errLimit("bytes in an ask", maxAskBytes))
	}
	if len(c.asks) >= maxOpenAsks {
		panic(errOpenAsks())
	}
	c.chargeLimits(len(m.Payload))
	c.lastAsk++
	c.asks = append(c.asks, Ask{Number: c.lastAsk, Player: about, Message: Message{Opcode: m.Opcode, Payload: cloneOrNil(m.Payload)}})
	return c.lastAsk
}

func errOpenAsks() error { return errLimit("asks without a reply", maxOpenAsks) }

// OpenAsks returns a new slice of the asks that have had no reply, oldest first.
// Their payloads must not be changed.
func (m *Match) OpenAsks() []Ask { return slices.Clone(m.openAsks) }

func (m *Match) findAsk(number uint64) (int, bool) {
	return slices.BinarySearchFunc(m.openAsks, number, func(a Ask, n uint64) int { return cmp.Compare(a.Number, n) })
}

// admitReply checks a reply. Of the caller's Ask it reads only the number.
func (m *Match) admitReply(given *Reply) (out Input[Message], err error) {
	if given == nil {
		return out, fmt.Errorf("%w: an InputReply without a Reply", ErrInvalid)
	}
	i, open := m.findAsk(given.Ask.Number)
	switch {
	case !open && given.Ask.Number != 0 && given.Ask.Number <= m.ctx.lastAsk:
		return out, fmt.Errorf("%w: the reply to ask %d", ErrDuplicate, given.Ask.Number)
	case !open:
		return out, fmt.Errorf("%w: the game has made no ask %d", ErrInvalid, given.Ask.Number)
	}
	reply := &Reply{Ask: m.openAsks[i], Message: given.Message}
	if r := given.Refusal; r != nil {
		reply.Message, reply.Refusal = Message{}, &Refusal{Code: r.Code, Text: truncateText(r.Text)}
	}
	return Input[Message]{Kind: InputReply, Player: reply.Ask.Player, Reply: reply}, checkPayload(reply.Message)
}

// trackAsks closes the ask that the step has answered, and opens those that it made.
// The list is never changed in place, so that a failed step can go back to it.
func (m *Match) trackAsks() error {
	if reply := m.step.Input.Reply; reply != nil {
		// The server has acted on its reply, so the game may not refuse it.
		if m.step.Refusal != nil {
			return errors.New("a reply cannot be refused, but was: " + m.step.Refusal.Error())
		}
		i, _ := m.findAsk(reply.Ask.Number)
		m.openAsks = slices.Concat(m.openAsks[:i], m.openAsks[i+1:])
	}
	if len(m.ctx.asks) == 0 {
		return nil
	}
	m.openAsks = append(m.openAsks, m.ctx.asks...)
	if len(m.openAsks) > maxOpenAsks {
		return errOpenAsks()
	}
	size := 0
	for i := range m.openAsks {
		size += len(m.openAsks[i].Payload)
	}
	if size > maxStepBytes {
		return errLimit("bytes in asks without a reply", maxStepBytes)
	}
	return nil
}

const minAskSize = 5

func (m *Match) writeAsks(w *protocol.Writer) {
	w.Uvarint64(m.ctx.lastAsk)
	w.Count(len(m.openAsks))
	for i := range m.openAsks {
		a := &m.openAsks[i]
		w.Uvarint64(a.Number)
		w.Varint32(int32(a.Player))
		w.Uint16(a.Opcode)
		w.Blob(a.Payload)
	}
}

func (m *Match) restoreAsks(r *protocol.Reader) {
	m.ctx.lastAsk = r.Uvarint64()
	var before uint64
	for range readCount(r, minAskSize, maxOpenAsks, "asks") {
		a := Ask{Number: r.Uvarint64(), Player: PlayerID(r.Varint32()), Message: Message{Opcode: r.Uint16(), Payload: cloneOrNil(r.Blob())}}
		if _, seated := m.ctx.seatOf[a.Player]; a.Number <= before || a.Number > m.ctx.lastAsk || !seated && a.Player != 0 {
			r.Fail(fmt.Errorf("ask %d is out of order, or about nobody", a.Number))
			return
		}
		m.openAsks, before = append(m.openAsks, a), a.Number
	}
}
