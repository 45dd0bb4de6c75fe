package arena

import (
	"testing"
	"time"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/framework"
)

func TestBotsUseEveryFeature(t *testing.T) {
	seen := map[string]bool{}
	note := func(feature string, happened bool) { seen[feature] = seen[feature] || happened }
	spawnedAlong := map[uint64]geom.Vec3{}
	watchBots(t, framework.PlayOptions{Seed: 1}, func(_ *framework.Match, s *State, _ *framework.Step) {
		shards, blasted := 0, 0
		for _, e := range s.events {
			source, target := s.playerOfActor(e.Source), s.playerOfActor(e.Target)
			switch e.Kind {
			case behavior.BehaviorStarted:
				note(e.ID, true)
				note("a cooldown", len(s.world.Cooldowns(nil, e.Source)) > 0)
			case behavior.BehaviorStopped:
				note("a stun breaks a cast", e.Reason == behavior.StopStunned)
			case behavior.CostPaid:
				note("a cost", s.world.Amount(e.Source, attrEnergy) <= maxEnergy-e.Value)
			case behavior.BuffAdded:
				note("a slow", e.ID == "chill" && s.world.Modified(e.Target, attrSpeed, 1) == 0.65)
			case behavior.BuffRemoved:
				note("a slow wears off", e.ID == "chill" && e.Reason == behavior.StopExpired && s.world.Modified(e.Target, attrSpeed, 1) == 1)
				note("a dispel", e.Reason == behavior.StopDispelled)
			case behavior.ProjectileSpawned:
				spawnedAlong[e.Instance] = e.Direction
				if e.ID == "frost_shard" {
					shards++
				}
			case behavior.ProjectileHit:
				note("a bolt turns and hits", e.ID == "venom_bolt" && e.Direction.Dist(spawnedAlong[e.Instance]) > 0.2)
			case behavior.DisplaceRequested:
				note("a dash", source == target && target.pushTicks > 0)
			case behavior.AttributeEffectRequested:
				note("stacked poison", e.ID == "poison_tick" && e.Value <= -9)
				note("a heal for a friend", e.Value > 0 && source != target)
				if e.ID == "blast_hit" && e.Point.Dist(source.body.Position) > 3 {
					blasted++
				}
			}
		}
		note("a volley", shards == 5)
		note("a distant blast hits several", blasted > 1)
	})
	for _, feature := range []string{
		"slash", "dash", "bash", "rally", "bolt", "volley", "blast", "mend",
		"a cooldown", "a cost", "a stun breaks a cast", "a slow", "a slow wears off", "a dispel", "a bolt turns and hits",
		"a dash", "stacked poison", "a heal for a friend", "a volley", "a distant blast hits several",
	} {
		if !seen[feature] {
			t.Errorf("never seen: %s", feature)
		}
	}
}

func TestBotsFinishWithFewCommands(t *testing.T) {
	for players := 2; players <= maxPlayers; players++ {
		var commands, refused, ticks int
		opts := framework.PlayOptions{Seed: uint64(players), Players: players}
		result := watchBots(t, opts, func(_ *framework.Match, _ *State, step *framework.Step) {
			switch {
			case step.Input.Kind == framework.InputTick:
				ticks++
			case step.Refusal != nil:
				refused++
			default:
				commands++
			}
		})
		expect(t, "end", result.Reason, framework.EndFinished)
		if rate := float64(commands*tickRate) / float64(ticks*players); rate > 3 || refused > commands/20 {
			t.Errorf("%d bots: %.1f commands a second each, and %d of %d refused", players, rate, refused, commands+refused)
		}
	}
}

func TestBotsKeepFightingForAnHour(t *testing.T) {
	var deaths [60]int
	opts := framework.PlayOptions{Players: 4, Params: map[string]string{"time": "1h", "respawn": "3s"}}
	result := watchBots(t, opts, func(_ *framework.Match, s *State, step *framework.Step) {
		for _, n := range s.outgoing {
			if n.Kind == EventDeath {
				deaths[min(step.Time/time.Minute, 59)]++
			}
		}
	})
	expect(t, "end", result.Reason, framework.EndTimeLimit)
	for minute, n := range deaths {
		if n == 0 {
			t.Errorf("nobody died in minute %d", minute)
		}
	}
}

func TestClassesAreBalanced(t *testing.T) {
	const duels = 300
	mageWins := 0
	for seed := range uint64(duels) {
		result, err := framework.Play(shared, framework.PlayOptions{Seed: seed, Players: 2, SkipHashes: true})
		must(t, err)
		if result.Standing(result.Winner()).Role == "mage" {
			mageWins++
		}
	}
	if mageWins < duels*40/100 || mageWins > duels*60/100 {
		t.Errorf("the mage wins %d of %d duels", mageWins, duels)
	}
}
