package notice

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/store"
)

// maxPendingBytes is how much of a room's asks may wait, however few they are.
const maxPendingBytes = 4 << 20

// Outbox holds one room's notices. For each step the room calls Add, then Store, then stores the
// step, and then calls Release. So a notice is stored before its step, and delivered after it. A
// outbox is safe for concurrent use.
type Outbox struct {
	dispatcher *Dispatcher
	ctx        context.Context // ends with the dispatcher's, and at Leave
	cancel     context.CancelFunc
	log        store.NoticeLog // nil without a store
	hasNews    atomic.Bool

	writing sync.Mutex // taken before mu

	mu                 sync.Mutex
	wake               func() // nil once the room is over
	state              *store.Notices
	bytes              int  // in pending asks
	dirty              bool // the whole state must be saved, not just Given
	givenStored        uint64
	released           int64 // the last step that is stored
	closeStored        bool
	recording          recordingState
	sending, roomEnded bool
	stopped            chan struct{} // from Leave on; closed when nothing is being sent
}

// recordingState is what has become of the room's recording.
type recordingState uint8

const (
	recordingOpen recordingState = iota
	recordingFiled
	recordingLeftInStore // for the next host, which will end the notices
	boxDone              // nothing is left to do
)

// Open returns the outbox of a room, with the notices that it has so far. Wake is called when the
// server has accepted a notice; it must not block, or call the outbox.
func (p *Dispatcher) Open(state *store.Notices, log store.NoticeLog, wake func()) *Outbox {
	b := &Outbox{dispatcher: p, log: log, wake: wake, state: state, dirty: true, released: -1}
	b.ctx, b.cancel = context.WithCancel(p.ctx)
	for i := range state.Pending {
		b.addPending(&state.Pending[i], 1)
	}
	if state.Closed {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.closeStored = true
		b.markRoomEnded()
	}
	return b
}

func (b *Outbox) addPending(n *message.Notice, sign int) {
	b.bytes += sign * len(n.Ask.Payload)
	if b.recording != boxDone {
		b.dispatcher.pending.Add(int64(sign))
	}
}

// Add numbers the notices of one step, and takes ownership of them. Received is the number of
// the ask whose reply the game got in that step, or 0.
func (b *Outbox) Add(step int64, notices []message.Notice, received uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.add(step, notices)
	if i := slices.IndexFunc(b.state.Replies, func(r store.Reply) bool { return r.Ask.Number == received }); i >= 0 {
		b.state.Replies[i].Step = step
	}
}

func (b *Outbox) add(step int64, notices []message.Notice) {
	for _, n := range notices {
		n.Number, n.Step = b.state.Given+uint64(len(b.state.Pending))+1, step
		b.state.Pending = append(b.state.Pending, n)
		b.addPending(&n, 1)
	}
	b.dirty = true
}

// Store writes all that has changed.
func (b *Outbox) Store() error {
	b.writing.Lock()
	defer b.writing.Unlock()
	b.mu.Lock()
	dirty, given, closed := b.dirty, b.state.Given, b.state.Closed
	due := b.log != nil && b.recording != boxDone && (dirty || given != b.givenStored)
	b.mu.Unlock()
	var err error
	if due && !dirty {
		err = b.log.NoteGiven(given)
	}
	if due && (dirty || errors.Is(err, store.ErrSaveNotices)) {
		b.mu.Lock()
		whole := b.state.Clone()
		b.dirty = false
		b.mu.Unlock()
		err = b.log.SaveNotices(whole)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if err != nil {
		b.dirty = true
		return err
	}
	b.givenStored, b.closeStored = given, closed
	return nil
}

// Release lets the notices up to a step be delivered, once that step is stored.
func (b *Outbox) Release(step int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.released = step
	b.state.Replies = slices.DeleteFunc(b.state.Replies, func(r store.Reply) bool { return r.Step != 0 && r.Step <= step })
	b.startSending()
}

// Rewind undoes the steps after the last one that a restored room has. None of their notices was
// delivered. Call Store and Release next.
func (b *Outbox) Rewind(lastStep int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.state.Closed {
		return
	}
	for last := len(b.state.Pending) - 1; last >= 0 && b.state.Pending[last].Step > lastStep; last-- {
		b.addPending(&b.state.Pending[last], -1)
		b.state.Pending = b.state.Pending[:last]
	}
	for i := range b.state.Replies {
		if r := &b.state.Replies[i]; r.Step > lastStep {
			r.Step = 0
		}
	}
	b.dirty = true
	b.hasNews.Store(true)
}

// Empty reports whether the room has never had a notice.
func (b *Outbox) Empty() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.state.Given == 0 && len(b.state.Pending) == 0
}

// Closed reports whether the room's end is among the notices.
func (b *Outbox) Closed() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.state.Closed
}

// Space returns how many more notices, and how many more bytes of asks, may wait.
func (b *Outbox) Space(limit int) (notices, bytes int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return limit - len(b.state.Pending), maxPendingBytes - b.bytes
}

// Asks returns the numbers of the asks that have a notice or a reply here.
func (b *Outbox) Asks() map[uint64]bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	numbers := map[uint64]bool{}
	for i := range b.state.Pending {
		numbers[b.state.Pending[i].Ask.Number] = true
	}
	for i := range b.state.Replies {
		numbers[b.state.Replies[i].Ask.Number] = true
	}
	return numbers
}

// TakeNews reports whether the server has accepted a notice since the last call.
func (b *Outbox) TakeNews() bool { return b.hasNews.Load() && b.hasNews.Swap(false) }

// Unreceived returns the replies that the game has not had, oldest first.
func (b *Outbox) Unreceived() (replies []framework.Reply) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, r := range b.state.Replies {
		if r.Step == 0 {
			replies = append(replies, r.Reply)
		}
	}
	return replies
}

// Close adds the last notices, unless an earlier host has, and lets all be delivered once they
// are stored. If storing fails, it returns the error and retries in the background. Call
// [Outbox.Finish] next.
func (b *Outbox) Close(last []message.Notice) error {
	b.mu.Lock()
	if b.state.Closed {
		b.mu.Unlock()
		return nil
	}
	b.add(b.released+1, last)
	b.state.Closed = true
	b.mu.Unlock()
	err := b.Store()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.markRoomEnded()
	return err
}

func (b *Outbox) markRoomEnded() {
	b.wake = nil
	if b.dispatcher.HasHook() {
		b.roomEnded = true
		b.dispatcher.addEnded(1)
	}
	b.startSending()
}

// Finish is called when the room has gone. IsFiled says whether its recording is in its final
// place.
func (b *Outbox) Finish(isFiled bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.wake, b.recording = nil, recordingLeftInStore
	if isFiled {
		b.recording = recordingFiled
	}
	b.startSending()
}

// Leave replaces Finish for a room that moves to another host, which will deliver the rest. It
// waits up to timeout for a call of the hook that is under way.
func (b *Outbox) Leave(timeout time.Duration) {
	b.mu.Lock()
	b.wake, b.stopped = nil, make(chan struct{})
	if !b.sending {
		close(b.stopped)
	}
	b.mu.Unlock()
	select {
	case <-b.stopped:
	case <-time.After(timeout):
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for i := range b.state.Pending {
		b.addPending(&b.state.Pending[i], -1)
	}
	b.end()
}

func (b *Outbox) end() {
	b.recording = boxDone
	if b.roomEnded {
		b.roomEnded = false
		b.dispatcher.addEnded(-1)
	}
	b.cancel()
}
