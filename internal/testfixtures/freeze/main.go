// Command freeze writes files of stored formats, as the library writes them today,
// into a new folder. Run it from the module's root when a format is new or gets a
// new version, and name the parts that hold it:
//
//	go run ./internal/testfixtures/freeze internal/testfixtures/v3 battle cache
//
// It never touches a folder that exists: those stand for what users have stored.
// The part "cluster" needs pg_dump, and an empty database at $FREEZE_DATABASE_URL.
package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing/fstest"
	"time"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/bundle"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/testfixtures/tally"
	"github.com/minigame/minigame/internal/testfixtures/tally/script"
	"github.com/minigame/minigame/rng"
)

var parts = map[string]func(folder){
	"stream": func(f folder) { f.write("stream", must(rng.New(42).MarshalBinary())) },
	"config": func(f folder) { f.write("config", must(tally.Config(1).AppendBinary(nil))) },
	"match":  folder.writeMatch,
	"world":  folder.writeWorld,
	"host":   folder.writeHost,
	"bundle": folder.writeBundle,

	"cash-match": folder.writeCashMatch,
	"cash-host":  folder.writeCashHost,
	"cluster":    folder.writeCluster,
	"battle":     folder.writeBattle,
	"cache":      folder.writeCache,
}

func main() {
	if len(os.Args) < 3 {
		log.Fatalf("usage: freeze NEW_FOLDER PART...\nThe parts are %v.", slices.Sorted(maps.Keys(parts)))
	}
	check(freeze(os.Args[1], os.Args[2:]))
}

func freeze(dir string, names []string) error {
	for _, name := range names {
		if parts[name] == nil {
			return fmt.Errorf("there is no part %q", name)
		}
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	for _, name := range names {
		parts[name](folder(dir))
	}
	return nil
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

type folder string

func (f folder) path(name string) string { return filepath.Join(string(f), name) }

func (f folder) write(name string, data []byte) { check(os.WriteFile(f.path(name), data, 0o666)) }

func (f folder) writeMatch() {
	var file bytes.Buffer
	storage, moves := script.Storage{}, script.Everything()
	m := must(framework.NewMatch(tally.Game(nil), tally.Config(1), framework.MatchOptions{Load: storage.Load}))
	recorder := replay.NewRecorder(&file, replay.RecorderOptions{KeyframeEvery: 8})
	record := func(s *framework.Step) { check(recorder.Record(m, s)) }
	storage.Play(m, moves[:len(moves)-1], record)
	f.write("match", must(m.AppendState(nil)))
	storage.Play(m, moves[len(moves)-1:], record)
	f.write("recording.mgr", file.Bytes())
}

// copyCatalog freezes a catalog of the golden tests, and loads the copy.
func (f folder) copyCatalog(name string) *behavior.Catalog {
	check(os.MkdirAll(f.path("catalog"), 0o777))
	for _, file := range must(filepath.Glob("behavior/testdata/golden/" + name + "_*.json")) {
		f.write("catalog/"+filepath.Base(file), must(os.ReadFile(file)))
	}
	return must(behavior.LoadCatalogFS(os.DirFS(f.path("catalog")), name))
}

// writeEvents writes a line for each event.
func (f folder) writeEvents(name string, events []behavior.Event) {
	var text []byte
	for _, e := range events {
		text = fmt.Appendln(text, e)
	}
	f.write(name, text)
}

// writeWorld saves a world in the middle of casts, flights, buffs and cooldowns.
func (f folder) writeWorld() {
	catalog := f.copyCatalog("mage")
	w := behavior.NewWorld(behavior.Options{Seed: 7})
	check(w.RegisterCatalog(catalog))
	for id := behavior.ActorID(1); id <= 3; id++ {
		check(w.AddActor(behavior.Actor{ID: id, Catalog: "mage", Team: int32(id), Position: geom.Vec3{X: 3 * float32(id)}, Radius: 0.5}))
		check(w.SetAmount(id, "mana", 30))
	}
	check(w.StartBehavior(1, "volley", behavior.FromDirection(1, 0)))
	check(w.StartBehavior(3, "meteor", behavior.FromPoint(6, 0)))
	check(w.ApplyBuff(2, "mage", "bleed", 1))
	w.Tick(250 * time.Millisecond)
	events := w.DrainEvents(nil)
	f.write("world", w.AppendState(nil))
	f.write("world-view", w.AppendView(nil, behavior.ViewFilter{}))
	f.write("world-events", behavior.AppendEvents(nil, events))

	// What happened before the save, and what must happen after it.
	w.Tick(10 * time.Second)
	f.writeEvents("world.txt", w.DrainEvents(events))
}

// writeHost leaves a data folder with a room that is running, and has saved.
func (f folder) writeHost() {
	ctx := context.Background()
	h := must(host.New(ctx, host.Options{Games: []framework.Game{tally.Game(nil)}, DataDir: f.path("host")}))
	room := must(h.StartRoom(ctx, host.RoomConfig{GameID: "tally", Version: 1, Seats: []host.Seat{{Player: framework.Player{Name: "one"}}}}))
	f.write("host-token", []byte(room.Seats[0].Token))
	p := must(resume(h, room.Seats[0].Token))
	check(errors.Join(p.call(1, tally.OpStore, 3), p.conn.Close(), h.Close(), os.Remove(f.path("host/lock"))))
}

// writeBundle publishes rps as a module.
func (f folder) writeBundle() {
	source := folder(must(os.MkdirTemp("", "freeze")))
	defer func() { check(os.RemoveAll(string(source))) }()
	build := exec.Command("go", "build", "-buildmode=c-shared", "-buildvcs=false", "-trimpath", "-ldflags=-s -w", "-o", source.path("game.wasm"), "./examples/rps/cmd/module")
	build.Env, build.Stderr = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm"), os.Stderr
	check(build.Run())
	source.write("game.json", []byte(`{"gameId": "rps", "version": 1, "module": "game.wasm"}`))
	key := f.newKey("bundle-key.pem")
	must(bundle.Publish(context.Background(), f.path("bundle"), os.DirFS(string(source)), key))
	f.write("bundle-match.mgr", must(os.ReadFile("examples/rps/testdata/golden/seed-1.mgr")))
}

// newKey keeps only the public half.
func (f folder) newKey(name string) *rsa.PrivateKey {
	key := must(rsa.GenerateKey(rand.Reader, 2048))
	f.write(name, pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(&key.PublicKey))}))
	return key
}

// writeCache publishes two versions, and leaves a cache that has the first and its record.
func (f folder) writeCache() {
	const century = 100 * 365 * 24 * time.Hour
	ctx, key := context.Background(), f.newKey("site-key.pem")
	for version := 1; version <= 2; version++ {
		must(bundle.Publish(ctx, f.path("site"), fstest.MapFS{
			"game.json":     {Data: fmt.Appendf(nil, `{"gameId": "duel", "version": %d, "module": "game.wasm"}`, version)},
			"game.wasm":     {Data: []byte("\x00asm\x01\x00\x00\x00")},
			"maps/pond.txt": {Data: bytes.Repeat(fmt.Appendf(nil, "pond %d\n", version), 100)},
		}, key))
	}
	must(bundle.PublishCurrent(ctx, f.path("site"), map[string]int32{"duel": 1}, century, key))
	cache := &bundle.Cache{Base: f.path("site"), Dir: f.path("cache"), Keys: []*rsa.PublicKey{&key.PublicKey}, MaxCacheBytes: 1 << 20}
	must(cache.Fetch(ctx, "duel", must(cache.CurrentVersion(ctx, "duel")))).Release()
}
