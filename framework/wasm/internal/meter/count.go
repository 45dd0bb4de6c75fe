package meter

import (
	"math"

	"github.com/minigame/minigame/protocol"
)

// signature is how many values a function or a block takes and leaves.
type signature struct{ params, results int }

// counts is what decides the compiler's effort for one function.
type counts struct {
	bytes   int
	values  int // parameters, locals, mutable globals and the deepest stack
	blocks  int // straight runs of code as the compiler splits them, and 3 for a branch
	targets int // of jump tables
	calls   int // one with many values counts as several
	steps   int
	loops   int
	nesting int // of loops, at the deepest
}

// frame is a block that is open.
type frame struct {
	signature
	baseHeight int // the height of the stack below its parameters
	nesting    int // the loops that it is or is in
}

// counter walks one function. It need be right only about valid code, since
// wazero validates before it compiles. Code after a branch may pop what is not
// there, but is not compiled, and the end of its block sets the height again.
type counter struct {
	*Module
	counts
	open            []frame
	height, deepest int
}

// count measures a body that has been metered, and so can be read.
func (m *Module) count(index int, body []byte) counts {
	own := m.signatureOf(len(m.Imports) + index)
	c := counter{Module: m, open: []frame{{signature: own}}}
	c.bytes, c.values, c.blocks = len(body), own.params+m.mutableGlobals, 1
	r := protocol.NewReader(body)
	for range r.Count(2) {
		c.values += int(r.Uvarint32())
		skipValueType(r)
	}
	for r.Remaining() > 0 && len(c.open) > 0 {
		start := r.Offset()
		skipInstruction(r, math.MaxUint32)
		c.instruction(body[start], protocol.NewReader(body[start+1:r.Offset()]))
		c.steps += steps(body[start])
		c.deepest = max(c.deepest, c.height)
	}
	c.values += c.deepest
	return c.counts
}

func (c *counter) instruction(op uint8, immediates *protocol.Reader) {
	top := c.open[len(c.open)-1]
	switch op {
	case opBlock:
		c.enter(immediates, 1)
	case opLoop:
		c.enter(immediates, 2)
		c.open[len(c.open)-1].nesting++
		c.loops, c.nesting = c.loops+1, max(c.nesting, top.nesting+1)
	case opIf:
		c.height--
		c.enter(immediates, 3)
	case opElse:
		c.height = top.baseHeight + top.params
	case opEnd:
		c.height, c.open = top.baseHeight+top.results, c.open[:len(c.open)-1]
	case opBrIf:
		c.height--
		c.blocks += 3
	case opBrTable:
		c.targets += immediates.Count(1) + 1
	case opCall:
		c.call(c.signatureOf(int(immediates.Uvarint32())))
	case opCallIndirect:
		c.height--
		c.blocks += 3 // for its checks
		c.call(c.typeAt(int(immediates.Uvarint32())))
	case opPrefix:
		switch op := immediates.Uint8(); op {
		case prefixedTableSize:
			c.height++
		case prefixedMemoryInit, prefixedMemoryCopy, prefixedMemoryFill:
			c.blocks += 4
			c.call(signature{params: 3})
		}
	case opMemoryGrow, opRefFunc:
		c.calls++
		fallthrough
	default:
		c.height += stackChange(op)
	}
}

func (c *counter) enter(blockType *protocol.Reader, blocks int) {
	var s signature
	if first := *blockType; first.Remaining() == 1 && isValueType(first.Uint8()) {
		s.results = 1
	} else if size, index := blockType.Remaining(), blockType.Uvarint32(); size > 1 || index != typeNone {
		s = c.typeAt(int(index))
	}
	c.blocks += blocks
	c.open = append(c.open, frame{s, max(c.height-s.params, 0), c.open[len(c.open)-1].nesting})
}

func (c *counter) call(s signature) {
	c.calls += 1 + (s.params+s.results)/16
	c.height += s.results - s.params
}

// steps is roughly how much machine code an instruction becomes. Those that can
// trap, or that convert numbers, take several times the usual.
func steps(op uint8) int {
	switch {
	case between(op, 0xa8, 0xab), between(op, 0xae, 0xb1): // truncations
		return 8
	case op == 0x25, between(op, 0x28, 0x3e), // table.get, loads and stores
		between(op, 0x6d, 0x70), between(op, 0x7f, 0x82), // divisions
		between(op, 0xb2, 0xba), op == opPrefix: // other conversions
		return 5
	case between(op, 0x96, 0x98), between(op, 0xa4, 0xa6): // min, max and copysign
		return 3
	case op >= 0x45, op == 0x1b, op == opTypedSelect, op == 0x3f, op == opMemoryGrow, op == opGlobalSet:
		return 1
	}
	return 0
}

// stackChange is for the instructions that take and leave a fixed number of values.
func stackChange(op uint8) int {
	switch {
	case op == 0x20, op == opGlobalGet, op == 0x3f, between(op, opI32Const, opF64Const), op == opRefNull, op == opRefFunc:
		return 1
	case op == 0x1b, op == opTypedSelect, between(op, 0x36, 0x3e): // selects and stores
		return -2
	case op == 0x1a, op == 0x21, op == opGlobalSet, // drop and sets
		between(op, 0x46, 0x4f), between(op, 0x51, 0x66), // comparisons
		between(op, 0x6a, 0x78), between(op, 0x7c, 0x8a), between(op, 0x92, 0x98), between(op, 0xa0, 0xa6): // arithmetic on two values
		return -1
	}
	return 0
}

func between(op, first, last uint8) bool { return op >= first && op <= last }

func (m *Module) typeAt(index int) signature {
	if index < 0 || index >= len(m.types) {
		return signature{}
	}
	return m.types[index]
}

func (m *Module) signatureOf(function int) signature {
	if function < 0 || function >= len(m.functions) {
		return signature{}
	}
	return m.typeAt(int(m.functions[function]))
}
