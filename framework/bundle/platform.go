package bundle

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Only publishing applies the rules of this file. A version that was published
// without them still opens wherever it can.

// windowsDevice matches a part of a name that Windows takes for a device, with
// any extension.
var windowsDevice = regexp.MustCompile(`(?i)^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\.|$)`)

// checkWindowsName returns an error whose text is written to follow the name.
func checkWindowsName(name string) error {
	if i := strings.IndexAny(name, "?*<>|"); i >= 0 {
		return fmt.Errorf("holds %q, which Windows cannot store", name[i])
	}
	for part := range strings.SplitSeq(name, "/") {
		if windowsDevice.MatchString(part) {
			return fmt.Errorf("has the part %q, which Windows takes for a device", part)
		}
	}
	return nil
}

// checkUnityName returns an error whose text is written to follow the name.
func checkUnityName(name string) error {
	if i := strings.IndexAny(name, "#%"); i >= 0 {
		return fmt.Errorf("holds %q, which Unity's loader does not escape in a URL", name[i])
	}
	if strings.TrimSpace(name) != name {
		return errors.New("starts or ends with a space, which Unity's loader trims")
	}
	return nil
}

// checkPlatforms refuses a name that Windows cannot store or, in a bundle for
// Unity, that its loader cannot load.
func (m *manifest) checkPlatforms(files []sourceFile) error {
	forUnity := m.CoreDLL != ""
	check := func(what, name string, unityLoadsIt bool) error {
		err := checkWindowsName(name)
		if err == nil && unityLoadsIt {
			err = checkUnityName(name)
		}
		if err != nil {
			return errorOf(ErrInvalid, "%s %q %w", what, name, err)
		}
		return nil
	}
	errs := []error{check("gameId", m.GameID, forUnity), m.checkMisspelling()}
	if fold(m.GameID) == recordName {
		errs = append(errs, errorOf(ErrInvalid, "gameId %q is the name of the record of current versions", m.GameID))
	}
	for _, f := range files {
		errs = append(errs, check("name", f.name, forUnity && !m.isNotForUnity(f.name)))
	}
	for _, asset := range m.Assets {
		if forUnity && strings.ContainsAny(asset, "[]") {
			errs = append(errs, errorOf(ErrInvalid, "asset %.200q holds a square bracket, for which Unity's loader drops all assets", asset))
		}
	}
	return errors.Join(errs...)
}
