package wire

import (
	"bytes"
	"fmt"
	"io"
	"math"

	"github.com/minigame/minigame/protocol"
)

var errTooDeep = fmt.Errorf("values nest more than %d deep", MaxDepth)

// Reader adds to protocol's Reader the limits that nested values need. Nothing
// that it returns aliases the input, but through the embedded Reader. It is not
// safe for concurrent use.
//
// Where a method takes a name, that is the field's, for the text of a failure.
type Reader struct {
	protocol.Reader
	data []byte
	// claimed is the least that the elements allocated so far take of data. Checking
	// each count against the remaining bytes alone would let every level of a tree
	// claim the same bytes again.
	claimed int
	depth   int
	// window is a copy of the input that ends at offset windowEnd. It backs the strings
	// within it, which spares each an allocation.
	window    string
	windowEnd int
}

// windowSize bounds how much of the input a short string keeps alive.
const windowSize = 256

// NewReader returns a Reader at the start of data.
func NewReader(data []byte) *Reader {
	return &Reader{Reader: *protocol.NewReader(data), data: data}
}

// Float64 reads eight bytes as IEEE 754 bits, which it keeps exactly.
func (r *Reader) Float64() float64 { return math.Float64frombits(r.Uint64()) }

// Claim reports whether the input can back one more value of at least size bytes,
// and fails if not. A decoder asks before it allocates.
func (r *Reader) Claim(size int) bool { return r.claim(uint64(size)) }

func (r *Reader) claim(size uint64) bool {
	if free := min(r.Remaining(), len(r.data)-r.claimed); size > uint64(free) {
		r.failClaim(size, free)
		return false
	}
	r.claimed += int(size)
	return true
}

func (r *Reader) failClaim(size uint64, free int) {
	if r.Err() == nil {
		r.Fail(fmt.Errorf("need %d bytes, have %d: %w", size, free, io.ErrUnexpectedEOF))
	}
}

// Optional reads whether a value of at least size bytes follows, and claims it.
func (r *Reader) Optional(size int) bool { return r.Bool() && r.claim(uint64(size)) }

// Elements reads a count of elements of at least size bytes each, and claims them.
// The result is safe to allocate for. A limit of 0 is none.
func (r *Reader) Elements(name string, size, limit int) int {
	n := uint64(r.Uvarint32())
	if limit > 0 && n > uint64(limit) {
		r.failLength(name, n, limit)
		return 0
	}
	if !r.claim(n * uint64(size)) {
		return 0
	}
	return int(n)
}

func (r *Reader) failLength(name string, n uint64, limit int) {
	r.Fail(fmt.Errorf("%s has length %d, and may have %d", name, n, limit))
}

// Bytes reads a blob of at most limit bytes into a new slice, which is nil when
// empty. A limit of 0 is none.
func (r *Reader) Bytes(name string, limit int) []byte {
	return bytes.Clone(r.blob(name, limit))
}

// String reads a text of at most limit bytes. A limit of 0 is none.
func (r *Reader) String(name string, limit int) string {
	n := len(r.blob(name, limit))
	if n == 0 {
		return ""
	}
	end := r.Offset()
	if end > r.windowEnd {
		r.window = string(r.data[end-n:][:n+min(max(windowSize-n, 0), r.Remaining())])
		r.windowEnd = end - n + len(r.window)
	}
	return r.window[len(r.window)-(r.windowEnd-end)-n:][:n]
}

func (r *Reader) blob(name string, limit int) []byte {
	b := r.Blob()
	if limit > 0 && len(b) > limit {
		r.failLength(name, uint64(len(b)), limit)
		return nil
	}
	return b
}

// Nested reads a blob, and hands it to a type's own Decode or UnmarshalBinary
// method. The blob aliases the input.
func (r *Reader) Nested(name string, decode func(data []byte) error) {
	if data := r.Blob(); r.Err() == nil {
		r.Check(name, decode(data))
	}
}

// Check fails with err, unless that is nil.
func (r *Reader) Check(name string, err error) {
	if err != nil {
		r.failWith(name, err)
	}
}

func (r *Reader) failWith(name string, err error) { r.Fail(fmt.Errorf("%s: %w", name, err)) }

// Enter reports whether a value may nest one level deeper, and fails if not. After
// true, call [Reader.Leave].
func (r *Reader) Enter() bool {
	if r.depth == MaxDepth {
		r.Fail(errTooDeep)
		return false
	}
	r.depth++
	return true
}

// Leave undoes [Reader.Enter].
func (r *Reader) Leave() { r.depth-- }

// RepeatedKey fails because a map has a key twice.
func (r *Reader) RepeatedKey(name string) {
	if r.Err() == nil {
		r.Fail(fmt.Errorf("%s has a key twice", name))
	}
}

// Malformed returns an error that matches both cause and protocol.ErrMalformed, or
// nil if cause is nil.
func Malformed(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", protocol.ErrMalformed, cause)
}

// UnknownOpcode returns the error for a command or an event, as kind says, that the
// game does not declare.
func UnknownOpcode(kind string, opcode uint16) error {
	return Malformed(fmt.Errorf("%w: there is no %s %d", ErrUnknownOpcode, kind, opcode))
}
