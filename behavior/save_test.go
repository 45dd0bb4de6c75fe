package behavior_test

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/combat"
	"github.com/minigame/minigame/internal/worldbench"
	"github.com/minigame/minigame/protocol"
)

func TestRestoreNamesTheMismatch(t *testing.T) {
	c := fighter(t)
	saved := duel(t, ServerLogic, c).AppendState(nil)
	newer := slices.Clone(saved)
	newer[4] = 3
	extra := duel(t, ServerLogic, c)
	must(t, extra.RegisterCatalog(mage(t)))
	for want, err := range map[string]error{
		"Mode ServerLogic":       duel(t, Standalone, c).Restore(saved),
		"MaxProjectiles 65536":   newStage(t, Options{MaxProjectiles: 9}, c).Restore(saved),
		"has other contents":     duel(t, ServerLogic, fighter(t, "-30", "-31")).Restore(saved),
		`catalog "fighter"`:      NewWorld(Options{}).Restore(saved),
		"with 1 catalogs, not 2": extra.Restore(saved),
		"format 3":               duel(t, ServerLogic, c).Restore(newer),
	} {
		wantErr(t, err, ErrMismatch)
		if !strings.Contains(err.Error(), want) {
			t.Errorf("%v does not say %s", err, want)
		}
	}
}

func TestDamagedStateIsRefusedOrRuns(t *testing.T) {
	catalogs := []*Catalog{mage(t), fighter(t)}
	w := goldenWorld(t, Standalone, catalogs...)
	playGolden(w, t, 6, func([]Event) {})
	saved := w.AppendState(nil)
	for n := range saved {
		wantErr(t, w.Restore(saved[:n]), protocol.ErrMalformed)
	}
	wantErr(t, w.Restore(append(slices.Clone(saved), 0)), protocol.ErrMalformed)
	equal(t, w.AppendState(nil), saved)

	for bit := range 8 * len(saved) {
		data := slices.Clone(saved)
		data[bit/8] ^= 1 << (bit % 8)
		if w := goldenWorld(t, Standalone, catalogs...); w.Restore(data) == nil {
			equal(t, bytes.Equal(w.AppendState(nil), data), true)
			exercise(t, w)
		}
	}
}

func TestDamagedVersion2IsRefusedOrRuns(t *testing.T) {
	ranger := goldenCatalog(t, "ranger")
	var saved []byte
	playGoldenBattle(t, ForcePlain, func(b *combat.Battle, _ []Event) {
		if w := b.World(); w.Now() == 1050*ms {
			must(t, w.SweepActor(Actor{ID: 5}))
			saved = w.AppendState(nil)
		}
	})
	equal(t, len(saved) > 500, true)
	for bit := range 8 * len(saved) {
		data := slices.Clone(saved)
		data[bit/8] ^= 1 << (bit % 8)
		if w := goldenWorld(t, Standalone, ranger); w.Restore(data) == nil {
			exercise(t, w)
		}
	}
}

func TestEventBytes(t *testing.T) {
	events := []Event{
		{Kind: BuffTicked, Time: 100, Target: 2, ID: "b", Position: at(1, 0)},
		{Kind: BuffRemoved, Time: 101, Target: 2, ID: "b", Position: at(1, 0), Reason: StopExpired},
	}
	want := []byte{
		1, 2, // version, count
		13, 0x39, 0xc8, 1, 4, 1, 'b', 1, 0, 0, 0x80, 0x3f, // kind, mask, time, target, id, position
		14, 0x81, 8, 2, 8, // kind, mask, time, reason
	}
	equal(t, AppendEvents(nil, events), want)
	for n := range want {
		got, err := DecodeEvents(events[:1:1], want[:n])
		wantErr(t, err, protocol.ErrMalformed)
		equal(t, len(got), 1)
	}
	_, err := DecodeEvents(nil, []byte{3, 0})
	wantErr(t, err, ErrMismatch)
}

// allocations counts over all runs, since AllocsPerRun rounds its average down. The count is the
// whole process's, so other goroutines can add to it. Hence it takes the least of a few tries,
// each on a new world from prepare, in which the world's own allocations would recur.
func allocations(runs int, prepare func() (run func())) float64 {
	least := math.Inf(1)
	for try := 0; try < 3 && least > 0; try++ {
		run := prepare()
		least = min(least, testing.AllocsPerRun(1, func() {
			for range runs {
				run()
			}
		}))
	}
	return least
}

func TestWarmWorldAllocatesNothing(t *testing.T) {
	seen := 0
	equal(t, allocations(20, func() func() { return castEverything(t, &seen) }), 0)
	equal(t, seen > 1000, true)
}

// castEverything returns a round of the mage's spells in a new world, which counts its events in seen.
func castEverything(t *testing.T, seen *int) func() {
	s := stage{goldenWorld(t, Standalone, mage(t)), t, "mage"}
	for id := range ActorID(40) {
		s.add(id+1, int32(id%2), float32(id%8), float32(id/8))
	}
	var events []Event
	var data []byte
	*seen = 0
	return func() {
		for i, behavior := range []string{"volley", "seek", "meteor", "sweep", "mend"} {
			id := ActorID(i + 1)
			if s.SetAmount(id, "mana", 20) != nil ||
				s.StartBehavior(id, behavior, Input{Direction: at(1, 1), Target: 20, Point: at(3, 3), HasPoint: true}) != nil {
				t.Fatalf("%s did not start", behavior)
			}
			for range 20 {
				s.Tick(50 * ms)
				events = s.DrainEvents(events[:0])
				data = AppendEvents(s.AppendView(s.AppendState(data[:0]), ViewFilter{}), events)
				*seen += len(events)
			}
		}
		s.Tick(time.Second)
	}
}

func TestWarmBattleAllocatesNothing(t *testing.T) {
	equal(t, allocations(300, func() func() {
		b := battle(t, worldbench.Config{Actors: 100, Projectiles: 500, Buffs: 200})
		// A new peak in any count may still grow a list, so let the peaks pass.
		for range 1000 {
			advance(t, b)
		}
		return func() { advance(t, b) }
	}), 0)
}
