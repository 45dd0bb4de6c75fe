package session

import (
	"sync"

	"github.com/minigame/minigame/framework/host/internal/message"
)

// courier writes for every session, so that none needs a goroutine to wait with,
// and a room's whole tick costs one hand-over. Any write may block, so a worker
// first makes sure that a spare is on its way for the sessions behind. Mostly
// the spare finds them done, and ends.
type courier struct {
	tasks   *sync.WaitGroup
	buffers sync.Pool

	mu    sync.Mutex
	queue []*session
	next  int
	spare bool // a worker has been started, and has not yet looked at the queue
}

// take has s flushed.
func (c *courier) take(s *session) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.add(s)
	c.startSpare()
}

func (c *courier) takePeers(peers []message.Peer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, peer := range peers {
		c.add(peer.(*ticket).session)
	}
	c.startSpare()
}

func (c *courier) add(s *session) {
	if c.next > len(c.queue)/2 {
		n := copy(c.queue, c.queue[c.next:])
		clear(c.queue[n:])
		c.queue, c.next = c.queue[:n], 0
	}
	c.queue = append(c.queue, s)
}

func (c *courier) startSpare() {
	if !c.spare && c.next < len(c.queue) {
		c.spare = true
		c.tasks.Go(c.work)
	}
}

func (c *courier) work() {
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
