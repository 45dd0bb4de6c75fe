package combat

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
)

// Unit describes an actor with hit points, for [Battle.Add].
type Unit struct {
	behavior.Actor          // not Dead
	HP             float32  // above 0; its MaxHP before modifiers. It starts at full health.
	Speed          float32  // units a second
	Buffs          []string // of its catalog, which it applies to itself: weapons and passives

	// Chase is the actor that it walks straight toward, or 0. Steering and taunts override
	// it. It stops when the gap between their edges is Reach, or less if its Attack would be
	// out of range from there.
	Chase behavior.ActorID
	Reach float32
	// Attack is a behavior of its catalog, or empty. The unit starts it whenever it can
	// while the chased actor is in reach and in sight, and stands still meanwhile.
	Attack string

	Anchored bool // neither other bodies nor others' Displace ops move it
	Vanishes bool // it is removed at the end of the step in which it dies

	_ struct{}
}

type unit struct {
	id                 behavior.ActorID
	chase              behavior.ActorID
	reach              float32
	attack             string
	anchored, vanishes bool
	heading            geom.Vec3     // at most 1 long
	push               geom.Vec3     // what is left of a displacement
	pushTime           time.Duration // and how long that takes

	body behavior.Actor // a copy of the world's; see refreshBody
	step geom.Vec3      // its move in this step
}

func (u *unit) halt() { u.heading, u.push, u.pushTime = geom.Vec3{}, geom.Vec3{}, 0 }

func (b *Battle) findUnit(id behavior.ActorID) (int, bool) {
	return slices.BinarySearchFunc(b.units, id, func(u *unit, id behavior.ActorID) int { return cmp.Compare(u.id, id) })
}

// refreshBody brings u.body up to date, and reports whether u is still in the world.
func (b *Battle) refreshBody(u *unit) (present bool) {
	u.body, present = b.world.Actor(u.id)
	return present
}

func (b *Battle) living(id behavior.ActorID) *unit {
	if i, found := b.findUnit(id); found && b.refreshBody(b.units[i]) && !b.units[i].body.Dead {
		return b.units[i]
	}
	return nil
}

// unit handles the waiting events, and then returns the unit with that id.
func (b *Battle) unit(id behavior.ActorID) (*unit, error) {
	b.processEvents()
	if i, found := b.findUnit(id); found && b.refreshBody(b.units[i]) {
		return b.units[i], nil
	}
	return nil, fmt.Errorf("%w %d", behavior.ErrUnknownActor, id)
}

// Add puts a unit into the battle. Its id is new, or that of a dead actor, which is then
// revived and keeps its cooldowns and other amounts. After an error nothing has changed.
// A buff that an immunity or a cap refuses is left out.
func (b *Battle) Add(u Unit) error {
	b.processEvents()
	if err := b.checkUnit(&u); err != nil {
		return err
	}
	add := b.world.AddActor
	if old, present := b.world.Actor(u.ID); present && old.Dead {
		add = b.world.UpdateActor
	}
	if err := add(u.Actor); err != nil {
		return err
	}
	if b.processing {
		b.dropRequests(u.ID)
	}
	i, found := b.findUnit(u.ID)
	if !found {
		b.units = slices.Insert(b.units, i, new(unit))
	}
	added := b.units[i]
	*added = unit{id: u.ID, chase: u.Chase, reach: u.Reach, attack: u.Attack, anchored: u.Anchored, vanishes: u.Vanishes}
	b.setAmount(added, HP, u.HP)
	b.setAmount(added, MaxHP, u.HP)
	b.setAmount(added, MoveSpeed, u.Speed)
	for _, id := range u.Buffs {
		_ = b.world.ApplyBuff(u.ID, u.Catalog, id, u.ID) // after checkUnit, only immunity or a cap can refuse it
	}
	b.setAmount(added, HP, b.modified(added, MaxHP))
	b.processEvents()
	return nil
}

// checkUnit validates u, and shortens its Reach so that its Attack is in range from
// there.
func (b *Battle) checkUnit(u *Unit) error {
	if u.Dead || u.HP == 0 || !isAmount(u.HP) || !isSize(u.Speed) || !isSize(u.Reach) {
		return fmt.Errorf("%w: unit %d must be alive, with HP above 0 and Speed and Reach from 0 to %d, not %v, %v and %v",
			behavior.ErrInvalid, u.ID, behavior.MaxCoordinate, u.HP, u.Speed, u.Reach)
	}
	if len(u.Buffs) == 0 && u.Attack == "" {
		return nil
	}
	c, ok := b.world.Catalog(u.Catalog)
	if !ok {
		return fmt.Errorf("%w %.64q", behavior.ErrUnknownCatalog, u.Catalog)
	}
	for _, id := range u.Buffs {
		if _, ok := c.Buff(id); !ok {
			return fmt.Errorf("%w: no buff %.64q", behavior.ErrUnknownID, id)
		}
	}
	attack, ok := c.Behavior(u.Attack)
	if !ok && u.Attack != "" {
		return fmt.Errorf("%w: no behavior %.64q", behavior.ErrUnknownID, u.Attack)
	}
	for _, limit := range [...]float32{attack.Range, attack.BreakRange} {
		if limit > 0 {
			u.Reach = min(u.Reach, max(limit-u.Radius-attackSlack, 0))
		}
	}
	return nil
}

func isSize(v float32) bool { return v >= 0 && v <= behavior.MaxCoordinate }

// Remove takes a unit out of the battle, and reports whether it was there.
func (b *Battle) Remove(id behavior.ActorID) bool {
	if _, err := b.unit(id); err != nil {
		return false
	}
	i, _ := b.findUnit(id)
	b.units = slices.Delete(b.units, i, i+1)
	b.world.RemoveActor(id)
	b.processEvents()
	return true
}

// Steer makes a unit walk along (x, z) until it is steered again or dies. A length
// of 1 or more is its full speed, and (0, 0) stops it, or lets it chase again.
func (b *Battle) Steer(id behavior.ActorID, x, z float32) error {
	heading := geom.Vec3{X: x, Z: z}
	if !heading.Finite() {
		return fmt.Errorf("%w: the heading is %v", behavior.ErrInvalid, heading)
	}
	if heading.Len() > 1 {
		heading = heading.Unit()
	}
	u, err := b.unit(id)
	if err == nil {
		u.heading = heading
	}
	return err
}

// Chase changes a unit's [Unit.Chase]. The target 0 ends the chase.
func (b *Battle) Chase(id, target behavior.ActorID) error {
	u, err := b.unit(id)
	if err == nil {
		u.chase = target
	}
	return err
}

// removeGone removes the dead units that vanish, and drops those that the game has
// removed from the world directly.
func (b *Battle) removeGone() {
	b.units = slices.DeleteFunc(b.units, func(u *unit) bool {
		return !b.refreshBody(u) || u.vanishes && u.body.Dead && b.world.RemoveActor(u.id)
	})
}
