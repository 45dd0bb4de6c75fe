// Package behavior runs skills, projectiles and buffs that designers describe
// in JSON, with the same result on every machine.
//
// A [Catalog] holds what one type of actor can do: its behaviors (skills), fly
// objects (projectiles) and buffs. A [World] holds actors and runs their
// catalogs. It moves only when it is called, and reports what happened as
// [Event] values in order of their exact time, so the length of a tick does not
// change the outcome.
//
// The game owns movement, hit points and death. It tells the world where actors
// stand with [World.UpdateActor], and treats an [AttributeEffectRequested] event
// as a request that it may change or ignore. It tells what came of damage with
// [World.Report], so that buffs can react. Package combat does all of that for a
// game that has no rules of its own for it.
//
// A server saves a world with [World.AppendState]. It keeps clients in step
// with [AppendEvents] and [World.AppendView], which a client's world takes in
// through [World.Mirror] and [World.LoadView].
//
//minigame:deterministic
package behavior
