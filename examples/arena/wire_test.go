package arena

import (
	"bytes"
	"encoding/hex"
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/gametest"
	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/protocol"
)

// skirmish has a cast, a buff, a projectile, an area and a dead player in view.
func skirmish(t failer) *stage {
	s := stageOf(t, shared, skirmishConfig())
	s.place(1, -1, 0)
	s.place(2, 5, 0)
	s.presence(3, framework.Left)
	must(t, s.world.ApplyBuff(1, "mage", "poison", 2))
	s.do(2, move(0, -1))
	s.do(1, cast(slotSlash, 5, 0))
	s.run(400 * time.Millisecond)
	return s
}

func skirmishConfig() framework.Config { return seating("fighter,mage,mage", nil) }

// These are the bytes of the example in docs/arena.md.
func TestGoldenView(t *testing.T) {
	want := strings.Join([]string{
		"d812 00 00",
		"03",
		"02 02 c701 00 00 9003 64 01 10 08 01 03 01 48",
		"04 07 e807 cf02 c0 9003 64 00 00",
		"06 04 df12 ac02",
		"01 03 01 00 67 00 00",
		"01 02 00 01 05 c701 00 00 f001 a846",
		"01 00 00 00 04 10 00 00 00 00",
	}, "")
	d, err := skirmish(t).View(1)
	must(t, err)
	expect(t, "view", hex.EncodeToString(d.Payload), strings.ReplaceAll(want, " ", ""))
}

func TestGoldenCommands(t *testing.T) {
	expect(t, "move", hex.EncodeToString(move(1, -0.5).Payload), "0000803f000000bf")
	expect(t, "cast", hex.EncodeToString(cast(3, 2, -8).Payload), "0300000040000000c1")
}

func TestText(t *testing.T) {
	s := skirmish(t)
	d, err := s.View(1)
	must(t, err)
	expect(t, "view", shared.ViewText(d.Payload), `time left: 1m59.6s
kills: 0 to 0
player 1: fighter of team 0
  position: (-1, 0)
  facing: 0
  health: 400
  energy: 100
  cast: slot 1, 400ms of 800ms left
  buff: poison x1, 3.6s left
player 2: mage of team 1
  position: (5, -1.68)
  facing: 270
  health: 400
  energy: 100
player 3: mage of team 0
  position: (-12, 1.5)
  dead
projectile 3: blade_wave of player 1 at (-0.52, 0), facing 0
area: Sector 2.4 by 90 from slot 1 of player 1 at (-1, 0), facing 0, due in -150ms
you: player 1
  heading: (0, 0)
  slot 1: cooldown 800ms
  slot 2: not ready
  slot 3: not ready
  slot 4: not ready
`)
	for _, line := range []string{`  cast: "slash" at (5, 0) until 800ms`, `  buff: "poison" x1 from actor 2 until 4s`, "  heading: (0, -1)", "  has left"} {
		if text := s.StateText(); !strings.Contains(text, line+"\n") {
			t.Errorf("no line %q in:\n%s", line, text)
		}
	}
	for want, m := range map[string]framework.Message{
		"stop": move(0, 0), "move along (1, -0.5)": move(1, -0.5), "cast slot 2 at (3, 4)": cast(2, 3, 4), "follow the world": {Opcode: opFollow},
	} {
		got, err := shared.Text.Command(m)
		must(t, err)
		expect(t, "command", got, want)
	}
}

func flatWithin(limit float32) *rapid.Generator[geom.Vec3] {
	coordinate := rapid.Float32Range(-limit, limit)
	return rapid.Custom(func(t *rapid.T) geom.Vec3 { return geom.Vec3{X: coordinate.Draw(t, "x"), Z: coordinate.Draw(t, "z")} })
}

// commands draws every command that decodes.
func commands() *rapid.Generator[Command] {
	return rapid.Custom(func(t *rapid.T) Command {
		c := Command{Kind: CommandKind(rapid.Uint16Range(opMove, opFollow).Draw(t, "opcode"))}
		switch c.Kind {
		case opMove:
			c.Vector = flatWithin(1).Draw(t, "heading")
		case opCast:
			c.Slot, c.Vector = rapid.Uint8Range(0, 5).Draw(t, "slot"), flatWithin(maxAim).Draw(t, "aim")
		}
		return c
	})
}

func TestCommandRoundTrip(t *testing.T) {
	gametest.RoundTrip(t, commands(),
		func(dst []byte, c Command) []byte { return append(append(dst, byte(c.Kind)), c.message().Payload...) },
		func(data []byte) (Command, error) {
			r := protocol.NewReader(data)
			return rules{}.DecodeCommand(framework.Message{Opcode: uint16(r.Uint8()), Payload: data[r.Offset():]})
		})
}

func TestViewTellsTheState(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		opts := framework.PlayOptions{
			Seed: rapid.Uint64().Draw(t, "seed"), Players: rapid.IntRange(2, maxPlayers).Draw(t, "players"),
			Params: map[string]string{"time": "10s"},
		}
		seat, phase := rapid.IntRange(0, opts.Players-1).Draw(t, "seat"), rapid.Int64Range(0, 9).Draw(t, "phase")
		var v View
		watchBots(t, opts, func(m *framework.Match, s *State, step *framework.Step) {
			if step.Index%10 != phase {
				return
			}
			d, err := m.View(s.players[seat].id)
			must(t, err)
			must(t, v.Decode(d.Payload))
			expect(t, "seat", v.Seat, seat)
			expectViewOf(t, s, &v)
		})
	})
}

func expectViewOf(t failer, s *State, v *View) {
	buffs := v.Buffs
	for seat, a := range v.Actors {
		p := &s.players[seat]
		want := Actor{Player: p.id, Team: uint8(seat % 2), Class: p.class, Alive: !p.body.Dead, Position: p.body.Position}
		if want.Alive {
			want.Health, want.Energy = int32(math.Ceil(float64(p.health))), int32(s.world.Amount(p.body.ID, attrEnergy))
			if (geom.Vec3{X: 1}).Rotate(a.Facing).Dist(p.body.Forward) < 0.013 { // half a step
				want.Facing = a.Facing
			}
		}
		if c, ok := s.world.ActiveBehavior(p.body.ID); ok {
			want.Slot, want.CastLength, want.CastLeft = s.content.slotOf(p.class, c.ID), c.End-c.Start, c.End-s.world.Now()
		}
		expect(t, "actor", a, want)
		for _, b := range s.world.Buffs(nil, p.body.ID) {
			left := (b.End - s.world.Now() + tickLength - 1).Truncate(tickLength)
			expect(t, "buff", buffs[0], Buff{Seat: seat, ID: b.ID, Stacks: b.Stacks, Left: left})
			buffs = buffs[1:]
		}
	}
	flying := s.world.Projectiles(nil)
	expect(t, "spare buffs, projectiles and areas", [3]int{len(buffs), len(v.Projectiles), len(v.Areas)}, [3]int{0, len(flying), len(s.areas)})
	for i, p := range flying {
		got := v.Projectiles[i]
		if got.Instance != p.Instance || got.ID != p.ID || got.Seat != int(p.Source-1) || got.Position.Dist(p.Position) > 0.008 {
			t.Fatalf("projectile %v is shown as %v", p, got)
		}
	}
}

func TestDamagedStatesAreRefused(t *testing.T) {
	for want, damage := range map[string]func(s *stage){
		"has health NaN":         func(s *stage) { s.playerByID(1).health = float32(math.NaN()) },
		"neither alive nor dead": func(s *stage) { s.playerByID(1).health = 0 },
		"cannot stand":           func(s *stage) { s.place(1, 16, 0) },
		"not within":             func(s *stage) { s.playerByID(1).heading.X = 2 },
		"belongs to no skill":    func(s *stage) { s.areas[0].slot = 2 },
		"2 actors for 3 seats":   func(s *stage) { s.world.RemoveActor(2) },
		"does not belong":        func(s *stage) { must(t, s.world.SwitchCatalog(2, "")) },
		"no tick ends":           func(s *stage) { s.world.Tick(1) },
	} {
		s := skirmish(t)
		damage(s)
		r := rules{s.content}
		_, err := r.DecodeState(skirmishConfig(), r.AppendState(nil, *s.State))
		if !errors.Is(err, protocol.ErrMalformed) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

// FuzzState checks that whatever decodes can be printed, viewed and played on.
func FuzzState(f *testing.F) {
	seed := skirmish(f)
	r, cfg := rules{seed.content}, skirmishConfig()
	f.Add(r.AppendState(nil, *seed.State))
	seed.do(2, cast(slotBolt, 0, 0))
	seed.run(500 * time.Millisecond)
	seed.do(1, cast(slotDash, 0, 0))
	f.Add(r.AppendState(nil, *seed.State))
	f.Fuzz(func(t *testing.T, data []byte) {
		var s State
		var err error
		proptest.BoundAlloc(t, len(data), 64<<10, func() { s, err = r.DecodeState(cfg, data) })
		if err != nil {
			return
		}
		expect(t, "the same bytes", bytes.Equal(r.AppendState(nil, s), data), true)
		_ = s.text()
		ctx := framework.NewContext(framework.ContextConfig{})
		for range tickRate {
			must(t, new(View).Decode(r.AppendView(nil, s, framework.Viewer{Player: 1})))
			s, _, err = r.Step(ctx, s, framework.Input[Command]{Kind: framework.InputTick, Elapsed: tickLength})
			must(t, err)
		}
	})
}

func FuzzView(f *testing.F) {
	for _, id := range []framework.PlayerID{0, 1, 3} {
		d, err := skirmish(f).View(id)
		must(f, err)
		f.Add(d.Payload)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var v View
		var err error
		proptest.BoundAlloc(t, len(data), 8<<10, func() { err = v.Decode(data) })
		if err != nil {
			expect(t, "malformed", errors.Is(err, protocol.ErrMalformed), true)
			return
		}
		_ = v.text()
		driver := framework.NewClientDriver(&bot{}, framework.ClientConfig{Self: 1})
		must(t, driver.Deliver(framework.Delivery{Kind: framework.DeliveryView, Message: framework.Message{Payload: data}}))
		must(t, driver.Update(tickLength))
	})
}

// FuzzCommand checks that a command is either refused or leads to sound states.
func FuzzCommand(f *testing.F) {
	for _, m := range []framework.Message{move(1, -1), cast(slotBlast, 3, 4), cast(slotBolt, 0, 0), {Opcode: opFollow}} {
		f.Add(m.Opcode, m.Payload)
	}
	f.Fuzz(func(t *testing.T, opcode uint16, payload []byte) {
		s, m := skirmish(t), framework.Message{Opcode: opcode, Payload: payload}
		s.run(time.Second)
		s.send(1, m)
		s.send(2, m)
		for range 2 {
			r := rules{s.content}
			_, err := r.DecodeState(skirmishConfig(), r.AppendState(nil, *s.State))
			must(t, err)
			s.run(time.Second)
		}
		_ = shared.EventText(m)
	})
}
