package bundle

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

var sha256Hex = regexp.MustCompile(`^[0-9a-fA-F]{64}$`)

// check reports whether m is complete, and names only files that exist. It returns the files of
// files.txt, which are given, plus the unlisted ones.
func (m *manifest) check(listed []entry) (all []entry, err error) {
	if err := m.ref().check(); err != nil {
		return nil, fmt.Errorf("%w (in %s)", err, manifestName)
	}
	if err = m.checkKeys(); err == nil {
		all, err = m.withUnlisted(listed)
	}
	if err == nil {
		err = m.checkFiles(all)
	}
	if err != nil {
		return nil, errorOf(ErrInvalid, "%s: %w", manifestName, err)
	}
	return all, nil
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
	files, stems, forUnity := map[string]bool{}, map[string]bool{}, map[string]bool{}
	sizes := map[string]int64{}
	for _, e := range entries {
		files[e.name], sizes[e.name] = true, e.size
		stem := strings.TrimSuffix(e.name, path.Ext(e.name))
		stems[stem] = true
		if _, unlisted := m.unlisted[e.name]; !unlisted {
			forUnity[e.name], forUnity[stem] = true, true
		}
	}
	for _, dll := range []string{m.CoreDLL, m.ClientDLL} {
		if dll != "" && !files[dll+dllSuffix] {
			return fmt.Errorf("DLL %.200q is not among the files, as %.200q", dll, dll+dllSuffix)
		}
		if _, unlisted := m.unlisted[dll+dllSuffix]; dll != "" && unlisted {
			return fmt.Errorf("DLL %.200q cannot be kept from Unity", dll)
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
		if m.CoreDLL != "" && !forUnity[asset] {
			return fmt.Errorf("asset %.200q cannot be kept from Unity, which loads every asset", asset)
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
