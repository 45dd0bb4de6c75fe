package arena

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/gametest"
	"github.com/minigame/minigame/framework/predict"
	"github.com/minigame/minigame/internal/lagtest"
	"github.com/minigame/minigame/rng"
)

// unforeseen reports whether more than walking may have moved the viewer between two views.
func unforeseen(_ framework.PlayerID, before, after []byte) bool {
	var was, is View
	if was.Decode(before) != nil || is.Decode(after) != nil {
		return false
	}
	own, earlier := is.Actors[is.Seat], was.Actors[was.Seat]
	touches := slices.ContainsFunc(is.Actors, func(a Actor) bool { return a.Player != own.Player && a.Position.Sub(own.Position).Len() < 2 })
	dashes := own.Class == Fighter && was.Cooldowns[1] > 4*time.Second
	blasted := slices.ContainsFunc(is.Areas, func(a Area) bool { return a.Slot == 3 && a.Due <= 0 })
	// A cast that begins shows as one, and a buff that begins or ends as other buffs.
	return touches || dashes || blasted || own.Alive != earlier.Alive || own.Health != earlier.Health ||
		own.CastLeft != max(earlier.CastLeft-tickLength, 0) || len(is.Buffs) != len(was.Buffs)
}

func TestPredictionAgreesWithTheRules(t *testing.T) {
	rulesOf := func(framework.PlayerID) predict.Rules[Walker] { return Prediction() }
	gametest.Prediction(t, Game(), rulesOf, gametest.PredictionOptions{Tolerance: 0.051, Excuse: unforeseen})
}

// walking is two minutes of a fighter who turns or stops so many times a second. She heads for
// random points of her half, so she seldom meets a wall, and never her opponent in the far corner.
func walking(jitter time.Duration, turnsASecond int) lagtest.Trial[Walker] {
	rules, seen := Prediction(), Walker{}
	rules.View = func(view []byte, expected Walker) (_ Walker, err error) {
		seen, err = walkerOf(view, expected)
		return seen, err
	}
	return lagtest.Trial[Walker]{
		Game: shared, Config: seating("fighter,fighter", map[string]string{"time": "1h"}), Rules: rules,
		Length: 2 * time.Minute, RTT: 100 * time.Millisecond, Jitter: jitter, TellRTT: true,
		Play: func(r rng.Source) []framework.Message {
			if rng.Between(r, 1, 60) > turnsASecond {
				return nil
			} else if rng.Between(r, 1, 5) == 1 {
				return []framework.Message{move(0, 0)}
			}
			heading := geom.Vec3{X: float32(rng.Between(r, -10, 0)), Z: float32(rng.Between(r, -5, 5))}.Sub(seen.Position).Unit()
			return []framework.Message{move(heading.X, heading.Z)}
		},
		OnStep: func(step *framework.Step) []framework.Input[framework.Message] {
			if step.Index > 0 {
				return nil
			}
			return []framework.Input[framework.Message]{{Kind: framework.InputCommand, Player: 2, Command: move(1, 1)}}
		},
	}
}

func meanCorrection(t *testing.T, trial lagtest.Trial[Walker]) (cm float64) {
	const seeds = 10
	for seed := range uint64(seeds) {
		mean, _ := lagtest.Corrections(trial.Run(t, seed))
		cm += 100 * mean / seeds
	}
	return cm
}

// Time here is only arithmetic, so the figures are the same on any machine.
func TestCorrectionsOfAWalker(t *testing.T) {
	for _, c := range []struct {
		jitter         time.Duration
		turns          int
		untold, pumped bool
		most           float64
	}{
		{0, 2, false, false, 0},
		{20 * time.Millisecond, 2, false, false, 1},
		{20 * time.Millisecond, 2, true, true, 1},
		{0, 2, true, true, 1},
		{20 * time.Millisecond, 5, false, false, 2},
		{80 * time.Millisecond, 2, false, false, 4},
	} {
		trial := walking(c.jitter, c.turns)
		trial.TellRTT, trial.Pumped = !c.untold, c.pumped
		cm := meanCorrection(t, trial)
		report := fmt.Sprintf("%+v: corrections average %.3f cm", c, cm)
		if t.Log(report); cm > c.most+1e-9 {
			t.Error("that is too much")
		}
	}
}
