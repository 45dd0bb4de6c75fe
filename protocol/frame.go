package protocol

import "fmt"

// Channel says who defines a frame's opcode. Channels other than the two named
// here decode too; the receiver decides what they mean.
type Channel uint8

// The channels in use.
const (
	ChannelFramework Channel = 0 // control messages
	ChannelGame      Channel = 1 // a game's own messages
)

// Frame is one message on the wire. It delimits itself, so frames can follow
// each other in a buffer or a stream.
type Frame struct {
	Channel Channel
	Opcode  uint16
	Payload []byte
}

// frameFixedSize covers the channel and the opcode, which precede the length.
const frameFixedSize = 3

// AppendFrame appends f to dst.
func AppendFrame(dst []byte, f Frame) []byte {
	dst = append(dst, byte(f.Channel), byte(f.Opcode), byte(f.Opcode>>8))
	return append(appendLength(dst, len(f.Payload)), f.Payload...)
}

// DecodeFrame decodes the frame at the start of data and returns the number of
// bytes that it used. The payload aliases data.
func DecodeFrame(data []byte) (f Frame, n int, err error) {
	r := NewReader(data)
	f.Channel = Channel(r.Uint8())
	f.Opcode = r.Uint16()
	f.Payload = r.Blob()
	if r.err != nil {
		return Frame{}, 0, r.err
	}
	return f, r.off, nil
}

// printedBytes is how much of a byte string String shows.
const printedBytes = 32

// String describes f on one line for a log: a control message by its name and
// fields, anything else in hex. Text is quoted, long fields are cut, and
// credentials and tokens are left out.
func (f Frame) String() string {
	if m, err := DecodeControl(f); err == nil {
		return describe(m)
	} else if f.Channel == ChannelFramework && controlDecoder(f.Opcode) != nil {
		return fmt.Sprintf("control 0x%04x: %v", f.Opcode, err)
	}
	if f.Channel == ChannelGame {
		return fmt.Sprintf("game 0x%04x %s", f.Opcode, hexPrefix(f.Payload))
	}
	return fmt.Sprintf("channel %d 0x%04x %s", f.Channel, f.Opcode, hexPrefix(f.Payload))
}

func hexPrefix(b []byte) string {
	if len(b) > printedBytes {
		return fmt.Sprintf("[%x... %d bytes]", b[:printedBytes], len(b))
	}
	return fmt.Sprintf("[%x]", b)
}
