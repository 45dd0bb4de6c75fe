package arena

import (
	"fmt"
	"strings"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

func printer(load contentLoader) framework.Printer {
	return framework.Printer{
		State: func(env framework.Env, cfg framework.Config, data []byte) (string, error) {
			c, err := load(env.Assets)
			if err != nil {
				return "", err
			}
			s, err := rules{c}.DecodeState(cfg, data)
			if err != nil {
				return "", err
			}
			return s.text(), nil
		},
		View: func(_ framework.Env, data []byte) (string, error) {
			var v View
			if err := v.Decode(data); err != nil {
				return "", err
			}
			return v.text(), nil
		},
		Command: commandText,
		Event:   eventText,
	}
}

func commandText(m framework.Message) (string, error) {
	switch c, err := (rules{}).DecodeCommand(m); {
	case err != nil:
		return "", err
	case c.Kind == opFollow:
		return "follow the world", nil
	case c.Kind == opCast:
		return fmt.Sprintf("cast slot %d at %s", c.Slot, xz(c.Vector)), nil
	case c.Vector == geom.Vec3{}:
		return "stop", nil
	default:
		return "move along " + xz(c.Vector), nil
	}
}

func eventText(m framework.Message) (string, error) {
	switch m.Opcode {
	case opDeath:
		r := protocol.NewReader(m.Payload)
		victim, killer := r.Varint32(), r.Varint32()
		if killer == 0 {
			return fmt.Sprintf("player %d died", victim), r.End()
		}
		return fmt.Sprintf("player %d killed player %d", killer, victim), r.End()
	case opWorld:
		return fmt.Sprintf("the world, in %d bytes", len(m.Payload)), nil
	case opEvents:
		events, err := behavior.DecodeEvents(nil, m.Payload)
		texts := make([]string, len(events))
		for i, e := range events {
			texts[i] = e.String()
		}
		return strings.Join(texts, "; "), err
	}
	return "", fmt.Errorf("the arena has no event %d", m.Opcode)
}

func xz(v geom.Vec3) string { return fmt.Sprintf("(%v, %v)", v.X, v.Z) }

// lines builds text with one fact on each line.
type lines struct{ strings.Builder }

func (l *lines) add(format string, args ...any) { fmt.Fprintf(l, format+"\n", args...) }

// text gives exact values, and times on the match's clock, so that only what
// changed differs between two states.
func (s *State) text() string {
	var l lines
	l.add("clock: %v of %v", s.world.Now(), s.timeLimit)
	for i := range s.players {
		s.describe(&l, &s.players[i])
	}
	for _, p := range s.world.Projectiles(nil) {
		l.add("projectile %d: %q of actor %d at %s along %s until %v", p.Instance, p.ID, p.Source, xz(p.Position), xz(p.Direction), p.End)
	}
	for _, a := range s.areas {
		l.add("area: %q of player %d at %s along %s, due at %v", s.shapeOf(&a).ID, s.players[a.seat].id, xz(a.origin), xz(a.aim), a.due)
	}
	return l.String()
}

func (s *State) describe(l *lines, p *player) {
	id := p.body.ID
	l.add("player %d: %v of team %d, actor %d", p.id, p.class, p.body.Team, id)
	l.add("  position: %s", xz(p.body.Position))
	l.add("  facing: %s", xz(p.body.Forward))
	l.add("  heading: %s", xz(p.heading))
	l.add("  health: %v", p.health)
	l.add("  energy: %v", s.world.Amount(id, attrEnergy))
	l.add("  kills: %d", p.kills)
	if p.pushTicks > 0 {
		l.add("  pushed: %s in %d ticks", xz(p.push), p.pushTicks)
	}
	if p.body.Dead {
		l.add("  died: at %v", p.diedAt)
	}
	if p.left {
		l.add("  has left")
	}
	if p.follows {
		l.add("  follows the world")
	}
	if c, ok := s.world.ActiveBehavior(id); ok {
		l.add("  cast: %q at %s until %v", c.ID, xz(c.Point), c.End)
	}
	for _, b := range s.world.Buffs(nil, id) {
		l.add("  buff: %q x%d from actor %d until %v", b.ID, b.Stacks, b.Source, b.End)
	}
	for _, c := range s.world.Cooldowns(nil, id) {
		l.add("  cooldown: %q until %v", c.Group+c.ID, c.End)
	}
}

func (v *View) text() string {
	var l lines
	l.add("time left: %v", v.TimeLeft)
	l.add("kills: %d to %d", v.Kills[0], v.Kills[1])
	for seat := range v.Actors {
		v.describe(&l, seat)
	}
	for _, p := range v.Projectiles {
		l.add("projectile %d: %s of player %d at %s, facing %.0f", p.Instance, p.ID, v.Actors[p.Seat].Player, xz(p.Position), p.Facing)
	}
	for _, a := range v.Areas {
		l.add("area: %v %v by %v from slot %d of player %d at %s, facing %.0f, due in %v",
			a.Shape, a.Radius, a.Size, a.Slot, v.Actors[a.Seat].Player, xz(a.Position), a.Facing, a.Due)
	}
	if v.Seat < 0 {
		return l.String()
	}
	l.add("you: player %d", v.Actors[v.Seat].Player)
	l.add("  heading: %s", xz(v.Heading))
	if v.Respawn > 0 {
		l.add("  respawn: in %v", v.Respawn)
	}
	for i, wait := range v.Cooldowns {
		switch slot := uint8(i + 1); {
		case v.Ready(slot):
			l.add("  slot %d: ready", slot)
		case wait > 0:
			l.add("  slot %d: cooldown %v", slot, wait)
		default:
			l.add("  slot %d: not ready", slot)
		}
	}
	return l.String()
}

func (v *View) describe(l *lines, seat int) {
	a := &v.Actors[seat]
	l.add("player %d: %v of team %d", a.Player, a.Class, a.Team)
	l.add("  position: %s", xz(a.Position))
	if !a.Alive {
		l.add("  dead")
		return
	}
	l.add("  facing: %.0f", a.Facing)
	l.add("  health: %d", a.Health)
	l.add("  energy: %d", a.Energy)
	if a.Slot != 0 {
		l.add("  cast: slot %d, %v of %v left", a.Slot, a.CastLeft, a.CastLength)
	}
	for _, b := range v.Buffs {
		if b.Seat == seat {
			l.add("  buff: %s x%d, %v left", b.ID, b.Stacks, b.Left)
		}
	}
}
