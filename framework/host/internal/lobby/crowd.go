package lobby

import (
	"time"

	"github.com/minigame/minigame/framework/host/internal/catalog"
)

const (
	// In a crowd of more than this many, everyone is told of changes only once in
	// each tellEvery. Filling it would otherwise take the square of its size.
	smallCrowd = 16
	tellEvery  = 250 * time.Millisecond
)

// crowd is what a queue and a private room have in common. All of either is under
// the lobby's lock.
type crowd struct {
	lobby     *Lobby
	lease     catalog.Lease
	dissolved bool
	tellTimer *time.Timer // while a change is yet to be told
}

// after runs f under the lobby's lock, if the crowd is still there by then.
func (c *crowd) after(d time.Duration, f func()) *time.Timer {
	return time.AfterFunc(d, func() {
		c.lobby.mu.Lock()
		defer c.lobby.mu.Unlock()
		if !c.dissolved {
			f()
		}
	})
}

// tellSoon calls tellAll, and reports false if it has put that off.
func (c *crowd) tellSoon(size int, tellAll func()) bool {
	if size <= smallCrowd {
		tellAll()
		return true
	}
	if c.tellTimer == nil {
		c.tellTimer = c.after(tellEvery, func() {
			c.tellTimer = nil
			tellAll()
		})
	}
	return false
}

func (c *crowd) end() {
	if c.tellTimer != nil {
		c.tellTimer.Stop()
	}
	c.dissolved = true
	c.lease.Release()
}
