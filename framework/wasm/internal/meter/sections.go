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
	case sectionCode, sectionStart, sectionDataCount:
		return nil // the first is walked as it is rewritten, and the others hold one number
	case sectionGlobal:
		entry = m.readGlobal
	case sectionType:
		entry = m.readType
	case sectionImport:
		entry = m.readImport
	case sectionFunction:
		entry = m.readFunction
	case sectionTable:
		entry = func(r *protocol.Reader) {
			skipValueType(r)
			tableSize += uint64(readLimits(r)) + 1
			if tableSize > maxTableSize {
				r.Fail(fmt.Errorf("tables of more than %d entries", maxTableSize))
			}
		}
	case sectionMemory:
		entry = func(r *protocol.Reader) { readLimits(r) }
	case sectionExport:
		entry = m.readExport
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

func skipList(r *protocol.Reader, entry func(*protocol.Reader)) (length int) {
	length = r.Count(1)
	for i := 0; i < length && r.Err() == nil; i++ {
		entry(r)
	}
	return length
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

func (m *Module) readType(r *protocol.Reader) {
	readForm(r, 0x60, 0x60)
	m.types = append(m.types, signature{params: skipList(r, skipValueType), results: skipList(r, skipValueType)})
}

func (m *Module) readFunction(r *protocol.Reader) { m.functions = append(m.functions, r.Uvarint32()) }

func (m *Module) readGlobal(r *protocol.Reader) {
	skipValueType(r)
	m.globals++
	m.mutableGlobals += int(readForm(r, 0, 1))
	skipConstant(r)
}

func (m *Module) readImport(r *protocol.Reader) {
	imp := Import{r.Text(), r.Text()}
	if kind := r.Uint8(); kind != 0 {
		r.Fail(fmt.Errorf("the import %.64q is not a function", imp.Name))
	}
	m.readFunction(r)
	m.Imports = append(m.Imports, imp)
}

func readLimits(r *protocol.Reader) (least uint32) {
	hasMost := readForm(r, 0, 1) == 1
	least = r.Uvarint32()
	if hasMost {
		r.Uvarint32()
	}
	return least
}

func (m *Module) readExport(r *protocol.Reader) {
	m.exports++
	r.Blob()
	readForm(r, 0, 3)
	skipIndex(r)
}

// The bits in the form of a segment.
const (
	formInactive    = 1 << 0 // it fills nothing by itself, and so has no offset
	formIndexed     = 1 << 1 // if active, it names its table or memory
	formExpressions = 1 << 2 // its elements are expressions, not function indices
)

func skipPlace(r *protocol.Reader, form uint8) {
	if form&formInactive != 0 {
		return
	}
	if form&formIndexed != 0 {
		skipIndex(r)
	}
	skipConstant(r)
}

func skipElements(r *protocol.Reader) {
	form := readForm(r, 0, 7)
	skipPlace(r, form)
	typed := form&(formInactive|formIndexed) != 0
	if form&formExpressions != 0 {
		if typed {
			skipValueType(r)
		}
		skipList(r, skipConstant)
		return
	}
	if typed {
		readForm(r, 0, 0) // functions
	}
	skipList(r, skipIndex)
}

func skipData(r *protocol.Reader) {
	skipPlace(r, readForm(r, 0, 2))
	r.Blob()
}

func skipConstant(r *protocol.Reader) {
	skipInstruction(r, 0)
	if r.Uint8() != opEnd {
		r.Fail(errors.New("an expression that is not one constant"))
	}
}
