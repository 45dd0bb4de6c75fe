package behavior_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/minigame/minigame/behavior"
)

// Each of these loads, and would never finish an instant without the caps.
func TestRunawayCatalogsEnd(t *testing.T) {
	split := func(speed, count string) book {
		return book{skills: shoot, flies: `{"id":"shot","duration":1,"movement":{"speed":` + speed + `},"collision":{"radius":1},
			"timeline":[{"kind":"Projectile","flyObjectId":"shot","count":` + count + `,"trigger":"OnCollision"}]}`}
	}
	ladder := func(rungs, fanOut int) book {
		b := book{skills: instant(onOwner + `,"effects":[{"type":"Buff","buffId":"0"}]`), buffs: fmt.Sprintf(`{"id":"%d","duration":1}`, rungs)}
		for i := range rungs {
			ops := strings.Repeat(fmt.Sprintf(`,{"type":"Buff","buffId":"%d"},{"type":"RemoveBuff","buffId":"%[1]d"}`, i+1), fanOut)
			b.buffs += fmt.Sprintf(`,{"id":"%d","duration":1,"logicEffects":[{"trigger":"OnApply",%s,"effects":[%s]}]}`, i, onOwner, ops[1:])
		}
		return b
	}
	for name, b := range map[string]book{
		"respawn": split("1", "1"), "split": split("1000", "3"), "wide": ladder(60, 2), "deep": ladder(MaxChainDepth+1, 1),
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, Options{MaxBuffsPerActor: 1000}, b.catalog(t))
			s.add(2, 2, 1, 0)
			events := append(s.start(1, "go", east), s.tick(time.Minute)...)
			equal(t, names(only(events, LimitReached)), []string{"chain"})
			if len(events) > 10*MaxChained || s.ActiveProjectileCount()+s.ActiveBuffCount(1) > 0 {
				t.Errorf("%d events, %d projectiles and %d buffs", len(events), s.ActiveProjectileCount(), s.ActiveBuffCount(1))
			}
		})
	}
	s := newStage(t, Options{MaxBuffsPerActor: 1000}, ladder(MaxChainDepth, 1).catalog(t))
	equal(t, only(s.start(1, "go", east), LimitReached), nil)
}

func TestRunawayPathsEnd(t *testing.T) {
	for name, c := range map[string]struct {
		book
		want string
	}{
		"wedged between walls": {book{skills: shoot, flies: `{"id":"shot","duration":1,"onWall":"Bounce","movement":{"speed":1000000}}`}, "chain"},
		"a buff and a projectile": {book{
			skills: shoot,
			flies: `{"id":"shot","duration":1,"collision":{"radius":1},"timeline":[{"trigger":"OnCollision","kind":"LogicEffect","effectId":"e"}],
				"logicEffects":[{"id":"e",` + onOwner + `,"effects":[{"type":"Buff","buffId":"b"},{"type":"RemoveBuff","buffId":"b"}]}]}`,
			buffs: reaction("b", `"trigger":"OnApply",`+onOwner, `{"type":"Projectile","flyObjectId":"shot"}`),
		}, "chain"},
		"hitting again": {book{
			skills: strings.Replace(shoot, `"kind"`, `"count":1000,"kind"`, 1),
			flies:  `{"id":"shot","duration":0.02,"collision":{"radius":1,"hitLimit":0,"rehitAfter":0.001}}`,
		}, "work"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, Options{SkipMoveEvents: true}, c.catalog(t))
			must(t, s.SetWalls([]Wall{wall(0.002, 5, 0.002, 9), wall(-0.002, 5, -0.002, 9)}))
			for id := range ActorID(60) {
				s.add(id+2, 2, 0, 7)
			}
			s.move(1, 0, 7)
			must(t, s.StartBehavior(1, "go", east))
			var limits []Event
			for range 25 {
				limits = append(limits, only(s.tick(ms), LimitReached)...)
			}
			equal(t, names(limits), []string{c.want})
			equal(t, s.ActiveProjectileCount(), 0)
		})
	}
}

func TestCapsAreNotCountedByTick(t *testing.T) {
	s := newStage(t, Options{MaxProjectiles: 2, SkipMoveEvents: true}, book{skills: shoot, flies: `
		{"id":"shot","duration":0.001,"timeline":[{"kind":"Projectile","flyObjectId":"spark"},{"kind":"Projectile","flyObjectId":"shot","trigger":"OnExpire"}]},
		{"id":"spark","duration":0.0005}`}.catalog(t))
	s.start(1, "go", east)
	events := s.tick((MaxChained + 1) * ms)
	equal(t, only(events, LimitReached), nil)
	equal(t, len(only(events, ProjectileSpawned)), 2*(MaxChained+1))
}

// Neither of these has a chain, yet each asks for billions of events.
func TestWorkIsBounded(t *testing.T) {
	entries := strings.Repeat(`,{"kind":"LogicEffect","effectId":"e"}`, 2000)[1:]
	ops := strings.Repeat(`,{"type":"Attribute","attribute":"hp","value":1,"chance":0}`, 2000)[1:]
	effects := `"logicEffects":[{"id":"e",` + onOwner + `,"effects":[` + ops + `]}]`
	for name, b := range map[string]book{
		"product": {
			skills: strings.Replace(shoot, `"kind"`, `"count":1000,"kind"`, 1),
			flies:  `{"id":"shot","duration":1,"timeline":[` + entries + `],` + effects + `}`,
		},
		"growth": {skills: instant(onOwner + `,"effects":[{"type":"Buff","buffId":"b"}]`), buffs: `{"id":"b","permanent":true,
			"tickInterval":0.001,"stacking":"StackIndependent",` + strings.Replace(effects, `"effects":[`, `"effects":[{"type":"Buff","buffId":"b"},`, 1) + `}`},
	} {
		t.Run(name, func(t *testing.T) {
			run := func(step time.Duration) []Event {
				s := newStage(t, Options{SkipMoveEvents: true}, b.catalog(t))
				events := s.start(1, "go", east)
				for range 100 * ms / step {
					events = append(events, s.tick(step)...)
					must(t, s.Restore(s.AppendState(nil)))
				}
				return events
			}
			events := run(100 * ms)
			sameEvents(t, run(10*ms), events)
			equal(t, strings.Count(strings.Join(names(only(events, LimitReached)), " "), "work"), 1)
			if done, stock := 2000*len(only(events, LogicEffectApplied)), MaxWork+int(100*ms/WorkTime); done > stock {
				t.Errorf("%d ops ran on a stock of %d", done, stock)
			}
		})
	}
}

func TestWorkComesBackWithTime(t *testing.T) {
	// A start takes one unit for the effect, and 1,024 for each target.
	ops := strings.Repeat(`,{"type":"Custom","name":"n","chance":0}`, 1023)[1:]
	s := newStage(t, Options{}, book{skills: instant(`"shape":"Sphere","radius":1,"target":"All","effects":[` + ops + `]`)}.catalog(t))
	for id := range ActorID(1023) {
		s.add(id+2, 2, 0, 0)
	}
	for range 2 {
		events := s.start(1, "go", east)
		equal(t, len(only(events, LogicEffectApplied)), 1023)
		equal(t, names(only(events, LimitReached)), []string{"work"})
		s.tick(MaxWork * WorkTime)
	}
	s.RemoveActor(2)
	equal(t, only(s.start(1, "go", east), LimitReached), nil)
}

func TestLongTickRecyclesProjectiles(t *testing.T) {
	s := newStage(t, Options{SkipMoveEvents: true}, book{skills: shoot, flies: `
		{"id":"shot","duration":0.001,"timeline":[{"kind":"Projectile","flyObjectId":"shot","trigger":"OnExpire"}]}`}.catalog(t))
	s.start(1, "go", east)
	s.tick(time.Second)
	equal(t, s.ProjectilesMade(), 4)
}
