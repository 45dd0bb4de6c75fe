package wasm_test

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/moduletest"
	"github.com/minigame/minigame/framework/wasm"
	"github.com/minigame/minigame/internal/tooltest"
	"github.com/minigame/minigame/protocol"
)

func TestWebFilesComeFromTheBundleAndTheModule(t *testing.T) {
	tooltest.Long(t)
	t.Parallel()
	native, site := arena.Game().Web, t.TempDir()
	moduletest.Publish(t, site, "arena", 1, moduletest.Example(t, "arena"), fstest.MapFS{
		"web/style.css": {Data: []byte("changed")}, "web/art/new.svg": {Data: []byte("added")}, "rules.txt": {},
	})
	game, release, err := wasm.Loader(moduletest.Cache(t, site), patient())(t.Context(), "arena", 1)
	check(t, err)
	defer release()

	want := map[string]string{"art/new.svg": "added"}
	for _, name := range must(fs.Glob(native, "*"))(t) {
		want[name] = string(must(fs.ReadFile(native, name))(t))
	}
	want["style.css"] = "changed"
	for name, data := range want {
		if got := must(fs.ReadFile(game.Web, name))(t); string(got) != data {
			t.Errorf("%s is %.40q", name, got)
		}
	}
	check(t, fstest.TestFS(game.Web, "index.html", "art/new.svg"))
	if _, err := fs.Stat(game.Web, "rules.txt"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an asset outside web: %v", err)
	}
}

func TestALargeWebFile(t *testing.T) {
	t.Parallel()
	got := must(fs.ReadFile(load(t, probeCode(t), patient()).Game().Web, "deep/large.txt"))(t)
	if !bytes.Equal(got, bytes.Repeat([]byte("abc"), 256<<10)) {
		t.Errorf("got %d other bytes", len(got))
	}
}

// withWeb returns a guest that lists these names, and gives part for every read.
func withWeb(part string, names ...string) []byte {
	list, read := protocol.NewWriter([]byte{0}), protocol.NewWriter([]byte{0})
	list.Count(len(names))
	for _, name := range names {
		list.Text(name)
	}
	read.Text(part)
	return replyingAboutWeb(list.Bytes(), read.Bytes())
}

func replyingAboutWeb(list, read []byte) []byte {
	described := strings.TrimSuffix(description, "\x3f") + "\x80\x01"
	call := slices.Concat(ifCallBelow(36, replyAt(len(described), len(list))), replyAt(len(described)+len(list), len(read)))
	return scripted(described, call, string(list)+string(read)).Bytes()
}

func TestWebFilesOfAnUntrustedGuest(t *testing.T) {
	if web := load(t, withWeb(""), wasm.Options{}).Game().Web; web != nil {
		t.Errorf("with no files, Web is %v", web)
	}
	for name, c := range map[string]struct {
		code []byte
		want error
	}{
		"a name that goes up": {withWeb("", "../a"), fs.ErrInvalid},
		"a long name":         {withWeb("", strings.Repeat("a", 513)), fs.ErrInvalid},
		"a deep name":         {withWeb("", strings.Repeat("a/", 16)+"a"), fs.ErrInvalid},
		"a file in a file":    {withWeb("", "a", "a/b"), fs.ErrExist},
		"the root as a file":  {withWeb("", "."), fs.ErrExist},
		"too many":            {withWeb("", make([]string, 10_001)...), framework.ErrLimit},
		"an endless file":     {withWeb(strings.Repeat("x", 256<<10), "a"), framework.ErrLimit},
		"large together":      {withWeb(strings.Repeat("x", 255<<10), strings.Fields("a b c d e f g h i")...), framework.ErrLimit},
	} {
		if _, err := wasm.Load(t.Context(), c.code, nil, wasm.Options{MaxMemory: 2 << 20}); !errors.Is(err, c.want) || !errors.Is(err, wasm.ErrModule) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func FuzzWebReplies(f *testing.F) {
	f.Add([]byte("\x00\x02\x01a\x03b/c"), []byte("\x00\x02hi"))
	f.Fuzz(func(t *testing.T, list, read []byte) {
		m, err := wasm.Load(t.Context(), replyingAboutWeb(list, read), nil, wasm.Options{MaxMemory: 2 << 20})
		if err != nil {
			return
		}
		defer m.Close()
		if web := m.Game().Web; web != nil {
			check(t, fs.WalkDir(web, ".", func(_ string, _ fs.DirEntry, err error) error { return err }))
		}
	})
}
