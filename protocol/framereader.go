package protocol

import (
	"errors"
	"fmt"
	"io"
)

const (
	// firstBufferSize is small because a server holds one reader per connection.
	firstBufferSize = 512
	// maxEmptyReads bounds the patience for a source that returns (0, nil).
	maxEmptyReads = 100
)

// FrameReader reads frames from a stream, however the stream is chunked. It
// buffers, and its buffer grows with the bytes that arrive, never with the
// length that a frame claims. It is not safe for concurrent use.
type FrameReader struct {
	src        io.Reader
	maxPayload uint64
	buf        []byte // buf[start:] is read but not yet returned
	start      int
	offset     int64 // of buf[start] in the stream
	srcErr     error
	err        error
}

// NewFrameReader returns a FrameReader that refuses a payload of more than
// maxPayload bytes as soon as it has read the frame's header.
func NewFrameReader(r io.Reader, maxPayload int) *FrameReader {
	return &FrameReader{src: r, maxPayload: uint64(max(maxPayload, 0))}
}

// Next returns the next frame, whose payload is valid until the next call. It
// returns [io.EOF] only between frames; a stream that ends inside one is
// malformed. Other errors of the stream are returned as they are. An error
// sticks.
func (fr *FrameReader) Next() (Frame, error) {
	for fr.err == nil {
		data := fr.buf[fr.start:]
		whole, cause := fr.startsWithFrame(data)
		switch {
		case cause != nil:
			fr.err = &decodeError{offset: fr.offset + frameFixedSize, cause: cause}
		case whole:
			f, n, err := DecodeFrame(data)
			fr.start += n
			fr.offset += int64(n)
			return f, err
		case fr.srcErr == nil:
			fr.fill()
		case errors.Is(fr.srcErr, io.EOF) && len(data) > 0:
			fr.err = &decodeError{offset: fr.offset + int64(len(data)), cause: io.ErrUnexpectedEOF}
		default:
			fr.err = fr.srcErr
		}
	}
	return Frame{}, fr.err
}

func (fr *FrameReader) startsWithFrame(data []byte) (bool, error) {
	if len(data) <= frameFixedSize {
		return false, nil
	}
	size, n := uvarint32(data[frameFixedSize:])
	if n < 0 {
		return false, errVarintRange
	}
	if uint64(size) > fr.maxPayload {
		return false, fmt.Errorf("%w: payload of %d bytes, limit %d", ErrFrameTooLarge, size, fr.maxPayload)
	}
	return n > 0 && uint64(len(data)-frameFixedSize-n) >= uint64(size), nil
}

func (fr *FrameReader) fill() {
	if fr.start > 0 {
		fr.buf = fr.buf[:copy(fr.buf, fr.buf[fr.start:])]
		fr.start = 0
	}
	if len(fr.buf) == cap(fr.buf) {
		fr.buf = append(make([]byte, 0, max(2*len(fr.buf), firstBufferSize)), fr.buf...)
	}
	for range maxEmptyReads {
		n, err := fr.src.Read(fr.buf[len(fr.buf):cap(fr.buf)])
		fr.buf, fr.srcErr = fr.buf[:len(fr.buf)+n], err
		if n > 0 || err != nil {
			return
		}
	}
	fr.srcErr = io.ErrNoProgress
}
