package main

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bufbuild/protocompile/parser/fastscan"
)

// expand replaces each folder among paths with its .proto files, and searches it
// for imports. It also returns the name of each such file, by its path.
func (l *loader) expand(paths []string) (files []string, names map[string]string, err error) {
	names = make(map[string]string)
	for _, given := range paths {
		if info, err := os.Stat(given); err != nil || !info.IsDir() {
			files = append(files, given)
			continue
		}
		found, err := namesInFolder(given)
		if err != nil {
			return nil, nil, err
		}
		l.importDirs = append(l.importDirs, given)
		for _, below := range slices.Sorted(maps.Keys(found)) {
			if file := filepath.Join(given, below); names[file] == "" {
				files, names[file] = append(files, file), found[below]
			}
		}
	}
	return files, names, nil
}

// namesInFolder maps the path of each .proto file below dir to the name by which
// the others import it. That is the same path, unless they import it from a
// folder further down, as when a file imports its neighbour by base name.
func namesInFolder(dir string) (map[string]string, error) {
	names := make(map[string]string)
	err := fs.WalkDir(os.DirFS(dir), ".", func(below string, d fs.DirEntry, err error) error {
		hidden := below != "." && strings.HasPrefix(d.Name(), ".") // also the "._" files of macOS
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", dir, err)
		case hidden && d.IsDir():
			return fs.SkipDir
		case !hidden && !d.IsDir() && strings.EqualFold(path.Ext(below), ".proto"):
			names[below] = below
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("there is no .proto file in %s or below it", dir)
	}
	targets := make(map[string]string) // by the name that imports them
	for _, below := range slices.Sorted(maps.Keys(names)) {
		text, err := readSource(filepath.Join(dir, below))
		if err != nil {
			return nil, err
		}
		scanned, _ := fastscan.Scan(below, strings.NewReader(text)) // compiling reports what is wrong
		for _, imported := range scanned.Imports {
			target := resolveImport(names, below, imported.Path)
			if target == "" {
				continue
			}
			if first := targets[imported.Path]; first != "" && first != target {
				return nil, fmt.Errorf("%s and %s are both imported as %q: check their folders one at a time",
					filepath.Join(dir, first), filepath.Join(dir, target), imported.Path)
			}
			names[target], targets[imported.Path] = imported.Path, target
		}
	}
	return names, nil
}

// resolveImport returns the key of files that an import in the file importer means, or
// "": the one at the top of the folder, or else the nearest on the way up.
func resolveImport(files map[string]string, importer, imported string) string {
	if files[imported] != "" {
		return imported
	}
	for from := path.Dir(importer); from != "."; from = path.Dir(from) {
		if target := from + "/" + imported; files[target] != "" {
			return target
		}
	}
	return ""
}
