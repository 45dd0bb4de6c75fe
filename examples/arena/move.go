package arena

import (
	"math"
	"time"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
)

// Distances are in metres, and speeds in metres a second.
const (
	halfWidth  = 16 // from the middle of the floor to a wall, along X
	halfDepth  = 10 // along Z
	bodyRadius = 0.5

	homeDistance = 12 // from the middle
	homeSpacing  = 3

	castingPace = 0.6 // the share of their speed that casters keep
	maxPush     = 100
)

func (c Class) speed() float32 { return [classCount]float32{Fighter: 5, Mage: 4.2}[c] }

// home returns where p spawns, in a row with its team, and which way it faces.
func (s *State) home(p *player) (position, forward geom.Vec3) {
	forward = geom.Vec3{X: float32(1 - 2*p.body.Team)}
	rank, teamSize := int(p.seat())/2, (len(s.players)+1-int(p.body.Team))/2
	along := geom.Vec3{Z: geom.Div(float32(homeSpacing*(2*rank+1-teamSize)), 2)}
	return onFloor(along.Sub(forward.Scale(homeDistance))), forward
}

func (p *player) steer(heading geom.Vec3) {
	if heading.Len() > 1 {
		heading = heading.Unit()
	}
	p.heading = heading
}

func (p *player) halt() { p.heading = geom.Vec3{} }

// shove starts a dash or a knockback, in place of any under way.
func (p *player) shove(direction geom.Vec3, distance float32, over time.Duration) {
	p.push = direction.Scale(min(distance, maxPush))
	p.pushTicks = uint32(max(ticksIn(over), 1))
}

// move takes everyone one tick further, and tells the world.
func (s *State) move() error {
	var next [maxPlayers]geom.Vec3
	for i := range s.players {
		if p := &s.players[i]; !p.body.Dead {
			next[i] = p.body.Position.Add(s.stride(p))
		}
	}
	for i := range s.players {
		p := &s.players[i]
		if p.body.Dead {
			continue
		}
		p.body.Position = onFloor(next[i].Add(s.jostle(i, &next)))
		if err := s.world.UpdateActor(p.body); err != nil {
			return err
		}
	}
	return nil
}

// stride returns how far p goes in this tick, and turns it that way unless it casts.
func (s *State) stride(p *player) geom.Vec3 {
	if p.pushTicks > 0 {
		step := p.push.Scale(geom.Div(1, float32(p.pushTicks)))
		p.push, p.pushTicks = p.push.Sub(step), p.pushTicks-1
		return step
	}
	if p.heading == (geom.Vec3{}) {
		return geom.Vec3{}
	}
	// The base speed is never changed, so a slow that ends leaves no trace.
	speed := min(max(s.world.Modified(p.body.ID, attrSpeed, p.class.speed()), 0), behavior.MaxCoordinate)
	if s.world.HasActiveBehavior(p.body.ID) {
		speed = geom.Mul(speed, castingPace)
	} else if speed > 0 {
		p.body.Forward = p.heading.Unit()
	}
	return p.heading.Scale(geom.Div(speed, tickRate))
}

// jostle returns how far a seat gives way to the bodies that it overlaps. Each of
// a pair goes half of the way, so that the order of seats favours nobody.
func (s *State) jostle(seat int, at *[maxPlayers]geom.Vec3) (shift geom.Vec3) {
	for other := range s.players {
		apart := at[seat].Sub(at[other])
		if other == seat || apart.Dot(apart) >= 4*bodyRadius*bodyRadius || s.players[other].body.Dead {
			continue
		}
		overlap := 2*bodyRadius - apart.Len()
		if apart == (geom.Vec3{}) {
			apart.Z = float32(seat - other)
		}
		shift = shift.Add(apart.Unit().Scale(geom.Div(overlap, 2)))
	}
	return shift
}

// onFloor keeps a body inside the walls, and on whole centimetres. Views are then
// exact, and a client's homing bolt takes the very path that the server's does.
func onFloor(v geom.Vec3) geom.Vec3 {
	const x, z = halfWidth - bodyRadius, halfDepth - bodyRadius
	return geom.Vec3{X: metres(centimetres(min(max(v.X, -x), x))), Z: metres(centimetres(min(max(v.Z, -z), z)))}
}

func centimetres(m float32) int32 {
	m = min(max(m, -behavior.MaxCoordinate), behavior.MaxCoordinate)
	return int32(math.RoundToEven(float64(geom.Mul(m, 100))))
}

func metres(cm int32) float32 { return geom.Div(float32(cm), 100) }

// ticksIn returns the number of ticks in d, rounded up.
func ticksIn(d time.Duration) int64 {
	if d > 0 {
		d += tickLength - 1
	}
	return int64(d / tickLength)
}
