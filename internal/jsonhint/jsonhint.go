// Package jsonhint explains the syntax errors that people make in JSON files, so
// that every file of the project gets the same words.
package jsonhint

import "bytes"

const space = " \t\r\n"

// Explain names the two habits from other formats that JSON refuses, if one of
// them is what a parser met at offset. If not, it returns otherwise.
func Explain(text []byte, offset int, otherwise string) string {
	rest := bytes.TrimLeft(text[offset:], space+",")
	before := bytes.TrimRight(text[:len(text)-len(rest)], space)
	switch {
	case bytes.HasPrefix(rest, []byte("//")), bytes.HasPrefix(rest, []byte("/*")), bytes.HasPrefix(rest, []byte("#")):
		return `JSON has no comments; use a "comment" key`
	case bytes.HasSuffix(before, []byte(",")) && len(rest) > 0 && (rest[0] == '}' || rest[0] == ']'):
		return "JSON allows no trailing comma"
	}
	return otherwise
}
