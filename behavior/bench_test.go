package behavior_test

import (
	"testing"

	. "github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/internal/worldbench"
)

func battle(t tester, c worldbench.Config) *worldbench.Battle {
	t.Helper()
	b, err := worldbench.New(c)
	must(t, err)
	return b
}

func advance(t tester, b *worldbench.Battle) []Event {
	events, err := b.Step()
	if err != nil {
		t.Fatalf("%v", err)
	}
	return events
}

func BenchmarkTick(b *testing.B) {
	for _, c := range []struct {
		name string
		worldbench.Config
	}{
		{"10", worldbench.Config{Actors: 10, Projectiles: 20}},
		{"10-plain", worldbench.Config{Actors: 10, Projectiles: 20, Prepare: ForcePlain}},
		{"100", worldbench.Config{Actors: 100, Projectiles: 500, Buffs: 200}},
		{"1000", worldbench.Config{Actors: 1000, Projectiles: 5000, Buffs: 2000}},
		{"1000-giant", worldbench.Config{Actors: 1000, Projectiles: 5000, Buffs: 2000, Giant: true}},
		{"1000-plain", worldbench.Config{Actors: 1000, Projectiles: 5000, Buffs: 2000, Prepare: ForcePlain}},
		{"10000", worldbench.Config{Actors: 10_000, Projectiles: 50_000, Buffs: 20_000}},
	} {
		b.Run(c.name, func(b *testing.B) {
			scene, events := battle(b, c.Config), 0
			b.ReportAllocs()
			for b.Loop() {
				events += len(advance(b, scene))
			}
			b.ReportMetric(float64(events)/float64(b.N), "events/op")
		})
	}
}

func TestBenchmarkSidesDoTheSameWork(t *testing.T) {
	c := worldbench.Config{Actors: 100, Projectiles: 500, Buffs: 200, Giant: true}
	indexed := battle(t, c)
	c.Prepare = ForcePlain
	plain := battle(t, c)
	for range 20 {
		sameEvents(t, advance(t, indexed), advance(t, plain))
	}
	equal(t, []bool{indexed.World.Indexed(), plain.World.Indexed()}, []bool{true, false})
	near(t, float32(indexed.World.ActiveProjectileCount()), 450, 50)
}
