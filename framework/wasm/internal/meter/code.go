package meter

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/minigame/minigame/protocol"
)

// One unit of fuel pays for running 2^bytesPerFuelLog bytes of code once, or for
// filling or copying as many bytes of memory.
const (
	fuelPerCheckpoint = 1 << 16
	bytesPerFuelLog   = 8
)

// longFunction is the size in bytes above which a function is charged after each
// call too. Otherwise a deep recursion could pay on its way down, and then run
// the rest of every frame with no checkpoint.
const longFunction = 4 << 10

const (
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opElse         = 0x05
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opCall         = 0x10
	opCallIndirect = 0x11
	opTypedSelect  = 0x1c
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opMemoryGrow   = 0x40
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opI32LessThan  = 0x48
	opI32Sub       = 0x6b
	opI32ShiftDown = 0x76
	opRefNull      = 0xd0
	opRefFunc      = 0xd2
	opPrefix       = 0xfc

	prefixedMemoryInit = 8
	prefixedDataDrop   = 9
	prefixedMemoryCopy = 10
	prefixedMemoryFill = 11
	prefixedElemDrop   = 13
	prefixedTableSize  = 16

	typeNone = 0x40
	typeI32  = 0x7f
)

// effect is what an instruction means for the meter.
type effect uint8

const (
	plain effect = iota
	loops        // the code after it may run again
	skips        // it may skip the code after it
	calls        // it runs another function
	bulk         // it takes time in proportion to the number on top of the stack
)

// rewriter meters function bodies. Between two charges no instruction runs
// twice, so a charge in proportion to the function's size covers the work.
type rewriter struct {
	ownGlobals uint32
	getFuel    []byte
	deductFuel []byte // takes the fuel and a cost off the stack, and calls out if it is spent
	chargeBulk []byte
}

func newRewriter(ownGlobals, checkpoint uint32) *rewriter {
	with := func(dst []byte, op uint8, index uint32) []byte {
		return binary.AppendUvarint(append(dst, op), uint64(index))
	}
	fuel, scratch := ownGlobals, ownGlobals+1
	w := &rewriter{ownGlobals: ownGlobals, getFuel: with(nil, opGlobalGet, fuel)}

	b := with([]byte{opI32Sub}, opGlobalSet, fuel)
	b = append(appendConst(append(b, w.getFuel...), 0), opI32LessThan, opIf, typeNone)
	b = with(appendConst(b, fuelPerCheckpoint), opGlobalSet, fuel)
	w.deductFuel = append(with(b, opCall, checkpoint), opEnd)

	b = with(append(with(nil, opGlobalSet, scratch), w.getFuel...), opGlobalGet, scratch)
	b = append(append(appendConst(b, bytesPerFuelLog), opI32ShiftDown), w.deductFuel...)
	w.chargeBulk = with(b, opGlobalGet, scratch)
	return w
}

func (w *rewriter) section(body []byte) ([]byte, error) {
	r := protocol.NewReader(body)
	out := protocol.NewWriter(make([]byte, 0, len(body)+len(body)/8))
	n := r.Count(1)
	out.Count(n)
	var metered []byte
	for i := range n {
		var err error
		if metered, err = w.function(metered[:0], r.Blob()); err != nil {
			return nil, fmt.Errorf("function %d: %w", i, err)
		}
		out.Blob(metered)
	}
	return out.Bytes(), r.End()
}

// function appends body with a charge at the top of each loop, before each bulk
// instruction, and on entry. That last one catches recursion. It waits for the
// first call or branch, or for one unit's worth of code, since most functions of
// a Go program reach a loop before either.
func (w *rewriter) function(dst, body []byte) ([]byte, error) {
	r := protocol.NewReader(body)
	var locals uint64
	for range r.Count(2) {
		locals += uint64(r.Uvarint32())
		if locals > maxLocals {
			return nil, fmt.Errorf("more than %d locals", maxLocals)
		}
		skipValueType(r)
	}
	cost := uint32(len(body)>>bytesPerFuelLog + 1)
	copied, charged := 0, false
	copyTo := func(end int) { dst, copied = append(dst, body[copied:end]...), end }
	charge := func() { dst, charged = append(appendConst(append(dst, w.getFuel...), cost), w.deductFuel...), true }
	for r.Remaining() > 0 {
		start := r.Offset()
		effect := skipInstruction(r, w.ownGlobals)
		overdue := effect == plain && start >= 1<<bytesPerFuelLog && body[start] != opBlock
		if !charged && (effect == skips || effect == calls || overdue) {
			copyTo(start)
			charge()
		}
		switch {
		case effect == loops, effect == calls && len(body) > longFunction:
			copyTo(r.Offset())
			charge()
		case effect == bulk:
			copyTo(start)
			dst = append(dst, w.chargeBulk...)
		}
	}
	return append(dst, body[copied:]...), r.End()
}

// skipInstruction reads one instruction of WebAssembly 2.0. It fails r for vector
// instructions, for those that change a table, and for a global from the index
// globals on, where the meter's own begin.
func skipInstruction(r *protocol.Reader, globals uint32) effect {
	switch op := r.Uint8(); {
	case op == opBlock:
		skipBlockType(r)
	case op == opLoop:
		skipBlockType(r)
		return loops
	case op == opIf:
		skipBlockType(r)
		return skips
	case op == opBr, op == opBrIf:
		r.Uvarint32()
		return skips
	case op == opCall:
		r.Uvarint32()
		return calls
	case op == opBrTable:
		for range r.Count(1) + 1 {
			r.Uvarint32()
		}
		return skips
	case op == opCallIndirect:
		r.Uvarint32()
		r.Uvarint32()
		return calls
	case op == opGlobalGet, op == opGlobalSet:
		if index := r.Uvarint32(); index >= globals {
			r.Fail(fmt.Errorf("there is no global %d", index))
		}
	case op == opTypedSelect:
		for range r.Count(1) {
			skipValueType(r)
		}
	case op == opRefNull:
		skipValueType(r)
	case op == opI32Const, op == opI64Const:
		for r.Uint8()&0x80 != 0 {
		}
	case op == opF32Const:
		r.Uint32()
	case op == opF64Const:
		r.Uint64()
	case op >= 0x28 && op <= 0x3e: // loads and stores
		if align := r.Uint8(); align > 3 {
			r.Fail(fmt.Errorf("alignment %d", align))
		}
		r.Uvarint32()
	case op == 0x3f, op == opMemoryGrow: // memory.size too
		skipMemoryIndex(r)
	case op >= 0x20 && op <= 0x22, op == 0x25, op == opRefFunc: // locals and table.get too
		r.Uvarint32()
	case op == opPrefix:
		return skipPrefixed(r)
	case op <= 0x01, op == opElse, op == opEnd, op == 0x0f, op == 0x1a, op == 0x1b, op >= 0x45 && op <= 0xc4, op == 0xd1:
		// These have no immediates.
	default:
		r.Fail(fmt.Errorf("instruction 0x%02x is not supported", op))
	}
	return plain
}

func skipPrefixed(r *protocol.Reader) effect {
	switch op := r.Uint8(); {
	case op <= 7: // saturating conversions
		return plain
	case op == prefixedMemoryInit:
		r.Uvarint32()
		skipMemoryIndex(r)
	case op == prefixedDataDrop, op == prefixedElemDrop, op == prefixedTableSize:
		r.Uvarint32()
		return plain
	case op == prefixedMemoryCopy:
		skipMemoryIndex(r)
		skipMemoryIndex(r)
	case op == prefixedMemoryFill:
		skipMemoryIndex(r)
	default:
		r.Fail(fmt.Errorf("instruction 0xfc 0x%02x is not supported", op))
	}
	return bulk
}

func skipMemoryIndex(r *protocol.Reader) {
	if r.Uint8() != 0 {
		r.Fail(errors.New("there is only one memory"))
	}
}

func isValueType(b uint8) bool { return b >= 0x7c && b <= typeI32 || b == 0x70 || b == 0x6f }

func skipValueType(r *protocol.Reader) {
	if b := r.Uint8(); !isValueType(b) {
		r.Fail(fmt.Errorf("type 0x%02x is not supported", b))
	}
}

// skipBlockType reads a signed number: a type's index or, below 0, a value type.
func skipBlockType(r *protocol.Reader) {
	b := r.Uint8()
	if b == typeNone || isValueType(b) {
		return
	}
	for b&0x80 != 0 {
		b = r.Uint8()
	}
	if negative := b&0x40 != 0; negative {
		r.Fail(fmt.Errorf("block type 0x%02x is not supported", b))
	}
}

// appendConst appends an i32.const of v, which is below 2^31.
func appendConst(dst []byte, v uint32) []byte {
	dst = append(dst, opI32Const)
	for ; v >= 0x40; v >>= 7 {
		dst = append(dst, byte(v)|0x80)
	}
	return append(dst, byte(v))
}
