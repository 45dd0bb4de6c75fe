package arena

import (
	"errors"
	"time"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

// View is what one viewer sees after a tick. Distances are in metres, angles in
// degrees from +X toward +Z, and times are rounded up to whole ticks. Seats count
// from 0, and slots from 1.
type View struct {
	_           struct{}
	TimeLeft    time.Duration
	Kills       [2]uint32 // by team
	Actors      []Actor   // by seat
	Buffs       []Buff    // by seat, then oldest first
	Projectiles []Projectile
	Areas       []Area

	// Seat is the viewer's own, or -1 for a spectator, for whom the rest is zero.
	Seat      int
	Heading   geom.Vec3       // what the last move command asked for
	Respawn   time.Duration   // until the viewer lives again, if it will
	Cooldowns []time.Duration // slot 1 first
	ready     uint8
}

// Actor is a player's body. Of the dead, the fields after Position are zero.
type Actor struct {
	_              struct{}
	Player         framework.PlayerID
	Team           uint8 // 0 or 1
	Class          Class
	Alive          bool
	Position       geom.Vec3
	Facing         float32
	Health, Energy int32

	Slot                 uint8 // of the cast under way, or 0
	CastLength, CastLeft time.Duration
}

// Buff is a buff that a seat carries.
type Buff struct {
	_      struct{}
	Seat   int
	ID     string // as in the embedded catalogs, or "other"
	Stacks int32
	Left   time.Duration // 0 if it is permanent
}

// Projectile is a projectile in flight.
type Projectile struct {
	_        struct{}
	Instance uint64 // the same in every view that shows it
	ID       string // as in the embedded catalogs, or "other"
	Seat     int    // of its caster
	Position geom.Vec3
	Facing   float32
}

// Area is ground that a cast is about to hit, or has just hit.
type Area struct {
	_        struct{}
	Shape    behavior.Shape
	Seat     int // of its caster
	Slot     uint8
	Due      time.Duration // until it hits; 0 or less once it has
	Position geom.Vec3
	Facing   float32
	Radius   float32 // a line's length
	Size     float32 // a ring's inner radius, a sector's angle, or a line's width to each side
}

// Ready reports whether the viewer could cast the skill in a slot, given a target.
func (v *View) Ready(slot uint8) bool { return v.ready>>(slot-1)&1 == 1 }

// Decode reads a view into v, and reuses v's slices. After an error, which
// matches protocol.ErrMalformed, v is empty.
func (v *View) Decode(data []byte) error {
	*v = View{Actors: v.Actors[:0], Buffs: v.Buffs[:0], Projectiles: v.Projectiles[:0], Areas: v.Areas[:0], Cooldowns: v.Cooldowns[:0]}
	r := viewReader{*protocol.NewReader(data)}
	v.TimeLeft, v.Kills = r.ticks(), [2]uint32{r.Uvarint32(), r.Uvarint32()}
	for range r.below(maxPlayers + 1) {
		v.readActor(&r)
	}
	seats := len(v.Actors)
	for range r.Count(6) {
		v.Projectiles = append(v.Projectiles, Projectile{
			Instance: r.Uvarint64(), ID: r.kind(projectileKinds), Seat: r.below(seats), Position: r.place(), Facing: r.angle(),
		})
	}
	for range r.Count(9) {
		v.Areas = append(v.Areas, Area{
			Shape: behavior.Shape(r.below(int(behavior.ShapeLocked))), Seat: r.below(seats), Slot: r.Uint8(),
			Due: time.Duration(r.Varint32()) * tickLength, Position: r.place(), Facing: r.angle(), Radius: r.size(), Size: r.size(),
		})
	}
	v.Seat = r.below(seats+1) - 1
	if v.Seat >= 0 {
		v.Heading, v.Respawn = r.place(), r.ticks()
		for range r.below(maxSlots + 1) {
			v.Cooldowns = append(v.Cooldowns, r.ticks())
		}
		v.ready = r.Uint8()
	}
	if r.End() != nil {
		*v = View{Seat: -1}
	}
	return r.Err()
}

func (v *View) readActor(r *viewReader) {
	id, flags := r.Varint32(), uint8(r.below(classCount<<classShift))
	a := Actor{
		Player: framework.PlayerID(id), Team: flags & flagTeam, Class: Class(flags >> classShift),
		Alive: flags&flagAlive != 0, Position: r.place(),
	}
	if a.Alive {
		a.Facing, a.Health, a.Energy = r.angle(), int32(r.Uvarint32()), int32(r.Uint8())
		a.Slot = r.Uint8()
		if a.Slot != 0 {
			a.CastLength, a.CastLeft = r.ticks(), r.ticks()
		}
		for range r.Count(3) {
			v.Buffs = append(v.Buffs, Buff{Seat: len(v.Actors), ID: r.kind(buffKinds), Stacks: int32(r.Uvarint32()), Left: r.ticks()})
		}
	}
	v.Actors = append(v.Actors, a)
}

type viewReader struct{ protocol.Reader }

// below reads a byte that must be less than limit.
func (r *viewReader) below(limit int) int {
	n := int(r.Uint8())
	if n >= limit {
		r.Fail(errors.New("a seat, count, class or shape is out of range"))
		return 0
	}
	return n
}

func (r *viewReader) kind(kinds []string) string {
	if n := int(r.Uint8()); n < len(kinds) {
		return kinds[n]
	}
	return kinds[0]
}

func (r *viewReader) ticks() time.Duration { return time.Duration(r.Uvarint32()) * tickLength }

func (r *viewReader) size() float32 { return metres(int32(r.Uvarint32())) }

func (r *viewReader) angle() float32 { return geom.Mul(float32(r.Uint8()), angleStep) }

func (r *viewReader) place() geom.Vec3 {
	return geom.Vec3{X: metres(r.Varint32()), Z: metres(r.Varint32())}
}
