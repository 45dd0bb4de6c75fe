// Package report is how the parts of a host tell what happens: counters for its
// statistics, and log lines for failures.
package report

import (
	"sync/atomic"
	"time"
)

// Counters are the totals behind host.Stats, which says what each means.
type Counters struct {
	Started, Restored, Finished, Aborted, SetAside atomic.Int64
	Resumes, Takeovers                             atomic.Int64
	FramesIn, MessagesOut, BytesOut                atomic.Int64
	Expelled, Limited, InboxFull, DiskErrors       atomic.Int64
	Ticks, TickTime, MaxTickTime, TimeLost         atomic.Int64
}

// AddTick counts a tick, and how long it took.
func (c *Counters) AddTick(took time.Duration) {
	c.Ticks.Add(1)
	c.TickTime.Add(int64(took))
	for longest := c.MaxTickTime.Load(); int64(took) > longest && !c.MaxTickTime.CompareAndSwap(longest, int64(took)); {
		longest = c.MaxTickTime.Load()
	}
}
