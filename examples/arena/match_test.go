package arena

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/gametest"
	"github.com/minigame/minigame/framework/replay"
)

func TestWithGametest(t *testing.T) {
	gametest.Check(t, shared, gametest.Options[State]{
		Invariant: invariant,
		Commands:  rapid.Map(commands(), Command.message),
		Params:    map[string]string{"time": "6s"},
		Configure: func(t *rapid.T, cfg *framework.Config) {
			if rapid.Bool().Draw(t, "respawn") {
				cfg.Params["respawn"] = "1s"
			}
			for i := range cfg.Seats {
				cfg.Seats[i].Private = []byte(rapid.SampledFrom([]string{"", "Fighter", "mage", "?"}).Draw(t, "class"))
			}
		},
	})
}

func invariant(s State) error {
	var dead [2]uint32
	for i := range s.players {
		p := &s.players[i]
		if body, _ := s.world.Actor(p.body.ID); body != p.body {
			return fmt.Errorf("the world has %v for %v", body, p.body)
		}
		if !p.body.Dead {
			continue
		}
		dead[p.body.Team]++
		if s.world.HasActiveBehavior(p.body.ID) || s.world.ActiveBuffCount(p.body.ID) > 0 || p.pushTicks > 0 {
			return fmt.Errorf("player %d is dead but not at rest", p.id)
		}
	}
	if kills := s.teamKills(); s.respawnDelay == 0 && (kills[0] > dead[1] || kills[1] > dead[0]) {
		return fmt.Errorf("%v kills for %v dead", kills, dead)
	}
	return s.check()
}

func TestGoldenMatches(t *testing.T) {
	gametest.Golden(t, shared, "testdata/golden",
		framework.PlayOptions{Seed: 1, Players: 2},
		framework.PlayOptions{Seed: 2, Players: 10, Params: map[string]string{"time": "12s", "respawn": "1s"}},
	)
}

// brawl returns the commands and the recording of a minute between ten bots.
func brawl(t failer) (cfg framework.Config, steps []framework.Step, recording []byte) {
	var file bytes.Buffer
	recorder := replay.NewRecorder(&file, replay.RecorderOptions{})
	_, err := framework.Play(shared, framework.PlayOptions{
		Params: map[string]string{"time": "1m", "respawn": "3s"},
		OnStep: func(m *framework.Match, s *framework.Step) error {
			cfg = m.Config()
			if in := s.Input; in.Kind == framework.InputCommand {
				in.Command.Payload = bytes.Clone(in.Command.Payload)
				steps = append(steps, framework.Step{Time: s.Time, Input: in})
			}
			return recorder.Record(m, s)
		},
	})
	must(t, err)
	return cfg, steps, file.Bytes()
}

func TestAWarmTickAllocatesNothing(t *testing.T) {
	cfg, steps, _ := brawl(t)
	m, err := framework.NewMatch(shared, cfg, framework.MatchOptions{})
	must(t, err)
	// The first half warms up. In the second, the match makes a copy of each command.
	halves := slices.Collect(slices.Chunk(steps, (len(steps)+1)/2))
	copies := float64(len(halves[1]))
	allocs := testing.AllocsPerRun(1, func() {
		feed(t, m, halves[0])
		halves = halves[1:]
	})
	// A buffer may still grow now and then.
	if extra := allocs - copies; extra > 30 {
		t.Errorf("%v allocations in 600 ticks", extra)
	}
}

func feed(t failer, m *framework.Match, commands []framework.Step) {
	for i := range commands {
		for step := range m.Advance(commands[i].Time) {
			if step.Failure != nil {
				t.Fatalf("%v", step.Failure)
			}
		}
		if _, err := m.Apply(commands[i].Input); err != nil {
			t.Fatalf("%v", err)
		}
	}
}

// BenchmarkMinute runs a minute of ten players: as a server does that records
// nothing, and as verifying its recording does.
func BenchmarkMinute(b *testing.B) {
	cfg, steps, recording := brawl(b)
	b.Run("step", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			m, err := framework.NewMatch(shared, cfg, framework.MatchOptions{SkipHashes: true})
			must(b, err)
			feed(b, m, steps)
		}
	})
	b.Run("verify", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			_, err := replay.Verify(shared, bytes.NewReader(recording))
			must(b, err)
		}
	})
}
