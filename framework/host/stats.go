package host

import (
	"sync/atomic"
	"time"
)

// Stats is a host's figures, for the embedder to export.
type Stats struct {
	_ [0]func() // not comparable, so that it can gain any field

	// These are as of now.
	Connections int
	Waiting     int // players in queues, and in private rooms that have not begun
	Rooms       int
	Games       int // versions being served

	// These count from the host's start.
	RoomsStarted, RoomsRestored int64
	RoomsFinished, RoomsAborted int64
	RoomsSetAside               int64 // that could not be restored
	Resumes, Takeovers          int64
	FramesIn                    int64
	MessagesOut, BytesOut       int64
	Expelled                    int64 // connections closed for passing a limit
	InboxFull                   int64 // commands and requests that a busy room refused
	DiskErrors                  int64 // failures to write a recording or a save

	Ticks       int64
	TickTime    time.Duration // spent on all ticks, with their recording and encoding
	MaxTickTime time.Duration
	TimeLost    time.Duration // by rooms that fell more than a second behind
}

type counters struct {
	started, restored, finished, aborted, setAside atomic.Int64
	resumes, takeovers                             atomic.Int64
	framesIn, messagesOut, bytesOut                atomic.Int64
	expelled, inboxFull, diskErrors                atomic.Int64
	ticks, tickTime, maxTickTime, timeLost         atomic.Int64

	phases atomic.Uint64
}

func (c *counters) tick(took time.Duration) {
	c.ticks.Add(1)
	c.tickTime.Add(int64(took))
	for longest := c.maxTickTime.Load(); int64(took) > longest && !c.maxTickTime.CompareAndSwap(longest, int64(took)); {
		longest = c.maxTickTime.Load()
	}
}

// Stats returns the host's figures.
func (h *Host) Stats() Stats {
	c := &h.counts
	h.mu.Lock()
	defer h.mu.Unlock()
	return Stats{
		Connections: len(h.sessions), Waiting: h.waiting, Rooms: len(h.rooms), Games: len(h.catalog.versions),
		RoomsStarted: c.started.Load(), RoomsRestored: c.restored.Load(),
		RoomsFinished: c.finished.Load(), RoomsAborted: c.aborted.Load(), RoomsSetAside: c.setAside.Load(),
		Resumes: c.resumes.Load(), Takeovers: c.takeovers.Load(),
		FramesIn: c.framesIn.Load(), MessagesOut: c.messagesOut.Load(), BytesOut: c.bytesOut.Load(),
		Expelled: c.expelled.Load(), InboxFull: c.inboxFull.Load(), DiskErrors: c.diskErrors.Load(),
		Ticks: c.ticks.Load(), TickTime: time.Duration(c.tickTime.Load()),
		MaxTickTime: time.Duration(c.maxTickTime.Load()), TimeLost: time.Duration(c.timeLost.Load()),
	}
}
