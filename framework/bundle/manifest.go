package bundle

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// frameworkVersion is the highest minFrameworkVersion that can be fetched.
const frameworkVersion = 1

var sha256Hex = regexp.MustCompile(`^[0-9a-fA-F]{64}$`)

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
	sha256  map[string]string
	unknown []member // in the author's order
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
		{"version", &m.Version, number, false},
		{"clientEntryType", &m.ClientEntryType, text, m.ClientEntryType == ""},
		{"coreDll", &m.CoreDLL, text, m.CoreDLL == ""},
		{"clientDll", &m.ClientDLL, text, m.ClientDLL == ""},
		{"minFrameworkVersion", &m.MinFrameworkVersion, number, false},
		{"assets", &m.Assets, "an array of strings", false},
		{"module", &m.Module, text, m.Module == ""},
		{"sha256", &m.sha256, "an object of strings", false},
	}
}

func (m *manifest) ref() ref { return ref{m.GameID, m.Version} }

// parseManifest checks syntax and types only.
func parseManifest(data []byte) (*manifest, error) {
	text, err := decodeText(data)
	if err != nil {
		return nil, refuse(ErrInvalid, "%s: %w", manifestName, err)
	}
	m := new(manifest)
	dec := jsontext.NewDecoder(bytes.NewReader(text))
	if err := m.decode(dec); err != nil {
		offset := dec.InputOffset()
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			offset, err = syntax.ByteOffset, syntax.Err
		}
		line := 1 + bytes.Count(text[:min(offset, int64(len(text)))], []byte("\n"))
		return nil, refuse(ErrInvalid, "%s line %d: %w", manifestName, line, err)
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
		return errors.New("text follows the closing brace")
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

// check reports whether m is complete, and names only files among entries.
func (m *manifest) check(entries []entry) error {
	if err := m.ref().check(); err != nil {
		return fmt.Errorf("%w (in %s)", err, manifestName)
	}
	err := m.checkKeys()
	if err == nil {
		err = m.checkFiles(entries)
	}
	if err != nil {
		return refuse(ErrInvalid, "%s: %w", manifestName, err)
	}
	return nil
}

func (m *manifest) checkKeys() error {
	unity := []string{m.CoreDLL, m.ClientDLL, m.ClientEntryType}
	absent := slices.Index(unity, "")
	switch noUnity := strings.Join(unity, "") == ""; {
	case m.MinFrameworkVersion < 0:
		return errors.New("minFrameworkVersion is negative")
	case noUnity && m.Module == "":
		return errors.New("needs module, or coreDll, clientDll and clientEntryType")
	case !noUnity && absent >= 0:
		return fmt.Errorf("%s is missing, though another Unity key is given",
			[]string{"coreDll", "clientDll", "clientEntryType"}[absent])
	}
	return nil
}

func (m *manifest) checkFiles(entries []entry) error {
	files, stems := map[string]bool{}, map[string]bool{}
	sizes := map[string]int64{}
	for _, e := range entries {
		files[e.name], sizes[e.name] = true, e.size
		stems[strings.TrimSuffix(e.name, path.Ext(e.name))] = true
	}
	for _, dll := range []string{m.CoreDLL, m.ClientDLL} {
		if dll != "" && !files[dll+dllSuffix] {
			return fmt.Errorf("DLL %.200q is not among the files, as %.200q", dll, dll+dllSuffix)
		}
	}
	if m.Module != "" && (!files[m.Module] || m.Module == manifestName) {
		return fmt.Errorf("module %.200q is not among the files", m.Module)
	}
	if sizes[m.Module] > maxModuleBytes {
		return fmt.Errorf("module %q is larger than %d bytes", m.Module, maxModuleBytes)
	}
	for _, asset := range m.Assets {
		if !files[asset] && !stems[asset] {
			return fmt.Errorf("asset %.200q is not among the files", asset)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.sha256)) {
		if !files[name] || name == manifestName {
			return fmt.Errorf("sha256 names %.200q, which is not among the other files", name)
		}
		if !sha256Hex.MatchString(m.sha256[name]) {
			return fmt.Errorf("sha256 of %q is not 64 hex digits", name)
		}
	}
	return nil
}
