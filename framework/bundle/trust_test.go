package bundle

import (
	"crypto/rsa"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/internal/testfixtures"
)

const plainManifest = `{"gameId":"duel","version":1,"module":"m"}`

func TestUnitySample(t *testing.T) {
	s := newSite(t)
	check(os.CopyFS(s.base, must(fs.Sub(testfixtures.Files, "bundle"))))
	s.cache.Keys = must(ParsePublicKeys(fixture("public.pem")))

	b := must(s.cache.Fetch(t.Context(), "rps", 1))
	equal(t, "first transfers", s.transfers(), []string{"RPS.Client.dll", "RPS.Core.dll", "assets_game_art_ui_prefab"})
	equal(t, "manifest", b.Manifest(), Manifest{
		GameID: "rps", Version: 1, MinFrameworkVersion: 1, Assets: []string{"assets_game_art_ui_prefab"},
		CoreDLL: "RPS.Core.dll", ClientDLL: "RPS.Client.dll", ClientEntryType: "RPS.Client.RpsGameClient",
	})
	equal(t, "files", readAll(b), files{
		"game.json":                         string(fixture("rps/1/game.json")),
		"RPS.Core.dll.bytes":                string(fixture("rps/1/RPS.Core.dll_fb2c2df7aa298446981dd84945cba1d9.bytes")),
		"RPS.Client.dll.bytes":              string(fixture("rps/1/RPS.Client.dll_c458c1ca00b632f2fc2b29454060c1ec.bytes")),
		"assets_game_art_ui_prefab.unity3d": string(fixture("rps/1/assets_game_art_ui_prefab_5749c0f0d7846a58a2e6862b59614d21.unity3d")),
	})
	_, _, err := b.Module()
	refused(t, err, ErrNoModule, `"rps" version 1`)

	must(s.cache.Fetch(t.Context(), "rps", 1))
	equal(t, "second transfers", s.transfers(), nil)
}

func TestRefusals(t *testing.T) {
	other := func(source files, dir string) func(*site) {
		return func(s *site) {
			s.publish(source)
			check(os.RemoveAll(s.remote("")))
			check(os.Rename(filepath.Join(s.base, dir), s.remote("")))
		}
	}
	change := func(file, old, replacement string) func(*site) {
		return func(s *site) { edit(s.remote(file), old, replacement) }
	}
	remove := func(file string) func(*site) { return func(s *site) { check(os.Remove(s.remote(file))) } }
	unity := func(manifest, name string) func(*site) {
		return func(s *site) { s.publishAsUnity(manifest, files{"m": "code", name: "data"}) }
	}
	endless := func(prefix string) func(*site) {
		return func(s *site) {
			s.on(prefix, func(w http.ResponseWriter, _ *http.Request) bool {
				for range 64 << 10 {
					if _, err := io.WriteString(w, strings.Repeat(" ", 4<<10)); err != nil {
						return true
					}
				}
				s.t.Error("the client read 256 MiB")
				return true
			})
		}
	}
	const early, late = true, false // before or after the first listed file is requested
	for name, tc := range map[string]struct {
		spoil func(*site)
		early bool
		kind  error
		text  string
	}{
		"changed file":     {change("rules_*", "1", "9"), late, ErrCorrupt, `"rules.json" has MD5`},
		"longer file":      {change("rules_*", "1", "11"), late, ErrCorrupt, `"rules.json" is longer`},
		"shorter file":     {change("rules_*", "1", ""), late, ErrCorrupt, `"rules.json" is shorter`},
		"endless file":     {endless("rules_"), late, ErrCorrupt, `"rules.json" is longer`},
		"missing file":     {remove("rules_*"), late, ErrCorrupt, `"rules.json" is listed but missing`},
		"changed manifest": {change("game.json", "rules", "RULES"), early, ErrCorrupt, `"game.json" has MD5`},
		"changed copy":     {change("game_*", "rules", "RULES"), late, ErrCorrupt, `"game.json" has MD5`},
		"missing manifest": {remove("game.json"), early, ErrCorrupt, "game.json is missing"},
		"changed list":     {change("files.txt", "rules", "roles"), early, ErrSignature, "files.txt.sig does not match files.txt"},
		"changed size":     {change("files.txt", ",120000}", ",119999}"), late, ErrCorrupt, `"art/icon.png" is longer`},
		"huge size":        {change("files.txt", ",120000}", ",2147483649}"), early, ErrInvalid, "limit of 2147483648"},
		"endless list":     {endless("files.txt"), early, ErrInvalid, "files.txt is larger"},
		"no signature":     {remove("files.txt.sig"), early, ErrSignature, "files.txt.sig is missing"},
		"long signature":   {change("files.txt.sig", "", "\n"), early, ErrSignature, "257 bytes"},
		"changed signature": {func(s *site) {
			signature := must(os.ReadFile(s.remote(signatureName)))
			signature[100]++
			check(os.WriteFile(s.remote(signatureName), signature, 0o644))
		}, early, ErrSignature, "files.txt.sig does not match"},
		"wrong key":       {func(s *site) { s.cache.Keys[0] = &otherKey().PublicKey }, early, ErrSignature, "the key is wrong"},
		"no key":          {func(s *site) { s.cache.Keys = nil }, early, ErrSignature, "no trusted key"},
		"nil key":         {func(s *site) { s.cache.Keys[0] = nil }, early, nil, "trusted key 1"},
		"another version": {other(game(2), "duel/2"), early, ErrInvalid, `another game or version: "duel" version 2`},
		"another game": {other(files{"game.json": `{"gameId":"tag","version":1,"module":"m"}`, "m": ""}, "tag/1"),
			early, ErrInvalid, `another game or version: "tag" version 1`},
		"too new":          {unity(`{"gameId":"duel","version":1,"minFrameworkVersion":2}`, "a"), early, framework.ErrNewerFormat, "minFrameworkVersion 2"},
		"name goes up":     {unity(plainManifest, "../a"), early, ErrInvalid, `"../a" leaves the folder`},
		"names alike":      {unity(plainManifest, "M"), early, ErrInvalid, "only by case"},
		"wrong SHA-256":    {unity(withSHA256(strings.Repeat("0", 64)), "a"), late, ErrCorrupt, `"m" has SHA-256`},
		"SHA-256 is empty": {unity(withSHA256(""), "a"), early, ErrInvalid, "not 64 hex digits"},
	} {
		t.Run(name, func(t *testing.T) {
			s := published(t)
			tc.spoil(s)
			_, err := s.fetch()
			refused(t, err, tc.kind, tc.text)
			if tc.early {
				equal(t, "transfers", s.transfers(), nil)
			}
			// Only what is right may wait for the next fetch.
			right := game(1)
			right["a"] = "data"
			for name, data := range readAll(os.DirFS(s.cache.Dir)) {
				parts := strings.SplitN(name, "/", 3)
				if own := parts[len(parts)-1]; tc.early || data != "" && data != right[own] && own != manifestName {
					t.Errorf("%s is left, with %.20q", name, data)
				}
			}
			if _, err := os.Stat(s.local("")); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("the version's folder exists: %v", err)
			}
		})
	}
}

func withSHA256(sum string) string {
	return fmt.Sprintf(`{"gameId":"duel","version":1,"module":"m","sha256":{"m":%q}}`, sum)
}

func TestModuleNeedsBothProtections(t *testing.T) {
	hashed := withSHA256(entryOf("m", []byte("code")).sha256)
	for text, tc := range map[string]struct {
		manifest string
		listed   files
	}{
		"does not list game.json": {hashed, files{"m": "code"}},
		`no sha256 for "m"`:       {plainManifest, files{"m": "code", "game.json": plainManifest}},
		`no sha256 for "rules"`:   {hashed, files{"m": "code", "game.json": hashed, "rules": "x"}},
	} {
		s := newSite(t)
		s.publishAsUnity(tc.manifest, tc.listed)
		_, _, err := must(s.fetch()).Module()
		refused(t, err, ErrUnprotected, text)
	}
}

func TestModule(t *testing.T) {
	s := published(t)
	b := must(s.fetch())
	code, hash, err := b.Module()
	check(err)
	equal(t, "code", string(code), game(1)["duel.wasm"])
	equal(t, "hash", hash, fmt.Sprintf("%x", sha256.Sum256(must(os.ReadFile(s.remote("game.json"))))))

	// The same size and time get a changed file past Open, but not past Module.
	before := must(os.Stat(s.local("duel.wasm"))).ModTime()
	edit(s.local("duel.wasm"), "code", "c0de")
	check(os.Chtimes(s.local("duel.wasm"), before, before))
	_, _, err = b.Module()
	refused(t, err, ErrCorrupt, `"duel.wasm" has MD5`)
}

func TestKeyRotation(t *testing.T) {
	s := published(t)
	must(Publish(t.Context(), s.base, game(2).fs(), otherKey()))
	s.cache.Keys = append(s.cache.Keys, &otherKey().PublicKey)
	holds(t, must(s.fetch()), game(1))
	holds(t, must(s.cache.Fetch(t.Context(), "duel", 2)), game(2))

	s.cache.Keys = s.cache.Keys[1:]
	_, err := s.open()
	refused(t, err, ErrSignature, signatureName)

	// The same source under the new key differs in its signature alone.
	check(os.RemoveAll(s.remote("")))
	must(Publish(t.Context(), s.base, game(1).fs(), otherKey()))
	s.transfers()
	must(s.fetch())
	equal(t, "transfers", s.transfers(), nil)
	holds(t, must(s.open()), game(1))
}

func TestUnsigned(t *testing.T) {
	s := published(t)
	check(os.Remove(s.remote(signatureName)))
	s.cache.InsecureAllowUnsigned = true
	_, err := s.fetch()
	refused(t, err, ErrSignature, "missing")

	s.cache.Keys = nil
	holds(t, must(s.fetch()), game(1))

	s.cache.Keys = []*rsa.PublicKey{&testKey().PublicKey}
	_, err = s.open()
	refused(t, err, ErrSignature, "missing")
}

func TestMaxBytes(t *testing.T) {
	s := published(t)
	total := must(s.fetch()).index.size()
	s.cache.MaxBytes = total
	must(s.fetch())
	s.cache.MaxBytes--
	_, err := s.fetch()
	refused(t, err, ErrInvalid, "size limit")
}
