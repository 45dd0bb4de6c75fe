// Package codec encodes the inputs of a match, for recordings and for the
// sandbox. Both keep these bytes for good.
//
//minigame:deterministic
package codec

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

// WriteInput writes the kind of in, and the fields of that kind.
func WriteInput(w *protocol.Writer, in *framework.Input[framework.Message]) {
	w.Uint8(uint8(in.Kind))
	switch in.Kind {
	case framework.InputCommand:
		w.Varint32(int32(in.Player))
		w.Uvarint32(in.Seq)
		w.Bool(in.Call)
		w.Bool(in.ByBot)
		writeMessage(w, in.Command)
	case framework.InputTick:
		w.Varint64(in.Tick)
		w.Varint64(int64(in.Elapsed))
	case framework.InputTimer:
		w.Text(in.Timer)
	case framework.InputPresence:
		w.Varint32(int32(in.Player))
		w.Uint8(uint8(in.Presence))
		if in.Presence == framework.Joined {
			w.Text(in.Seat.Name)
			w.Blob(in.Seat.Private)
		}
	case framework.InputSignal:
		writeMessage(w, in.Signal)
	case framework.InputEnd:
		w.Text(in.Cause)
	case framework.InputReply:
		WriteReply(w, in.Reply)
	case framework.InputDrain:
		w.Varint64(int64(in.Remaining))
	}
}

// ReadInput reads what WriteInput wrote. Its bytes alias the reader's.
func ReadInput(r *protocol.Reader) (in framework.Input[framework.Message]) {
	switch in.Kind = framework.InputKind(r.Uint8()); in.Kind {
	case framework.InputStart:
	case framework.InputCommand:
		in.Player = framework.PlayerID(r.Varint32())
		in.Seq = r.Uvarint32()
		in.Call = r.Bool()
		in.ByBot = r.Bool()
		in.Command = readMessage(r)
	case framework.InputTick:
		in.Tick = r.Varint64()
		in.Elapsed = time.Duration(r.Varint64())
	case framework.InputTimer:
		in.Timer = r.Text()
	case framework.InputPresence:
		in.Player = framework.PlayerID(r.Varint32())
		in.Presence = framework.Presence(r.Uint8())
		if in.Presence == framework.Joined {
			in.Seat.Player = framework.Player{ID: in.Player, Name: r.Text(), IsAI: in.Player < 0}
			in.Seat.Private = r.Blob()
		}
	case framework.InputSignal:
		in.Signal = readMessage(r)
	case framework.InputEnd:
		in.Cause = r.Text()
	case framework.InputReply:
		in.Reply = ReadReply(r)
		in.Player = in.Reply.Ask.Player
	case framework.InputDrain:
		in.Remaining = time.Duration(r.Varint64())
	default:
		r.Fail(fmt.Errorf("input kind %d", uint8(in.Kind)))
	}
	return in
}

// WriteAsk writes an ask.
func WriteAsk(w *protocol.Writer, a *framework.Ask) {
	w.Uvarint64(a.Number)
	w.Varint32(int32(a.Player))
	writeMessage(w, a.Message)
}

// ReadAsk reads what WriteAsk wrote. Its payload aliases the reader's bytes.
func ReadAsk(r *protocol.Reader) framework.Ask {
	return framework.Ask{Number: r.Uvarint64(), Player: framework.PlayerID(r.Varint32()), Message: readMessage(r)}
}

// WriteReply writes a reply with its ask.
func WriteReply(w *protocol.Writer, reply *framework.Reply) {
	WriteAsk(w, &reply.Ask)
	w.Bool(reply.Refusal != nil)
	if reply.Refusal == nil {
		writeMessage(w, reply.Message)
		return
	}
	w.Varint32(reply.Refusal.Code)
	w.Text(reply.Refusal.Text)
}

// ReadReply reads what WriteReply wrote. Its payloads alias the reader's bytes.
func ReadReply(r *protocol.Reader) *framework.Reply {
	reply := &framework.Reply{Ask: ReadAsk(r)}
	if r.Bool() {
		reply.Refusal = &framework.Refusal{Code: r.Varint32(), Text: r.Text()}
	} else {
		reply.Message = readMessage(r)
	}
	return reply
}

func writeMessage(w *protocol.Writer, m framework.Message) {
	w.Uint16(m.Opcode)
	w.Blob(m.Payload)
}

func readMessage(r *protocol.Reader) framework.Message {
	return framework.Message{Opcode: r.Uint16(), Payload: r.Blob()}
}

// SameResult reports whether [WriteResult] would write the same bytes for a and b.
func SameResult(a, b *framework.Result) bool {
	return a.Reason == b.Reason && slices.Equal(a.Standings, b.Standings) && bytes.Equal(a.Data, b.Data)
}

// WriteResult writes a result as the frame that tells a client of it.
func WriteResult(w *protocol.Writer, result *framework.Result) {
	d := framework.Delivery{Kind: framework.DeliveryResult, Result: result}
	w.BlobFunc(d.AppendFrame)
}

// ReadResult reads what WriteResult wrote, and returns nil if r fails.
func ReadResult(r *protocol.Reader) *framework.Result {
	f, _, err := protocol.DecodeFrame(r.Blob())
	var d framework.Delivery
	if err == nil {
		d, err = framework.DecodeDelivery(f)
	}
	if err == nil && d.Result == nil {
		err = fmt.Errorf("a %v where a result belongs", d.Kind)
	}
	if err != nil {
		r.Fail(err)
	}
	return d.Result
}
