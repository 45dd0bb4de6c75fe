package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/minigame/minigame/internal/jsonhint"
)

// frameworkVersion is the highest minFrameworkVersion that can be fetched.
const frameworkVersion = 1

// Manifest is what a bundle's game.json says. A bundle has the three Unity
// fields, or Module, or both. For any other key, read game.json from the
// [Bundle].
type Manifest struct {
	GameID              string
	Version             int32    // above 0
	MinFrameworkVersion int32    // 0 if not given
	Assets              []string // file names, each with or without its extension
	Module              string   // file name of the WebAssembly module

	CoreDLL         string // Unity: the file has this name plus ".bytes"
	ClientDLL       string // Unity: likewise
	ClientEntryType string // Unity: the C# type that starts the client

	_ struct{}
}

// manifest is the whole of game.json.
type manifest struct {
	Manifest
	sha256      map[string]string
	notForUnity []string                // files and folders, as the author names them
	unlisted    map[string]unlistedFile // the files among those, by name
	unknown     []member                // in the author's order
}

type member struct {
	key   string
	value jsontext.Value
}

// field ties a key to its place in a manifest.
type field struct {
	key   string
	place any    // a pointer, for package json
	want  string // the type, for messages
	omit  bool
}

// fields lists the known keys in the order in which they are written. Unity's
// come first, because its parser takes the first match at any depth.
func (m *manifest) fields() []field {
	const text, number = "a string", "a whole number up to 2147483647"
	return []field{
		{"gameId", &m.GameID, text, false},
		{"version", (*wholeNumber)(&m.Version), number, false},
		{"clientEntryType", &m.ClientEntryType, text, m.ClientEntryType == ""},
		{"coreDll", &m.CoreDLL, text, m.CoreDLL == ""},
		{"clientDll", &m.ClientDLL, text, m.ClientDLL == ""},
		{"minFrameworkVersion", (*wholeNumber)(&m.MinFrameworkVersion), number, false},
		{"assets", &m.Assets, "an array of strings", false},
		{"module", &m.Module, text, m.Module == ""},
		{"sha256", &m.sha256, "an object of strings", false},
		{"notForUnity", &m.notForUnity, "an array of strings", len(m.notForUnity) == 0},
		{"unlistedFiles", &m.unlisted, "an object of objects with md5 and size", len(m.unlisted) == 0},
	}
}

// wholeNumber also reads 1.0, as some programs write every number.
type wholeNumber int32

func (n *wholeNumber) UnmarshalJSON(data []byte) error {
	var x float64
	if err := json.Unmarshal(data, &x); err != nil {
		return err
	}
	if x != math.Trunc(x) || math.Abs(x) > math.MaxInt32 {
		return strconv.ErrRange
	}
	*n = wholeNumber(x)
	return nil
}

func (m *manifest) ref() ref { return ref{m.GameID, m.Version} }

// parseManifest checks syntax and types only.
func parseManifest(data []byte) (*manifest, error) {
	text, err := decodeText(data)
	if err != nil {
		return nil, errorOf(ErrInvalid, "%s: %w", manifestName, err)
	}
	m := new(manifest)
	dec := jsontext.NewDecoder(bytes.NewReader(text))
	if err := m.decode(dec); err != nil {
		offset, cause := int(dec.InputOffset()), err.Error()
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			offset = min(int(syntax.ByteOffset), len(text))
			cause = jsonhint.Explain(text, offset, "invalid JSON: "+syntax.Err.Error())
		}
		if errors.Is(err, io.ErrUnexpectedEOF) {
			cause = "the file ends before its JSON does"
		}
		return nil, errorOf(ErrInvalid, "%s line %d: %s", manifestName, 1+bytes.Count(text[:offset], []byte("\n")), cause)
	}
	return m, nil
}

func (m *manifest) decode(dec *jsontext.Decoder) error {
	if tok, err := dec.ReadToken(); err != nil && !errors.Is(err, io.EOF) {
		return err
	} else if tok.Kind() != '{' {
		return errors.New("want a JSON object")
	}
	fields := m.fields()
	given := make([]bool, len(fields))
	for {
		tok, err := dec.ReadToken()
		if err != nil {
			return err
		}
		if tok.Kind() == '}' {
			break
		}
		key := tok.String()
		value, err := dec.ReadValue()
		if err != nil {
			return err
		}
		i := slices.IndexFunc(fields, func(f field) bool { return strings.EqualFold(f.key, key) })
		switch {
		case i < 0:
			m.unknown = append(m.unknown, member{key, value.Clone()})
		case given[i]:
			return fmt.Errorf("%s is given twice", fields[i].key)
		case json.Unmarshal(value, fields[i].place) != nil:
			return fmt.Errorf("%s must be %s, not the JSON %#.60q", fields[i].key, fields[i].want, value)
		default:
			given[i] = true
		}
	}
	if _, err := dec.ReadToken(); !errors.Is(err, io.EOF) {
		follows := &jsontext.SyntacticError{ByteOffset: dec.InputOffset(), Err: errors.New("text follows the closing brace")}
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			follows.ByteOffset = syntax.ByteOffset
		}
		return follows
	}
	return nil
}

// encode returns the same bytes for the same content, however it was laid out.
func (m *manifest) encode() ([]byte, error) {
	var members []member
	for _, f := range m.fields() {
		if f.omit {
			continue
		}
		value, err := json.Marshal(f.place, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.WithIndentPrefix("  "))
		if err != nil {
			return nil, err
		}
		members = append(members, member{f.key, value})
	}
	for _, u := range m.unknown {
		// Indenting a deeply nested value would square its size.
		value := u.value.Clone()
		if err := value.Compact(); err != nil {
			return nil, err
		}
		members = append(members, member{u.key, value})
	}
	var out []byte
	separator := "{"
	for _, mem := range members {
		key, err := jsontext.AppendQuote(nil, mem.key)
		if err != nil {
			return nil, err
		}
		out = fmt.Appendf(out, "%s\n  %s: %s", separator, key, []byte(mem.value))
		separator = ","
	}
	return append(out, "\n}\n"...), nil
}
