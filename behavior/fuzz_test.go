package behavior_test

import (
	"bytes"
	"errors"
	"testing"
	"time"

	. "github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/combat"
	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/protocol"
)

// exercise runs a world on, and checks that its clock keeps going forward and
// that it can restore what it saves.
func exercise(t tester, w *World) {
	ForceIndex(w)
	for _, dt := range []time.Duration{0, 1, 50 * ms, time.Second} {
		before := w.Now()
		w.Tick(dt)
		near(t, w.Now(), min(before+dt, 1<<62), 0)
		must(t, w.Restore(w.AppendState(nil)))
	}
	for _, a := range w.Actors(nil) {
		w.Modified(a.ID, "speed", 1)
		w.RemoveActor(a.ID)
	}
	w.Tick(time.Second)
	must(t, w.Restore(w.AppendState(nil)))
}

func FuzzLoadCatalog(f *testing.F) {
	files := fighterFiles(f)
	var golden [3][]byte
	for i, name := range []string{"skill", "flyobj", "buff"} {
		files[i] = bytes.ReplaceAll(bytes.Join(bytes.Fields(files[i]), nil), []byte("fighter"), []byte("mage"))
		data, err := goldenFiles.ReadFile("testdata/golden/mage_" + name + ".json")
		must(f, err)
		golden[i] = bytes.Join(bytes.Fields(data), nil)
	}
	f.Add(files[0], files[1], files[2])
	f.Add(golden[0], golden[1], golden[2])
	for i, name := range []string{"skill", "flyobj", "buff"} {
		data, err := goldenFiles.ReadFile("testdata/golden/ranger_" + name + ".json")
		must(f, err)
		files[i] = bytes.ReplaceAll(bytes.Join(bytes.Fields(data), nil), []byte("ranger"), []byte("mage"))
	}
	f.Add(files[0], files[1], files[2])
	f.Fuzz(func(t *testing.T, skill, flyObject, buff []byte) {
		var c *Catalog
		var err error
		// The slack is for 1,000 faults, each of which two bytes can cause.
		proptest.BoundAlloc(t, 4*(len(skill)+len(flyObject)+len(buff)), 4<<20, func() { c, err = LoadCatalog("mage", skill, flyObject, buff) })
		if err != nil {
			for _, fault := range faultsOf(t, err) {
				if fault.Location.Line < 1 || fault.Location.Column < 1 {
					t.Fatalf("%v has no place", fault)
				}
			}
			return
		}
		s := newStage(t, Options{Mode: Standalone, MaxProjectiles: 20, MaxBuffsPerActor: 5}, c)
		s.add(2, 2, 1, 0)
		must(t, s.SetWalls([]Wall{wall(2, -1, 2, 1), wall(-1, -1, -1, 1)}))
		for _, b := range c.Buffs() {
			_ = s.ApplyBuff(2, "mage", b.ID, 1)
		}
		for _, b := range c.Behaviors() {
			_ = s.StartBehavior(1, b.ID, Input{Direction: at(1, 0), Target: 2, HasPoint: true})
			s.tick(600 * ms)
			must(t, s.Report(Event{Source: 1, Target: 2}, Outcome{Damage: 1}))
		}
		exercise(t, s.World)
	})
}

// seedFromGolden adds what encode makes of each batch of the golden game.
func seedFromGolden(f *testing.F, catalogs []*Catalog, encode func(*World, []Event) []byte) {
	w := goldenWorld(f, Standalone, catalogs...)
	playGolden(w, f, 20, func(events []Event) { f.Add(encode(w, events)) })
}

// seedFromBattle does the same for the golden battle, and returns its catalog.
func seedFromBattle(f *testing.F, encode func(*World, []Event) []byte) *Catalog {
	playGoldenBattle(f, ForcePlain, func(b *combat.Battle, events []Event) { f.Add(encode(b.World(), events)) })
	return goldenCatalog(f, "ranger")
}

// fuzzLoad checks Restore or LoadView on a world that is in use.
func fuzzLoad(f *testing.F, mode Mode, catalogs []*Catalog, load func(*World, []byte) error) {
	f.Fuzz(func(t *testing.T, data []byte) {
		s := stage{goldenWorld(t, mode, catalogs...), t, catalogs[0].Type()}
		s.add(1, 1, 0, 0)
		must(t, s.ApplyBuff(1, s.typ, catalogs[0].Buffs()[0].ID, 0))
		before := s.AppendState(nil)
		var err error
		proptest.BoundAlloc(t, len(data), 16<<10, func() { err = load(s.World, data) })
		if err != nil {
			equal(t, errors.Is(err, protocol.ErrMalformed) || errors.Is(err, ErrMismatch), true)
			equal(t, bytes.Equal(s.AppendState(nil), before), true)
		}
		exercise(t, s.World)
	})
}

func FuzzRestore(f *testing.F) {
	catalogs := []*Catalog{mage(f), fighter(f)}
	seedFromGolden(f, catalogs, func(w *World, _ []Event) []byte { return w.AppendState(nil) })
	fuzzLoad(f, Standalone, catalogs, (*World).Restore)
}

func FuzzRestoreVersion2(f *testing.F) {
	ranger := seedFromBattle(f, func(w *World, _ []Event) []byte { return w.AppendState(nil) })
	fuzzLoad(f, Standalone, []*Catalog{ranger}, (*World).Restore)
}

func FuzzLoadView(f *testing.F) {
	catalogs := []*Catalog{mage(f), fighter(f)}
	seedFromGolden(f, catalogs, func(w *World, _ []Event) []byte { return w.AppendView(nil, ViewFilter{}) })
	ranger := seedFromBattle(f, func(w *World, _ []Event) []byte { return w.AppendView(nil, ViewFilter{}) })
	fuzzLoad(f, ClientPresentation, append(catalogs, ranger), (*World).LoadView)
}

func FuzzEvents(f *testing.F) {
	catalogs := []*Catalog{mage(f), fighter(f)}
	var recent []Event
	encode := func(_ *World, events []Event) []byte {
		recent = append(recent, without(events, ProjectileMoved)...)
		return AppendEvents(nil, recent[max(0, len(recent)-20):])
	}
	seedFromGolden(f, catalogs, encode)
	catalogs = append(catalogs, seedFromBattle(f, encode))
	f.Fuzz(func(t *testing.T, data []byte) {
		var events []Event
		var err error
		// Two bytes can hold an event, which takes 160 in memory.
		proptest.BoundAlloc(t, 2*len(data), 4<<10, func() { events, err = DecodeEvents(nil, data) })
		if err != nil {
			equal(t, len(events) == 0 && (errors.Is(err, protocol.ErrMalformed) || errors.Is(err, ErrMismatch)), true)
			return
		}
		again, err := DecodeEvents(nil, AppendEvents(nil, events))
		must(t, err)
		sameEvents(t, again, events)

		client := stage{goldenWorld(t, ClientPresentation, catalogs...), t, "mage"}
		for id := range ActorID(4) {
			client.add(id+1, 1, float32(id), 0)
		}
		for _, e := range events {
			_ = client.Mirror(e)
		}
		must(t, client.Restore(client.AppendState(nil)))
		exercise(t, client.World)
	})
}
