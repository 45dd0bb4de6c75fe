package jsondoc

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/minigame/minigame/internal/jsonhint"
)

const jsonSpace = " \t\r\n"

// file is a parsed file: its values and keys in text order, each with its
// position. It is flat so that its size stays a small multiple of the text's.
type file struct {
	*Report
	name  string
	text  []byte
	nodes []node // empty for a file that holds only white space

	scanned      int // the offset that line and column describe
	line, column int32
}

type node struct {
	start, end   int32 // in text
	next         int32 // the first node after this one's children
	line, column int32
}

// Parse returns the value that a file holds, which is absent if there is only
// white space. If data is not JSON, it tells r why and returns false.
func Parse(r *Report, name string, data []byte) (Value, bool) {
	f := parse(r, name, data)
	return Value{file: f, Absent: f == nil || len(f.nodes) == 0}, f != nil
}

// parse returns nil after reporting why data is not JSON.
func parse(r *Report, name string, data []byte) *file {
	f := &file{Report: r, name: name, line: 1, column: 1}
	if len(data) > MaxFileSize {
		return f.fail(0, "the file is larger than 16 MiB")
	}
	var err error
	if f.text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return f.fail(0, err.Error())
	}
	if bad := firstNonText(f.text); bad >= 0 {
		return f.fail(bad, "the text is not UTF-8; save the file as UTF-8")
	}
	if len(bytes.Trim(f.text, jsonSpace)) == 0 {
		return f
	}

	// Duplicates are found later, in any letter case and along with other faults.
	dec := jsontext.NewDecoder(bytes.NewBuffer(f.text), jsontext.AllowDuplicateNames(true))
	var open []int
	for len(f.nodes) == 0 || len(open) > 0 {
		start := f.skip(int(dec.InputOffset()), jsonSpace+",:")
		token, err := dec.ReadToken()
		if err != nil {
			return f.failSyntax(err)
		}
		end := int32(dec.InputOffset())
		switch token.Kind() {
		case '}', ']':
			n := &f.nodes[open[len(open)-1]]
			n.end, n.next = end, int32(len(f.nodes))
			open = open[:len(open)-1]
			continue
		case '{', '[':
			open = append(open, len(f.nodes))
		}
		f.scanTo(start)
		f.nodes = append(f.nodes, node{int32(start), end, int32(len(f.nodes) + 1), f.line, f.column})
	}
	if rest := f.skip(int(dec.InputOffset()), jsonSpace); rest < len(f.text) {
		return f.fail(rest, jsonhint.Explain(f.text, rest, "text follows the end of the JSON value"))
	}
	return f
}

// firstNonText returns the offset of the first NUL or invalid UTF-8, or -1.
func firstNonText(text []byte) int {
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRune(text[i:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			return i
		}
		i += size
	}
	return -1
}

func (f *file) skip(offset int, set string) int {
	return len(f.text) - len(bytes.TrimLeft(f.text[offset:], set))
}

// scanTo moves line and column forward to offset.
func (f *file) scanTo(offset int) {
	for ; f.scanned < offset; f.scanned++ {
		switch c := f.text[f.scanned]; {
		case c == '\n', c == '\r' && !bytes.HasPrefix(f.text[f.scanned:], []byte("\r\n")):
			f.line, f.column = f.line+1, 1
		case utf8.RuneStart(c):
			f.column++
		}
	}
}

func (f *file) fail(offset int, message string) *file {
	f.scanTo(offset)
	f.Addf(Location{File: f.name, Line: int(f.line), Column: int(f.column)}, "%s", message)
	return nil
}

func (f *file) failSyntax(err error) *file {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok || errors.Is(err, io.ErrUnexpectedEOF) {
		return f.fail(len(f.text), "the file ends before its JSON does")
	}
	offset := min(int(syntax.ByteOffset), len(f.text))
	return f.fail(offset, jsonhint.Explain(f.text, offset, "invalid JSON: "+syntax.Err.Error()))
}
