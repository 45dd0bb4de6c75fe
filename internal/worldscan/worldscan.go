// Package worldscan lets this repository's tests and benchmarks choose between
// the plain scan and the spatial index of a behavior.World, which embeds a
// [Switch]. A Switch exports nothing, so the choice is no part of the World's API.
//
//minigame:deterministic
package worldscan

import "math"

// Switch holds the number of actors up to which a world tests each of them.
type Switch struct{ limit int }

func (s *Switch) set(limit int) { s.limit = limit }

// World is a *behavior.World.
type World interface{ set(limit int) }

// SetLimit makes w use its index when it has more than limit actors.
func SetLimit(w World, limit int) { w.set(limit) }

// Limit returns what [SetLimit] set.
func Limit(s Switch) int { return s.limit }

// ForcePlain makes w test every actor for every query.
func ForcePlain(w World) { w.set(math.MaxInt) }

// ForceIndex makes w use its index however few actors it has.
func ForceIndex(w World) { w.set(0) }
