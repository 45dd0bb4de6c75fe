package pgstore

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/minigame/minigame/framework/host/internal/store"
)

// markTimeout is how long a room waits for its Playing mark to be written. The mark is not worth
// a pause.
const markTimeout = 100 * time.Millisecond

// playingMarks is a member's rooms whose trial is store.Playing. Thousands of rooms may be on
// probation, and each marks every step. So they share one row of an unlogged table, which is
// copied into their own rows only when the host is removed.
type playingMarks struct {
	mu       sync.Mutex
	trials   map[string][]byte
	next     chan struct{} // closed when the changes so far are written; nil if there are none
	last     chan struct{} // the latest non-nil value of next
	flushing bool
}

// Mark waits only where the room's game is about to run.
func (l *roomLog) Mark(trial store.Trial) error {
	m, encoded := l.member, store.EncodeTrial(trial)
	if trial.State == store.Playing {
		if written := m.setPlaying(l.id, encoded); m.SinceLastWrite() < m.config.Lease/2 {
			awaitBriefly(written)
		}
		return nil
	}
	m.setPlaying(l.id, nil)
	if trial == l.trial {
		return nil
	}
	l.trial = trial
	w := write{log: l, apply: func(b *batch) { b.add(`UPDATE rooms SET trial = $2 WHERE id = $1`, l.id, encoded) }}
	if trial.State == store.Shared || trial.State == store.Alone {
		return m.write(w)
	}
	m.enqueue(w)
	return nil
}

func awaitBriefly(written <-chan struct{}) {
	if written == nil {
		return
	}
	select {
	case <-written:
	case <-time.After(markTimeout):
	}
}

// setPlaying sets a room's mark, or clears it if trial is nil. It returns the same as
// playingMarks.written.
func (m *member) setPlaying(room string, trial []byte) <-chan struct{} {
	p := &m.marks
	p.mu.Lock()
	defer p.mu.Unlock()
	if trial == nil && p.trials[room] == nil {
		return p.last
	}
	if p.trials == nil {
		p.trials = map[string][]byte{}
	}
	p.trials[room] = trial
	if trial == nil {
		delete(p.trials, room)
	}
	if p.next == nil {
		p.next = make(chan struct{})
		p.last = p.next
	}
	if !p.flushing {
		p.flushing = true
		go m.flushPlaying()
	}
	return p.next
}

// written returns a channel that is closed when the marks so far are written, or nil if there
// has never been one.
func (p *playingMarks) written() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.last
}

func (m *member) flushPlaying() {
	p := &m.marks
	for {
		p.mu.Lock()
		written, rooms := p.next, slices.Collect(maps.Keys(p.trials))
		trials := mapAll(rooms, func(room string) []byte { return p.trials[room] })
		p.next, p.flushing = nil, written != nil
		p.mu.Unlock()
		if written == nil {
			return
		}
		// A failure costs no more than a wrong strike, or a missed one.
		if m.exec(m.ctx, `INSERT INTO playing VALUES ($1, $2, $3) ON CONFLICT (host) DO UPDATE SET rooms = $2, trials = $3`, m.id, rooms, trials) != nil {
			time.Sleep(markTimeout)
		}
		close(written)
	}
}

// copyPlayingMarks copies a host's marks into its rooms' rows, when the host is removed.
const copyPlayingMarks = `UPDATE rooms SET trial = marked.trial FROM playing, unnest(playing.rooms, trials) AS marked (room, trial)
	WHERE playing.host = $1 AND id = room AND rooms.host = $1`
