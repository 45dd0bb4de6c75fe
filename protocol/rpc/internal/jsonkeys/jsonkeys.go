// Package jsonkeys respells the keys of a JSON body as its decoder expects them.
// C# writes GameId for the field game_id, and a decoder that ignores unknown
// keys would drop that value silently.
package jsonkeys

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// maxDepth is where the decoders give up too.
const maxDepth = 10_000

// Shape is the names that one type of value may hold. A list has the shape of
// its elements. A nil Shape is a value that is left as it is. Once it is built,
// a Shape is safe for concurrent use.
type Shape struct {
	// Values, if set, makes this a map: its keys are data, and its values have
	// that shape.
	Values *Shape
	// Enum, if set, is the name of an enum. The names are then those of a string
	// value rather than of keys, and may lack it as a prefix, as they do in C#.
	Enum string

	exact  map[string]*name
	folded map[string]*name // nil where two names fold alike
}

type name struct {
	quoted []byte
	value  *Shape
}

// Add adds a name, with every spelling that the decoder reads, and the shape of
// its value. Of two names that share the first spelling, the earlier counts.
func (s *Shape) Add(value *Shape, spellings ...string) {
	if s.exact == nil {
		s.exact, s.folded = map[string]*name{}, map[string]*name{}
	}
	if s.exact[spellings[0]] != nil {
		return
	}
	quoted, _ := json.Marshal(spellings[0]) // a string always encodes
	n := &name{quoted, value}
	for _, spelling := range spellings {
		s.exact[spelling] = n
		if other, taken := s.folded[fold(spelling)]; taken && other != n {
			s.folded[fold(spelling)] = nil
		} else {
			s.folded[fold(spelling)] = n
		}
	}
}

// fold lowers the case and drops inner underscores. It keeps leading ones, which mark a
// serializer's own keys such as "__type".
func fold(text string) string {
	words := strings.TrimLeft(text, "_")
	return text[:len(text)-len(words)] + strings.ToLower(strings.ReplaceAll(words, "_", ""))
}

// find returns the name that a JSON string stands for, or nil.
func (s *Shape) find(quoted []byte) (n *name, exact bool) {
	if n := s.exact[string(quoted[1:len(quoted)-1])]; n != nil {
		return n, true
	}
	var text string
	if json.Unmarshal(quoted, &text) != nil || text == "" {
		return nil, false
	}
	if n := s.exact[text]; n != nil {
		return n, true
	}
	// The first tells FooBar from Foobar, where a message has foo_bar and foobar.
	return cmp.Or(s.exact[strings.ToLower(text[:1])+text[1:]], s.folded[fold(text)], s.folded[fold(s.Enum+text)]), false
}

// TrimBOM drops the byte order mark that C#'s StreamWriter can put before a body.
func TrimBOM(body []byte) []byte { return bytes.TrimLeft(body, "\ufeff") }

// edit replaces body[start:end] with a name.
type edit struct {
	start, end int
	name       *name
}

// level is an object or a list that is open.
type level struct {
	shape   *Shape
	value   *Shape // of the value that comes next
	inexact []edit
	exact   []*name
}

// Respell returns body with each name that differs from one of shape's only by
// letter case or inner underscores spelled as that one. A key is left alone if its
// object also has the exact spelling. Only strings change, so what is not JSON
// is still the decoder's to refuse, but a byte order mark is dropped.
func Respell(body []byte, shape *Shape) []byte {
	body = TrimBOM(body)
	if shape == nil {
		return body
	}
	var edits []edit
	open := []level{{value: shape}}
	for i := 0; i < len(body) && len(open) <= maxDepth; i++ {
		top := &open[len(open)-1]
		switch c := body[i]; {
		case c == '{':
			open = append(open, level{shape: top.value})
		case c == '[':
			open = append(open, level{value: top.value})
		case (c == '}' || c == ']') && len(open) > 1:
			edits = append(edits, slices.DeleteFunc(top.inexact, func(e edit) bool { return slices.Contains(top.exact, e.name) })...)
			open = open[:len(open)-1]
		case c == '"':
			end := stringEnd(body, i)
			if end < 0 {
				return body
			}
			if bytes.HasPrefix(bytes.TrimLeft(body[end:], " \t\r\n"), []byte(":")) {
				top.readKey(body, i, end)
			} else if top.value != nil && top.value.Enum != "" {
				if n, exact := top.value.find(body[i:end]); n != nil && !exact {
					edits = append(edits, edit{i, end, n})
				}
			}
			i = end - 1
		}
	}
	return apply(body, edits)
}

func (l *level) readKey(body []byte, start, end int) {
	if l.shape == nil {
		return
	}
	l.value = l.shape.Values
	n, exact := l.shape.find(body[start:end])
	if n == nil {
		return
	}
	l.value = n.value
	if !exact {
		l.inexact = append(l.inexact, edit{start, end, n})
	} else if !slices.Contains(l.exact, n) {
		l.exact = append(l.exact, n)
	}
}

// stringEnd returns the offset after the string that opens at start, or -1.
func stringEnd(body []byte, start int) int {
	for i := start + 1; i < len(body); i++ {
		switch body[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return -1
}

func apply(body []byte, edits []edit) []byte {
	if len(edits) == 0 {
		return body
	}
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	out, copied := make([]byte, 0, len(body)+len(edits)), 0
	for _, e := range edits {
		out = append(append(out, body[copied:e.start]...), e.name.quoted...)
		copied = e.end
	}
	return append(out, body[copied:]...)
}
