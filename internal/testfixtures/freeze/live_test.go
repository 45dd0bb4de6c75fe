package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/bundle"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/host/postgres"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/framework/wasm"
	"github.com/minigame/minigame/internal/pgtest"
	"github.com/minigame/minigame/internal/testfixtures/tally"
)

// These formats need a host or a sandbox. The package above opens the others,
// on every CPU.
const v1 folder = "../v1"

func TestVersion1DataFolderCarriesOn(t *testing.T) {
	dir := folder(t.TempDir())
	check(os.CopyFS(string(dir), os.DirFS(v1.path("host"))))
	carryOn(t, host.Options{DataDir: string(dir)})
	if got, err := (host.FolderStorage{Dir: dir.path("storage")}).Load(t.Context(), "tally", "a"); !bytes.Equal(got, []byte{3, 6}) {
		t.Errorf("the storage holds %v, %v", got, err)
	}
	verifyTheRecording(t, dir.path("recordings"))
}

func TestVersion1DataFolderCarriesOnInACluster(t *testing.T) {
	server, dir, out := pgtest.Shared(t), t.TempDir(), t.TempDir()
	db := postgres.Options{URL: server.URL()}
	check(os.CopyFS(dir, os.DirFS(v1.path("host"))))
	must(postgres.Import(t.Context(), db, dir))
	carryOn(t, host.Options{Cluster: postgres.Cluster(db)})
	var got []byte
	if err := server.Connect(t).QueryRow(t.Context(), `SELECT value FROM minigame.storage`).Scan(&got); !bytes.Equal(got, []byte{3, 6}) {
		t.Errorf("the storage holds %v, %v", got, err)
	}
	must(postgres.Export(t.Context(), db, out))
	verifyTheRecording(t, out)
}

// carryOn plays the stored room to its end.
func carryOn(t *testing.T, opts host.Options) {
	opts.Games = []framework.Game{tally.Game(nil)}
	h := must(host.New(t.Context(), opts))
	defer h.Close()
	p, err := resume(h, string(must(os.ReadFile(v1.path("host-token")))))
	if err != nil {
		t.Fatalf("resuming with the stored token: %v", err)
	}
	// The first call was applied before the folder was stored, and must not apply again.
	if err := errors.Join(p.call(1, tally.OpStore, 3), p.call(2, tally.OpStore, 6), p.call(3, tally.OpEnd, 0), p.conn.Close(), h.Shutdown(t.Context())); err != nil {
		t.Fatal(err)
	}
}

func verifyTheRecording(t *testing.T, dir string) {
	files := must(filepath.Glob(filepath.Join(dir, "*.mgr")))
	if len(files) != 1 {
		t.Fatalf("recordings: %v", files)
	}
	if _, err := replay.Verify(tally.Game(nil), bytes.NewReader(must(os.ReadFile(files[0])))); err != nil {
		t.Error(err)
	}
}

func TestVersion1BundleStillPlays(t *testing.T) {
	cache := &bundle.Cache{Base: v1.path("bundle"), Dir: t.TempDir(), Keys: must(bundle.ParsePublicKeys(must(os.ReadFile(v1.path("bundle-key.pem")))))}
	game, release, err := wasm.Loader(cache, wasm.Options{})(t.Context(), "rps", 1)
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	if _, err := replay.Verify(game, bytes.NewReader(must(os.ReadFile(v1.path("bundle-match.mgr"))))); err != nil {
		t.Error(err)
	}
	if result, err := framework.Play(game, framework.PlayOptions{Seed: 7}); err != nil || result.Winner() != -1 {
		t.Errorf("its bots gave %+v, %v", result, err)
	}
}
