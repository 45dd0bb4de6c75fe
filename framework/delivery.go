package framework

import (
	"slices"
	"time"

	"github.com/minigame/minigame/protocol"
)

// DeliveryKind says what a [Delivery] holds. A client ignores kinds that it does
// not know.
type DeliveryKind uint8

// The kinds of delivery.
const (
	// DeliveryEvent is a game's own message, in Opcode and Payload.
	DeliveryEvent DeliveryKind = 1
	// DeliveryView is a view, in Payload, with Tick, Time and Seq. It includes
	// every event delivered before it, and none after.
	DeliveryView DeliveryKind = 2
	// DeliveryAnswer answers the command numbered Seq, with Refusal. Every call
	// gets one, and any other command only if it is refused.
	DeliveryAnswer DeliveryKind = 3
	// DeliveryRoster lists the Players anew, after someone has joined late.
	DeliveryRoster DeliveryKind = 4
	// DeliveryResult is the last delivery, with Result. A [Client] gets it as OnExit.
	DeliveryResult DeliveryKind = 5
	// DeliveryDismissal says why the seat has ended, with Dismissal. A result with
	// the reason EndExited follows. A [Client] gets it in the result of OnExit.
	DeliveryDismissal DeliveryKind = 6
	// DeliveryStandIns says for which people a bot is playing, with StandIns. It comes from
	// a host and not from a [Match], so it is in no recording, and bots never get it.
	DeliveryStandIns DeliveryKind = 7
)

// String returns the kind's name, such as "view".
func (k DeliveryKind) String() string {
	return enumName(k, "", "event", "view", "answer", "roster", "result", "dismissal", "stand-ins")
}

// Delivery is one thing that a match tells one viewer. Fields that do not
// belong to its Kind are zero.
type Delivery struct {
	_    struct{}
	Kind DeliveryKind
	// Seq is the command that an answer is for, or the last of the viewer's
	// commands that a view includes, accepted or not.
	Seq uint32
	Message
	Tick      int64
	Time      time.Duration
	Refusal   *Refusal // nil when the command was accepted
	Players   []Player
	Result    *Result
	Dismissal *Dismissal
	StandIns  *StandIns
}

// StandIns lists the people whose seats a bot is playing, and names one who has just returned.
type StandIns = protocol.StandIns

// Output is a delivery and its recipient.
type Output struct {
	To PlayerID // 0 for the spectators
	Delivery
}

// Clone returns d with a payload of its own, to keep past the next step or
// frame. Its other fields are never reused.
func (d Delivery) Clone() Delivery {
	d.Payload = slices.Clone(d.Payload)
	return d
}

// AppendFrame appends d to dst as one frame, which [DecodeDelivery] reads.
func (d *Delivery) AppendFrame(dst []byte) []byte {
	switch d.Kind {
	case DeliveryEvent:
		return appendGameFrame(dst, d.Opcode, d.Payload)
	case DeliveryView:
		return protocol.AppendControl(dst, protocol.View{Tick: d.Tick, Time: d.Time, Seq: d.Seq, State: d.Payload})
	case DeliveryAnswer:
		answer := protocol.Answer{Seq: d.Seq}
		if r := d.Refusal; r != nil {
			answer.Refused, answer.Code, answer.Text = true, r.Code, r.Text
		}
		return protocol.AppendControl(dst, answer)
	case DeliveryRoster:
		return protocol.AppendControl(dst, protocol.Roster{Players: d.Players})
	case DeliveryResult:
		return protocol.AppendControl(dst, d.Result.message())
	case DeliveryDismissal:
		why := d.Dismissal
		return protocol.AppendControl(dst, protocol.Dismissed{Player: why.Player, Reason: uint8(why.Reason), Code: why.Code, Text: why.Text})
	case DeliveryStandIns:
		return protocol.AppendControl(dst, *d.StandIns)
	}
	return dst
}

func appendGameFrame(dst []byte, opcode uint16, payload []byte) []byte {
	return protocol.AppendFrame(dst, protocol.Frame{Channel: protocol.ChannelGame, Opcode: opcode, Payload: payload})
}

// DecodeDelivery reads a frame that [Delivery.AppendFrame] wrote. Payload
// aliases the frame's. Any other frame fails with protocol.ErrUnknownOpcode.
func DecodeDelivery(f protocol.Frame) (Delivery, error) {
	if f.Channel == protocol.ChannelGame {
		return Delivery{Kind: DeliveryEvent, Message: Message{Opcode: f.Opcode, Payload: f.Payload}}, nil
	}
	if f.Channel != protocol.ChannelFramework {
		return Delivery{}, protocol.ErrUnknownOpcode
	}
	var d Delivery
	var err error
	switch f.Opcode {
	case protocol.OpView:
		var m protocol.View
		err = m.Decode(f.Payload)
		d = Delivery{Kind: DeliveryView, Tick: m.Tick, Time: m.Time, Seq: m.Seq, Message: Message{Payload: m.State}}
	case protocol.OpAnswer:
		var m protocol.Answer
		err = m.Decode(f.Payload)
		d = (Delivery{Kind: DeliveryAnswer, Seq: m.Seq})
		if m.Refused {
			d.Refusal = &Refusal{Code: m.Code, Text: m.Text}
		}
	case protocol.OpRoster:
		var m protocol.Roster
		err = m.Decode(f.Payload)
		d = Delivery{Kind: DeliveryRoster, Players: m.Players}
	case protocol.OpResult:
		d.Kind = DeliveryResult
		d.Result, err = decodeResult(f.Payload)
	case protocol.OpDismissed:
		var m protocol.Dismissed
		err = m.Decode(f.Payload)
		d = Delivery{Kind: DeliveryDismissal, Dismissal: &Dismissal{Player: m.Player, Reason: SeatEnd(m.Reason), Code: m.Code, Text: m.Text}}
	case protocol.OpStandIns:
		d = Delivery{Kind: DeliveryStandIns, StandIns: new(StandIns)}
		err = d.StandIns.Decode(f.Payload)
	default:
		err = protocol.ErrUnknownOpcode
	}
	if err != nil {
		return Delivery{}, err
	}
	return d, nil
}

// DecodeCommand reads a frame from a client as a command, for the caller to add
// the Player: a frame on channel 1, a GameInput, or a numbered Command. The
// payload aliases the frame's. Any other frame fails with
// protocol.ErrUnknownOpcode.
func DecodeCommand(f protocol.Frame) (Input[Message], error) {
	var m protocol.Command
	var err error
	switch {
	case f.Channel == protocol.ChannelGame:
		m.GameOpcode, m.Payload = f.Opcode, f.Payload
	case f.Channel == protocol.ChannelFramework && f.Opcode == protocol.OpGameInput:
		var wrapped protocol.GameInput
		err = wrapped.Decode(f.Payload)
		m.GameOpcode, m.Payload = wrapped.GameOpcode, wrapped.Payload
	case f.Channel == protocol.ChannelFramework && f.Opcode == protocol.OpCommand:
		err = m.Decode(f.Payload)
	default:
		err = protocol.ErrUnknownOpcode
	}
	if err != nil {
		return Input[Message]{}, err
	}
	return Input[Message]{Kind: InputCommand, Seq: m.Seq, Call: m.Call, Command: Message{Opcode: m.GameOpcode, Payload: m.Payload}}, nil
}
