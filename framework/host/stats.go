package host

import (
	"maps"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/report"
)

// Stats is a host's figures, for the embedder to export. In a cluster they are of its own
// connections, rooms and queues.
type Stats struct {
	_ [0]func() // not comparable, so that it can gain any field

	// These are as of now.
	Connections    int
	Waiting        int // players in queues, and in private rooms that have not begun
	Rooms          int
	Restoring      int // rooms of an earlier host that are not running yet
	Games          int // versions being served
	NoticesPending int // that OnNotice has not accepted yet
	Hosts          int // of the cluster that this one is linked to, itself included; 0 outside a cluster
	RoomsStranded  int // in the whole cluster, that wait for a host with their game and space

	// These count from the host's start.
	RoomsStarted, RoomsRestored int64
	RoomsFinished, RoomsAborted int64
	RoomsSetAside               int64 // that could not be restored
	RoomsHandedOver             int64 // to other hosts of a cluster
	LeasesLost                  int64 // times that the others took this host for dead
	Resumes, Takeovers          int64
	FramesIn                    int64
	MessagesOut, BytesOut       int64
	Expelled                    int64 // connections closed for passing a limit
	Limited                     int64 // requests and commands refused for the limits on one client
	InboxFull                   int64 // commands and requests that a busy room refused
	DiskErrors                  int64 // failures to write a recording or a save
	NoticeFailures              int64 // calls of OnNotice that failed, and failures to store that one succeeded
	RecordingsDeleted           int64 // for their age or their size

	Ticks       int64
	TickTime    time.Duration // spent on all ticks, with their recording and encoding
	MaxTickTime time.Duration
	TimeLost    time.Duration // by rooms that fell more than a second behind
}

// Stats returns the host's figures.
func (h *Host) Stats() Stats {
	c := &h.counts
	s := Stats{Connections: h.sessions.Count()}
	own := h.runner()
	s.Waiting, _ = own.Lobby.Count()
	s.Rooms, s.Restoring, _ = own.Rooms.Count()
	s.RoomsHandedOver, s.LeasesLost = c.HandedOver.Load(), c.LeasesLost.Load()
	if h.node != nil {
		s.Hosts, s.RoomsStranded = h.node.Hosts(), h.node.Stranded()
	}
	s.Games, _ = h.catalog.Count()
	s.RoomsRestored, s.RoomsSetAside = c.Restored.Load(), c.SetAside.Load()
	s.NoticesPending, s.NoticeFailures, s.RecordingsDeleted = own.Dispatcher.Pending(), c.NoticeFailures.Load(), c.RecordingsDeleted.Load()
	games, _ := c.All()
	for key, counts := range games {
		g := gameStats(key, counts)
		s.RoomsStarted, s.RoomsFinished, s.RoomsAborted = s.RoomsStarted+g.RoomsStarted, s.RoomsFinished+g.RoomsFinished, s.RoomsAborted+g.RoomsAborted
		s.Ticks, s.TickTime = s.Ticks+g.TickTime.Count, s.TickTime+g.TickTime.Sum
	}
	s.Resumes, s.Takeovers = c.Resumes.Load(), c.Takeovers.Load()
	s.FramesIn, s.MessagesOut, s.BytesOut = c.FramesIn.Load(), c.MessagesOut.Load(), c.BytesOut.Load()
	s.Expelled, s.Limited, s.InboxFull, s.DiskErrors = c.Expelled.Load(), c.Limited.Load(), c.InboxFull.Load(), c.DiskErrors.Load()
	s.MaxTickTime, s.TimeLost = time.Duration(c.MaxTickTime.Load()), time.Duration(c.TimeLost.Load())
	return s
}

// Histogram counts durations since the host's start.
type Histogram struct {
	_      struct{}
	AtMost map[time.Duration]int64 // for each bucket's upper bound, how many were no longer than that
	Count  int64
	Sum    time.Duration
}

func histogram(h *report.Histogram) (out Histogram) {
	out.AtMost, out.Count, out.Sum = h.Read()
	return out
}

// GameStats is the figures of one version of a game.
type GameStats struct {
	_       struct{}
	GameID  string
	Version int32

	// These are as of now, in running rooms.
	Rooms            int
	Players          int // people who are connected
	Away             int // people who have a seat, and are not connected
	Bots, Spectators int

	// These count from the host's start.
	RoomsStarted, RoomsFinished, RoomsAborted int64
	TickTime                                  Histogram
}

func gameStats(key report.Key, g *report.Game) GameStats {
	return GameStats{
		GameID: key.Game, Version: key.Version, TickTime: histogram(g.Ticks),
		RoomsStarted: g.Started.Load(), RoomsFinished: g.Finished.Load(), RoomsAborted: g.Aborted.Load(),
	}
}

// GameStats returns the figures of each version that has had a room, by id and version.
func (h *Host) GameStats() []GameStats {
	games, _ := h.counts.All()
	var all []GameStats
	indexOf := map[message.Game]int{}
	for _, key := range slices.SortedFunc(maps.Keys(games), report.Key.Compare) {
		indexOf[message.Game{ID: key.Game, Version: key.Version}] = len(all)
		all = append(all, gameStats(key, games[key]))
	}
	for _, listing := range h.runner().Directory.Rooms.Values() {
		info, _ := listing.Room.Describe()
		if i, known := indexOf[info.Game]; known && info.Stage == message.Running {
			all[i].addRoom(&info)
		}
	}
	return all
}

func (g *GameStats) addRoom(info *message.RoomInfo) {
	g.Rooms++
	g.Spectators += info.Spectators
	for _, s := range info.Seats {
		if s.IsAI && !s.Left || s.Presence == framework.TakenOver {
			g.Bots++
		}
		if s.Connected {
			g.Players++
		} else if !s.IsAI && !s.Left {
			g.Away++
		}
	}
}

// QueueStats is the figures of one queue, for one version of its game.
type QueueStats struct {
	_       struct{}
	GameID  string
	Version int32
	Queue   string // empty for the unnamed queue

	Waiting  int       // players, as of now
	WaitTime Histogram // from joining the queue to getting a seat
}

// QueueStats returns the figures of each queue that has been used, by game, version and
// name.
func (h *Host) QueueStats() []QueueStats {
	waiting := map[report.Key]int{}
	h.runner().Lobby.EachQueue(func(game message.Game, name string, players int) {
		key := report.Key{Game: game.ID, Version: game.Version, Queue: name}
		waiting[key] = players
		h.counts.Waits(key) // so that it is listed from now on
	})
	_, waits := h.counts.All()
	var all []QueueStats
	for _, key := range slices.SortedFunc(maps.Keys(waits), report.Key.Compare) {
		all = append(all, QueueStats{GameID: key.Game, Version: key.Version, Queue: key.Queue, Waiting: waiting[key], WaitTime: histogram(waits[key])})
	}
	return all
}
