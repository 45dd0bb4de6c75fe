package bundle

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	xunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFiles = 10_000

var (
	listLine    = regexp.MustCompile(`^\{\s*'(.*)'\s*,\s*'([0-9a-fA-F]{32})'\s*,\s*([0-9]+)\s*\}\s*,?$`)
	listOpening = regexp.MustCompile(`^(return\s*)?\{$`)
)

// decodeText drops a byte order mark, and converts UTF-16 that has one and
// every kind of line ending.
func decodeText(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(xunicode.BOMOverride(transform.Nop), data)
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	return bytes.ReplaceAll(text, []byte("\r"), []byte("\n")), err
}

// parseList reads files.txt, and returns its entries in signing order.
func parseList(data []byte) ([]entry, error) {
	text, err := decodeText(data)
	if err != nil {
		return nil, errorOf(ErrInvalid, "%s: %w", listName, err)
	}
	var entries []entry
	names := newNameSet()
	number, first := 0, true
	for rest := strings.TrimRightFunc(string(text), unicode.IsSpace); rest != ""; {
		var line string
		line, rest, _ = strings.Cut(rest, "\n")
		line = strings.TrimSpace(line)
		number++
		if line == "" {
			continue
		}
		frame := first && listOpening.MatchString(line) || rest == "" && line == "}"
		first = false
		if frame {
			continue
		}
		e, err := parseLine(line)
		if err == nil {
			err = names.add(e.name)
		}
		if err != nil {
			return nil, errorOf(ErrInvalid, "%s line %d: %w", listName, number, err)
		}
		if len(entries) == maxFiles {
			return nil, errorOf(ErrInvalid, "%s lists more than %d files", listName, maxFiles)
		}
		entries = append(entries, e)
	}
	if len(entries) == 0 {
		return nil, errorOf(ErrInvalid, "%s lists no file", listName)
	}
	sortEntries(entries)
	return entries, nil
}

func parseLine(line string) (entry, error) {
	m := listLine.FindStringSubmatch(line)
	if m == nil {
		return entry{}, fmt.Errorf("want {'name','md5',size}, found %.120q", line)
	}
	// 48 bits leave room to add up every size without overflow.
	size, err := strconv.ParseInt(m[3], 10, 48)
	if err != nil {
		return entry{}, fmt.Errorf("size %.30s of %.200q is too large", m[3], m[1])
	}
	return entry{name: m[1], md5: m[2], size: size}, nil
}

func formatList(entries []entry) []byte {
	var b []byte
	for _, e := range entries {
		b = fmt.Appendf(b, "{'%s','%s',%d},\n", e.name, e.md5, e.size)
	}
	return b
}

// sortEntries orders by UTF-16 code units, as C# does. Byte order differs: it
// puts U+10000 and above after U+E000 to U+FFFF, not before.
func sortEntries(entries []entry) {
	units := make(map[string][]uint16, len(entries))
	for _, e := range entries {
		units[e.name] = utf16.Encode([]rune(e.name))
	}
	slices.SortFunc(entries, func(a, b entry) int { return slices.Compare(units[a.name], units[b.name]) })
}

// signedText returns what the signature covers, given sorted entries.
func signedText(entries []entry) []byte {
	var b []byte
	for _, e := range entries {
		b = fmt.Appendf(b, "%s=%s;", e.name, e.md5)
	}
	return b
}
