package behavior

import "errors"

// The reasons for which a [World] refuses a call; test them with [errors.Is]. A
// refused call changes nothing.
var (
	// ErrInvalid is an argument out of range, such as NaN or the id 0.
	ErrInvalid = errors.New("behavior: invalid argument")
	// ErrExists is an actor id or catalog type that is taken.
	ErrExists = errors.New("behavior: already exists")
	// ErrUnknownActor is an id that is not in the world.
	ErrUnknownActor = errors.New("behavior: unknown actor")
	// ErrUnknownCatalog is a type that is not registered.
	ErrUnknownCatalog = errors.New("behavior: unknown catalog")
	// ErrUnknownID is a behavior, fly object or buff that its catalog lacks.
	ErrUnknownID = errors.New("behavior: unknown id")
	// ErrDead is a caster or a buff's target that is dead.
	ErrDead = errors.New("behavior: the actor is dead")
	// ErrBusy is a start while the actor runs a behavior.
	ErrBusy = errors.New("behavior: the actor is already running a behavior")
	// ErrBlocked is a start while the actor has one of "blockedByTags", or lacks
	// one of "requireTags".
	ErrBlocked = errors.New("behavior: blocked by a buff's tag")
	// ErrCooldown is a start before the cooldown has ended.
	ErrCooldown = errors.New("behavior: on cooldown")
	// ErrCost is a start that the actor's amounts cannot pay for.
	ErrCost = errors.New("behavior: the actor cannot pay the cost")
	// ErrInput is a start without the direction, living target or point needed.
	ErrInput = errors.New("behavior: the required input is missing")
	// ErrRange is a start whose target or point is too far away.
	ErrRange = errors.New("behavior: out of range")
	// ErrNotHeld is a release while the actor runs no behavior with OnRelease entries.
	ErrNotHeld = errors.New("behavior: the actor holds no behavior to release")
	// ErrImmune is a buff with a tag that its target is immune to.
	ErrImmune = errors.New("behavior: the actor is immune")
	// ErrLimit is a buff or projectile beyond one of the caps in [Options].
	ErrLimit = errors.New("behavior: limit reached")
	// ErrMismatch is data from another format version, or from a world with
	// other options or catalogs. Damaged data matches protocol.ErrMalformed.
	ErrMismatch = errors.New("behavior: the data does not fit this world")
)
