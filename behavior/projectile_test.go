package behavior_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
)

func TestOverlapIsAHitAtOnce(t *testing.T) {
	s := shot(t, "1", "0")
	s.add(2, 2, -0.5, 0)
	s.add(3, 2, 50, 0)
	equal(t, targets(only(s.start(1, "go", east), ProjectileHit)), []ActorID{2})
	s.tick(time.Second)
	s.move(3, 1, 0)
	equal(t, s.drain(), nil)
	equal(t, times(only(s.tick(500*ms), ProjectileHit)), []time.Duration{time.Second})
}

func TestProjectileOutlivesItsCaster(t *testing.T) {
	s := duel(t, ServerLogic, fighter(t))
	s.move(2, 5, 0)
	s.start(1, "slash", east)
	s.tick(400 * ms)
	s.RemoveActor(1)
	events := only(s.tick(time.Second), AttributeEffectRequested, BuffAdded)
	equal(t, targets(events), []ActorID{2, 2})
	equal(t, events[1].Source, 1)
}

func TestMovedOncePerTickFlown(t *testing.T) {
	s := duel(t, ServerLogic, fighter(t))
	s.start(1, "slash", FromDirection(-1, 0))
	equal(t, only(s.tick(320*ms), ProjectileMoved), nil)
	events := only(s.ticks(3*time.Second, 600*ms), ProjectileMoved, ProjectileRemoved)
	equal(t, times(events), []time.Duration{920 * ms, 1520 * ms, 1820 * ms, 1820 * ms})
	equal(t, events[3].Reason, StopExpired)
	equal(t, events[3].Position, at(-9, 0))
}

func TestProjectileEntries(t *testing.T) {
	s := newStage(t, Options{}, book{skills: shoot, flies: `{"id":"shot","duration":1,"movement":{"speed":10},"timeline":[
		{"time":0,"kind":"LogicEffect","effectId":"blast","trigger":"OnCollision"},
		{"time":0.5,"kind":"LogicEffect","effectId":"blast"},
		{"time":0.5,"kind":"LogicEffect","effectId":"struck"},
		{"kind":"LogicEffect","effectId":"blast","trigger":"OnExpire"}],
		"logicEffects":[{"id":"blast","shape":"Sphere","radius":1,"target":"Enemy"},{"id":"struck","shape":"Locked","target":"HitActor"}]}`}.catalog(t))
	s.add(2, 2, 5, 0)
	s.add(3, 2, 10, 0)
	s.add(4, 2, 0, 0)
	events := append(s.start(1, "go", FromTarget(2)), s.tick(2*time.Second)...)
	events = only(events, LogicEffectApplied, ProjectileHit)
	equal(t, targets(events), []ActorID{2, 3})
	equal(t, times(events), []time.Duration{500 * ms, time.Second})
}

func TestParabolaLandsAsItExpires(t *testing.T) {
	s := newStage(t, Options{}, book{skills: shoot, flies: `{"id":"shot","duration":2,"movement":{"kind":"Parabola","speed":1}}`}.catalog(t))
	s.start(1, "go", east)
	events := only(s.ticks(2*time.Second, time.Second), ProjectileMoved)
	equal(t, []geom.Vec3{events[0].Position, events[1].Position}, []geom.Vec3{{X: 1, Y: 4.9}, {X: 2}})
}

func homer(t tester, keys string) stage {
	s := duel(t, ServerLogic, book{skills: shoot, flies: `{"id":"shot","duration":9,
		"movement":{"kind":"Homing","speed":1` + keys + `},"collision":{"radius":0.2,"hitLimit":0}}`}.catalog(t))
	s.move(2, 0, 100)
	return s
}

func TestHoming(t *testing.T) {
	for name, lose := range map[string]func(stage){
		"dead": func(s stage) { s.kill(2) },
		"gone": func(s stage) { s.RemoveActor(2) },
		"hit":  func(s stage) { s.move(2, -1.2, 1) },
	} {
		t.Run(name, func(t *testing.T) {
			s := homer(t, "")
			equal(t, only(s.start(1, "go", Input{Direction: at(1, 0), Target: 2}), ProjectileSpawned)[0].Direction, at(0, 1))
			s.tick(time.Second)
			s.move(2, -100, 1)
			s.tick(time.Second)
			equal(t, s.Projectiles(nil)[0].Position, at(-1, 1))
			lose(s)
			s.ticks(2*time.Second, time.Second)
			equal(t, s.Projectiles(nil)[0].Position, at(-3, 1))
		})
	}
}

func TestTurnRate(t *testing.T) {
	for _, side := range []float32{1, -1} {
		s := homer(t, `,"turnRate":40`)
		s.move(2, 0, side*100)
		s.start(1, "go", Input{Direction: at(1, 0), Target: 2})
		for i, e := range only(s.ticks(2500*ms, 500*ms), ProjectileMoved) {
			near(t, e.Direction.Heading(), side*20*float32(i), 1e-4)
		}
		equal(t, len(s.Projectiles(nil)), 1)
	}
}

func TestVolleyIsAnEvenFan(t *testing.T) {
	for keys, want := range map[string][]float32{
		`"count":3,"spreadAngle":60`:  {-30, 0, 30},
		`"count":2,"spreadAngle":180`: {-90, 90},
		`"count":1,"spreadAngle":60`:  {0},
		`"count":2`:                   {0, 0},
		`"count":3,"spreadAngle":360`: {0, 120, -120},
	} {
		s := newStage(t, Options{}, book{skills: strings.Replace(shoot, `"kind"`, keys+`,"kind"`, 1), flies: `{"id":"shot","duration":1}`}.catalog(t))
		events := only(s.start(1, "go", east), ProjectileSpawned)
		equal(t, len(events), len(want))
		for i, e := range events {
			near(t, e.Direction.Heading(), want[i], 1e-4)
		}
	}
}

func TestCollisionTarget(t *testing.T) {
	for filter, want := range map[string][]ActorID{"Enemy": {2, 4}, "Ally": {3}, "AllyOrSelf": {1, 3}, "All": {1, 2, 3, 4}} {
		s := crowd(t, book{skills: shoot, flies: `{"id":"shot","duration":1,"collision":{"radius":5,"hitLimit":0,"target":"` + filter + `"}}`})
		equal(t, targets(only(s.start(1, "go", east), ProjectileHit)), want)
	}
}

func TestProjectileCap(t *testing.T) {
	for _, c := range []struct{ count, alarms int }{{4, 0}, {5, 1}, {50, 1}} {
		s := newStage(t, Options{MaxProjectiles: 4}, book{
			skills: strings.Replace(shoot, `"kind"`, fmt.Sprintf(`"count":%d,"kind"`, c.count), 1), flies: `{"id":"shot","duration":1}`,
		}.catalog(t))
		for range 2 {
			equal(t, len(only(s.start(1, "go", east), LimitReached)), c.alarms)
			equal(t, s.ActiveProjectileCount(), 4)
			s.tick(time.Second)
		}
	}
}
