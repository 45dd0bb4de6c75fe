// Package report is how the parts of a host tell what happens: counters for its
// statistics, and log lines for failures.
package report

import (
	"cmp"
	"maps"
	"sync"
	"sync/atomic"
	"time"
)

// Counters are the totals behind host.Stats, which says what each means.
type Counters struct {
	Restored, SetAside                       atomic.Int64
	Resumes, Takeovers                       atomic.Int64
	FramesIn, MessagesOut, BytesOut          atomic.Int64
	Expelled, Limited, InboxFull, DiskErrors atomic.Int64
	MaxTickTime, TimeLost                    atomic.Int64
	NoticeFailures, RecordingsDeleted        atomic.Int64
	HandedOver, LeasesLost                   atomic.Int64

	mu     sync.Mutex
	games  map[Key]*Game
	queues map[Key]*Histogram
}

// Key names a version of a game, or one of its queues.
type Key struct {
	Game    string
	Version int32
	Queue   string
}

// Compare orders keys by game, version and queue.
func (k Key) Compare(other Key) int {
	return cmp.Or(cmp.Compare(k.Game, other.Game), cmp.Compare(k.Version, other.Version), cmp.Compare(k.Queue, other.Queue))
}

// Game is the figures of one version of a game.
type Game struct {
	Started, Finished, Aborted atomic.Int64
	Ticks                      *Histogram
}

// Game returns the figures of a game, which last as long as the host.
func (c *Counters) Game(key Key) *Game {
	c.mu.Lock()
	defer c.mu.Unlock()
	return getOrMake(&c.games, key, func() *Game { return &Game{Ticks: NewHistogram(TickBounds())} })
}

// Waits returns how long the players of a queue have waited.
func (c *Counters) Waits(key Key) *Histogram {
	c.mu.Lock()
	defer c.mu.Unlock()
	return getOrMake(&c.queues, key, func() *Histogram { return NewHistogram(WaitBounds()) })
}

func getOrMake[V any](all *map[Key]*V, key Key, create func() *V) *V {
	if *all == nil {
		*all = map[Key]*V{}
	}
	if (*all)[key] == nil {
		(*all)[key] = create()
	}
	return (*all)[key]
}

// All returns the figures of every game and every queue so far.
func (c *Counters) All() (games map[Key]*Game, waits map[Key]*Histogram) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.games), maps.Clone(c.queues)
}

// AddTick counts a tick, and how long it took.
func (c *Counters) AddTick(game *Game, took time.Duration) {
	game.Ticks.Add(took)
	for longest := c.MaxTickTime.Load(); int64(took) > longest && !c.MaxTickTime.CompareAndSwap(longest, int64(took)); {
		longest = c.MaxTickTime.Load()
	}
}
