package bundle

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	manifestName  = "game.json"
	listName      = "files.txt"
	signatureName = "files.txt.sig"
	dllSuffix     = ".bytes"

	maxNameBytes = 512
	maxNameParts = 16
	// File systems allow 255 bytes, and the remote name adds 33.
	maxPartBytes = 222
)

// ref identifies a version of a game.
type ref struct {
	game    string
	version int32
}

func (r ref) String() string { return fmt.Sprintf("%.80q version %d", r.game, r.version) }

// dir is the version's folder, below a base or a cache.
func (r ref) dir() string { return path.Join(r.game, strconv.Itoa(int(r.version))) }

// beside names a hidden neighbour of the version's folder.
func (r ref) beside(suffix string) string {
	return path.Join(r.game, fmt.Sprintf(".%d.%s", r.version, suffix))
}

func (r ref) check() error {
	if r.game == "" {
		return errorOf(ErrInvalid, "gameId is missing or empty")
	}
	err := checkName(r.game)
	if err == nil && (strings.Contains(r.game, "/") || r.game[0] == '.') {
		err = errors.New("holds a slash or starts with a dot")
	}
	if err != nil {
		return errorOf(ErrInvalid, "gameId %.80q %w", r.game, err)
	}
	if r.version <= 0 {
		return errorOf(ErrInvalid, "version must be above 0, and is %d", r.version)
	}
	return nil
}

// checkName applies the same rules on every system, so that a bundle is valid
// everywhere or nowhere. Its error completes a sentence about the name.
func checkName(name string) error {
	switch {
	case len(name) > maxNameBytes:
		return fmt.Errorf("is longer than %d bytes", maxNameBytes)
	case !utf8.ValidString(name):
		return errors.New("is not UTF-8")
	case strings.HasPrefix(name, "/") || strings.Contains("/"+name+"/", "/../"):
		return errors.New("leaves the folder")
	case strings.Count(name, "/") >= maxNameParts:
		return fmt.Errorf("has more than %d parts", maxNameParts)
	case name == "." || !fs.ValidPath(name):
		return errors.New(`is empty, or has an empty or "." part`)
	}
	for _, c := range name {
		// The first five would make the list or the signed text ambiguous, and
		// the last two are path syntax on Windows.
		if strings.ContainsRune(`=;,'"\:`, c) || unicode.IsControl(c) {
			return fmt.Errorf("holds %q", c)
		}
	}
	for part := range strings.SplitSeq(name, "/") {
		if len(part) > maxPartBytes {
			return fmt.Errorf("has a part longer than %d bytes", maxPartBytes)
		}
		if strings.TrimRight(part, ". ") != part {
			return errors.New("has a part that ends in a dot or a space, which Windows drops")
		}
	}
	return nil
}

// fold maps names that some file system takes for the same to one string.
func fold(name string) string {
	return strings.ToLower(strings.ToUpper(norm.NFC.String(name)))
}

// nameSet collects names that can share a folder on any system.
type nameSet struct {
	files   map[string]string // by folded name
	folders map[string]string // a file inside, by folded name of the folder
}

func newNameSet() nameSet {
	return nameSet{files: map[string]string{}, folders: map[string]string{}}
}

func (s nameSet) add(name string) error {
	if err := checkName(name); err != nil {
		return fmt.Errorf("name %.200q %w", name, err)
	}
	key := fold(name)
	top, _, _ := strings.Cut(key, "/")
	if top == listName || top == signatureName || top == manifestName && name != manifestName {
		return fmt.Errorf("name %q clashes with the bundle's own %s", name, top)
	}
	if other, ok := s.files[key]; ok {
		if other == name {
			return fmt.Errorf("name %q appears twice", name)
		}
		return fmt.Errorf("name %q differs from %q only by case or Unicode form", name, other)
	}
	if inside, ok := s.folders[key]; ok {
		return fmt.Errorf("name %q is also a folder of %q", name, inside)
	}
	for i := range len(key) {
		if key[i] != '/' {
			continue
		}
		if file, ok := s.files[key[:i]]; ok {
			return fmt.Errorf("name %q is also a folder of %q", file, name)
		}
		s.folders[key[:i]] = name
	}
	s.files[key] = name
	return nil
}
