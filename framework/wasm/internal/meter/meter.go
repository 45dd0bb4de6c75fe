// Package meter rewrites a WebAssembly module so that it cannot run for long
// without calling the host.
//
// Go cannot preempt the machine code that wazero makes, so an endless loop would
// hold a thread, and the garbage collector, for good. wazero's own remedy leaves
// that code on every turn of every loop, and Go compiles nearly every jump to
// such a turn. Here the module counts down a global instead, and calls out only
// when that is spent.
//
// The rewriter accepts only instructions and types that it knows, so that it and
// wazero cannot read the same bytes in two ways. It leaves the rest of validation
// to wazero, which sees only its output.
package meter

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/minigame/minigame/protocol"
)

const header = "\x00asm\x01\x00\x00\x00"

// Import names an imported function.
type Import struct{ Module, Name string }

// A Module is a WebAssembly binary, split into sections.
type Module struct {
	Imports        []Import // in the order of their function indices
	sections       []section
	types          []signature
	functions      []uint32 // the type of each, imports first
	globals        int
	mutableGlobals int
	exports        int
}

type section struct {
	id   uint8
	body []byte
}

// Parse splits code, which the result aliases. It refuses a module that imports
// anything but functions.
func Parse(code []byte) (*Module, error) {
	rest, ok := bytes.CutPrefix(code, []byte(header))
	if !ok {
		return nil, errors.New("it is not a WebAssembly binary")
	}
	m := &Module{}
	var seen [256]bool
	for r := protocol.NewReader(rest); r.Remaining() > 0; {
		s := section{r.Uint8(), r.Blob()}
		switch {
		case r.Err() != nil:
			return nil, r.Err()
		case s.id == sectionCustom:
			continue // names and debug data, which nothing here reads
		case seen[s.id]:
			return nil, fmt.Errorf("section %d comes twice", s.id)
		}
		seen[s.id] = true
		m.sections = append(m.sections, s)
		if err := m.inspect(s); err != nil {
			return nil, fmt.Errorf("section %d: %w", s.id, err)
		}
	}
	return m, nil
}

// Metered returns the module with its code rewritten to call the function with
// the index checkpoint every few milliseconds at most. That function must take
// and return nothing.
func (m *Module) Metered(checkpoint uint32) ([]byte, error) {
	w := protocol.NewWriter([]byte(header))
	var rewriter *rewriter
	for _, s := range m.sections {
		var err error
		// The globals come just before the exports, and a guest must have those.
		if rewriter == nil && (s.id == sectionGlobal || s.id == sectionExport) {
			globals := []byte{0}
			if s.id == sectionGlobal {
				globals = s.body
			}
			globals, own := addGlobals(globals)
			rewriter = newRewriter(own, checkpoint)
			w.Uint8(sectionGlobal)
			w.Blob(globals)
			if s.id == sectionGlobal {
				continue
			}
		}
		switch {
		case s.id == sectionGlobal || s.id == sectionCode && rewriter == nil:
			return nil, errors.New("it exports nothing, or its sections are out of order")
		case s.id == sectionCode:
			if s.body, err = rewriter.section(s.body); err != nil {
				return nil, err
			}
		}
		w.Uint8(s.id)
		w.Blob(s.body)
	}
	return w.Bytes(), nil
}

// addGlobals returns the section with the meter's two globals at its end, and
// the number of the module's own. Parse has checked body.
func addGlobals(body []byte) (out []byte, own uint32) {
	r := protocol.NewReader(body)
	own = r.Uvarint32()
	out = append(binary.AppendUvarint(nil, uint64(own)+2), body[r.Offset():]...)
	for range 2 {
		out = append(appendConst(append(out, typeI32, 1), fuelPerCheckpoint), opEnd)
	}
	return out, own
}
