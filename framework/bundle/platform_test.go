package bundle

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"
)

// unityGame has a module too. Its manifest ends with more.
func unityGame(more string) files {
	return files{
		manifestName: `{"gameId":"duel","version":1,"module":"m","coreDll":"C.dll","clientDll":"V.dll","clientEntryType":"T"` + more + `}`,
		"m":          "code", "C.dll.bytes": "core", "V.dll.bytes": "client", "ui.txt": "ui",
	}
}

func with(source, more files) files {
	maps.Copy(source, more)
	return source
}

func publishError(t *testing.T, source files) error {
	_, err := Publish(t.Context(), t.TempDir(), source.fs(), testKey())
	return err
}

func TestNamesThatWindowsCannotStore(t *testing.T) {
	for _, name := range []string{"why?.txt", "a*b.txt", "a<b", "a>b", "a|b", "nul", "aux/a.txt", "con.json", "a/COM1.tar.gz", "lpt² .txt", "CONIN$"} {
		err := publishError(t, with(game(1), files{name: ""}))
		refused(t, err, ErrInvalid, fmt.Sprintf("name %q", name))
		refused(t, err, ErrInvalid, "Windows")
	}
	refused(t, publishError(t, files{manifestName: `{"gameId":"con","version":1,"module":"m"}`, "m": ""}), ErrInvalid, `gameId "con"`)
	refused(t, publishError(t, files{manifestName: `{"gameId":"Current.txt","version":1,"module":"m"}`, "m": ""}), ErrInvalid, "name of the record")
	check(publishError(t, with(game(1), files{"console.json": "", "a.con": "", "com10": "", "null/aux1": ""})))
}

func TestNamesThatUnityCannotLoad(t *testing.T) {
	for _, name := range []string{"C#.txt", "100%25.txt", " lead.txt", "\u3000lead.txt", "a#/b"} {
		err := publishError(t, with(unityGame(""), files{name: ""}))
		refused(t, err, ErrInvalid, fmt.Sprintf("name %q", name))
		refused(t, err, ErrInvalid, "Unity")
		check(publishError(t, with(game(1), files{name: ""})))
	}
	refused(t, publishError(t, with(unityGame(`,"assets":["ui[1].txt"]`), files{"ui[1].txt": ""})), ErrInvalid, `asset "ui[1].txt"`)
	check(publishError(t, with(unityGame(`,"notForUnity":["C#.txt"]`), files{"C#.txt": "", "角色/a b&c.txt": "", "ui[1].txt": ""})))
}

func TestPublishedNamesStillOpen(t *testing.T) {
	source := unityGame(`,"assets":["ui[1].txt"]`)
	manifest := source[manifestName]
	delete(source, manifestName)
	for _, name := range []string{"C#.txt", " lead.txt", "ui[1].txt"} {
		source[name] = name
	}
	if os.PathSeparator == '/' {
		maps.Copy(source, files{"why?.txt": "d", "aux/nul": "e"})
	}
	s := newSite(t)
	s.publishAsUnity(manifest, source)
	holds(t, must(s.fetch()), with(source, files{manifestName: ""}))
}

func TestVersionWithSuchNamesCanBePublishedAgain(t *testing.T) {
	source, base := with(unityGame(""), files{"C#.txt": "old"}), t.TempDir()
	check(must(prepare(t.Context(), source.fs(), testKey())).write(t.Context(), base))
	must(Publish(t.Context(), base, source.fs(), testKey()))
	_, err := Publish(t.Context(), base, with(source, files{"C#.txt": "new"}).fs(), testKey())
	refused(t, err, ErrInvalid, "Unity")
}

func TestNotForUnity(t *testing.T) {
	source := with(unityGame(`,"notForUnity":["m","web/"]`), files{"web/index.html": "page", "webcam": "listed"})
	s := newSite(t)
	s.publish(source)
	var listed []string
	for _, e := range must(parseList(must(os.ReadFile(s.remote(listName))))) {
		listed = append(listed, e.name)
	}
	equal(t, "what Unity downloads", listed, []string{"C.dll.bytes", "V.dll.bytes", "game.json", "ui.txt", "webcam"})

	edit(s.remote("m_*"), "code", "c0de")
	_, err := s.fetch()
	refused(t, err, ErrCorrupt, `"m"`)
	edit(s.remote("m_*"), "c0de", "code")
	must(s.fetch())
	b := must(s.open())
	holds(t, b, source)
	code, _, err := b.Module()
	equal(t, "module", string(must(code, err)), "code")

	s.cache.MaxBytes = b.index.size() - 1
	_, err = s.open()
	refused(t, err, ErrInvalid, "size limit")
}

func TestNotForUnityRefusals(t *testing.T) {
	for more, says := range map[string]string{
		`,"notForUnity":["typo"]`:                   `notForUnity names "typo"`,
		`,"notForUnity":["game.json"]`:              `notForUnity names "game.json"`,
		`,"not_for_unity":["m"]`:                    "did you mean notForUnity",
		`,"notForUnty":["m"]`:                       "did you mean notForUnity",
		`,"notForUnity":"m"`:                        "notForUnity must be an array",
		`,"notForUnity":["C.dll.bytes"]`:            `DLL "C.dll" cannot be kept from Unity`,
		`,"notForUnity":["ui.txt"],"assets":["ui"]`: `asset "ui" cannot be kept from Unity`,
	} {
		refused(t, publishError(t, unityGame(more)), ErrInvalid, says)
	}
}

func unlistedManifest(name, md5 string, size int) string {
	return fmt.Sprintf(`{"gameId":"duel","version":1,"module":%q,"sha256":{%[1]q:%q},"unlistedFiles":{%[1]q:{"md5":%[3]q,"size":%d}}}`,
		name, zeros+zeros, md5, size)
}

func TestUnlistedFilesAreCheckedLikeListedOnes(t *testing.T) {
	for manifest, says := range map[string]string{
		unlistedManifest("../m", zeros, 1):                                 "leaves the folder",
		unlistedManifest("A", zeros, 1):                                    "only by case",
		unlistedManifest("m", "../..", 1):                                  "needs a valid md5",
		unlistedManifest("m", zeros, -1):                                   "needs a valid md5",
		strings.Replace(unlistedManifest("m", zeros, 1), "sha256", "x", 1): "needs a valid md5",
	} {
		s := newMemorySite(t)
		s.publishAsUnity(manifest, files{"a": "", manifestName: manifest})
		_, err := s.fetch()
		refused(t, err, ErrInvalid, says)
	}
	s := newMemorySite(t)
	s.publishAsUnity(unlistedManifest("m", zeros, 1), files{"a": ""})
	_, err := s.fetch()
	refused(t, err, ErrInvalid, "the signature does not cover them")
}

func TestUnlistedFilesCountTowardsTheLimit(t *testing.T) {
	m, listed := must(parseManifest([]byte(unlistedManifest("m", zeros, 1)))), []entry{{name: manifestName}}
	for len(listed) < maxFiles-1 {
		listed = append(listed, entry{name: fmt.Sprint(len(listed))})
	}
	must(m.check(listed))
	_, err := m.check(append(listed, entry{name: "one more"}))
	refused(t, err, ErrInvalid, "more than 10000 files")
}
