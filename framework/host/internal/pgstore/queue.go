package pgstore

import "github.com/minigame/minigame/framework/host/internal/store"

const maxBatchBytes = 16 << 20

// write is one change that waits for its batch.
type write struct {
	log      *roomLog // nil unless it is a room's
	releases bool     // it is that room's last
	size     int
	apply    func(*batch) // runs on the writer's goroutine
	records  []byte       // in place of apply, for the commonest write
}

// writeGroup is the writes of one batch.
type writeGroup struct {
	writes []write
	size   int
	stored bool // set before done is closed
	done   chan struct{}
}

func newWriteGroup() *writeGroup { return &writeGroup{done: make(chan struct{})} }

// write waits until a change is stored.
func (m *member) write(w write) error {
	g := m.enqueue(w)
	<-g.done
	if !g.stored {
		return store.ErrLost
	}
	return nil
}

func (m *member) queueWrite(apply func(*batch)) (done <-chan struct{}) {
	return m.enqueue(write{apply: apply}).done
}

// enqueue drops what comes for a room after its release, as from a notice whose hook was slow.
func (m *member) enqueue(w write) *writeGroup {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.queueClosed || w.log != nil && w.log.released {
		g := newWriteGroup()
		close(g.done)
		return g
	}
	if w.releases {
		w.log.released = true
	}
	if len(m.queue) == 0 || m.queue[len(m.queue)-1].size >= maxBatchBytes {
		m.queue = append(m.queue, newWriteGroup())
		m.wakeWriter()
	}
	g := m.queue[len(m.queue)-1]
	g.writes, g.size = append(g.writes, w), g.size+w.size
	return g
}

func (m *member) wakeWriter() {
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

// takeGroup returns an empty one if nothing waits.
func (m *member) takeGroup() *writeGroup {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.queue) == 0 {
		return newWriteGroup()
	}
	g := m.queue[0]
	m.queue[0], m.queue = nil, m.queue[1:]
	if len(m.queue) > 0 {
		m.wakeWriter()
	}
	return g
}

func (m *member) apply(w write, b *batch) {
	if w.apply != nil {
		w.apply(b)
	} else {
		m.tails.append(b, &w.log.tail, w.records)
	}
}

func (m *member) failQueue() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, g := range m.queue {
		close(g.done)
	}
	m.queue, m.queueClosed = nil, true
}
