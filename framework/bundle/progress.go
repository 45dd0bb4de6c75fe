package bundle

import "sync"

// Progress is the state of one [Cache.Fetch]. Its counts never fall.
type Progress struct {
	GameID  string
	Version int32
	Done    int64 // bytes that have arrived or were found on disk
	Total   int64 // bytes in all files; Done reaches it on success

	_ struct{}
}

// progressCounter adds up the progress of several transfers.
type progressCounter struct {
	mu     sync.Mutex
	report func(Progress)
	state  Progress
}

func newProgressCounter(report func(Progress), r ref, total int64) *progressCounter {
	return &progressCounter{report: report, state: Progress{GameID: r.game, Version: r.version, Total: total}}
}

func (m *progressCounter) add(n int64) {
	if m.report == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.state.Done += n
	m.report(m.state)
}
