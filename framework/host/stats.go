package host

import "time"

// Stats is a host's figures, for the embedder to export.
type Stats struct {
	_ [0]func() // not comparable, so that it can gain any field

	// These are as of now.
	Connections int
	Waiting     int // players in queues, and in private rooms that have not begun
	Rooms       int
	Restoring   int // rooms of an earlier host that are not running yet
	Games       int // versions being served

	// These count from the host's start.
	RoomsStarted, RoomsRestored int64
	RoomsFinished, RoomsAborted int64
	RoomsSetAside               int64 // that could not be restored
	Resumes, Takeovers          int64
	FramesIn                    int64
	MessagesOut, BytesOut       int64
	Expelled                    int64 // connections closed for passing a limit
	Limited                     int64 // requests and commands refused for the limits on one client
	InboxFull                   int64 // commands and requests that a busy room refused
	DiskErrors                  int64 // failures to write a recording or a save

	Ticks       int64
	TickTime    time.Duration // spent on all ticks, with their recording and encoding
	MaxTickTime time.Duration
	TimeLost    time.Duration // by rooms that fell more than a second behind
}

// Stats returns the host's figures.
func (h *Host) Stats() Stats {
	c := &h.counts
	s := Stats{Connections: h.sessions.Count()}
	s.Waiting, _ = h.lobby.Count()
	s.Rooms, s.Restoring, _ = h.rooms.Count()
	s.Games, _ = h.catalog.Count()
	s.RoomsStarted, s.RoomsRestored = c.Started.Load(), c.Restored.Load()
	s.RoomsFinished, s.RoomsAborted, s.RoomsSetAside = c.Finished.Load(), c.Aborted.Load(), c.SetAside.Load()
	s.Resumes, s.Takeovers = c.Resumes.Load(), c.Takeovers.Load()
	s.FramesIn, s.MessagesOut, s.BytesOut = c.FramesIn.Load(), c.MessagesOut.Load(), c.BytesOut.Load()
	s.Expelled, s.Limited, s.InboxFull, s.DiskErrors = c.Expelled.Load(), c.Limited.Load(), c.InboxFull.Load(), c.DiskErrors.Load()
	s.Ticks, s.TickTime = c.Ticks.Load(), time.Duration(c.TickTime.Load())
	s.MaxTickTime, s.TimeLost = time.Duration(c.MaxTickTime.Load()), time.Duration(c.TimeLost.Load())
	return s
}
