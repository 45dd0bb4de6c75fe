package behavior

// Candidates returns how many actors the index last handed to the exact tests.
func (w *World) Candidates() int { return len(w.index.found) }

// Limits that tests probe.
const (
	MaxChained    = maxChained
	MaxChainDepth = maxChainDepth
	MaxWork       = maxWork
	WorkTime      = workTime
)
