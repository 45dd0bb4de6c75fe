package ws

import (
	"bufio"
	"encoding/binary"
	"math"
	"net"
	"sync"
)

// The first byte of a whole message, and the marks of a long length (RFC 6455, 5.2).
const (
	binaryMessage = 0x82
	closeMessage  = 0x88
	length16      = 126
	length64      = 127
)

// sendBuffers join a header to its payload, for one system call.
var sendBuffers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 16<<10) }}

// sender is the writing half of an accepted socket. A server's messages are not
// masked, so each is only a header and its bytes. Sending them past the library
// saves its three locks and a buffer for each connection, which were a tenth of a
// busy host's work and of its memory.
type sender struct {
	mu      sync.Mutex
	raw     net.Conn
	closing bool // no message may follow a close
}

// Write takes one control frame from the library.
func (s *sender) Write(frame []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closing = s.closing || len(frame) > 0 && frame[0] == closeMessage
	return s.raw.Write(frame)
}

func (s *sender) send(message []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closing {
		return net.ErrClosed
	}
	w := sendBuffers.Get().(*bufio.Writer)
	defer sendBuffers.Put(w)
	defer w.Reset(nil)
	w.Reset(s.raw)
	_, _ = w.Write(appendHeader(w.AvailableBuffer(), len(message))) // Flush reports any error
	_, _ = w.Write(message)
	return w.Flush()
}

func appendHeader(dst []byte, length int) []byte {
	switch {
	case length < length16:
		return append(dst, binaryMessage, byte(length))
	case length <= math.MaxUint16:
		return binary.BigEndian.AppendUint16(append(dst, binaryMessage, length16), uint16(length))
	}
	return binary.BigEndian.AppendUint64(append(dst, binaryMessage, length64), uint64(length))
}
