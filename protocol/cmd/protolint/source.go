package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileSize = 4 << 20
	// The parser finds each column by scanning its line, so the time for a
	// line grows with the square of its length.
	maxLineSize = 16 << 10
	// The compiler recurses before it checks its own, much lower, limit. This
	// one is loose enough to count the braces in comments too.
	maxOpenBraces = 1000
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// readSource returns the text of a file, with LF line ends. Bytes that are not
// UTF-8 pass through, as in protoc: comments are often in a legacy code page.
func readSource(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close() //nolint:errcheck // only read
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxFileSize {
		return "", fmt.Errorf("%s is larger than the limit of %d bytes", path, maxFileSize)
	}
	text := lineEnds.Replace(string(data))
	number, open := 0, 0
	for line := range strings.SplitSeq(text, "\n") {
		number++
		if len(line) > maxLineSize {
			return "", fmt.Errorf("line %d of %s is longer than the limit of %d bytes", number, path, maxLineSize)
		}
		open += strings.Count(line, "{") - strings.Count(line, "}")
		if open > maxOpenBraces {
			return "", fmt.Errorf("line %d of %s is nested deeper than the limit of %d braces", number, path, maxOpenBraces)
		}
	}
	return text, nil
}

// locate registers the files on the command line under the names by which
// imports and generated code know them: the path below the first import
// directory that holds the file. A file outside them all goes by its name in the
// folder that was given, or else by its base name, and that folder or its own is
// searched for imports too.
func (l *loader) locate(paths []string) ([]*file, error) {
	roots := make([]string, len(l.importDirs))
	for i, dir := range l.importDirs {
		info, err := os.Stat(dir)
		if err != nil {
			return nil, fmt.Errorf("-I: %w", err)
		}
		if !info.IsDir() {
			return nil, fmt.Errorf("-I: %s is not a directory", dir)
		}
		if roots[i], err = filepath.Abs(dir); err != nil {
			return nil, err
		}
	}
	paths, inFolder, err := l.expand(paths)
	if err != nil {
		return nil, err
	}
	var given []*file
	seen := make(map[string]bool)
	for _, path := range paths {
		abs, err := filepath.Abs(path)
		if err != nil {
			return nil, err
		}
		if seen[abs] {
			continue
		}
		seen[abs] = true
		name, ok := nameBelow(roots, abs)
		if !ok && inFolder[path] != "" {
			name = inFolder[path]
		} else if !ok {
			name = filepath.Base(abs)
			if dir := filepath.Dir(path); !slices.Contains(l.importDirs, dir) {
				l.importDirs = append(l.importDirs, dir)
			}
		}
		if first := l.files[name]; first != nil {
			// Files with the same name can still be checked together, as long as their
			// directories tell them apart.
			name = filepath.Base(filepath.Dir(abs)) + "/" + name
			if ok || l.files[name] != nil {
				return nil, fmt.Errorf("%s and %s would be imported by the same name: give -I a directory above both", first.path, path)
			}
		}
		l.files[name] = &file{name: name, path: path}
		given = append(given, l.files[name])
	}
	return given, nil
}

func nameBelow(roots []string, abs string) (string, bool) {
	for _, root := range roots {
		if rel, err := filepath.Rel(root, abs); err == nil && filepath.IsLocal(rel) {
			return filepath.ToSlash(rel), true
		}
	}
	return "", false
}

// find returns the file that an import names, or nil.
func (l *loader) find(name string) *file {
	if f := l.files[name]; f != nil {
		return f
	}
	for _, dir := range l.importDirs {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			l.files[name] = &file{name: name, path: path}
			return l.files[name]
		}
	}
	return nil
}
