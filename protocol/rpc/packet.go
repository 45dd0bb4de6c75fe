package rpc

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/minigame/minigame/protocol"
)

// MaxBody is the longest body in bytes, counted as sent: after compression and
// encryption.
const MaxBody = math.MaxUint16

// ErrTooLarge matches the error for a body over [MaxBody] as sent, or over
// [Options.MaxInflated] before compression.
var ErrTooLarge = errors.New("rpc: body too large")

const (
	magic = 1

	typeShift      = 6
	flagCompressed = 0x20
	flagEncrypted  = 0x10
	flagsReserved  = 0x0f

	prefixSize = 2 // magic and flags, which settle the size of the header
)

// Type is the kind of a packet.
type Type uint8

// The kinds of packet, numbered as on the wire.
const (
	Heartbeat Type = 0
	Request   Type = 1
	Response  Type = 2
	Push      Type = 3
)

// String returns the kind in lower case, such as "request".
func (t Type) String() string {
	if t > Push {
		return fmt.Sprintf("Type(%d)", uint8(t))
	}
	return [...]string{"heartbeat", "request", "response", "push"}[t]
}

func (t Type) hasSeq() bool { return t == Request || t == Response }

func (t Type) headerSize() int {
	return [...]int{Heartbeat: prefixSize, Request: 12, Response: 12, Push: 8}[t]
}

// Packet is one unit on the wire. The zero Packet is a heartbeat.
type Packet struct {
	Type Type
	// Compressed and Encrypted say what was done to Body, in that order.
	Compressed, Encrypted bool
	// Seq pairs a response with its request, and is zero in other packets.
	// ProtoID names the type of Body.
	Seq, ProtoID uint32
	// Body is the body as sent. Nil and empty are the same.
	Body []byte
}

func (p Packet) flags() byte {
	flags := byte(p.Type) << typeShift
	if p.Compressed {
		flags |= flagCompressed
	}
	if p.Encrypted {
		flags |= flagEncrypted
	}
	return flags
}

// AppendPacket appends p to dst. It returns dst unchanged, and an error, if p
// holds something that its Type has no room for: a body over [MaxBody]
// ([ErrTooLarge]), or a Seq in a push or anything in a heartbeat
// ([protocol.ErrMalformed]).
func AppendPacket(dst []byte, p Packet) ([]byte, error) {
	switch {
	case p.Type > Push:
		return dst, malformed("unknown packet type %d", p.Type)
	case p.Type == Heartbeat && (p.flags() != 0 || p.ProtoID != 0 || len(p.Body) != 0):
		return dst, malformed("a heartbeat has no flags, proto id or body")
	case !p.Type.hasSeq() && p.Seq != 0:
		return dst, malformed("a %v has no seq", p.Type)
	case len(p.Body) > MaxBody:
		return dst, tooLarge(len(p.Body), MaxBody)
	}
	dst = append(dst, magic, p.flags())
	if p.Type == Heartbeat {
		return dst, nil
	}
	if p.Type.hasSeq() {
		dst = binary.BigEndian.AppendUint32(dst, p.Seq)
	}
	dst = binary.BigEndian.AppendUint32(dst, p.ProtoID)
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(p.Body)))
	return append(dst, p.Body...), nil
}

// DecodePacket decodes the packet at the start of data, which took n bytes.
// Body aliases data, with its capacity clipped.
//
// Every error matches [protocol.ErrMalformed], and gives the offset and the
// cause. If more bytes could still complete the packet, it matches
// [io.ErrUnexpectedEOF] as well.
func DecodePacket(data []byte) (p Packet, n int, err error) {
	n, err = packetSize(data, 0)
	if err != nil {
		return Packet{}, 0, err
	}
	if len(data) < n {
		return Packet{}, 0, truncated(int64(len(data)), n-len(data))
	}
	return parsePacket(data[:n:n]), n, nil
}

// packetSize checks the start of a packet, which lies at offset in its stream,
// and returns its size as far as data tells. The size is final once data is
// that long.
func packetSize(data []byte, offset int64) (int, error) {
	if len(data) > 0 && data[0] != magic {
		return 0, malformedAt(offset, "the magic is 0x%02x, not 0x%02x", data[0], magic)
	}
	if len(data) < prefixSize {
		return prefixSize, nil
	}
	flags := data[1]
	kind := Type(flags >> typeShift)
	size := kind.headerSize()
	switch {
	case flags&flagsReserved != 0:
		return 0, malformedAt(offset+1, "flags 0x%02x set reserved bits", flags)
	case kind == Heartbeat && flags != 0:
		return 0, malformedAt(offset+1, "a heartbeat has flags 0x%02x", flags)
	case kind == Heartbeat || len(data) < size:
		return size, nil
	}
	return size + int(binary.BigEndian.Uint16(data[size-2:])), nil
}

// parsePacket reads exactly one packet that packetSize has accepted.
func parsePacket(data []byte) Packet {
	flags, rest := data[1], data[prefixSize:]
	p := Packet{
		Type:       Type(flags >> typeShift),
		Compressed: flags&flagCompressed != 0,
		Encrypted:  flags&flagEncrypted != 0,
	}
	if p.Type.hasSeq() {
		p.Seq, rest = binary.BigEndian.Uint32(rest), rest[4:]
	}
	if p.Type != Heartbeat {
		p.ProtoID = binary.BigEndian.Uint32(rest)
	}
	if body := data[p.Type.headerSize():]; len(body) > 0 {
		p.Body = body
	}
	return p
}

func malformed(format string, args ...any) error {
	return fmt.Errorf("%w: %w", protocol.ErrMalformed, fmt.Errorf(format, args...))
}

func malformedAt(offset int64, format string, args ...any) error {
	return fmt.Errorf("%w at offset %d: %w", protocol.ErrMalformed, offset, fmt.Errorf(format, args...))
}

func truncated(offset int64, missing int) error {
	return malformedAt(offset, "the packet lacks %d or more bytes: %w", missing, io.ErrUnexpectedEOF)
}

func tooLarge(size, limit int) error {
	return fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, size, limit)
}
