package behavior_test

import (
	"testing"
	"time"

	. "github.com/minigame/minigame/behavior"
)

var east = FromDirection(1, 0)

func TestSecondStartFails(t *testing.T) {
	s := duel(t, ServerLogic, fighter(t))
	s.start(1, "slash", east)
	s.refuses(1, "slash", east, ErrBusy)
	equal(t, s.StopBehavior(1, StopStunned), true)
	equal(t, reasons(s.drain()), []StopReason{StopStunned})
	s.start(1, "slash", east)
	equal(t, s.HasActiveBehavior(1), true)
}

func TestSlashInEachMode(t *testing.T) {
	shown := []string{"slash_01", "Assets/Game/Art/Effect/slash.prefab"}
	for mode, want := range map[Mode][]string{ServerLogic: {"hp"}, ClientPresentation: shown, Standalone: append(shown, "hp")} {
		s := duel(t, mode, fighter(t))
		events := append(s.start(1, "slash", east), s.tick(260*ms)...)
		equal(t, names(only(events, TimelineAnimation, TimelineEffect, AttributeEffectRequested)), want)
		if mode != ClientPresentation {
			equal(t, events[len(events)-1], Event{
				Kind: AttributeEffectRequested, Time: 250 * ms, Source: 1, Target: 2, Instance: 1, Catalog: "fighter",
				ID: "slash_hit", Name: "hp", Value: -30, Position: at(1, 0), Direction: at(1, 0),
			})
		}
	}
}

func TestBladeWave(t *testing.T) {
	s := duel(t, ServerLogic, fighter(t))
	s.start(1, "slash", east)
	s.tick(330 * ms)
	equal(t, s.ActiveProjectileCount(), 1)
	events := s.tick(100 * ms)
	equal(t, kinds(events), []EventKind{
		ProjectileHit, LogicEffectApplied, AttributeEffectRequested, BuffAdded, ProjectileMoved, ProjectileRemoved,
	})
	for _, e := range events {
		near(t, e.Time, 370*ms, time.Microsecond)
	}
	equal(t, targets(events[:4]), []ActorID{2, 2, 2, 2})
	equal(t, events[2].Value, -20)
	equal(t, events[3].ID, "slow_01")
	equal(t, events[5].Reason, StopHitLimit)
	equal(t, s.ActiveProjectileCount(), 0)
}

func TestEachMovementKindMoves(t *testing.T) {
	for _, kind := range []string{"Line", "Parabola", "Homing"} {
		s := duel(t, ClientPresentation, fighter(t, `"Line"`, `"`+kind+`"`))
		s.move(2, 4, 0)
		s.start(1, "slash", FromTarget(2))
		s.tick(330 * ms)
		events := s.tick(100 * ms)
		equal(t, kinds(events), []EventKind{ProjectileMoved})
		near(t, events[0].Position.X, 0.66, 1e-6)
		equal(t, events[0].Position.Y > 0, kind == "Parabola")
	}
}

func TestSlowTicksThreeTimes(t *testing.T) {
	s := duel(t, ServerLogic, fighter(t))
	s.apply(2, "slow_01", 1)
	events := only(s.ticks(3*time.Second, time.Second), BuffTicked, BuffRemoved)
	equal(t, kinds(events), []EventKind{BuffTicked, BuffTicked, BuffTicked, BuffRemoved})
	equal(t, times(events), []time.Duration{1000 * ms, 2000 * ms, 3000 * ms, 3000 * ms})
}

func TestShapesSelect(t *testing.T) {
	for area, want := range map[string][]ActorID{
		`"shape":"Sector","radius":2,"angle":90,"target":"Enemy"`:    {2},
		`"shape":"Sphere","radius":1.5,"target":"Enemy"`:             {2},
		`"shape":"Ring","minRadius":2,"radius":3.5,"target":"Enemy"`: {4, 3},
		`"shape":"Line","radius":2,"width":0.5,"target":"Enemy"`:     {2},
		`"shape":"Locked","target":"HitActor"`:                       {3},
	} {
		s := duel(t, ServerLogic, book{skills: instant(area)}.catalog(t))
		s.add(3, 2, 3, 0)
		s.add(4, 2, 0, 2)
		equal(t, targets(only(s.start(1, "go", FromTarget(3)), LogicEffectApplied)), want)
	}
}

func shot(t tester, speed, hitLimit string) stage {
	return newStage(t, Options{}, book{skills: shoot, flies: `{"id":"shot","duration":2,
		"movement":{"speed":` + speed + `},"collision":{"radius":0.4,"hitLimit":` + hitLimit + `}}`}.catalog(t))
}

func TestFastProjectileDoesNotTunnel(t *testing.T) {
	s := shot(t, "100", "1")
	s.add(2, 2, 5, 0)
	s.start(1, "go", east)
	hits := only(s.tick(100*ms), ProjectileHit)
	equal(t, targets(hits), []ActorID{2})
	near(t, hits[0].Position.X, 4.3, 1e-6)
}

func TestPushedVictimIsHitOnce(t *testing.T) {
	s := shot(t, "10", "3")
	s.add(2, 2, 2, 0)
	s.start(1, "go", east)
	equal(t, targets(only(s.tick(200*ms), ProjectileHit)), []ActorID{2})
	s.move(2, 4, 0)
	equal(t, only(s.ticks(2*time.Second, 50*ms), ProjectileHit), nil)
}

func TestFirstContactTakesTheOnlyHit(t *testing.T) {
	s := shot(t, "100", "1")
	s.add(2, 2, 3, 0)
	s.add(9, 2, 2, 0)
	s.start(1, "go", east)
	equal(t, targets(only(s.tick(100*ms), ProjectileHit)), []ActorID{9})
}

func TestReappliedBuffStillTicks(t *testing.T) {
	s := duel(t, ServerLogic, fighter(t))
	var got, want []time.Duration
	for i := range time.Duration(20) {
		s.apply(2, "slow_01", 1)
		got = append(got, times(only(s.tick(500*ms), BuffTicked))...)
		if i%2 == 1 {
			want = append(want, (i+1)*500*ms)
		}
	}
	equal(t, got, want)
}

func TestBuffTicksDoNotDrift(t *testing.T) {
	var want []time.Duration
	for i := range time.Duration(100) {
		want = append(want, (i+1)*70*ms)
	}
	for _, step := range []time.Duration{ms, 33 * ms, 7 * time.Second} {
		s := newStage(t, Options{}, book{buffs: `{"id":"b","duration":7,"tickInterval":0.07}`}.catalog(t))
		s.apply(1, "b", 0)
		equal(t, times(only(s.ticks(8*time.Second, step), BuffTicked)), want)
	}
}

func TestFarTargetTakesNoDamage(t *testing.T) {
	s := duel(t, ServerLogic, fighter(t))
	s.move(2, 20, 0)
	events := append(s.start(1, "slash", FromTarget(2)), s.ticks(5*time.Second, 50*ms)...)
	equal(t, kinds(without(events, ProjectileMoved)), []EventKind{BehaviorStarted, ProjectileSpawned, BehaviorStopped, ProjectileRemoved})
}

func TestSelfStackingBuffStopsAtTheCap(t *testing.T) {
	// The short one also expires and refills while the cap stays full.
	for _, duration := range []string{"60", "1"} {
		s := newStage(t, Options{MaxBuffsPerActor: 20}, book{buffs: `{"id":"b","duration":` + duration + `,"tickInterval":0.1,
			"stacking":"StackIndependent","logicEffects":[{` + onOwner + `,"effects":[{"type":"Buff","buffId":"b"}]}]}`}.catalog(t))
		live, most := 0, 0
		events := append(s.apply(1, "b", 0), s.tick(5*time.Second)...)
		for _, e := range events {
			live += map[EventKind]int{BuffAdded: 1, BuffRemoved: -1}[e.Kind]
			most = max(most, live)
		}
		equal(t, most, 20)
		equal(t, names(only(events, LimitReached)), []string{"buffs"})
	}
}
