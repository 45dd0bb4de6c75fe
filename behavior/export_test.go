package behavior

// Candidates returns how many actors the index last handed to the exact tests.
func (w *World) Candidates() int { return len(w.index.found) }

// ProjectilesMade returns how many projectiles the world has allocated.
func (w *World) ProjectilesMade() int { return w.freeProjectiles.made }

// Limits that tests probe.
const (
	MaxChained    = maxChained
	MaxChainDepth = maxChainDepth
	MaxWork       = maxWork
	WorkTime      = workTime
)
