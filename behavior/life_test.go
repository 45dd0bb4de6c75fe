package behavior_test

import (
	"crypto/sha256"
	"fmt"
	"testing"
	"time"

	. "github.com/minigame/minigame/behavior"
)

// comebacks are the ways in which an actor of team 2 starts a new life at (8, 40).
func comebacks(id ActorID) []func(stage) {
	revive := func(s stage) { s.change(id, func(a *Actor) { a.Dead, a.Position = false, at(8, 40) }) }
	restore := func(s stage) { must(s.t, s.Restore(s.AppendState(nil))) }
	return []func(stage){
		func(s stage) { s.kill(id); revive(s) },
		func(s stage) { s.kill(id); revive(s); restore(s) },
		func(s stage) { s.RemoveActor(id); s.add(id, 2, 8, 40) },
		func(s stage) { s.RemoveActor(id); restore(s); s.add(id, 2, 8, 40) },
	}
}

func TestATargetIsOneLife(t *testing.T) {
	c := book{
		skills: `{"id":"go","duration":1,"input":"Target","timeline":[{"kind":"Projectile","flyObjectId":"shot"},{"time":0.5,"kind":"LogicEffect","effectId":"e"}],
			"logicEffects":[{"id":"e","shape":"Locked","target":"HitActor",` + hurts + `}]}`,
		flies: `{"id":"shot","duration":9,"movement":{"kind":"Homing","speed":10},"collision":{"radius":0.2}}`,
	}.catalog(t)
	hits := func(meanwhile func(stage)) int {
		s := newStage(t, Options{}, c)
		s.add(2, 2, 8, 0)
		s.shoot(FromTarget(2), 100*ms)
		meanwhile(s)
		return len(only(s.ticks(9*time.Second, 50*ms), ProjectileHit, AttributeEffectRequested))
	}
	equal(t, hits(func(s stage) { s.move(2, 8, 40) }), 2)
	equal(t, each(comebacks(2), hits), []int{0, 0, 0, 0})
}

func TestATauntLastsForOneLifeOfItsApplier(t *testing.T) {
	c := book{buffs: `{"id":"b","duration":9,"taunts":true}`}.catalog(t)
	for _, comeBack := range comebacks(2) {
		s := duel(t, ServerLogic, c)
		s.apply(1, "b", 2)
		comeBack(s)
		s.drain()
		client := join(t, s.World, c)
		equal(t, []ActorID{s.ForcedTarget(1), client.ForcedTarget(1)}, []ActorID{0, 0})
		mirror(t, client, s.apply(1, "b", 2))
		equal(t, []ActorID{s.ForcedTarget(1), client.ForcedTarget(1)}, []ActorID{2, 2})
	}
}

func TestAProjectileReturnsOnlyToTheLifeThatLaunchedIt(t *testing.T) {
	const fly = `"duration":9,"collision":{"radius":0.2,"hitLimit":0},"movement":{"speed":10,"returnAfter":0.5`
	for _, comeBack := range comebacks(1) {
		for keys, want := range map[string]StopReason{`}`: StopExpired, `,"jumpRange":1}`: StopSpent} {
			s := shooter(t, "", fly+keys)
			s.add(2, 2, 3, 0)
			s.shoot(east, 100*ms)
			comeBack(s)
			events := s.tick(9 * time.Second)
			equal(t, only(events, ProjectileTurned), nil)
			equal(t, lastOf(events).Reason, want)
		}
	}
}

// Recordings hash these bytes, which are the first release's. In the arena, a
// target can come back while a bolt that has lost it still flies.
func TestAComebackChangesNoBytesOfWhatIsDoneWithItsTarget(t *testing.T) {
	s := newStage(t, Options{}, book{
		skills: `{"id":"go","duration":2,"input":"Target","timeline":[{"kind":"Projectile","flyObjectId":"shot"}]}`,
		flies: `{"id":"shot","duration":2,"movement":{"kind":"Homing","speed":9},"collision":{"radius":0.2},
			"timeline":[{"trigger":"OnCollision","kind":"LogicEffect","effectId":"e"}],
			"logicEffects":[{"id":"e","shape":"Sphere","radius":1,"origin":"Target","target":"Enemy",` + hurts + `}]}`,
	}.catalog(t))
	s.add(2, 2, 8, 0)
	s.start(1, "go", FromTarget(2))
	s.kill(2)
	s.tick(time.Second)
	s.change(2, func(a *Actor) { a.Dead = false })
	equal(t, fmt.Sprintf("%x", sha256.Sum256(s.AppendState(nil))), "6bb68a83cecd4ce701d9d97112e64493c347b821ac0cab9c3b5ee2150228fe10")
}

func TestWhatAProjectileDoesLaterFindsNoNewLife(t *testing.T) {
	const blast = `"shape":"Sphere","radius":1,"target":"Enemy",` + hurts
	for _, keys := range []string{
		`"timeline":[{"trigger":"OnExpire","kind":"LogicEffect","effectId":"e"}],"logicEffects":[{"id":"e","origin":"Target",` + blast + `}]`,
		`"timeline":[{"time":0.5,"kind":"Projectile","flyObjectId":"dart"}]`,
		`"timeline":[{"time":0.5,"kind":"LogicEffect","effectId":"e"}],
			"logicEffects":[{"id":"e",` + onOwner + `,"effects":[{"type":"Projectile","flyObjectId":"dart"}]}]`,
	} {
		hits := func(meanwhile func(stage)) int {
			s := shooter(t, "", `"duration":1,`+keys+`},{"id":"dart","duration":9,"movement":{"kind":"Homing","speed":10},"collision":{"radius":0.2}`)
			s.add(2, 2, 8, 0)
			s.shoot(FromTarget(2), 200*ms)
			meanwhile(s)
			return len(only(s.ticks(9*time.Second, 50*ms), ProjectileHit, AttributeEffectRequested))
		}
		equal(t, hits(func(s stage) { s.move(2, 8, 40) }), 1)
		equal(t, each(comebacks(2), hits), []int{0, 0, 0, 0})
	}
}
