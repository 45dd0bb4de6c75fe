// Command freeze writes one file of each stored format, as the library writes it
// today, into a new folder. Run it from the module's root when a format gets a
// new version:
//
//	go run ./internal/testfixtures/freeze internal/testfixtures/v2
//
// It never touches a folder that exists: those stand for what users have stored.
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
	"os"
	"os/exec"
	"path/filepath"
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

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: freeze NEW_FOLDER")
	}
	out := folder(os.Args[1])
	check(os.Mkdir(string(out), 0o777))
	out.write("stream", must(rng.New(42).MarshalBinary()))
	out.write("config", must(tally.Config(1).AppendBinary(nil)))
	out.writeMatch()
	out.writeWorld()
	out.writeHost()
	out.writeBundle()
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

// writeWorld saves a world in the middle of casts, flights, buffs and cooldowns.
func (f folder) writeWorld() {
	check(os.CopyFS(f.path("catalog"), os.DirFS("behavior/testdata/golden")))
	check(os.Remove(f.path("catalog/transcript.txt")))
	w := behavior.NewWorld(behavior.Options{Seed: 7})
	check(w.RegisterCatalog(must(behavior.LoadCatalogFS(os.DirFS(f.path("catalog")), "mage"))))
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
	var text []byte
	for _, e := range w.DrainEvents(events) {
		text = fmt.Appendln(text, e)
	}
	f.write("world.txt", text)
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

// writeBundle publishes rps as a module, with a key that is then thrown away.
func (f folder) writeBundle() {
	source := folder(must(os.MkdirTemp("", "freeze")))
	defer func() { check(os.RemoveAll(string(source))) }()
	build := exec.Command("go", "build", "-buildmode=c-shared", "-buildvcs=false", "-trimpath", "-ldflags=-s -w", "-o", source.path("game.wasm"), "./examples/rps/cmd/module")
	build.Env, build.Stderr = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm"), os.Stderr
	check(build.Run())
	source.write("game.json", []byte(`{"gameId": "rps", "version": 1, "module": "game.wasm"}`))
	key := must(rsa.GenerateKey(rand.Reader, 2048))
	must(bundle.Publish(context.Background(), f.path("bundle"), os.DirFS(string(source)), key))
	f.write("bundle-key.pem", pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(&key.PublicKey))}))
	f.write("bundle-match.mgr", must(os.ReadFile("examples/rps/testdata/golden/seed-1.mgr")))
}
