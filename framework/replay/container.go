package replay

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/internal/preamble"
)

var (
	// ErrIncomplete is matched when a recording stops before its result: the
	// match is still running, or the file was cut off. All before that is sound.
	ErrIncomplete = errors.New("incomplete")
	// ErrCorrupt is matched when a recording's bytes are not what was written,
	// or the file is no recording.
	ErrCorrupt = errors.New("corrupt")
)

// The magic's line endings and end-of-file mark show damage by a text transfer.
const magic = "MGREC\r\n\x1a"

var format = preamble.Format{Magic: magic, Latest: 1, Wide: true, Malformed: ErrCorrupt, Newer: framework.ErrNewerFormat}

const (
	preambleSize = len(magic) + 2 + checksumSize

	// An entry is a head (kind, body length, check of those two), the body, and
	// the body's checksum. With its own check, a damaged length cannot pass for a
	// file that was cut off.
	headSize     = 1 + 4 + 2
	checksumSize = 4
	// maxBodySize is above the largest state and step that a match allows.
	maxBodySize = 128 << 20

	kindHeader RecordKind = 0x48
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func checksum(data []byte) uint32 { return crc32.Checksum(data, castagnoli) }

func appendPreamble(dst []byte) []byte {
	start := len(dst)
	dst = format.Append(dst, format.Latest)
	return binary.LittleEndian.AppendUint32(dst, checksum(dst[start:]))
}

// openEntry leaves room for a head. The caller appends the body and calls
// closeEntry with start.
func openEntry(dst []byte, kind RecordKind) (buf []byte, start int) {
	return append(dst, byte(kind), 0, 0, 0, 0, 0, 0), len(dst)
}

func closeEntry(buf []byte, start int) ([]byte, error) {
	head, body := buf[start:start+headSize], buf[start+headSize:]
	if len(body) > maxBodySize {
		return buf[:start], fmt.Errorf("%w: a record of %d bytes, limit %d", framework.ErrLimit, len(body), maxBodySize)
	}
	binary.LittleEndian.PutUint32(head[1:], uint32(len(body)))
	binary.LittleEndian.PutUint16(head[5:], uint16(checksum(head[:5])))
	return binary.LittleEndian.AppendUint32(buf, checksum(body)), nil
}

// entryReader reads the checksummed entries of a recording.
type entryReader struct {
	src    *bufio.Reader
	offset int64 // of the next entry
	buf    []byte
}

const readBufferSize = 32 << 10

func (e *entryReader) readPreamble() (version uint16, err error) {
	got, err := e.src.Peek(preambleSize)
	if n := min(len(got), len(magic)); string(got[:n]) != magic[:n] {
		return 0, e.corrupt(errors.New("this is no recording, or its first bytes are damaged"))
	}
	if len(got) == 0 && errors.Is(err, io.EOF) {
		return 0, fmt.Errorf("%w: the file is empty", ErrIncomplete)
	}
	if err != nil {
		return 0, e.readError(err)
	}
	// The checksum comes first, so that a damaged version does not pass for a newer one.
	head, sum := got[:format.Size()], got[format.Size():]
	read, _, err := format.Read(head)
	switch {
	case checksum(head) != binary.LittleEndian.Uint32(sum) || errors.Is(err, ErrCorrupt):
		return 0, e.corrupt(errors.New("the format version is damaged"))
	case err != nil:
		return 0, fmt.Errorf("recording %w", err)
	}
	return uint16(read), e.discard(preambleSize)
}

// peek returns the kind of the next entry, and its whole size.
func (e *entryReader) peek() (RecordKind, int, error) {
	head, err := e.src.Peek(headSize)
	if err != nil {
		return 0, 0, e.readError(err)
	}
	size := binary.LittleEndian.Uint32(head[1:])
	switch {
	case uint16(checksum(head[:5])) != binary.LittleEndian.Uint16(head[5:]):
		return 0, 0, e.corrupt(errors.New("a record's kind or length is damaged"))
	case size > maxBodySize:
		return 0, 0, e.corrupt(fmt.Errorf("a record of %d bytes, limit %d", size, maxBodySize))
	}
	return RecordKind(head[0]), headSize + int(size) + checksumSize, nil
}

// next returns the next entry's body, which is valid until the next call.
func (e *entryReader) next() (RecordKind, []byte, error) {
	kind, size, err := e.peek()
	if err != nil {
		return 0, nil, err
	}
	// The buffer grows with the bytes that arrive, not with the length claimed.
	for e.buf = e.buf[:0]; len(e.buf) < size; {
		have := len(e.buf)
		n := min(size-have, max(have, readBufferSize))
		e.buf = slices.Grow(e.buf, n)[:have+n]
		if _, err := io.ReadFull(e.src, e.buf[have:]); err != nil {
			return 0, nil, e.readError(err)
		}
	}
	body, sum := e.buf[headSize:size-checksumSize], e.buf[size-checksumSize:]
	if checksum(body) != binary.LittleEndian.Uint32(sum) {
		return 0, nil, e.corrupt(errors.New("a record's checksum is wrong"))
	}
	e.offset += int64(size)
	return kind, body, nil
}

func (e *entryReader) discard(n int) error {
	if _, err := e.src.Discard(n); err != nil {
		return e.readError(err)
	}
	e.offset += int64(n)
	return nil
}

// expectEnd checks that nothing follows the result.
func (e *entryReader) expectEnd() error {
	switch _, err := e.src.Peek(1); {
	case err == nil:
		return e.corrupt(errors.New("bytes follow the result"))
	case errors.Is(err, io.EOF):
		return nil
	default:
		return err
	}
}

func (e *entryReader) readError(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%w: it stops before the result, and is whole up to byte %d", ErrIncomplete, e.offset)
	}
	return fmt.Errorf("reading a recording at byte %d: %w", e.offset, err)
}

func (e *entryReader) corrupt(cause error) error { return corruptAt(e.offset, cause) }

func corruptAt(offset int64, cause error) error {
	return fmt.Errorf("%w at byte %d: %w", ErrCorrupt, offset, cause)
}
