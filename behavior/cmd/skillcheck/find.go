package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/minigame/minigame/behavior"
)

const (
	skillSuffix = "_skill.json"
	flySuffix   = "_flyobj.json"
	buffSuffix  = "_buff.json"
)

// catalogFile matches the names of a catalog's files, and near misses: another
// letter case, a plural, or an ending that an editor added.
var catalogFile = regexp.MustCompile(`(?i)^(.+)_(?:(skill)|(flyobj|flyobject)|(buff))s?\.json(?:\.json|\.txt|c|5)?$`)

// A source is where the files of one catalog lie.
type source struct{ dir, typ string }

// find returns the catalogs in dir and below it, and reports the files that look
// like part of one but that the loader would never open.
func find(dir string, r *report) ([]source, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("%s is a file: name its directory, since the files of a catalog are read together", dir)
	}
	return findBelow(filepath.Clean(dir), r)
}

func findBelow(dir string, r *report) ([]source, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var found []source
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case strings.HasPrefix(name, "."): // also the "._" files of macOS
		case entry.IsDir():
			below, err := findBelow(filepath.Join(dir, name), r)
			if err != nil {
				return nil, err
			}
			found = append(found, below...)
		default:
			typ, suffix, ok := splitName(name)
			at := behavior.Location{File: name, Line: 1, Column: 1}
			switch {
			case !ok:
			case name != typ+suffix:
				r.warn(dir, at, ruleFileName, "no catalog loads this file: did you mean %q?", typ+suffix)
			case suffix == skillSuffix:
				found = append(found, source{dir, typ})
			case !holds(entries, typ+skillSuffix):
				r.fault(dir, at, fmt.Sprintf("there is no %q beside this file, so no catalog loads it", typ+skillSuffix))
			}
		}
	}
	return found, nil
}

// splitName returns the type in a file's name, and the suffix that it should have.
func splitName(name string) (typ, suffix string, ok bool) {
	switch m := catalogFile.FindStringSubmatch(name); {
	case m == nil:
		return "", "", false
	case m[2] != "":
		return m[1], skillSuffix, true
	case m[3] != "":
		return m[1], flySuffix, true
	default:
		return m[1], buffSuffix, true
	}
}

// holds compares exactly, as a Linux server and an embed.FS do, even where the
// designer's own file system ignores letter case.
func holds(entries []fs.DirEntry, name string) bool {
	_, found := slices.BinarySearchFunc(entries, name, func(e fs.DirEntry, name string) int {
		return strings.Compare(e.Name(), name)
	})
	return found
}

// load returns nil after reporting why the catalog does not load.
func (s source) load(r *report) *behavior.Catalog {
	c, err := behavior.LoadCatalogFS(os.DirFS(s.dir), s.typ)
	if refusal, ok := errors.AsType[*behavior.LoadError](err); ok {
		for _, f := range refusal.Faults {
			r.fault(s.dir, f.Location, f.Message)
		}
		r.truncated = r.truncated || refusal.Truncated
	} else if err != nil {
		r.fault(s.dir, behavior.Location{File: s.typ + skillSuffix, Line: 1, Column: 1}, err.Error())
	}
	return c
}
