package protocol

import "fmt"

// The messages' Go codecs are written by hand, as they alias their input and this
// package imports nothing of ours. Those of the other languages come from their fields.
//go:generate go tool wiregen -js ../framework/client/js/messages.js -cs ../framework/client/csharp/Messages.cs -namespace Minigame.Client.Internal -internal

// Control is a message of channel 0. Each also has, on its pointer, a method
// Decode(data []byte) error, which ignores bytes after the last field.
type Control interface {
	// Opcode returns the opcode of the frame that carries the message.
	Opcode() uint16
	// Append appends the message, which is that frame's payload, to dst.
	Append(dst []byte) []byte
}

// AppendControl appends m to dst inside its frame.
func AppendControl[M Control](dst []byte, m M) []byte {
	op := m.Opcode()
	start := len(dst) + frameFixedSize
	return closeBlob(m.Append(append(dst, byte(ChannelFramework), byte(op), byte(op>>8), 0)), start)
}

// DecodeControl decodes a control frame to its message, as a value such as
// [Heartbeat], for a type switch. Byte fields alias the payload. A frame of
// another channel or an unknown opcode fails with [ErrUnknownOpcode].
func DecodeControl(f Frame) (Control, error) {
	decode := controlDecoder(f.Opcode)
	if f.Channel != ChannelFramework || decode == nil {
		return nil, fmt.Errorf("%w: %d on channel %d", ErrUnknownOpcode, f.Opcode, f.Channel)
	}
	return decode(f.Payload)
}

func controlDecoder(opcode uint16) func([]byte) (Control, error) {
	switch opcode {
	case OpHeartbeat:
		return decodeAs[Heartbeat]
	case OpMatchRequest:
		return decodeAs[MatchRequest]
	case OpMatchFound:
		return decodeAs[MatchFound]
	case OpGameInput:
		return decodeAs[GameInput]
	case OpSnapshot:
		return decodeAs[Snapshot]
	case OpRoomEnd:
		return decodeAs[RoomEnd]
	case OpError:
		return decodeAs[Error]
	case OpCommand:
		return decodeAs[Command]
	case OpAnswer:
		return decodeAs[Answer]
	case OpView:
		return decodeAs[View]
	case OpRoster:
		return decodeAs[Roster]
	case OpResult:
		return decodeAs[Result]
	}
	return sessionDecoder(opcode)
}

func decodeAs[M Control, P interface {
	*M
	Decode([]byte) error
}](data []byte) (Control, error) {
	var m M
	if err := P(&m).Decode(data); err != nil {
		return nil, err
	}
	return m, nil
}

// describe names the fields one by one, so that a field with a secret in it is
// printed only by decision.
func describe(m Control) string {
	switch m := m.(type) {
	case Heartbeat:
		return fmt.Sprintf("Heartbeat time=%dms", m.ClientTimeMs)
	case MatchRequest:
		return fmt.Sprintf("MatchRequest game=%.64q version=%d", m.GameID, m.Version) //minigame:allow only people read it
	case MatchFound:
		return fmt.Sprintf("MatchFound room=%.64q version=%d self=%d players=%s", m.RoomID, m.Version, m.Self, describePlayers(m.Players)) //minigame:allow only people read it
	case GameInput:
		return fmt.Sprintf("GameInput 0x%04x %s", m.GameOpcode, hexPrefix(m.Payload))
	case Snapshot:
		return fmt.Sprintf("Snapshot tick=%d state=%s", m.Tick, hexPrefix(m.State))
	case RoomEnd:
		return fmt.Sprintf("RoomEnd winner=%d result=%s", m.Winner, hexPrefix(m.Result))
	case Error:
		return fmt.Sprintf("Error code=%d message=%.200q", m.Code, m.Message) //minigame:allow only people read it
	case Command:
		return fmt.Sprintf("Command seq=%d call=%t 0x%04x %s", m.Seq, m.Call, m.GameOpcode, hexPrefix(m.Payload))
	case Answer:
		return fmt.Sprintf("Answer seq=%d refused=%t code=%d text=%.200q", m.Seq, m.Refused, m.Code, m.Text) //minigame:allow only people read it
	case View:
		return fmt.Sprintf("View tick=%d time=%v seq=%d state=%s", m.Tick, m.Time, m.Seq, hexPrefix(m.State))
	case Roster:
		return "Roster players=" + describePlayers(m.Players)
	case Result:
		return fmt.Sprintf("Result reason=%d standings=%d data=%s", m.Reason, len(m.Standings), hexPrefix(m.Data))
	}
	return describeSession(m)
}

func describePlayers(players []Player) string {
	const shown = 16
	text := []byte{'['}
	for i, p := range players[:min(len(players), shown)] {
		if i > 0 {
			text = append(text, ", "...)
		}
		text = fmt.Appendf(text, "%d %.64q", p.ID, p.Name) //minigame:allow only people read it
		if p.IsAI {
			text = append(text, " AI"...)
		}
	}
	if len(players) > shown {
		text = fmt.Appendf(text, "... %d players", len(players))
	}
	return string(text) + "]"
}
