package arena

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/framework"
)

// jabs is a fighter whose three blows land 10, 20 and 30 ms into a cast, so all
// within one tick, and whose fourth strikes twice at once.
func jabs(t *testing.T) framework.Game {
	const hit = `{"type": "Attribute", "attribute": "hp", "value": -400}`
	jab := func(id string, at float64, effects string) string {
		return fmt.Sprintf(`{"id": %q, "duration": 1, "timeline": [{"time": %v, "kind": "LogicEffect", "effectId": "hit"}],
			"logicEffects": [{"id": "hit", "shape": "Sphere", "radius": 1.5, "target": "Enemy", "effects": [%s]}]}`, id, at, effects)
	}
	skills := []string{jab("a", 0.01, hit), jab("b", 0.02, hit), jab("c", 0.03, hit), jab("d", 0, hit+","+hit)}
	return gameWith(t, map[string]string{
		"fighter_skill.json": `{"type": "fighter", "version": 1, "behaviors": [` + strings.Join(skills, ",") + `]}`,
	})
}

func TestTwoLethalBlowsInOneTick(t *testing.T) {
	// Players 1 and 3 flank player 2, whose own blow would kill them both.
	flanked := func(game framework.Game) *stage {
		s := stageOf(t, game, seating("fighter,fighter,fighter,fighter", nil))
		s.place(1, -1, 0)
		s.place(2, 0, 0)
		s.place(3, 1, 0)
		return s
	}
	oneKill := func(t *testing.T, s *stage, killer framework.PlayerID) {
		expect(t, "deaths", strings.Join(s.deaths, "; "), fmt.Sprintf("player %d killed player 2", killer))
		expect(t, "kills", s.teamKills(), [2]uint32{1, 0})
		expect(t, "health of 1", s.playerByID(1).health, maxHealth)
		expect(t, "health of 3", s.playerByID(3).health, maxHealth)
	}

	t.Run("at different times", func(t *testing.T) {
		s := flanked(jabs(t))
		s.do(2, cast(3, 1, 0))
		s.do(1, cast(2, 0, 0))
		s.do(3, cast(1, 0, 0))
		s.run(tickLength)
		oneKill(t, s, 3)
		expect(t, "blows", len(s.blows()), 1)
		expect(t, "time of death", s.playerByID(2).diedAt, 10*time.Millisecond)
	})
	t.Run("at one instant", func(t *testing.T) {
		s := flanked(shared)
		s.playerByID(2).health = 30
		s.do(1, cast(slotSlash, 0, 0))
		s.do(3, cast(slotSlash, 0, 0))
		s.do(2, cast(slotSlash, 1, 0))
		s.run(time.Second)
		oneKill(t, s, 1)
		expect(t, "blows", len(s.blows()), 1)
	})
	t.Run("from one effect", func(t *testing.T) {
		s := flanked(jabs(t))
		s.do(1, cast(4, 0, 0))
		oneKill(t, s, 1)
	})
	t.Run("the same blow lands if it is first", func(t *testing.T) {
		s := flanked(jabs(t))
		s.do(1, cast(2, 0, 0))
		s.do(3, cast(3, 0, 0))
		s.do(2, cast(1, 1, 0))
		s.run(tickLength)
		expect(t, "deaths", strings.Join(s.deaths, "; "), "player 2 killed player 1; player 2 killed player 3")
		expect(t, "health of 2", s.playerByID(2).health, maxHealth)
	})
}

// strideOf returns how many centimetres a player covers in the next tick.
func (s *stage) strideOf(id framework.PlayerID) int32 {
	from := s.playerByID(id).body.Position
	s.run(tickLength)
	return centimetres(s.playerByID(id).body.Position.Dist(from))
}

func TestSlowsEndWithoutATrace(t *testing.T) {
	s := newStage(t, "fighter,mage")
	s.do(1, move(1, 0))
	expect(t, "stride", s.strideOf(1), 25)
	must(t, s.world.ApplyBuff(1, "fighter", "slow_01", 2))
	expect(t, "slowed", s.strideOf(1), 20)
	must(t, s.world.ApplyBuff(1, "mage", "chill", 2))
	expect(t, "slowed twice", s.strideOf(1), 11)
	s.run(2 * time.Second)
	expect(t, "after one has ended", s.strideOf(1), 20)
	s.run(time.Second)
	expect(t, "after both", s.strideOf(1), 25)
}

func TestBashStunsUntilARally(t *testing.T) {
	s := newStage(t, "fighter,fighter")
	s.place(1, 0, 0)
	s.place(2, 2, 0)
	s.do(1, cast(slotBash, 2, 0))
	s.do(2, cast(slotSlash, 0, 0))
	s.do(2, move(0, 1))
	s.run(300 * time.Millisecond)
	expect(t, "health after the slash was broken off", s.playerByID(1).health, maxHealth)
	expect(t, "areas, without the slash's", len(s.seenBy(1).Areas), 1)
	expect(t, "stride", s.strideOf(2), 0)
	expect(t, "a dash", s.send(2, cast(slotDash, 9, 0)), codeStunned)
	expect(t, "ready slots", s.seenBy(2).ready, 1<<(slotRally-1))

	s.do(2, cast(slotRally, 0, 0))
	s.run(300 * time.Millisecond)
	expect(t, "stride after the rally", s.strideOf(2), 25)
}

func TestDashStopsAtTheWall(t *testing.T) {
	s := newStage(t, "fighter,fighter")
	s.do(1, cast(slotDash, 0, 0))
	s.do(2, cast(slotDash, 100, 0))
	s.run(time.Second)
	expect(t, "in the open", s.playerByID(1).body.Position, geom.Vec3{X: -7.5})
	expect(t, "at the wall", s.playerByID(2).body.Position, geom.Vec3{X: 15.5})
}

func TestBlastIsShownBeforeItHits(t *testing.T) {
	s := newStage(t, "mage,fighter")
	s.place(1, 0, 0)
	victim := s.place(2, 10, 0)
	s.do(1, cast(slotBlast, 500, 0))
	want := Area{Slot: slotBlast, Due: 700 * time.Millisecond, Position: geom.Vec3{X: 9}, Radius: 2}
	expect(t, "the warning, at the edge of the range", s.seenBy(2).Areas[0], want)

	s.do(1, move(0, 1))
	s.run(800 * time.Millisecond)
	want.Due = -100 * time.Millisecond
	expect(t, "the hit", s.seenBy(2).Areas[0], want)
	expect(t, "health", victim.health, maxHealth-30)
	s.run(200 * time.Millisecond)
	expect(t, "areas later", len(s.seenBy(2).Areas), 0)
	expect(t, "knocked back to", victim.body.Position, geom.Vec3{X: 12})
}

func TestSlashIsShownWhereItHitsAlsoWhenItMisses(t *testing.T) {
	s := newStage(t, "fighter,mage")
	s.place(1, 0, 0)
	s.do(1, move(1, 0))
	s.do(1, cast(slotSlash, 0, 5))
	s.run(400 * time.Millisecond)
	got := s.seenBy(0).Areas[0]
	expect(t, "place, after four casting strides", got.Position, geom.Vec3{X: 0.6})
	expect(t, "aim and sizes", [3]float32{got.Facing, got.Radius, got.Size}, [3]float32{90, 2.4, 90})
}

func TestBoltSeeksTheEnemyNearestTheAim(t *testing.T) {
	s := newStage(t, "mage,fighter,mage,fighter")
	s.place(1, 0, 0)
	s.place(2, 3, 0)
	target := s.place(4, -6, 0)
	s.do(4, move(0, 1))
	s.do(1, cast(slotBolt, -20, 1))
	s.run(2 * time.Second)
	expect(t, "who was struck", s.blows()[0].Target, target.body.ID)
	expect(t, "poisoned", s.seenBy(0).Buffs[0].ID, "poison")
}

func TestMendStopsAtFullHealth(t *testing.T) {
	s := newStage(t, "mage,fighter")
	s.place(1, 0, 0).health = maxHealth - 10
	s.do(1, cast(slotMend, 0, 0))
	s.run(time.Second)
	expect(t, "health", s.playerByID(1).health, maxHealth)
}

func TestBodiesDoNotOverlap(t *testing.T) {
	s := newStage(t, "fighter,fighter")
	a, b := s.place(1, 3, 3), s.place(2, 3, 3)
	s.run(tickLength)
	expect(t, "distance", a.body.Position.Dist(b.body.Position), 2*bodyRadius)
}

func TestADiagonalIsNoFaster(t *testing.T) {
	s := newStage(t, "fighter,mage")
	s.do(1, move(1, 1))
	expect(t, "stride", s.strideOf(1), 25)
}

func TestRefusals(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	const undecodable = framework.CodeUndecodable
	for name, c := range map[string]struct {
		before func(s *stage)
		m      framework.Message
		code   int32
	}{
		"NaN move":       {m: move(nan, 0), code: undecodable},
		"infinite move":  {m: move(0, -inf), code: undecodable},
		"long move":      {m: move(1.001, 0), code: undecodable},
		"NaN aim":        {m: cast(slotVolley, 0, nan), code: undecodable},
		"infinite aim":   {m: cast(slotVolley, inf, 0), code: undecodable},
		"huge aim":       {m: cast(slotVolley, -math.MaxFloat32, 0), code: undecodable},
		"aim past limit": {m: cast(slotVolley, 0, maxAim+0.001), code: undecodable},
		"short":          {m: framework.Message{Opcode: opMove, Payload: make([]byte, 7)}, code: undecodable},
		"long":           {m: framework.Message{Opcode: opFollow, Payload: []byte{0}}, code: undecodable},
		"unknown opcode": {m: framework.Message{Opcode: opDeath}, code: undecodable},
		"slot 0":         {m: cast(0, 0, 0), code: codeNoSuchSlot},
		"slot 5":         {m: cast(5, 0, 0), code: codeNoSuchSlot},
		"slot 255":       {m: cast(255, 0, 0), code: codeNoSuchSlot},
		"no target":      {m: cast(slotBolt, 12, 0), code: codeNoTarget},
		"busy":           {func(s *stage) { s.do(1, cast(slotBlast, maxAim, -maxAim)) }, cast(slotVolley, 0, 0), codeBusy},
		"cooldown":       {func(s *stage) { s.do(1, cast(slotVolley, 0, 0)); s.run(3950 * time.Millisecond) }, cast(slotVolley, 0, 0), codeCooldown},
		"no energy":      {func(s *stage) { must(t, s.addEnergy(s.playerByID(1), -80.5)) }, cast(slotVolley, 0, 0), codeNoEnergy},
		"dead":           {func(s *stage) { must(t, s.kill(s.playerByID(1), nil)) }, cast(slotVolley, 0, 0), codeDead},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, "mage,mage,mage")
			if c.before != nil {
				c.before(s)
			}
			before := rules{}.AppendState(nil, *s.State)
			expect(t, "code", s.send(1, c.m), c.code)
			expect(t, "state unchanged", bytes.Equal(rules{}.AppendState(nil, *s.State), before), true)
		})
	}
}
