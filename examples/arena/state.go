package arena

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

// State is a match in the arena. Steps change it in place, so a copy is no snapshot.
type State struct {
	params
	content *content
	world   *behavior.World
	players []player // by seat
	areas   []area
	*scratch
}

type player struct {
	id    framework.PlayerID
	class Class
	// body is what the world was last told. Its ID is the seat, counted from 1.
	body      behavior.Actor
	health    float32
	kills     uint32
	heading   geom.Vec3     // where the player wants to go; of length 1 at most
	push      geom.Vec3     // what is left of a dash or a knockback
	pushTicks uint32        // and how many ticks that takes
	diedAt    time.Duration // 0 while alive
	left      bool
	follows   bool // is sent the world and its events
}

// scratch holds buffers that steps and views reuse. It is not part of the game's state.
type scratch struct {
	events     []behavior.Event // the world's, in this step
	outgoing   []Event
	payload    []byte // the bytes of the outgoing events
	sharedView []byte // the part of a view that everyone shares; empty until asked for

	buffs       []behavior.Buff
	projectiles []behavior.Projectile
	cooldowns   []behavior.Cooldown
}

func (s *scratch) beginStep() {
	s.events, s.outgoing, s.payload, s.sharedView = s.events[:0], s.outgoing[:0], s.payload[:0], s.sharedView[:0]
}

// newState returns a state whose players have yet to enter the world.
func newState(c *content, cfg framework.Config, seed uint64) (State, error) {
	s := State{content: c, players: make([]player, len(cfg.Seats)), scratch: &scratch{}}
	for i, seat := range cfg.Seats {
		s.players[i] = player{id: seat.ID, body: behavior.Actor{ID: behavior.ActorID(i + 1), Team: int32(i % 2), Radius: bodyRadius}}
	}
	var err error
	if s.params, err = readParams(cfg.Params); err != nil {
		return s, err
	}
	// Clients work out a projectile's path themselves.
	s.world, err = c.newWorld(behavior.Options{Seed: seed, SkipMoveEvents: true})
	return s, err
}

// playerByID returns the player with this id, or nil for the spectators.
func (s *State) playerByID(id framework.PlayerID) *player {
	for i := range s.players {
		if s.players[i].id == id {
			return &s.players[i]
		}
	}
	return nil
}

// playerOfActor returns the player who controls an actor, or nil for nobody.
func (s *State) playerOfActor(id behavior.ActorID) *player {
	if id < 1 || int(id) > len(s.players) {
		return nil
	}
	return &s.players[id-1]
}

func (p *player) seat() uint8 { return uint8(p.body.ID - 1) }

// AppendState leaves bodies and energy to the world, which saves them anyway.
func (rules) AppendState(dst []byte, s State) []byte {
	w := protocol.NewWriter(dst)
	for i := range s.players {
		p := &s.players[i]
		w.Float32(p.health)
		w.Uvarint32(p.kills)
		writeFlat(w, p.heading)
		w.Uvarint32(p.pushTicks)
		if p.pushTicks > 0 {
			writeFlat(w, p.push)
		}
		w.Varint64(int64(p.diedAt))
		w.Bool(p.left)
		w.Bool(p.follows)
	}
	w.Count(len(s.areas))
	for i := range s.areas {
		a := &s.areas[i]
		w.Uint8(a.seat)
		w.Uint8(a.slot)
		w.Uvarint32(a.shape)
		w.Varint64(int64(a.due))
		writeFlat(w, a.origin)
		writeFlat(w, a.aim)
	}
	return s.world.AppendState(w.Bytes())
}

const minAreaSize = 20

func (r rules) DecodeState(cfg framework.Config, data []byte) (State, error) {
	s, err := newState(r.content, cfg, 0)
	if err != nil {
		return State{}, err
	}
	in := protocol.NewReader(data)
	for i := range s.players {
		p := &s.players[i]
		p.health, p.kills, p.heading = in.Float32(), in.Uvarint32(), readFlat(in, 1)
		p.pushTicks = in.Uvarint32()
		if p.pushTicks > 0 {
			p.push = readFlat(in, maxPush)
		}
		p.diedAt, p.left, p.follows = time.Duration(in.Varint64()), in.Bool(), in.Bool()
	}
	for range in.Count(minAreaSize) {
		s.areas = append(s.areas, area{
			seat: in.Uint8(), slot: in.Uint8(), shape: in.Uvarint32(), due: time.Duration(in.Varint64()),
			origin: readFlat(in, maxAim), aim: readFlat(in, 1),
		})
	}
	if err := in.Err(); err != nil {
		return State{}, err
	}
	if err := s.world.Restore(data[in.Offset():]); err != nil {
		return State{}, err
	}
	if err := s.restoreBodies(); err != nil {
		in.Fail(err)
	} else if err := s.check(); err != nil {
		in.Fail(err)
	} else if !bytes.Equal(r.AppendState(nil, s), data) {
		in.Fail(errors.New("the state is not in canonical form"))
	}
	return s, in.Err()
}

// restoreBodies fills in what only the restored world knows.
func (s *State) restoreBodies() error {
	bodies := s.world.Actors(nil)
	if len(bodies) != len(s.players) {
		return fmt.Errorf("the world has %d actors for %d seats", len(bodies), len(s.players))
	}
	for i, body := range bodies {
		p := &s.players[i]
		class, ok := classNamed(body.Catalog)
		if !ok || body.ID != p.body.ID || body.Team != p.body.Team || body.Radius != p.body.Radius {
			return fmt.Errorf("actor %d does not belong in seat %d", body.ID, i+1)
		}
		p.class, p.body = class, body
	}
	return nil
}

// check reports the first thing in s that play cannot lead to.
func (s *State) check() error {
	now := s.world.Now()
	if now%tickLength != 0 || now >= s.timeLimit+tickLength {
		return fmt.Errorf("no tick ends at %v", now)
	}
	for i := range s.players {
		p := &s.players[i]
		energy := s.world.Amount(p.body.ID, attrEnergy)
		switch {
		case !(p.health >= 0 && p.health <= maxHealth && energy >= 0 && energy <= maxEnergy):
			return fmt.Errorf("seat %d has health %v and energy %v", i+1, p.health, energy)
		case p.body.Dead != (p.health == 0), p.left && !p.body.Dead, p.diedAt < 0, p.diedAt > now:
			return fmt.Errorf("seat %d is neither alive nor dead", i+1)
		case p.body.Position != onFloor(p.body.Position):
			return fmt.Errorf("seat %d cannot stand at %v", i+1, p.body.Position)
		}
	}
	if slices.ContainsFunc(s.world.Projectiles(nil), func(p behavior.Projectile) bool { return s.playerOfActor(p.Source) == nil }) {
		return errors.New("a projectile belongs to no seat")
	}
	if slices.ContainsFunc(s.areas, func(a area) bool { return !s.knows(a) }) {
		return errors.New("an area belongs to no skill")
	}
	return nil
}

func writeFlat(w *protocol.Writer, v geom.Vec3) {
	w.Float32(v.X)
	w.Float32(v.Z)
}

// readFlat reads a vector on the ground, and refuses coordinates beyond ±limit.
func readFlat(r *protocol.Reader, limit float32) geom.Vec3 {
	v := geom.Vec3{X: r.Float32(), Z: r.Float32()}
	if !v.Finite() || max(v.X, -v.X, v.Z, -v.Z) > limit {
		r.Fail(fmt.Errorf("(%v, %v) is not within ±%v", v.X, v.Z, limit))
	}
	return v
}
