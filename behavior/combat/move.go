package combat

import (
	"cmp"
	"errors"
	"slices"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/behavior/internal/spatial"
)

const (
	// attackSlack is how far beyond its reach a unit attacks, as a crowd jostles it.
	attackSlack = 0.05
	// overlapSlack is the overlap that bodies tolerate, so that they come to rest.
	overlapSlack = 1e-3
	// goldenAngle spreads bodies that stand on one spot evenly about it.
	goldenAngle = 137.5
)

// chaseTarget returns the actor that u chases, and how much nearer u must get to be
// within its reach.
func (b *Battle) chaseTarget(u *unit) (target behavior.Actor, gap float32, ok bool) {
	if u.chase == 0 {
		return target, 0, false
	}
	target, ok = b.world.Actor(cmp.Or(b.world.ForcedTarget(u.id), u.chase))
	gap = target.Position.Sub(u.body.Position).Flat().Len() - target.Radius - u.body.Radius - u.reach
	return target, gap, ok && !target.Dead && target.ID != u.id
}

// startAttacks starts the attacks of all units that have reached their target, by id.
func (b *Battle) startAttacks() {
	// An attack can make OnCustom add and remove units, so this keeps its place by id.
	for i := 0; i < len(b.units); i++ {
		u := b.units[i]
		if u.attack == "" || !b.refreshBody(u) || u.body.Dead {
			continue
		}
		target, gap, ok := b.chaseTarget(u)
		if !ok || gap > attackSlack || !b.world.LineOfSight(u.body.Position, target.Position) {
			continue
		}
		if id := u.id; b.startAttack(u, &target) == nil {
			b.processEvents()
			var found bool
			i, found = b.findUnit(id)
			if !found {
				i--
			}
		}
	}
}

// startAttack gives every kind of input. The point is the target's centre, or its
// near edge if the centre is out of range.
func (b *Battle) startAttack(u *unit, target *behavior.Actor) error {
	direction := target.Position.Sub(u.body.Position).Flat()
	in := behavior.Input{Direction: direction, Target: target.ID, Point: target.Position, HasPoint: true}
	err := b.world.StartBehavior(u.id, u.attack, in)
	if errors.Is(err, behavior.ErrRange) {
		in.Point = in.Point.Sub(direction.Unit().Scale(min(target.Radius, direction.Len())))
		err = b.world.StartBehavior(u.id, u.attack, in)
	}
	return err
}

// move moves every unit for one step. All moves are computed from the positions before
// it, so that the order of ids favours nobody.
func (b *Battle) move() {
	b.alive = b.alive[:0]
	for _, u := range b.units {
		if b.refreshBody(u) && !u.body.Dead {
			b.alive = append(b.alive, u)
		}
	}
	b.index.Invalidate()
	for _, u := range b.alive {
		u.step = geom.Vec3{}
		if u.pushTime == 0 {
			u.step = b.walk(u).Add(b.separation(u))
		}
	}
	for _, u := range b.alive {
		if u.pushTime > 0 {
			u.step = u.push.Scale(float32(min(geom.Div(float64(b.step), float64(u.pushTime)), 1)))
			u.push, u.pushTime = u.push.Sub(u.step), max(u.pushTime-b.step, 0)
		}
		u.body.Position = b.world.Slide(u.body.Position, u.step, u.body.Radius)
		must(b.world.SweepActor(u.body))
	}
}

// walk returns u's own move in this step, and turns u that way unless it is casting.
func (b *Battle) walk(u *unit) geom.Vec3 {
	speed := min(max(b.modified(u, MoveSpeed), 0), behavior.MaxCoordinate)
	stride := float32(geom.Div(geom.Mul(float64(speed), float64(b.step)), 1e9))
	direction, casting := u.heading, b.world.HasActiveBehavior(u.id)
	if direction == (geom.Vec3{}) {
		target, gap, ok := b.chaseTarget(u)
		if !ok || casting && u.attack != "" {
			return geom.Vec3{}
		}
		direction, stride = target.Position.Sub(u.body.Position).Flat().Unit(), min(stride, max(gap, 0))
	}
	if stride > 0 && !casting {
		u.body.Forward = direction.Unit()
	}
	return direction.Scale(stride)
}

// Locate implements [spatial.Item].
func (u *unit) Locate() spatial.Disc {
	return spatial.Disc{X: u.body.Position.X, Z: u.body.Position.Z, Radius: u.body.Radius}
}

// separation returns the move that takes u out of the bodies that it overlaps. A unit
// that is being displaced passes through the others.
func (b *Battle) separation(u *unit) (shift geom.Vec3) {
	here, radius := u.body.Position, u.body.Radius
	if u.anchored || radius == 0 {
		return shift
	}
	near := b.alive
	if len(near) > spatial.ScanLimit {
		near = b.index.Near(b.alive, here, here, radius)
	}
	b.touching = b.touching[:0]
	for _, other := range near {
		if reach := radius + other.body.Radius - overlapSlack; other != u && other.pushTime == 0 && other.body.Radius > 0 &&
			reach > 0 && geom.InCircle(here, reach, other.body.Position) {
			b.touching = append(b.touching, other)
		}
	}
	// A sum of floats depends on its order, and the index promises none.
	slices.SortFunc(b.touching, func(p, q *unit) int { return cmp.Compare(p.id, q.id) }) //minigame:allow ids differ, so there are no ties
	var deepest float32
	for _, other := range b.touching {
		apart := here.Sub(other.body.Position).Flat()
		overlap := radius + other.body.Radius - apart.Len()
		if !other.anchored {
			overlap = geom.Div(overlap, 2)
		}
		if apart == (geom.Vec3{}) {
			turns := float32(u.id%1024 + other.id%1024)
			apart = geom.Vec3{X: float32(cmp.Compare(u.id, other.id))}.Rotate(geom.Mul(turns, goldenAngle))
		}
		shift, deepest = shift.Add(apart.Unit().Scale(overlap)), max(deepest, overlap)
	}
	// Many bodies on one side must not push it further than the deepest overlap alone would.
	if shift.Len() > deepest {
		shift = shift.Unit().Scale(deepest)
	}
	return shift
}

// displace starts a dash, a knockback or a pull, in place of any under way.
func (b *Battle) displace(u *unit, e *behavior.Event) {
	if u.anchored && e.Source != u.id {
		return
	}
	u.push, u.pushTime = e.Direction.Scale(e.Value), e.Duration
	if e.Duration == 0 {
		u.body.Position, u.push = b.world.Slide(u.body.Position, u.push, u.body.Radius), geom.Vec3{}
		must(b.world.UpdateActor(u.body))
	}
}
