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

// Box holds one room's notices. For each step the room calls Add, and then, in this
// order, calls Store, stores the step, and calls Release. So a notice is stored
// before its step, and given after it. A box is safe for concurrent use.
type Box struct {
	post   *Post
	ctx    context.Context // ends with the post's, and at Leave
	cancel context.CancelFunc
	stored store.NoticeLog // nil without a store
	news   atomic.Bool

	writing sync.Mutex // taken before mu

	mu                 sync.Mutex
	wake               func() // nil once the room is over
	state              *store.Notices
	bytes              int  // in pending asks
	changed            bool // the store lacks more than the latest Given
	givenStored        uint64
	released           int64 // the last step that is stored
	closeStored        bool
	filing             filing
	sending, outliving bool
	stopped            chan struct{} // from Leave on; closed when nothing is being sent
}

// filing is what has become of the room's recording.
type filing uint8

const (
	notYet filing = iota
	filed
	leftInStore // for the next host, which will end the notices
	done        // nothing is left to do
)

// Open returns the box of a room, with the notices that it has so far. Wake is called
// when the box has news for the room; it must not block, or call the box.
func (p *Post) Open(state *store.Notices, stored store.NoticeLog, wake func()) *Box {
	b := &Box{post: p, stored: stored, wake: wake, state: state, changed: true, released: -1}
	b.ctx, b.cancel = context.WithCancel(p.ctx)
	for i := range state.Pending {
		b.count(&state.Pending[i], 1)
	}
	if state.Closed {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.closeStored = true
		b.outlive()
	}
	return b
}

func (b *Box) count(n *message.Notice, sign int) {
	b.bytes += sign * len(n.Ask.Payload)
	if b.filing != done {
		b.post.pending.Add(int64(sign))
	}
}

// Add numbers and takes over the notices of one step. Received is the ask whose reply
// the game has had in that step, or 0.
func (b *Box) Add(step int64, notices []message.Notice, received uint64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.add(step, notices)
	if i := slices.IndexFunc(b.state.Replies, func(r store.Reply) bool { return r.Ask.Number == received }); i >= 0 {
		b.state.Replies[i].Step = step
	}
}

func (b *Box) add(step int64, notices []message.Notice) {
	for _, n := range notices {
		n.Number, n.Step = b.state.Given+uint64(len(b.state.Pending))+1, step
		b.state.Pending = append(b.state.Pending, n)
		b.count(&n, 1)
	}
	b.changed = true
}

// Store writes all that has changed.
func (b *Box) Store() error {
	b.writing.Lock()
	defer b.writing.Unlock()
	b.mu.Lock()
	changed, given, closed := b.changed, b.state.Given, b.state.Closed
	due := b.stored != nil && b.filing != done && (changed || given != b.givenStored)
	b.mu.Unlock()
	var err error
	if due && !changed {
		err = b.stored.NoteGiven(given)
	}
	if due && (changed || errors.Is(err, store.ErrSaveNotices)) {
		b.mu.Lock()
		whole := b.state.Clone()
		b.changed = false
		b.mu.Unlock()
		err = b.stored.SaveNotices(whole)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if err != nil {
		b.changed = true
		return err
	}
	b.givenStored, b.closeStored = given, closed
	return nil
}

// Release is told that a step has been stored.
func (b *Box) Release(step int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.released = step
	b.state.Replies = slices.DeleteFunc(b.state.Replies, func(r store.Reply) bool { return r.Step != 0 && r.Step <= step })
	b.startSending()
}

// Rewind drops what came of the steps after the last one that a restored room has.
// Nobody was told of those. Store and Release follow.
func (b *Box) Rewind(lastStep int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.state.Closed {
		return
	}
	for last := len(b.state.Pending) - 1; last >= 0 && b.state.Pending[last].Step > lastStep; last-- {
		b.count(&b.state.Pending[last], -1)
		b.state.Pending = b.state.Pending[:last]
	}
	for i := range b.state.Replies {
		if r := &b.state.Replies[i]; r.Step > lastStep {
			r.Step = 0
		}
	}
	b.changed = true
	b.news.Store(true)
}

// Empty reports whether the room has never had a notice.
func (b *Box) Empty() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.state.Given == 0 && len(b.state.Pending) == 0
}

// Closed reports whether the room's end is among the notices.
func (b *Box) Closed() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.state.Closed
}

// Space returns how many more notices, and how many more bytes of asks, may wait.
func (b *Box) Space(limit int) (notices, bytes int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return limit - len(b.state.Pending), maxPendingBytes - b.bytes
}

// Asks returns the numbers of the asks that have a notice or a reply here.
func (b *Box) Asks() map[uint64]bool {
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

// TakeNews reports whether the server has taken a notice since the last call.
func (b *Box) TakeNews() bool { return b.news.Load() && b.news.Swap(false) }

// Unreceived returns the replies that the game has not had, oldest first.
func (b *Box) Unreceived() (replies []framework.Reply) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, r := range b.state.Replies {
		if r.Step == 0 {
			replies = append(replies, r.Reply)
		}
	}
	return replies
}

// Close adds the last notices, unless an earlier host has, and lets all be given once
// they are stored. It tries that once, and after an error goes on trying by itself.
// [Box.Finish] follows.
func (b *Box) Close(last []message.Notice) error {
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
	b.outlive()
	return err
}

func (b *Box) outlive() {
	if b.wake = nil; b.post.HasHook() {
		b.outliving = true
		b.post.addOutliving(1)
	}
	b.startSending()
}

// Finish is told that the room has gone, and whether its recording is filed.
func (b *Box) Finish(isFiled bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.wake, b.filing = nil, leftInStore; isFiled {
		b.filing = filed
	}
	b.startSending()
}

// Leave takes the place of Finish for a room that moves to another host, which will give
// the rest. It waits a little for a call of the hook that is under way.
func (b *Box) Leave(patience time.Duration) {
	b.mu.Lock()
	if b.wake, b.stopped = nil, make(chan struct{}); !b.sending {
		close(b.stopped)
	}
	b.mu.Unlock()
	select {
	case <-b.stopped:
	case <-time.After(patience):
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for i := range b.state.Pending {
		b.count(&b.state.Pending[i], -1)
	}
	b.end()
}

func (b *Box) end() {
	if b.filing = done; b.outliving {
		b.outliving = false
		b.post.addOutliving(-1)
	}
	b.cancel()
}
