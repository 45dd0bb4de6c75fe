package behavior

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/behavior/internal/spatial"
)

// ActorID names an actor. The game chooses it; 0 is nobody.
type ActorID int32

// Actor is what a [World] knows of a character. Its coordinates and radius are
// finite and at most [MaxCoordinate] in size.
type Actor struct {
	_        struct{}
	ID       ActorID
	Catalog  string // a registered type, or empty for an actor that casts nothing
	Team     int32
	Position geom.Vec3
	Forward  geom.Vec3 // the aim when the input gives none; of any length
	Radius   float32   // not negative
	Dead     bool      // the dead do not cast, take buffs or get selected
}

// actor is an Actor with its runtime state. It fills five cache lines, and a query reads
// only the first.
type actor struct {
	Actor
	located           spatial.Disc // where it was when the index was built
	orbited           bool         // projectiles may circle it
	buffLimitReported limitFlag
	sweep             sweep
	catalog           *Catalog
	buffs             []*buff    // by key
	cooldowns         []cooldown // by name; some may have ended
	amounts           []amount   // by attribute
	cast              cast
}

func within(v, limit float32) bool { return v >= -limit && v <= limit }

func inRange(v geom.Vec3, limit float32) bool {
	return within(v.X, limit) && within(v.Y, limit) && within(v.Z, limit)
}

func validSize(v float32) bool { return v >= 0 && v <= MaxCoordinate }

func (a *Actor) validate() error {
	switch {
	case a.ID == 0:
		return fmt.Errorf("%w: the actor id 0 means nobody", ErrInvalid)
	case !inRange(a.Position, MaxCoordinate), !inRange(a.Forward, MaxCoordinate):
		return fmt.Errorf("%w: actor %d has position %v and forward %v; coordinates are within ±%d",
			ErrInvalid, a.ID, a.Position, a.Forward, MaxCoordinate)
	case !validSize(a.Radius):
		return fmt.Errorf("%w: actor %d has radius %v, not from 0 to %d", ErrInvalid, a.ID, a.Radius, MaxCoordinate)
	}
	return nil
}

// find returns the actor, or nil. Most games number their actors without gaps, so it
// tries the id as an offset into the sorted list before it tries the map.
func (w *World) find(id ActorID) *actor {
	if len(w.actors) > 0 {
		if i := uint(id - w.actors[0].ID); i < uint(len(w.actors)) && w.actors[i].ID == id {
			return w.actors[i]
		}
	}
	return w.byID[id]
}

func (w *World) actor(id ActorID) (*actor, error) {
	a := w.find(id)
	if a == nil {
		return nil, fmt.Errorf("%w %d", ErrUnknownActor, id)
	}
	return a, nil
}

// living returns the actor if it is in the world and not dead.
func (w *World) living(id ActorID) *actor {
	if a := w.find(id); a != nil && !a.Dead {
		return a
	}
	return nil
}

func (w *World) optionalCatalog(typ string) (*Catalog, error) {
	if typ == "" {
		return nil, nil
	}
	return w.catalog(typ)
}

func findActor(list []*actor, id ActorID) (int, bool) {
	return slices.BinarySearchFunc(list, id, func(a *actor, id ActorID) int { return cmp.Compare(a.ID, id) })
}

// AddActor adds a, whose id must be new.
func (w *World) AddActor(a Actor) error {
	if err := a.validate(); err != nil {
		return err
	}
	if w.find(a.ID) != nil {
		return fmt.Errorf("%w: actor %d", ErrExists, a.ID)
	}
	c, err := w.optionalCatalog(a.Catalog)
	if err != nil {
		return err
	}
	w.forgetTarget(a.ID)
	added := &actor{Actor: a, catalog: c}
	w.byID[a.ID] = added
	i, _ := findActor(w.actors, a.ID)
	w.actors = slices.Insert(w.actors, i, added)
	w.index.Invalidate()
	w.contactsStale = true
	return nil
}

// UpdateActor replaces the actor with a's id. Death stops its behavior and then
// removes its buffs. A revived actor is a new target: what was aimed at it before its
// death no longer follows it. A changed Catalog acts as [World.SwitchCatalog].
func (w *World) UpdateActor(a Actor) error {
	if err := a.validate(); err != nil {
		return err
	}
	old, err := w.actor(a.ID)
	if err != nil {
		return err
	}
	switched := a.Catalog != old.Catalog
	if switched {
		c, err := w.optionalCatalog(a.Catalog)
		if err != nil {
			return err
		}
		old.catalog = c
	}
	died, revived := a.Dead && !old.Dead, old.Dead && !a.Dead
	if revived {
		w.forgetTarget(a.ID)
	}
	// A death needs no new contacts, since each is checked when its time comes.
	changed := a.Position != old.Position || a.Radius != old.Radius || a.Team != old.Team || revived
	old.sweep.active = old.sweep.active && a.Position == old.Position
	old.Actor = a
	if changed {
		w.reindex(old)
		w.contactsStale, w.tethersStale = true, true
	}
	switch {
	case died:
		w.beginCall()
		w.markDead(old, StopDied)
		w.endCall()
	case switched:
		w.stopCast(old, StopCatalogSwitched, w.now)
	}
	return nil
}

// markDead marks an actor dead, and ends its cast, its orbits and its buffs.
func (w *World) markDead(a *actor, reason StopReason) {
	a.Dead, a.sweep.active, w.tethersStale = true, false, true
	w.stopCast(a, reason, w.now)
	w.endOrbits(a, reason)
	w.removeBuffs(a, reason, func(*buff) bool { return true })
}

// RemoveActor stops the actor's behavior, removes its buffs and forgets it. Its
// projectiles fly on. It reports whether the actor was there.
func (w *World) RemoveActor(id ActorID) bool {
	a := w.find(id)
	if a == nil {
		return false
	}
	w.beginCall()
	w.markDead(a, StopActorRemoved)
	w.endCall()
	i, _ := findActor(w.actors, id)
	w.actors = slices.Delete(w.actors, i, i+1)
	delete(w.byID, id)
	w.index.Invalidate()
	return true
}

// SwitchCatalog gives the actor the catalog typ, or none if typ is empty. That
// stops its behavior, and keeps its buffs, cooldowns and projectiles. Switching
// to the catalog that it has does nothing.
func (w *World) SwitchCatalog(id ActorID, typ string) error {
	a, err := w.actor(id)
	if err != nil {
		return err
	}
	switched := a.Actor
	switched.Catalog = typ
	return w.UpdateActor(switched)
}

// Actor returns the actor with the given id.
func (w *World) Actor(id ActorID) (Actor, bool) {
	if a := w.find(id); a != nil {
		return a.Actor, true
	}
	return Actor{}, false
}

// Actors appends every actor to dst, by id.
func (w *World) Actors(dst []Actor) []Actor {
	for _, a := range w.actors {
		dst = append(dst, a.Actor)
	}
	return dst
}

// heading returns the first of the two vectors that is not zero in the XZ plane, as a
// unit vector, or else +X.
func heading(first, second geom.Vec3) geom.Vec3 {
	return cmp.Or(first.Flat().Unit(), second.Flat().Unit(), geom.Vec3{X: 1})
}

// validHeading reports whether v could have come from heading.
func validHeading(v geom.Vec3) bool { return v.Y == 0 && within(v.Len()-1, 1e-3) }
