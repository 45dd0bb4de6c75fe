package behavior_test

import (
	"math"
	"testing"
	"time"

	. "github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
)

func TestTimelineOrder(t *testing.T) {
	s := newStage(t, Options{Mode: Standalone}, book{skills: `{"id":"go","duration":1,"timeline":[
		{"time":1,"kind":"Animation","animation":"last"},
		{"time":0,"kind":"Effect","prefab":"first"},
		{"time":0,"kind":"Animation","animation":"second"}]}`}.catalog(t))
	events := s.start(1, "go", Input{})
	equal(t, kinds(events), []EventKind{BehaviorStarted, TimelineEffect, TimelineAnimation})
	before := s.AppendState(nil)
	equal(t, append(s.tick(0), s.tick(-time.Second)...), nil)
	equal(t, s.AppendState(nil), before)
	equal(t, s.tick(time.Second-1), nil)
	events = s.tick(1)
	equal(t, kinds(events), []EventKind{TimelineAnimation, BehaviorStopped})
	equal(t, events[1].Reason, StopCompleted)
}

func TestTiesAtOneInstant(t *testing.T) {
	s := newStage(t, Options{Mode: Standalone, SkipMoveEvents: true}, book{
		skills: `{"id":"go","duration":1,"timeline":[{"kind":"Projectile","flyObjectId":"shot"},{"time":1,"kind":"Animation","animation":"a"}]}`,
		flies:  `{"id":"shot","duration":1,"movement":{"speed":4},"collision":{"radius":0.5,"hitLimit":0}}`,
		buffs:  `{"id":"b","duration":1,"tickInterval":1}`,
	}.catalog(t))
	for _, id := range []ActorID{3, 2} {
		must(t, s.AddActor(Actor{ID: id, Team: 2, Position: at(5, 0), Radius: 0.5}))
	}
	s.start(1, "go", east)
	s.apply(3, "b", 0)
	s.apply(2, "b", 0)
	events := s.tick(2 * time.Second)
	equal(t, kinds(events), []EventKind{
		BuffTicked, BuffTicked, BuffRemoved, BuffRemoved, TimelineAnimation,
		ProjectileHit, ProjectileHit, ProjectileRemoved, BehaviorStopped,
	})
	equal(t, targets(events), []ActorID{3, 2, 3, 2, 0, 2, 3, 0, 0})
	for _, e := range events {
		equal(t, e.Time, time.Second)
	}
}

func TestUninterruptibleBehavior(t *testing.T) {
	for reason, end := range map[StopReason]func(stage){
		StopDied:            func(s stage) { s.kill(1) },
		StopActorRemoved:    func(s stage) { s.RemoveActor(1) },
		StopCatalogSwitched: func(s stage) { s.change(1, func(a *Actor) { a.Catalog = "" }) },
	} {
		s := duel(t, ServerLogic, fighter(t, `"canBeInterrupted": true`, `"canBeInterrupted": false`))
		s.start(1, "slash", east)
		equal(t, s.StopBehavior(1, StopCancelled), false)
		must(t, s.SwitchCatalog(1, "fighter"))
		equal(t, s.HasActiveBehavior(1), true)
		end(s)
		equal(t, reasons(s.tick(time.Second)), []StopReason{reason})
	}
}

func TestRequiredInput(t *testing.T) {
	inputs := []Input{{}, FromDirection(0, 0), {Direction: geom.Vec3{Y: 1}}, east, FromTarget(2), FromTarget(3), FromTarget(9), FromPoint(0, 0)}
	for kind, accepts := range map[string]string{
		"None": "yyyyyyyy", "Direction": "...y....", "Target": "....y...", "DirectionOrTarget": "...yy...", "Point": ".......y",
	} {
		s := duel(t, ServerLogic, book{skills: `{"id":"go","duration":1,"input":"` + kind + `"}`}.catalog(t))
		s.add(3, 2, 2, 0)
		s.kill(3)
		for i, in := range inputs {
			if accepts[i] == 'y' {
				must(t, s.CanStart(1, "go", in))
			} else {
				s.refuses(1, "go", in, ErrInput)
			}
		}
	}
}

func TestAim(t *testing.T) {
	for _, c := range []struct {
		in            Input
		forward, want geom.Vec3
	}{
		{Input{Direction: at(0, -1e-40), Target: 2}, at(-1, 0), at(0, -1)},
		{FromTarget(2), at(-1, 0), at(0, 1)}, // where it stands when the entry fires
		{FromPoint(-3, 4), at(-1, 0), at(-0.6, 0.8)},
		{FromTarget(1), at(-5, 0), at(-1, 0)},
		{Input{}, geom.Vec3{Y: 1}, at(1, 0)},
	} {
		s := duel(t, ServerLogic, fighter(t, "DirectionOrTarget", "None"))
		s.change(1, func(a *Actor) { a.Forward = c.forward })
		s.start(1, "slash", c.in)
		s.move(2, 0, 7)
		equal(t, only(s.tick(330*ms), ProjectileSpawned)[0].Direction, c.want)
	}
}

func TestBadArgumentsChangeNothing(t *testing.T) {
	s := duel(t, ServerLogic, fighter(t))
	must(t, s.AddActor(Actor{ID: -5, Position: at(MaxCoordinate, -MaxCoordinate), Radius: MaxCoordinate}))
	before := s.AppendState(nil)
	for _, bad := range []float32{float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1)), 2*MaxCoordinate + 1} {
		for _, a := range []Actor{{Position: at(bad, 0)}, {Position: geom.Vec3{Y: bad}}, {Forward: at(0, bad)}, {Radius: bad}, {Radius: -1}} {
			a.ID = 7
			wantErr(t, s.AddActor(a), ErrInvalid)
			a.ID = 1
			wantErr(t, s.UpdateActor(a), ErrInvalid)
		}
		s.refuses(1, "slash", FromDirection(bad, 0), ErrInvalid)
		s.refuses(1, "slash", FromPoint(0, bad), ErrInvalid)
		_, err := s.Select(nil, 1, Area{Radius: bad}, at(0, 0), at(1, 0))
		wantErr(t, err, ErrInvalid)
		_, err = s.Select(nil, 1, Area{Radius: 1}, at(bad, 0), at(1, 0))
		wantErr(t, err, ErrInvalid)
	}
	wantErr(t, s.SetAmount(1, "mana", float32(math.NaN())), ErrInvalid)
	wantErr(t, s.SetAmount(9, "mana", 1), ErrUnknownActor)
	wantErr(t, s.AddActor(Actor{}), ErrInvalid)
	wantErr(t, s.AddActor(Actor{ID: 1}), ErrExists)
	wantErr(t, s.AddActor(Actor{ID: 7, Catalog: "mage"}), ErrUnknownCatalog)
	wantErr(t, s.UpdateActor(Actor{ID: 1, Catalog: "mage", Dead: true}), ErrUnknownCatalog)
	wantErr(t, s.UpdateActor(Actor{ID: 7}), ErrUnknownActor)
	wantErr(t, s.SwitchCatalog(7, "fighter"), ErrUnknownActor)
	wantErr(t, s.RegisterCatalog(nil), ErrInvalid)
	wantErr(t, s.RegisterCatalog(fighter(t)), ErrExists)
	wantErr(t, s.ApplyBuff(7, "fighter", "slow_01", 0), ErrUnknownActor)
	wantErr(t, s.ApplyBuff(1, "mage", "slow_01", 0), ErrUnknownCatalog)
	wantErr(t, s.ApplyBuff(1, "fighter", "Slow_01", 0), ErrUnknownID)
	s.refuses(7, "slash", east, ErrUnknownActor)
	s.refuses(-5, "slash", east, ErrUnknownCatalog)
	s.refuses(1, "stab", east, ErrUnknownID)
	equal(t, s.RemoveActor(7) || s.StopBehavior(7, StopCancelled) || s.StopBehavior(1, StopCancelled), false)
	equal(t, s.AppendState(nil), before)

	s.kill(1)
	s.refuses(1, "slash", east, ErrDead)
	wantErr(t, s.ApplyBuff(1, "fighter", "slow_01", 2), ErrDead)
}

func TestClockStopsAtItsEnd(t *testing.T) {
	s := duel(t, ServerLogic, fighter(t))
	s.tick(math.MaxInt64)
	s.start(1, "slash", east)
	s.tick(math.MaxInt64)
	equal(t, s.Now(), 1<<62)
	must(t, s.Restore(s.AppendState(nil)))
}

func TestCooldown(t *testing.T) {
	s := newStage(t, Options{}, book{skills: `{"id":"go","duration":0.1,"cooldown":2},
		{"id":"a","duration":0.1,"cooldown":1,"cooldownGroup":"potion"},{"id":"b","duration":0.1,"cooldownGroup":"potion"}`}.catalog(t))
	s.start(1, "go", east)
	s.StopBehavior(1, StopCancelled)
	s.start(1, "a", east)
	must(t, s.SwitchCatalog(1, ""))
	must(t, s.SwitchCatalog(1, "t"))
	equal(t, s.Cooldowns(nil, 1), []Cooldown{{Group: "potion", End: time.Second}, {Catalog: "t", ID: "go", End: 2 * time.Second}})
	s.tick(time.Second - 1)
	s.refuses(1, "b", east, ErrCooldown)
	s.tick(1)
	s.start(1, "b", east)
	s.tick(time.Second - 1)
	s.refuses(1, "go", east, ErrCooldown)
	s.tick(1)
	equal(t, s.Cooldowns(nil, 1), nil)
	s.start(1, "go", east)
}

func TestCostIsAllOrNothing(t *testing.T) {
	s := newStage(t, Options{}, book{skills: `{"id":"go","duration":1,
		"costs":[{"attribute":"mana","value":30},{"attribute":"ammo","value":1}]}`}.catalog(t))
	must(t, s.SetAmount(1, "mana", 50))
	s.refuses(1, "go", east, ErrCost)
	must(t, s.SetAmount(1, "ammo", 1))
	events := s.start(1, "go", east)
	equal(t, kinds(events), []EventKind{BehaviorStarted, CostPaid, CostPaid})
	equal(t, names(events[1:]), []string{"mana", "ammo"})
	equal(t, values(events[1:]), []float32{30, 1})
	equal(t, []float32{s.Amount(1, "mana"), s.Amount(1, "ammo"), s.Amount(9, "mana")}, []float32{20, 0, 0})
}

func TestRange(t *testing.T) {
	s := newStage(t, Options{}, book{skills: `{"id":"go","duration":1,"range":5}`}.catalog(t))
	must(t, s.AddActor(Actor{ID: 2, Position: at(5.5, 0), Radius: 0.5}))
	must(t, s.CanStart(1, "go", FromTarget(2)))
	must(t, s.CanStart(1, "go", FromPoint(3, 4)))
	s.move(2, 5.501, 0)
	s.refuses(1, "go", FromTarget(2), ErrRange)
	s.refuses(1, "go", FromPoint(3, 4.001), ErrRange)
}

// play is the loop of a game in which every blow kills.
func play(s stage, dt time.Duration) (blows []Event) {
	for paused := true; paused; {
		var advanced time.Duration
		advanced, paused = s.TickUntilRequest(dt)
		dt -= advanced
		for _, e := range only(s.drain(), AttributeEffectRequested) {
			equal(s.t, s.Now(), e.Time)
			blows = append(blows, e)
			s.kill(e.Target)
		}
	}
	equal(s.t, dt, 0)
	return blows
}

func TestTheDeadStrikeNoLaterBlow(t *testing.T) {
	for _, lead := range []time.Duration{10 * ms, 0} {
		s := duel(t, ServerLogic, fighter(t))
		s.start(2, "slash", FromTarget(1))
		s.tick(lead)
		s.start(1, "slash", FromTarget(2))
		s.tick(200 * ms)
		// With no lead, both blows fall on the tick's very end.
		equal(t, targets(play(s, 50*ms)), []ActorID{1})
		equal(t, play(s, time.Second), nil)
	}
}

func TestCallDuringPauseLeavesOtherBlowsWaiting(t *testing.T) {
	s := duel(t, ServerLogic, fighter(t))
	s.start(1, "slash", FromTarget(2))
	s.start(2, "slash", FromTarget(1))
	advanced, paused := s.TickUntilRequest(300 * ms)
	equal(t, advanced, 250*ms)
	equal(t, paused, true)
	s.drain()
	equal(t, kinds(s.apply(2, "slow_01", 1)), []EventKind{BuffAdded})
	equal(t, targets(only(s.tick(0), AttributeEffectRequested)), []ActorID{1})
}
