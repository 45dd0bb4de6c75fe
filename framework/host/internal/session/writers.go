package session

import (
	"sync"

	"github.com/minigame/minigame/framework/host/internal/message"
)

// writerPool writes for every session, so that none needs a writing goroutine of its own,
// and a room's whole tick costs one goroutine switch. Any write may block, so a worker
// first starts a spare worker for the sessions that are queued behind. Mostly the
// spare finds the queue empty, and ends.
type writerPool struct {
	tasks   *sync.WaitGroup
	buffers sync.Pool

	mu    sync.Mutex
	queue []*session
	next  int
	spare bool // a worker has been started, and has not yet looked at the queue
}

// schedule queues s for a worker to flush.
func (c *writerPool) schedule(s *session) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.add(s)
	c.startSpare()
}

func (c *writerPool) schedulePeers(peers []message.Peer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, peer := range peers {
		c.add(peer.(*ticket).session)
	}
	c.startSpare()
}

func (c *writerPool) add(s *session) {
	if c.next > len(c.queue)/2 {
		n := copy(c.queue, c.queue[c.next:])
		clear(c.queue[n:])
		c.queue, c.next = c.queue[:n], 0
	}
	c.queue = append(c.queue, s)
}

func (c *writerPool) startSpare() {
	if !c.spare && c.next < len(c.queue) {
		c.spare = true
		c.tasks.Go(c.work)
	}
}

func (c *writerPool) work() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.spare = false; c.next < len(c.queue); {
		s := c.queue[c.next]
		c.queue[c.next] = nil
		c.next++
		c.startSpare()
		c.mu.Unlock()
		s.flush()
		c.mu.Lock()
	}
}
