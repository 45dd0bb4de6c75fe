package rpc

import (
	"bufio"
	"errors"
	"io"
	"slices"
)

// PacketReader reads packets from a stream, however it is cut into chunks. It
// may read ahead, and is not safe for concurrent use.
type PacketReader struct {
	r      *bufio.Reader
	buf    []byte
	offset int64
	err    error
}

// NewPacketReader returns a reader of the packets in r.
func NewPacketReader(r io.Reader) *PacketReader {
	return &PacketReader{r: bufio.NewReader(r)}
}

// Next returns the next packet, whose Body is valid until the next call.
//
// It returns [io.EOF] only between packets. Otherwise it fails as
// [DecodePacket] does, with offsets from the start of the stream, or with the
// stream's own error. An error sticks.
func (pr *PacketReader) Next() (Packet, error) {
	pr.buf = pr.buf[:0]
	for pr.err == nil {
		var size int
		if size, pr.err = packetSize(pr.buf, pr.offset); pr.err != nil {
			break
		}
		if size == len(pr.buf) {
			pr.offset += int64(size)
			return parsePacket(slices.Clip(pr.buf)), nil
		}
		pr.err = pr.fill(size)
	}
	return Packet{}, pr.err
}

// fill reads towards a buffer of size bytes. It may return with fewer, so that
// a wrong magic is refused without waiting for another byte.
func (pr *PacketReader) fill(size int) error {
	have := len(pr.buf)
	pr.buf = slices.Grow(pr.buf, size-have)
	n, err := io.ReadAtLeast(pr.r, pr.buf[have:size], 1)
	pr.buf = pr.buf[:have+n]
	switch {
	case !errors.Is(err, io.EOF):
		return err
	case have == 0:
		return io.EOF
	default:
		return truncated(pr.offset+int64(have), size-have)
	}
}
