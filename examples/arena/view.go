package arena

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

// The flags of an actor in a view.
const (
	flagTeam   = 1 << 0
	flagAlive  = 1 << 1
	classShift = 2
)

// AppendView writes the scene, which is the same for everyone, and then what is
// the viewer's own. [View.Decode] reads it, and docs/arena.md gives the layout.
func (rules) AppendView(dst []byte, s State, v framework.Viewer) []byte {
	if len(s.sharedView) == 0 {
		s.sharedView = s.appendScene(s.sharedView)
	}
	w := protocol.NewWriter(append(dst, s.sharedView...))
	if p := s.playerByID(v.Player); p != nil {
		w.Uint8(p.seat() + 1)
		s.writeOwn(w, p)
	} else {
		w.Uint8(0)
	}
	return w.Bytes()
}

func (s *State) appendScene(dst []byte) []byte {
	w := protocol.NewWriter(dst)
	s.writeWait(w, s.timeLimit)
	for _, kills := range s.teamKills() {
		w.Uvarint32(kills)
	}
	w.Count(len(s.players))
	for i := range s.players {
		s.writeActor(w, &s.players[i])
	}
	s.projectiles = s.world.Projectiles(s.projectiles[:0])
	w.Count(len(s.projectiles))
	for i := range s.projectiles {
		p := &s.projectiles[i]
		w.Uvarint64(p.Instance)
		w.Uint8(kindOf(p.ID, projectileKinds))
		w.Uint8(uint8(p.Source - 1))
		writePlace(w, p.Position)
		writeAngle(w, p.Direction)
	}
	w.Count(len(s.areas))
	for i := range s.areas {
		s.writeArea(w, &s.areas[i])
	}
	return w.Bytes()
}

func (s *State) writeActor(w *protocol.Writer, p *player) {
	flags := uint8(p.body.Team) | uint8(p.class)<<classShift
	if !p.body.Dead {
		flags |= flagAlive
	}
	w.Varint32(int32(p.id))
	w.Uint8(flags)
	writePlace(w, p.body.Position)
	if p.body.Dead {
		return
	}
	writeAngle(w, p.body.Forward)
	w.Uvarint32(uint32(math.Ceil(float64(p.health))))
	w.Uint8(uint8(s.world.Amount(p.body.ID, attrEnergy)))

	if cast, ok := s.world.ActiveBehavior(p.body.ID); ok {
		w.Uint8(s.content.slotOf(p.class, cast.ID))
		w.Uvarint32(uint32(ticksIn(cast.End - cast.Start)))
		s.writeWait(w, cast.End)
	} else {
		w.Uint8(0)
	}
	s.buffs = s.world.Buffs(s.buffs[:0], p.body.ID)
	w.Count(len(s.buffs))
	for i := range s.buffs {
		b := &s.buffs[i]
		w.Uint8(kindOf(b.ID, buffKinds))
		w.Uvarint32(uint32(b.Stacks))
		s.writeWait(w, b.End)
	}
}

func (s *State) writeArea(w *protocol.Writer, a *area) {
	shape := s.shapeOf(a)
	w.Uint8(uint8(shape.Shape))
	w.Uint8(a.seat)
	w.Uint8(a.slot)
	w.Varint32(int32(ticksIn(a.due - s.world.Now())))
	writePlace(w, a.origin.Add(a.aim.Scale(shape.Offset)))
	writeAngle(w, a.aim)
	w.Uvarint32(uint32(centimetres(shape.Radius)))
	// A shape has at most one of these, and the others are 0.
	w.Uvarint32(uint32(centimetres(max(shape.MinRadius, shape.Angle, shape.Width))))
}

func (s *State) writeOwn(w *protocol.Writer, p *player) {
	writePlace(w, p.heading)
	if p.body.Dead && s.mayRespawn(p) {
		s.writeWait(w, p.diedAt+s.respawnDelay)
	} else {
		w.Uint8(0)
	}
	skills := s.content.skills[p.class]
	s.cooldowns = s.world.Cooldowns(s.cooldowns[:0], p.body.ID)
	idle := !p.body.Dead && !s.world.HasActiveBehavior(p.body.ID)
	var ready uint8
	w.Count(len(skills))
	for i := range skills {
		end := skills[i].cooldownEnd(s.cooldowns)
		s.writeWait(w, end)
		if idle && end == 0 {
			// The input is checked last, so a skill that lacks only that is ready.
			if err := s.world.CanStart(p.body.ID, skills[i].ID, behavior.Input{}); err == nil || errors.Is(err, behavior.ErrInput) {
				ready |= 1 << i
			}
		}
	}
	w.Uint8(ready)
}

// cooldownEnd returns the end of the running cooldown that holds k back, or 0.
func (k *skill) cooldownEnd(running []behavior.Cooldown) time.Duration {
	for i := range running {
		if c := &running[i]; c.Group == k.CooldownGroup && (c.Group != "" || c.ID == k.ID) {
			return c.End
		}
	}
	return 0
}

// writeWait writes the number of ticks until end, or 0 if that is past.
func (s *State) writeWait(w *protocol.Writer, end time.Duration) {
	w.Uvarint32(uint32(ticksIn(max(end-s.world.Now(), 0))))
}

func writePlace(w *protocol.Writer, v geom.Vec3) {
	w.Varint32(centimetres(v.X))
	w.Varint32(centimetres(v.Z))
}

// angleStep is the degrees in a 256th of a turn.
const angleStep = 360.0 / 256

func writeAngle(w *protocol.Writer, direction geom.Vec3) {
	w.Uint8(uint8(int32(math.RoundToEven(float64(geom.Div(direction.Heading(), angleStep))))))
}

func kindOf(id string, kinds []string) uint8 { return uint8(max(slices.Index(kinds, id), 0)) }
