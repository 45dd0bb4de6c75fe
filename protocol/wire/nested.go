package wire

import (
	"bytes"
	"fmt"

	"github.com/minigame/minigame/protocol"
)

var errTooDeep = fmt.Errorf("values nest more than %d deep", maxDepth)

// windowSize bounds how much of the input a short string keeps alive.
const windowSize = 128

// Claim reserves size bytes of the input for one more value, and reports whether the
// input has that many. If not, the Reader fails. A decoder calls it before it allocates.
func (r *Reader) Claim(size int) bool { return r.claim(int64(size)) }

func (r *Reader) claim(size int64) bool {
	if size > int64(min(len(r.data)-r.off, r.unclaimed)) {
		r.data = nil
		return false
	}
	r.unclaimed -= int(size)
	return true
}

// Optional reads whether a value of at least size bytes follows, and claims it.
func (r *Reader) Optional(size int) bool { return r.Bool() && r.Claim(size) }

// Elements reads a count of elements of at least size bytes each, and claims them.
// The result is safe to allocate for. A limit of 0 is none.
func (r *Reader) Elements(name string, size, limit int) int {
	n := r.Uvarint32()
	if limit > 0 && n > uint32(limit) {
		r.failLength(name, n, limit)
	}
	if !r.claim(int64(n) * int64(size)) {
		return 0
	}
	return int(n)
}

func (r *Reader) failLength(name string, n uint32, limit int) {
	r.fail(fmt.Errorf("%s has length %d, and may have %d", name, n, limit))
}

func (r *Reader) blob(name string, limit int) []byte {
	n := r.Uvarint32()
	if limit > 0 && n > uint32(limit) {
		r.failLength(name, n, limit)
	}
	return r.take(uint64(n))
}

// Bytes reads a blob of at most limit bytes into a new slice, which is nil when
// empty. A limit of 0 is none.
func (r *Reader) Bytes(name string, limit int) []byte {
	if b := r.blob(name, limit); len(b) > 0 {
		return bytes.Clone(b)
	}
	return nil
}

// String reads a text of at most limit bytes. A limit of 0 is none.
func (r *Reader) String(name string, limit int) string {
	// Most texts are short, and lie in the window already, with their length.
	if at := r.off - r.windowStart; uint(at) < uint(len(r.window)) && r.OK() {
		rest := r.window[at:]
		if n := int(rest[0]); n < 0x80 && n < len(rest) && (limit == 0 || n <= limit) {
			r.off += 1 + n
			return rest[1 : 1+n]
		}
	}
	b := r.blob(name, limit)
	if len(b) == 0 {
		return ""
	}
	start := r.off - len(b)
	if r.off > r.windowStart+len(r.window) {
		rest := r.data[start:]
		r.window, r.windowStart = string(rest[:min(max(len(b), windowSize), len(rest))]), start
	}
	return r.window[start-r.windowStart:][:len(b)]
}

// Nested reads a blob, and hands it to a type's own Decode or UnmarshalBinary
// method. The blob aliases the input.
func (r *Reader) Nested(name string, decode func(data []byte) error) {
	if data := r.blob(name, 0); r.OK() {
		r.Check(name, decode(data))
	}
}

// Check fails with err, prefixed with name, unless err is nil.
func (r *Reader) Check(name string, err error) {
	if err != nil {
		r.failWith(name, err)
	}
}

func (r *Reader) failWith(name string, err error) { r.fail(fmt.Errorf("%s: %w", name, err)) }

// Enter reports whether a value may nest one level deeper, and fails if not. After
// true, call [Reader.Leave].
func (r *Reader) Enter() bool {
	if r.depth == maxDepth {
		r.fail(errTooDeep)
		return false
	}
	r.depth++
	return true
}

// Leave undoes [Reader.Enter].
func (r *Reader) Leave() { r.depth-- }

// RepeatedKey fails because a map has a key twice.
func (r *Reader) RepeatedKey(name string) {
	if r.OK() {
		r.fail(fmt.Errorf("%s has a key twice", name))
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
