package lobby

import (
	"time"

	"github.com/minigame/minigame/framework/host/internal/catalog"
)

const (
	// A waitlist with more members than this sends them updates only once in each updateEvery.
	// Filling it would otherwise take messages in the square of its size.
	maxImmediateUpdates = 16
	updateEvery         = 250 * time.Millisecond
)

// waitlist is what a queue and a private room have in common. Both are guarded by the lobby's
// lock.
type waitlist struct {
	lobby       *Lobby
	lease       catalog.Lease
	closed      bool
	updateTimer *time.Timer // set while an update is pending
}

// after runs f after d under the lobby's lock, unless the waitlist has closed by then.
func (c *waitlist) after(d time.Duration, f func()) *time.Timer {
	return time.AfterFunc(d, func() {
		c.lobby.mu.Lock()
		defer c.lobby.mu.Unlock()
		if !c.closed {
			f()
		}
	})
}

// throttleUpdate calls updateAll now or, in a large waitlist, later. It reports whether it was
// now.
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
