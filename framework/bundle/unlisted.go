package bundle

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Unity downloads every file of files.txt. A file that it has no use for is left
// out there, and described in game.json instead. The signature still covers it,
// because game.json is listed.

const maxFileSize = 1<<47 - 1 // as in files.txt

var md5Hex = regexp.MustCompile(`^[0-9a-fA-F]{32}$`)

// unlistedFile is what a line of files.txt would have said.
type unlistedFile struct {
	MD5  string `json:"md5"`
	Size int64  `json:"size"`
}

// isWithin reports whether name is the file, or is in the folder, that place names.
func isWithin(name, place string) bool {
	return name == place || strings.HasPrefix(name, strings.TrimSuffix(place, "/")+"/")
}

func (m *manifest) isNotForUnity(name string) bool {
	return slices.ContainsFunc(m.notForUnity, func(place string) bool { return isWithin(name, place) })
}

// notForUnityLike matches "not_for_unity", "notForUnty" and their like.
var notForUnityLike = regexp.MustCompile(`(?i)^no?t[-_ ]?(fo?r|4)[-_ ]?u[nity]{3,5}$`)

// checkMisspelling refuses an unknown key that was meant as notForUnity. Kept like
// any other, it would have Unity download those files in a version that cannot change.
func (m *manifest) checkMisspelling() error {
	for _, u := range m.unknown {
		if notForUnityLike.MatchString(u.key) {
			return errorOf(ErrInvalid, "%s: the key %.80q is unknown: did you mean notForUnity?", manifestName, u.key)
		}
	}
	return nil
}

// unlist moves the files that the author keeps from Unity into the manifest, and
// returns the others.
func (m *manifest) unlist(all []entry) (listed []entry, err error) {
	if len(m.notForUnity) > maxFiles {
		return nil, errorOf(ErrInvalid, "%s: notForUnity has more than %d names", manifestName, maxFiles)
	}
	for _, place := range m.notForUnity {
		if !slices.ContainsFunc(all, func(e entry) bool { return isWithin(e.name, place) }) {
			return nil, errorOf(ErrInvalid, "%s: notForUnity names %.200q, which is not among the other files or their folders: write it in the same letter case, and with no leading ./", manifestName, place)
		}
	}
	m.unlisted = map[string]unlistedFile{}
	for _, e := range all {
		if m.isNotForUnity(e.name) {
			m.unlisted[e.name] = unlistedFile{e.md5, e.size}
		} else {
			listed = append(listed, e)
		}
	}
	return listed, nil
}

// withUnlisted returns every file of the bundle, given those of files.txt.
func (m *manifest) withUnlisted(listed []entry) ([]entry, error) {
	all := slices.Clone(listed)
	switch {
	case len(m.unlisted) == 0:
		return all, nil
	case !hasName(listed, manifestName):
		return nil, fmt.Errorf("unlistedFiles is given, but %s does not list this file, so the signature does not cover them", listName)
	case len(listed)+len(m.unlisted) > maxFiles:
		return nil, fmt.Errorf("with unlistedFiles, there are more than %d files", maxFiles)
	}
	for _, name := range slices.Sorted(maps.Keys(m.unlisted)) {
		f := m.unlisted[name]
		if !md5Hex.MatchString(f.MD5) || f.Size < 0 || f.Size > maxFileSize || m.sha256[name] == "" {
			return nil, fmt.Errorf("unlistedFiles: %.200q needs a valid md5, size and sha256", name)
		}
		all = append(all, entry{name: name, md5: f.MD5, size: f.Size})
	}
	names := newNameSet()
	for _, e := range all {
		if err := names.add(e.name); err != nil {
			return nil, fmt.Errorf("unlistedFiles: %w", err)
		}
	}
	return all, nil
}
