package behavior

import (
	"math"
	"slices"

	"github.com/minigame/minigame/behavior/internal/spatial"
)

// ForcePlain makes w test every actor for every query.
func ForcePlain(w *World) { w.scanLimit = math.MaxInt }

// ForceIndex makes w use its index however few actors it has.
func ForceIndex(w *World) { w.scanLimit = 0 }

// Indexed reports whether the index has ever been built.
func (w *World) Indexed() bool {
	return slices.ContainsFunc(w.actors, func(a *actor) bool { return a.located != spatial.Disc{} })
}

// ProjectilesMade returns how many projectiles the world has allocated.
func (w *World) ProjectilesMade() int { return w.freeProjectiles.made }

// Limits that tests probe.
const (
	MaxChained    = maxChained
	MaxChainDepth = maxChainDepth
	MaxWork       = maxWork
	WorkTime      = workTime
)
