package delta

import (
	"encoding/binary"
	"math/bits"
)

const (
	// minCopy is how many unchanged bytes are cheaper as a copy than as empty masks.
	minCopy = 24
	// resyncThreshold is how many changed bytes in a group suggest that the cursor is out of step.
	resyncThreshold = 5
	// maxNearbyShift is how far either way a shift is tried before the index is used, and
	// matchWindow is how many bytes are compared for each candidate.
	maxNearbyShift = 24
	matchWindow    = 12
	// minGain is how many more bytes of the window must agree to pay for a move.
	minGain = 3
)

// Encoder makes deltas. Its zero value is ready. Between calls it keeps only buffers, so
// equal arguments always give equal bytes. It is not safe for concurrent use.
type Encoder struct {
	index index

	base, next   []byte
	out          []byte
	written      int // how much of next the operations so far make
	shift        int // the cursor in base minus the position in next
	searchesLeft int // calls of bestNearby, so that no input is much slower than another
}

// Append appends to dst a delta that turns base into next. It is at most 10 bytes longer than next.
// It panics if either has more than [MaxSize] bytes. A later release may encode the same
// pair differently.
func (e *Encoder) Append(dst, base, next []byte) []byte {
	if max(len(base), len(next)) > MaxSize {
		panic("delta: more than MaxSize bytes")
	}
	dst = binary.AppendVarint(dst, int64(len(next)-len(base)))
	e.base, e.next, e.out, e.written, e.shift = base, next, dst, 0, 0
	e.searchesLeft = 64 + len(next)/32
	e.index.reset()
	e.encode()
	if len(e.out)-len(dst) > len(next) {
		e.out, e.written = e.out[:len(dst)], 0
		e.literal(len(next))
	}
	dst, e.base, e.next, e.out = e.out, nil, nil, nil
	return dst
}

// encode goes through next in groups. What lies between e.written and at is to be patched.
func (e *Encoder) encode() {
	for at := 0; at < len(e.next); {
		same := commonPrefix(e.next[at:], e.baseFrom(at+e.shift))
		if same >= minCopy || at+same == len(e.next) && (same >= groupSize || at == e.written) {
			e.patch(at)
			at += same
			e.copy(at)
			continue
		}
		// The group that starts at the next change tells whether the cursor is still in step.
		change := at + same
		if change == len(e.next) {
			break
		}
		matches := e.matchCount(change, e.shift, groupSize)
		if size := min(groupSize, len(e.next)-change); size-matches < resyncThreshold && change+size+e.shift <= len(e.base) {
			at = change + e.changedLength(change, size)
			continue
		}
		at = e.resync(change)
	}
	e.patch(len(e.next))
}

// changedLength returns the length of a group up to its last change.
func (e *Encoder) changedLength(at, size int) int {
	for size > 1 && e.next[at+size-1] == e.base[at+size-1+e.shift] {
		size--
	}
	return size
}

// resync is called where next stops matching the base. It finds where they match again,
// writes what lies before that, and returns the position to continue from.
func (e *Encoder) resync(from int) int {
	for at, tries := from, 0; at < len(e.next); tries++ {
		size := min(matchWindow, len(e.next)-at)
		matches := e.matchCount(at, e.shift, size)
		shift, best := e.shift, matches+minGain-1
		if tries < matchWindow && e.searchesLeft > 0 { // beyond that, it is no small change
			e.searchesLeft--
			shift, best = e.bestNearby(at, size, best)
		}
		if 2*best <= size {
			shift = e.shift
		}
		if shift == e.shift && 2*matches < size {
			if found, ok := e.index.find(e.base, e.next[at:]); ok && e.matchCount(at, found-at, size) > max(best, size/2) {
				shift = found - at
			}
		}
		if shift != e.shift {
			for at > from && at+shift > 0 && e.next[at-1] == e.base[at-1+shift] {
				at--
			}
			e.flushChanged(from, at)
			e.move(shift)
			return e.pastFirstChange(at)
		}
		if 2*matches >= size && at+size+e.shift <= len(e.base) && at+e.shift >= 0 {
			if at-from > matchWindow {
				e.flushChanged(from, at)
			}
			return at + min(size, groupSize)
		}
		at += 1 + tries/4 // ever faster, so that noise takes little time
	}
	e.flushChanged(from, len(e.next))
	return len(e.next)
}

// pastFirstChange makes sure of progress after a move.
func (e *Encoder) pastFirstChange(at int) int {
	if commonPrefix(e.next[at:], e.baseFrom(at+e.shift)) == 0 {
		return at + 1
	}
	return at
}

// bestNearby returns the nearby shift with the most matching bytes, if that is more than
// least, or else the present one.
func (e *Encoder) bestNearby(at, size, least int) (shift, matches int) {
	shift, matches = e.shift, least
	for step := 1; step <= maxNearbyShift && matches < size-2; step++ {
		for _, candidate := range [...]int{e.shift + step, e.shift - step} {
			if n := e.matchCount(at, candidate, size); n > matches {
				shift, matches = candidate, n
			}
		}
	}
	return shift, matches
}

// matchCount counts how many of up to size bytes of next equal those of the base under a
// shift.
func (e *Encoder) matchCount(at, shift, size int) (count int) {
	a, b := e.next[at:min(at+size, len(e.next))], e.baseFrom(at+shift)
	for ; len(a) >= groupSize && len(b) >= groupSize; a, b = a[groupSize:], b[groupSize:] {
		count += groupSize - bits.OnesCount64(diffMask(a, b))
	}
	for i := range min(len(a), len(b)) {
		if a[i] == b[i] {
			count++
		}
	}
	return count
}

func (e *Encoder) baseFrom(cursor int) []byte {
	if cursor < 0 || cursor > len(e.base) {
		return nil
	}
	return e.base[cursor:]
}

// flushChanged writes next up to end, given that the part starting at from barely matches
// the base.
func (e *Encoder) flushChanged(from, end int) {
	if end-from > groupSize || end+e.shift > len(e.base) {
		e.patch(from)
		e.literal(end)
	} else {
		e.patch(end)
	}
}

// The operations below each write next up to end.

func (e *Encoder) op(kind, count int) {
	if kind != opMove && e.written+count == len(e.next) {
		count = 0
	}
	e.out = binary.AppendUvarint(e.out, uint64(count<<kindBits|kind))
}

func (e *Encoder) copy(end int) {
	if end > e.written {
		e.op(opCopy, end-e.written)
		e.written = end
	}
}

func (e *Encoder) literal(end int) {
	if end > e.written {
		e.op(opLiteral, end-e.written)
		e.out, e.written = append(e.out, e.next[e.written:end]...), end
	}
}

func (e *Encoder) move(shift int) {
	by := int64(shift - e.shift)
	e.op(opMove, int(by<<1^by>>63))
	e.shift = shift
}

func (e *Encoder) patch(end int) {
	if end == e.written {
		return
	}
	next, base := e.next[e.written:end], e.base[e.written+e.shift:]
	if commonPrefix(next, base) == len(next) {
		e.copy(end)
		return
	}
	e.op(opPatch, len(next))
	out := e.out
	for at := 0; at < len(next); at += groupSize {
		var mask uint8
		if at+groupSize <= len(next) {
			mask = uint8((diffMask(next[at:], base[at:]) >> 7) * 0x0102040810204080 >> 56) // gathers one bit of each byte
		} else {
			for i, b := range next[at:] {
				if b != base[at+i] {
					mask |= 1 << i
				}
			}
		}
		for out = append(out, mask); mask != 0; mask &= mask - 1 {
			out = append(out, next[at+bits.TrailingZeros8(mask)])
		}
	}
	e.out, e.written = out, end
}

// diffMask compares eight bytes, and returns the top bit of each that differs.
func diffMask(a, b []byte) uint64 {
	const low = 0x7f7f7f7f7f7f7f7f
	x := binary.LittleEndian.Uint64(a) ^ binary.LittleEndian.Uint64(b)
	return (x&low + low | x) &^ low
}

func commonPrefix(a, b []byte) int {
	n, i := min(len(a), len(b)), 0
	for ; i+8 <= n; i += 8 {
		if x := binary.LittleEndian.Uint64(a[i:]) ^ binary.LittleEndian.Uint64(b[i:]); x != 0 {
			return i + bits.TrailingZeros64(x)/8
		}
	}
	for i < n && a[i] == b[i] {
		i++
	}
	return i
}
