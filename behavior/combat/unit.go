package combat

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
)

// Unit describes an actor with hit points, as it enters a battle.
type Unit struct {
	behavior.Actor          // not Dead
	HP             float32  // above 0; its MaxHP before modifiers. It starts at full health.
	Speed          float32  // units a second
	Buffs          []string // of its catalog, which it applies to itself: weapons and passives

	// Chase is whom it walks straight toward, unless it is steered or taunted by
	// another. It stops when the gap between the two is Reach, or less if
	// its Attack would be out of range from there.
	Chase behavior.ActorID
	Reach float32
	// Attack is a behavior of its catalog, or empty. It starts that whenever it
	// can, at whom it has reached and can see, and stands still meanwhile.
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

	body behavior.Actor // a copy; the world has the truth
	step geom.Vec3      // while moving
}

func (u *unit) halt() { u.heading, u.push, u.pushTime = geom.Vec3{}, geom.Vec3{}, 0 }

func (b *Battle) slot(id behavior.ActorID) (int, bool) {
	return slices.BinarySearchFunc(b.units, id, func(u *unit, id behavior.ActorID) int { return cmp.Compare(u.id, id) })
}

// read brings u.body up to date, and reports whether u is still in the world.
func (b *Battle) read(u *unit) (present bool) {
	u.body, present = b.world.Actor(u.id)
	return present
}

func (b *Battle) living(id behavior.ActorID) *unit {
	if i, found := b.slot(id); found && b.read(b.units[i]) && !b.units[i].body.Dead {
		return b.units[i]
	}
	return nil
}

// unit starts a call about one unit.
func (b *Battle) unit(id behavior.ActorID) (*unit, error) {
	b.carryOut()
	if i, found := b.slot(id); found && b.read(b.units[i]) {
		return b.units[i], nil
	}
	return nil, fmt.Errorf("%w %d", behavior.ErrUnknownActor, id)
}

// Add puts a unit into the battle. Its id is new, or that of a dead actor: that
// comes back, and keeps its cooldowns and other amounts. After an error nothing
// has changed. A buff that an immunity or a cap refuses is left out.
func (b *Battle) Add(u Unit) error {
	b.carryOut()
	if err := b.check(&u); err != nil {
		return err
	}
	enter := b.world.AddActor
	if old, present := b.world.Actor(u.ID); present && old.Dead {
		enter = b.world.UpdateActor
	}
	if err := enter(u.Actor); err != nil {
		return err
	}
	if b.carrying {
		b.dropRequests(u.ID)
	}
	i, found := b.slot(u.ID)
	if !found {
		b.units = slices.Insert(b.units, i, new(unit))
	}
	added := b.units[i]
	*added = unit{id: u.ID, chase: u.Chase, reach: u.Reach, attack: u.Attack, anchored: u.Anchored, vanishes: u.Vanishes}
	b.set(added, HP, u.HP)
	b.set(added, MaxHP, u.HP)
	b.set(added, MoveSpeed, u.Speed)
	for _, id := range u.Buffs {
		_ = b.world.ApplyBuff(u.ID, u.Catalog, id, u.ID) // check has ruled out all but the refusals of play
	}
	b.set(added, HP, b.modified(added, MaxHP))
	b.carryOut()
	return nil
}

// check also shortens u's Reach to one from which its Attack is in range.
func (b *Battle) check(u *Unit) error {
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
	i, _ := b.slot(id)
	b.units = slices.Delete(b.units, i, i+1)
	b.world.RemoveActor(id)
	b.carryOut()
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

// clearAway removes the dead that vanish, and forgets whom the game has removed
// from the world itself.
func (b *Battle) clearAway() {
	b.units = slices.DeleteFunc(b.units, func(u *unit) bool {
		return !b.read(u) || u.vanishes && u.body.Dead && b.world.RemoveActor(u.id)
	})
}
