package behavior

import "time"

// Catalog holds the behaviors, fly objects and buffs of one actor type. It is
// immutable, so any number of worlds and goroutines may share it. The specs
// that its methods return are copies.
type Catalog struct {
	typ         string
	version     int32
	fingerprint uint64
	extended    bool // it uses a feature that needs version 2 of the saved formats
	behaviors   table[behaviorDef]
	flyObjects  table[flyDef]
	buffs       table[buffDef]
}

// table holds definitions in file order and by id.
type table[D any] struct {
	list []*D
	byID map[string]*D
}

// catalogSlot is a definition's catalog and index, by which saved state refers to it.
type catalogSlot struct {
	catalog *Catalog
	index   uint32
}

// The def types are specs with their ids resolved to pointers.
type (
	behaviorDef struct {
		BehaviorSpec
		catalogSlot
		timetable
		onRelease []entryDef
	}
	flyDef struct {
		FlyObjectSpec
		catalogSlot
		timetable
		onCollision, onExpire, onWall, onCatch []entryDef

		speed         float32       // along a leg
		orbitSideTime time.Duration // 0 unless it is an orbit that moves
		hasCourse     bool          // each of its projectiles needs a course
		readsTarget   bool          // one of its entries reads the projectile's target
	}
	buffDef struct {
		BuffSpec
		catalogSlot
		timetable
		effects [OnKill + 1][]*effectDef // by trigger
	}
	// timetable is the entries that run by their owner's clock.
	timetable struct {
		timed, onTick []entryDef
		interval      time.Duration // 0 without onTick
	}
	entryDef struct {
		*EntrySpec
		effect *effectDef
		volley volley
	}
	effectDef struct {
		*LogicEffectSpec
		ops         []opDef
		conditional bool // an op has conditions
		terms       int  // how many scaling terms and conditions its ops have
	}
	opDef struct {
		*OpSpec
		buff   *buffDef
		volley volley
	}
)

// Type returns the actor type, which names the catalog in a [World].
func (c *Catalog) Type() string { return c.typ }

// Version returns the designer's own number, or 0 if the files give none.
func (c *Catalog) Version() int32 { return c.version }

// Behaviors returns every behavior, in file order.
func (c *Catalog) Behaviors() []BehaviorSpec {
	return mapSlice(c.behaviors.list, (*behaviorDef).clone)
}

// FlyObjects returns every fly object, in file order.
func (c *Catalog) FlyObjects() []FlyObjectSpec {
	return mapSlice(c.flyObjects.list, (*flyDef).clone)
}

// Buffs returns every buff, in file order.
func (c *Catalog) Buffs() []BuffSpec {
	return mapSlice(c.buffs.list, (*buffDef).clone)
}

// Behavior returns the behavior with the given id.
func (c *Catalog) Behavior(id string) (BehaviorSpec, bool) {
	return lookup(c.behaviors, id, (*behaviorDef).clone)
}

// FlyObject returns the fly object with the given id.
func (c *Catalog) FlyObject(id string) (FlyObjectSpec, bool) {
	return lookup(c.flyObjects, id, (*flyDef).clone)
}

// Buff returns the buff with the given id.
func (c *Catalog) Buff(id string) (BuffSpec, bool) {
	return lookup(c.buffs, id, (*buffDef).clone)
}

func lookup[D, S any](t table[D], id string, clone func(*D) S) (spec S, ok bool) {
	if d := t.byID[id]; d != nil {
		return clone(d), true
	}
	return spec, false
}

func mapSlice[A, B any](in []A, f func(A) B) []B {
	out := make([]B, len(in))
	for i, a := range in {
		out[i] = f(a)
	}
	return out
}
