package meter

import (
	"errors"
	"fmt"

	"github.com/minigame/minigame/protocol"
)

const (
	sectionCustom    = 0
	sectionType      = 1
	sectionImport    = 2
	sectionFunction  = 3
	sectionTable     = 4
	sectionMemory    = 5
	sectionGlobal    = 6
	sectionExport    = 7
	sectionStart     = 8
	sectionElement   = 9
	sectionCode      = 10
	sectionData      = 11
	sectionDataCount = 12
)

// These keep a small module from claiming a great deal of the host's memory.
const (
	maxTableSize = 1 << 20
	maxLocals    = 50_000
)

// inspect notes the imports, and walks every list of a section. wazero allocates
// for a list's stated length before it reads the list, so a few bytes could
// otherwise exhaust the host's memory.
func (m *Module) inspect(s section) error {
	r := protocol.NewReader(s.body)
	var tableSize uint64
	var entry func(*protocol.Reader)
	switch s.id {
	case sectionGlobal, sectionCode, sectionStart, sectionDataCount:
		return nil // the first two are walked as they are rewritten, and the others hold one number
	case sectionType:
		entry = skipFunctionType
	case sectionImport:
		entry = m.readImport
	case sectionFunction:
		entry = skipIndex
	case sectionTable:
		entry = func(r *protocol.Reader) {
			skipValueType(r)
			if tableSize += uint64(readLimits(r)) + 1; tableSize > maxTableSize {
				r.Fail(fmt.Errorf("tables of more than %d entries", maxTableSize))
			}
		}
	case sectionMemory:
		entry = func(r *protocol.Reader) { readLimits(r) }
	case sectionExport:
		entry = skipExport
	case sectionElement:
		entry = skipElements
	case sectionData:
		entry = skipData
	default:
		return errors.New("it is not supported")
	}
	skipList(r, entry)
	return r.End()
}

func skipList(r *protocol.Reader, entry func(*protocol.Reader)) {
	for n := r.Count(1); n > 0 && r.Err() == nil; n-- {
		entry(r)
	}
}

func skipIndex(r *protocol.Reader) { r.Uvarint32() }

// readForm reads the byte that says how an entry is laid out.
func readForm(r *protocol.Reader, lowest, highest uint8) uint8 {
	form := r.Uint8()
	if form < lowest || form > highest {
		r.Fail(fmt.Errorf("form 0x%02x is not supported", form))
	}
	return form
}

func skipFunctionType(r *protocol.Reader) {
	readForm(r, 0x60, 0x60)
	skipList(r, skipValueType)
	skipList(r, skipValueType)
}

func (m *Module) readImport(r *protocol.Reader) {
	imp := Import{r.Text(), r.Text()}
	if kind := r.Uint8(); kind != 0 {
		r.Fail(fmt.Errorf("the import %.64q is not a function", imp.Name))
	}
	skipIndex(r)
	m.Imports = append(m.Imports, imp)
}

func readLimits(r *protocol.Reader) (least uint32) {
	hasMost := readForm(r, 0, 1) == 1
	if least = r.Uvarint32(); hasMost {
		r.Uvarint32()
	}
	return least
}

func skipExport(r *protocol.Reader) {
	r.Blob()
	readForm(r, 0, 3)
	skipIndex(r)
}

// skipElements takes the one form that compilers write: functions for table 0.
func skipElements(r *protocol.Reader) {
	readForm(r, 0, 0)
	skipConstant(r)
	skipList(r, skipIndex)
}

func skipData(r *protocol.Reader) {
	if active := readForm(r, 0, 1) == 0; active {
		skipConstant(r)
	}
	r.Blob()
}

func skipConstant(r *protocol.Reader) {
	if skipInstruction(r, 0); r.Uint8() != opEnd {
		r.Fail(errors.New("an expression that is not one constant"))
	}
}
