// Package preamble writes and reads the magic and version with which each stored
// binary format begins.
package preamble

import (
	"fmt"
	"io"
	"strings"
)

// Format describes the preamble of one stored format.
type Format struct {
	Magic  string
	Latest int  // the newest version that this library reads; the first is 1
	Wide   bool // the version takes two bytes, little-endian, instead of one

	// Malformed and Newer are what the errors of [Format.Read] match, as each
	// package has sentinels of its own.
	Malformed, Newer error
}

// Size returns the length of the preamble in bytes.
func (f Format) Size() int {
	if f.Wide {
		return len(f.Magic) + 2
	}
	return len(f.Magic) + 1
}

// Append appends the magic and version to dst.
func (f Format) Append(dst []byte, version int) []byte {
	dst = append(append(dst, f.Magic...), byte(version))
	if f.Wide {
		dst = append(dst, byte(version>>8))
	}
	return dst
}

// Read returns the version with which data begins, and the bytes after it. Data that ends
// within the preamble gets an error that matches [io.ErrUnexpectedEOF] as well.
func (f Format) Read(data []byte) (version int, rest []byte, err error) {
	if !strings.HasPrefix(f.Magic, string(data[:min(len(data), len(f.Magic))])) {
		return 0, nil, fmt.Errorf("%w: it does not start with %q and a version", f.Malformed, f.Magic)
	}
	if len(data) < f.Size() {
		return 0, nil, fmt.Errorf("%w: it does not start with %q and a version: %w", f.Malformed, f.Magic, io.ErrUnexpectedEOF)
	}
	version = int(data[len(f.Magic)])
	if f.Wide {
		version |= int(data[len(f.Magic)+1]) << 8
	}
	switch {
	case version == 0:
		return 0, nil, fmt.Errorf("%w: format version 0", f.Malformed)
	case version > f.Latest:
		return 0, nil, fmt.Errorf("%w: format %d, but this library reads up to %d", f.Newer, version, f.Latest)
	}
	return version, data[f.Size():], nil
}
