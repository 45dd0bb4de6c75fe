package host

import (
	"errors"
	"sync"

	"github.com/minigame/minigame/framework"
)

// event is work for a room: a command from a person or a bot, or a task.
type event struct {
	from    *ticket
	bot     *bot
	command input
	task    func()
}

// inbox is how other goroutines reach a room. Unlike a channel, it takes memory
// only for what it holds.
type inbox struct {
	limit int
	wake  chan struct{}

	mu     sync.Mutex
	events []event
	closed bool
}

// post fails with ErrNoRoom once the room is over, and with ErrBusy at the limit
// unless e is one that must not be lost.
func (b *inbox) post(e event, always bool) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case b.closed:
		return ErrNoRoom
	case len(b.events) >= b.limit && !always:
		return ErrBusy
	}
	b.events = append(b.events, e)
	b.rouse()
	return nil
}

func (b *inbox) rouse() {
	select {
	case b.wake <- struct{}{}:
	default:
	}
}

// swap returns what was posted, and reuses the slice that it returned before.
func (b *inbox) swap(used []event) []event {
	clear(used)
	b.mu.Lock()
	defer b.mu.Unlock()
	events := b.events
	b.events = used[:0]
	return events
}

// close returns what is left.
func (b *inbox) close() []event {
	b.mu.Lock()
	defer b.mu.Unlock()
	events := b.events
	b.events, b.closed = nil, true
	return events
}

// do has the room run task. A room that is over no longer changes, and has no
// goroutine, so the caller then runs it, and must not hold the host's lock.
func (r *room) do(task func()) {
	if r.inbox.post(event{task: task}, true) != nil {
		task()
	}
}

// request is [room.do] for a ticket, which a busy room refuses.
func (r *room) request(t *ticket, task func()) {
	if err := r.inbox.post(event{task: task}, false); errors.Is(err, ErrBusy) {
		r.host.counts.inboxFull.Add(1)
		t.fail(refusalRoomBusy)
	} else if err != nil {
		task()
	}
}

// refer hands a ticket to a running room. The caller holds the host's lock.
func (r *room) refer(t *ticket, task func()) *framework.Refusal {
	t.room = r
	err := r.inbox.post(event{task: task}, false)
	if err == nil {
		return nil
	}
	if t.room = nil; errors.Is(err, ErrBusy) {
		r.host.counts.inboxFull.Add(1)
		return refusalRoomBusy
	}
	return refusalNoRoom
}
