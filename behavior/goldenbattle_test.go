package behavior_test

import (
	"crypto/sha256"
	"fmt"
	"testing"
	"time"

	. "github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/combat"
)

// goldenBattleHash pins version 2 of the world's formats, and a saved battle's.
const goldenBattleHash = "135034ee99c3947d505cf0c1ecf0c8219e6ba502e6b8f172afd1fdd815859c8a"

// playGoldenBattle plays a small game that uses all that playGolden does not.
func playGoldenBattle(t tester, prepare func(*World), see func(*combat.Battle, []Event)) {
	b, err := combat.New(combat.Options{
		World: goldenOptions(Standalone), Catalogs: []*Catalog{goldenCatalog(t, "ranger")}, Step: 50 * ms,
		Walls: []Wall{{From: at(7.3, -5.1), To: at(6.9, 4.7)}, {From: at(6.9, 4.7), To: at(-3.1, 3.3)}, {From: at(-3.3, -3.7), To: at(7.3, -5.1)}},
	})
	must(t, err)
	prepare(b.World())
	for i, u := range []combat.Unit{
		{Actor: Actor{Team: 1, Position: at(0.1, -0.2)}, HP: 90, Speed: 1.3, Buffs: []string{"kit", "hunger"}},
		{Actor: Actor{Team: 2, Position: at(4.3, 0.3)}, HP: 47, Speed: 1.7, Buffs: []string{"kit", "ward"}, Chase: 1},
		{Actor: Actor{Team: 2, Position: at(4.9, 2.6)}, HP: 31, Speed: 2.9, Chase: 1, Vanishes: true},
		{Actor: Actor{Team: 2, Position: at(7.9, 2.1)}, HP: 20, Speed: 2.3, Chase: 1},
		{Actor: Actor{Team: 2, Position: at(-1.7, -4.7)}, HP: 20, Speed: 3.1},
		{Actor: Actor{Team: 2, Position: at(-4.1, 0.4)}, HP: 70, Speed: 3.1},
	} {
		u.ID, u.Catalog, u.Radius = ActorID(i+1), "ranger", 0.35
		must(t, b.Add(u))
	}
	calls := map[int]func() error{
		0:  func() error { return b.Start(1, "bow", FromDirection(7, 0.3)) },
		2:  func() error { return b.Release(1, Input{}) },
		5:  func() error { return b.Start(1, "tricks", FromPoint(3.1, -0.7)) },
		6:  func() error { return b.Steer(1, 0.2, -0.3) },
		9:  func() error { return b.Start(1, "beam", FromTarget(6)) },
		14: func() error { return b.Steer(6, -1, 0.1) },
		21: func() error { return b.Start(1, "bow", FromDirection(-1, 3)) },
	}
	for step := range 30 {
		if call := calls[step]; call != nil {
			must(t, call())
		}
		b.Tick(150*ms + time.Duration(step))
		see(b, b.DrainEvents(nil))
	}
}

func TestGoldenBattle(t *testing.T) {
	for _, force := range []func(*World){ForcePlain, ForceIndex} {
		client := goldenWorld(t, ClientPresentation, goldenCatalog(t, "ranger"))
		var all []Event
		hash := sha256.New()
		playGoldenBattle(t, force, func(b *combat.Battle, events []Event) {
			all = append(all, events...)
			state, view := b.AppendState(nil), b.World().AppendView(nil, ViewFilter{})
			must(t, b.Restore(state))
			mirror(t, client, events)
			for _, data := range [][]byte{state, view, AppendEvents(nil, events), AppendEvents(nil, client.DrainEvents(nil))} {
				hash.Write(data)
			}
			must(t, client.LoadView(view))
		})
		sameTranscript(t, "battle.txt", without(all, ProjectileMoved, LogicEffectApplied))
		equal(t, fmt.Sprintf("%x", hash.Sum(nil)), goldenBattleHash)
		equal(t, missing(all, ActorKilled, func(e Event) EventKind { return e.Kind }), []EventKind{BuffRefreshed, CostPaid, CustomRequested})
		for _, reason := range missing(all, StopSpent, func(e Event) StopReason { return e.Reason }) {
			if reason > StopReplaced {
				t.Errorf("nothing stops as %v", reason)
			}
		}
	}
}
