package behavior_test

import (
	"crypto/sha256"
	"embed"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/minigame/minigame/behavior"
)

//go:embed testdata/golden
var goldenFiles embed.FS

var update = flag.Bool("update", false, "rewrite the transcripts in testdata/golden")

// goldenHash covers the saved state, view and encoded events of every step, so
// it also pins those three formats.
const goldenHash = "d02124b96af61606ed6e034bdd498457a3958f1894d8d8175f48a383456c42f0"

func mage(t tester) *Catalog { return goldenCatalog(t, "mage") }

func goldenCatalog(t tester, typ string) *Catalog {
	dir, err := fs.Sub(goldenFiles, "testdata/golden")
	must(t, err)
	c, err := LoadCatalogFS(dir, typ)
	must(t, err)
	return c
}

func goldenOptions(mode Mode) Options {
	return Options{Mode: mode, Seed: 7, MaxProjectiles: 6, MaxBuffsPerActor: 4}
}

func goldenWorld(t tester, mode Mode, catalogs ...*Catalog) *World {
	w := NewWorld(goldenOptions(mode))
	for _, c := range catalogs {
		must(t, w.RegisterCatalog(c))
	}
	return w
}

// playGolden plays a small game that uses all that version 1 of the formats holds,
// and hands each batch of
// events to see. It stops after the given number of steps, of which 20 are all.
func playGolden(w *World, t tester, steps int, see func([]Event)) {
	s := stage{w, t, "mage"}
	s.add(1, 1, 0.1, -0.2)
	s.add(2, 2, 4.3, 0.7)
	s.add(3, 2, 5.9, -1.3)
	s.add(4, 1, -1.7, 2.9)
	must(t, s.SetAmount(1, "mana", 30))
	start := func(id ActorID, behavior string, in Input) { must(t, s.StartBehavior(id, behavior, in)) }
	calls := map[int]func(){
		0:  func() { start(1, "volley", FromDirection(7, 0.3)) },
		3:  func() { start(1, "meteor", FromPoint(5.1, 0.2)) },
		5:  func() { start(2, "sweep", FromTarget(1)); start(4, "sweep", FromDirection(3, -1)) },
		8:  func() { start(3, "mend", FromTarget(2)) },
		9:  func() { must(t, s.ApplyBuff(2, "mage", "bleed", 0)); s.StopBehavior(4, StopCancelled) },
		10: func() { start(4, "seek", Input{Direction: at(0.6, -1), Target: 2}); start(3, "sweep", FromTarget(1)) },
		13: func() { must(t, s.SwitchCatalog(3, "fighter")); start(3, "slash", FromTarget(1)) },
		17: func() { start(1, "sweep", east); s.StopBehavior(1, StopInterrupted) },
		19: func() { s.RemoveActor(3) },
	}
	for step := range steps {
		if call := calls[step]; call != nil {
			call()
		}
		s.change(2, func(a *Actor) { a.Position.Z += s.Modified(2, "speed", 1.3) / 11 })
		for dt, paused := 150*ms, true; paused; {
			var advanced time.Duration
			advanced, paused = s.TickUntilRequest(dt)
			dt -= advanced
			events := s.drain()
			see(events)
			for _, e := range events {
				switch {
				case e.Kind == DisplaceRequested:
					s.change(e.Target, func(a *Actor) { a.Position = a.Position.Add(e.Direction.Scale(e.Value)) })
				case e.Kind == AttributeEffectRequested && e.Value <= -100:
					s.kill(e.Target)
				}
			}
		}
	}
}

func TestGoldenWorld(t *testing.T) {
	catalogs := []*Catalog{mage(t), fighter(t)}
	for _, force := range []func(*World){ForcePlain, ForceIndex} {
		w, client := goldenWorld(t, Standalone, catalogs...), goldenWorld(t, ClientPresentation, catalogs...)
		force(w)
		var all []Event
		hash := sha256.New()
		playGolden(w, t, 20, func(events []Event) {
			all = append(all, events...)
			state, view := w.AppendState(nil), w.AppendView(nil, ViewFilter{})
			must(t, w.Restore(state))
			mirror(t, client, events)
			for _, data := range [][]byte{state, view, AppendEvents(nil, events), AppendEvents(nil, client.DrainEvents(nil))} {
				hash.Write(data)
			}
			must(t, client.LoadView(view))
		})

		sameTranscript(t, "transcript.txt", all)
		equal(t, fmt.Sprintf("%x", hash.Sum(nil)), goldenHash)
		equal(t, missing(all, CustomRequested, func(e Event) EventKind { return e.Kind }), nil)
		equal(t, missing(all, StopReplaced, func(e Event) StopReason { return e.Reason }), nil)
	}
}

func sameTranscript(t tester, name string, events []Event) {
	t.Helper()
	got := strings.Join(transcript(events), "\n") + "\n"
	if *update {
		must(t, os.WriteFile("testdata/golden/"+name, []byte(got), 0o644))
		return
	}
	want, err := goldenFiles.ReadFile("testdata/golden/" + name)
	must(t, err)
	equal(t, got, strings.ReplaceAll(string(want), "\r", ""))
}

// missing returns the values from 1 to last that no event has.
func missing[E ~uint8](events []Event, last E, of func(Event) E) (out []E) {
	var seen [256]bool
	for _, e := range events {
		seen[of(e)] = true
	}
	for v := E(1); v <= last; v++ {
		if !seen[v] {
			out = append(out, v)
		}
	}
	return out
}
