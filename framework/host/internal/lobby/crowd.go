package lobby

import (
	"time"

	"github.com/minigame/minigame/framework/host/internal/catalog"
)

const (
	// In a crowd of more than this many, everyone is told of changes only once in
	// each updateEvery. Filling it would otherwise take the square of its size.
	maxImmediateUpdates = 16
	updateEvery         = 250 * time.Millisecond
)

// waitlist is what a queue and a private room have in common. All of either is under
// the lobby's lock.
type waitlist struct {
	lobby       *Lobby
	lease       catalog.Lease
	closed      bool
	updateTimer *time.Timer // while a change is yet to be told
}

// after runs f under the lobby's lock, if the crowd is still there by then.
func (c *waitlist) after(d time.Duration, f func()) *time.Timer {
	return time.AfterFunc(d, func() {
		c.lobby.mu.Lock()
		defer c.lobby.mu.Unlock()
		if !c.closed {
			f()
		}
	})
}

// throttleUpdate calls updateAll, and reports false if it has put that off.
func (c *waitlist) throttleUpdate(size int, updateAll func()) bool {
	if size <= maxImmediateUpdates {
		updateAll()
		return true
	}
	if c.updateTimer == nil {
		c.updateTimer = c.after(updateEvery, func() {
			c.updateTimer = nil
			updateAll()
		})
	}
	return false
}

func (c *waitlist) end() {
	if c.updateTimer != nil {
		c.updateTimer.Stop()
	}
	c.closed = true
	c.lease.Release()
}
