package bundle

import (
	"bytes"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const zeros = "00000000000000000000000000000000"

func line(name string) string { return "{'" + name + "','" + zeros + "',1},\n" }

// savedAs returns text as editors save it.
func savedAs(text string) map[string]string {
	return map[string]string{
		"BOM":          "\ufeff" + text,
		"CRLF":         strings.ReplaceAll(text, "\n", "\r\n"),
		"CR":           strings.ReplaceAll(text, "\n", "\r"),
		"UTF-16":       must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)),
		"blank lines":  "\n" + strings.ReplaceAll(text, "\n", "\n\n"),
		"spaces":       "  " + strings.ReplaceAll(text, "\n", " \n\t"),
		"no last line": strings.TrimSpace(text),
	}
}

func TestListForms(t *testing.T) {
	text := string(fixture("rps/1/files.txt"))
	forms := savedAs(text)
	forms["table"] = "\r\nreturn {\r\n" + text + "}\r\n\r\n"
	forms["no last comma"] = strings.TrimSuffix(text, ",\n")
	forms["inner spaces"] = strings.NewReplacer(",", " , ", "{", "{ ", "}", " }").Replace(text)
	for name, form := range forms {
		equal(t, name, must(parseList([]byte(form))), []entry{
			{name: "RPS.Client.dll.bytes", size: 28, md5: "c458c1ca00b632f2fc2b29454060c1ec"},
			{name: "RPS.Core.dll.bytes", size: 26, md5: "fb2c2df7aa298446981dd84945cba1d9"},
			{name: "assets_game_art_ui_prefab.unity3d", size: 25, md5: "5749c0f0d7846a58a2e6862b59614d21"},
		})
	}
}

func TestListErrors(t *testing.T) {
	for list, text := range map[string]string{
		"":                            "lists no file",
		"\n<html>":                    "line 2: want",
		line("a") + "}\n" + line("b"): "line 2: want",
		line("a") + "return {\n":      "line 2: want",
		"{'a','12',1},":               "line 1: want",
		"{'a','" + zeros + "',-1},":   "line 1: want",
		"{'a','" + zeros + "'," + "1" + zeros + "},": "too large",
		line("a") + line("a"):                        `line 2: name "a" appears twice`,
		line("é") + line("É"):                        "only by case",
		line("é") + line("e\u0301"):                  "Unicode form",
		line("a") + line("A/b"):                      "also a folder",
		line("a/b") + line("a"):                      "also a folder",
		line("FILES.TXT"):                            "own files.txt",
		line("files.txt.sig/a"):                      "own files.txt.sig",
		line("Game.json"):                            "own game.json",
		line("/a"):                                   "leaves the folder",
		line("a/../../b"):                            "leaves the folder",
		line("a//b"):                                 "empty",
		line(""):                                     "empty",
		line(".. /a"):                                "Windows",
		line("\xbd\xc7"):                             "not UTF-8",
	} {
		_, err := parseList([]byte(list))
		refused(t, err, ErrInvalid, text)
	}
	for _, c := range "=;,'\"\\:\x00\x1b" {
		_, err := parseList([]byte(line("a" + string(c) + "b")))
		refused(t, err, ErrInvalid, fmt.Sprintf("holds %q", c))
	}
}

func TestListLimits(t *testing.T) {
	for text, name := range map[string]func(over int) string{
		"longer than 222": func(over int) string { return strings.Repeat("a", maxPartBytes+over) },
		"longer than 512": func(over int) string {
			return strings.Repeat(strings.Repeat("a", 99)+"/", 5) + strings.Repeat("a", 12+over)
		},
		"than 16 parts": func(over int) string { return strings.Repeat("a/", maxNameParts-1+over) + "a" },
	} {
		must(parseList([]byte(line(name(0)))))
		_, err := parseList([]byte(line(name(1))))
		refused(t, err, ErrInvalid, text)
	}
	var list []byte
	for i := range maxFiles {
		list = append(list, line(fmt.Sprint(i))...)
	}
	equal(t, "entries", len(must(parseList(list))), maxFiles)
	_, err := parseList(append(list, line("one more")...))
	refused(t, err, ErrInvalid, "more than 10000")

	m := must(parseManifest([]byte(plainManifest)))
	must(m.check([]entry{{name: "m", size: maxModuleBytes}}))
	_, err = m.check([]entry{{name: "m", size: maxModuleBytes + 1}})
	refused(t, err, ErrInvalid, "larger than")
}

func TestRemoteName(t *testing.T) {
	for name, want := range map[string]string{
		"a.dll.bytes": "a.dll_H.bytes", "a": "a_H", ".a": "_H.a", "d/a.b": "d/a_H.b", "d.e/a": "d_H.e/a",
	} {
		equal(t, name, entry{name: name, md5: "H"}.remoteName(), want)
	}
}

func TestManifestForms(t *testing.T) {
	text := string(fixture("rps/1/game.json"))
	forms := savedAs(text)
	forms["letter case"] = strings.NewReplacer("gameId", "GAMEID", "coreDll", "CoreDLL").Replace(text)
	forms["fractions"] = strings.NewReplacer(`"version": 1`, `"version": 1.0`, `Version": 1`, `Version": 1e0`).Replace(text)
	want := string(must(must(parseManifest([]byte(text))).encode()))
	for name, form := range forms {
		equal(t, name, string(must(must(parseManifest([]byte(form))).encode())), want)
	}
	// Without the hashes, what we write is what a Unity build wrote.
	equal(t, "written", strings.Replace(want, ",\n  \"sha256\": {}", "", 1), text)
}

func TestManifestErrors(t *testing.T) {
	const head = `{"gameId":"g","version":1,`
	for manifest, text := range map[string]string{
		"":                                       "want a JSON object",
		"[]":                                     "want a JSON object",
		"{":                                      "line 1: the file ends before its JSON does",
		"{\n\n\"version\": 1,}":                  "line 3: JSON allows no trailing comma",
		"{\n\"assets\": [\"a\", ]}":              "line 2: JSON allows no trailing comma",
		"// a\n{}":                               "line 1: JSON has no comments",
		"{\"version\": 1, /* a */\n}":            "line 1: JSON has no comments",
		"{\"version\": 1\n# a\n}":                "line 2: JSON has no comments",
		"{}\n// a":                               "line 2: JSON has no comments",
		"{\n\"version\": \"1\"}":                 "line 2: version must be a whole number",
		`{"version":1.5}`:                        "version must be a whole number",
		`{"version":2147483648}`:                 "version must be a whole number",
		`{"version":1,"Version":2}`:              "version is given twice",
		"{\"gameId\":\"\xbd\xc7\"}":              "invalid UTF-8",
		"{}{}":                                   "text follows",
		`{"version":1}`:                          "gameId is missing",
		`{"gameId":"g"}`:                         "version must be above 0",
		head + `"assets":[]}`:                    "needs module",
		head + `"coreDll":"c"}`:                  "clientDll is missing",
		head + `"minFrameworkVersion":-1}`:       "negative",
		head + `"module":"m","sha256":{"n":""}}`: `sha256 names "n"`,
		head + `"coreDll":"m","clientDll":"m","clientEntryType":"T"}`: `as "m.bytes"`,
	} {
		m, err := parseManifest([]byte(manifest))
		if err == nil {
			_, err = m.check([]entry{{name: "m"}})
		}
		refused(t, err, ErrInvalid, text)
	}
}

func FuzzList(f *testing.F) {
	f.Add(fixture("rps/1/files.txt"))
	f.Add([]byte("return {\n" + line("a/b.c") + line("a/😀") + "}"))
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, err := parseList(data)
		if err != nil {
			refused(t, err, ErrInvalid, listName)
			return
		}
		if again := must(parseList(formatList(entries))); !slices.Equal(again, entries) {
			t.Fatalf("%v became %v", entries, again)
		}
		tree := newTree(entries)
		for _, e := range entries {
			if !fs.ValidPath(e.remoteName()) || tree[e.name].IsDir() {
				t.Fatalf("accepted %q", e.name)
			}
		}
	})
}

func FuzzManifest(f *testing.F) {
	f.Add(fixture("rps/1/game.json"))
	f.Add([]byte(`{"MODULE":"m","x":[{"version":1e9}],"sha256":{"m":""}}`))
	f.Add([]byte(unlistedManifest("m", zeros, 1)))
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := parseManifest(data)
		if err != nil {
			refused(t, err, ErrInvalid, manifestName)
			return
		}
		if all, err := m.check([]entry{{name: manifestName}}); err == nil {
			for _, e := range all {
				check(checkName(e.name))
			}
		}
		text := must(m.encode())
		if again := must(must(parseManifest(text)).encode()); !bytes.Equal(again, text) {
			t.Fatalf("%s became %s", text, again)
		}
	})
}
