package bundle

import (
	"context"
	"crypto/ed25519"
	"crypto/rsa"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Seeded and quick, unless the command line says otherwise.
	check(flag.Set("rapid.seed", "1"))
	check(flag.Set("rapid.checks", "30"))
	m.Run()
}

func TestPublishedBytes(t *testing.T) {
	s := newSite(t)
	s.publish(files{
		"game.json": "\ufeff" + `{"Shop": {"version": 7, "price": 1.50}, "MODULE": "m", "sha256": {"stale": "x"}, "author": "工作室",
			"clientDll": "V.dll", "coredll": "C.dll", "clientEntryType": "V.Main", "Version": 1, "gameId": "duel"}`,
		"m": "", "C.dll": "a", "V.dll.bytes": "abc", ".DS_Store": "x", ".git/config": "x",
	})
	const manifest = `{
  "gameId": "duel",
  "version": 1,
  "clientEntryType": "V.Main",
  "coreDll": "C.dll",
  "clientDll": "V.dll",
  "minFrameworkVersion": 1,
  "assets": [],
  "module": "m",
  "sha256": {
    "C.dll.bytes": "ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb",
    "V.dll.bytes": "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
    "m": "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
  },
  "Shop": {"version":7,"price":1.50},
  "author": "工作室"
}
`
	sum := entryOf("", []byte(manifest)).md5
	got := readAll(os.DirFS(s.remote("")))
	delete(got, signatureName)
	equal(t, "files", got, files{
		"game.json":             manifest,
		"game_" + sum + ".json": manifest,
		"C.dll_0cc175b9c0f1b6a831c399e269772661.bytes": "a",
		"V.dll_900150983cd24fb0d6963f7d28e17f72.bytes": "abc",
		"m_d41d8cd98f00b204e9800998ecf8427e":           "",
		"files.txt": "{'C.dll.bytes','0cc175b9c0f1b6a831c399e269772661',1},\n" +
			"{'V.dll.bytes','900150983cd24fb0d6963f7d28e17f72',3},\n" +
			fmt.Sprintf("{'game.json','%s',%d},\n", sum, len(manifest)) +
			"{'m','d41d8cd98f00b204e9800998ecf8427e',0},\n",
	})
}

func TestOpenSSLVerifies(t *testing.T) {
	openssl, err := exec.LookPath("openssl")
	if err != nil {
		needs(t, "openssl", err)
	}
	s := newSite(t)
	s.publish(files{"game.json": plainManifest, "m": "a", "\uff21": "a", "😀": "a", "Z": "a"})
	text := fmt.Sprintf("Z=%s;game.json=%s;m=%[1]s;😀=%[1]s;\uff21=%[1]s;",
		"0cc175b9c0f1b6a831c399e269772661", entryOf("", must(os.ReadFile(s.remote(manifestName)))).md5)
	cmd := exec.CommandContext(t.Context(), openssl, "dgst", "-sha256", "-verify", "key.pem", "-signature", s.remote(signatureName), "text")
	cmd.Dir = t.TempDir()
	files{"key.pem": publicPEM(testKey()), "text": text}.writeTo(cmd.Dir)
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "Verified OK") {
		t.Fatalf("openssl: %v\n%s", err, out)
	}
}

func TestPublishThenFetch(t *testing.T) {
	keys := []*rsa.PublicKey{&testKey().PublicKey}
	rapid.Check(t, func(rt *rapid.T) {
		source := files{"game.json": plainManifest, "m": ""}
		names := rapid.StringMatching(`(x/|y\.d/)?[a-c角😀][a-c0-9 %#]{0,3}z(\.[a-c]{1,2}){0,2}`)
		maps.Copy(source, rapid.MapOfN(names, rapid.String(), 0, 5).Draw(rt, "files"))
		one, two := t.TempDir(), t.TempDir()
		must(Publish(t.Context(), one, source.fs(), testKey()))
		must(Publish(t.Context(), two, source.fs(), testKey()))
		if !maps.Equal(readAll(os.DirFS(one)), readAll(os.DirFS(two))) {
			rt.Fatal("one source gave two bundles")
		}
		cache := Cache{Base: one, Dir: t.TempDir(), Keys: keys}
		got := readAll(must(cache.Fetch(t.Context(), "duel", 1)))
		if got[manifestName] = plainManifest; !maps.Equal(got, source) {
			rt.Fatalf("fetched %q", got)
		}
	})
}

func TestVersionIsNeverChanged(t *testing.T) {
	s := published(t)
	before := readAll(os.DirFS(s.base))
	s.publish(game(1))

	changed := game(1)
	changed["rules.json"] = "{}"
	_, err := Publish(t.Context(), s.base, changed.fs(), testKey())
	refused(t, err, ErrExists, `"duel" version 1`)
	_, err = Publish(t.Context(), s.base, game(1).fs(), otherKey())
	refused(t, err, ErrExists, signatureName)
	equal(t, "files", readAll(os.DirFS(s.base)), before)

	check(os.Remove(s.remote("rules_*")))
	_, err = Publish(t.Context(), s.base, game(1).fs(), testKey())
	refused(t, err, ErrExists, "rules_")
}

func TestOnePublisherWins(t *testing.T) {
	s := newSite(t)
	sources, errs := make([]files, 6), make([]error, 6)
	var group sync.WaitGroup
	for i := range sources {
		sources[i] = game(1)
		sources[i]["rules.json"] = fmt.Sprint(i)
		group.Go(func() { _, errs[i] = Publish(t.Context(), s.base, sources[i].fs(), testKey()) })
	}
	group.Wait()
	winner := slices.Index(errs, nil)
	for _, err := range slices.Delete(errs, winner, winner+1) {
		refused(t, err, ErrExists, "differs")
	}
	holds(t, must(s.fetch()), sources[winner])
	equal(t, "left", must(fs.Glob(os.DirFS(s.base), "duel/*")), []string{"duel/1"})
}

func TestPublishRefusals(t *testing.T) {
	add := func(name, data string) func(fstest.MapFS) {
		return func(f fstest.MapFS) { f[name] = &fstest.MapFile{Data: []byte(data)} }
	}
	for text, spoil := range map[string]func(fstest.MapFS){
		"has no game.json":      func(f fstest.MapFS) { delete(f, manifestName) },
		`module "duel.wasm"`:    func(f fstest.MapFS) { delete(f, "duel.wasm") },
		`asset "rules"`:         func(f fstest.MapFS) { delete(f, "rules.json") },
		`"a,b" holds ','`:       add("a,b", ""),
		"only by case":          add("Rules.json", ""),
		"own files.txt":         add("files.txt", ""),
		"published or fetched":  add("out/duel/1/files.txt.sig", ""),
		"holds a private key":   add("keys/k", privatePEM(testKey())),
		`gameId "../up" leaves`: add(manifestName, `{"gameId":"../up","version":1,"module":"duel.wasm"}`),
		`"link" is a link`:      func(f fstest.MapFS) { f["link"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("duel.wasm")} },
		"more than 10000 files": func(f fstest.MapFS) {
			for i := len(f); i <= maxFiles; i++ {
				f[fmt.Sprint(i)] = &fstest.MapFile{}
			}
		},
	} {
		source, base := game(1).fs(), t.TempDir()
		spoil(source)
		_, err := Publish(t.Context(), base, source, testKey())
		refused(t, err, ErrInvalid, text)
		equal(t, "entries written", len(must(os.ReadDir(base))), 0)
	}

	_, err := Publish(t.Context(), t.TempDir(), game(1).fs(), ed25519.NewKeyFromSeed(make([]byte, 32)))
	refused(t, err, nil, "want an RSA key")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Publish(ctx, t.TempDir(), game(1).fs(), testKey()); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func TestSourceChangesWhilePublishing(t *testing.T) {
	source, base := game(1).fs(), t.TempDir()
	rel := must(prepare(t.Context(), source, testKey()))
	source["rules.json"].Data = []byte("rebuilt")
	refused(t, rel.write(t.Context(), base), nil, `"rules.json" changed`)
	equal(t, "files left", readAll(os.DirFS(base)), files{})
}
