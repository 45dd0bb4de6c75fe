package host

import (
	"cmp"
	"fmt"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/quota"
)

// Limits bounds what a host spends and how long it waits. A field that is 0 has
// the default given beside it.
type Limits struct {
	_ [0]func() // not comparable, so that it can gain any field

	Connections int // at once; 50,000, or as many as there are file descriptors for
	Rooms       int // running at once; 10,000
	Spectators  int // in one room; 1,000
	FrameBytes  int // in the payload of a frame from a client; 64 KiB
	FrameRate   int // frames a second from one connection; 120
	// FrameBurst is how many frames may come at once. By default that is twice
	// FrameRate and, so that a link may stall, all that the connection has left
	// unused within Silence.
	FrameBurst  int
	OutboxBytes int // waiting to be sent to one connection; 1 MiB
	// Inbox is how many commands and requests may wait for one room; 1,024. Past it,
	// only a sender who has fewer than 128 waiting gets more in.
	Inbox int
	// SeatBytes is how many bytes a second one seat's commands may add to a recording, with
	// bursts of 16 times as many; 64 KiB, or FrameBytes if that is more. It applies without a
	// data folder too.
	SeatBytes int
	// Notices is how many notices of one room may wait for Options.OnNotice, on top of two for
	// each of its game's MaxPlayers; 256. Past it, the room's asks and late joins are refused.
	Notices int

	// Places is how many seats, places in queues and private rooms, and spectators' places one
	// client may hold at once; 32, or a quarter of Rooms if that is less, but at least 2. A
	// client is a Login.User or, without one, a connection. It may have twice as many
	// connections as places, and at least 16.
	Places int
	// Joins is how many requests one client may make in a minute; 60. One that ends
	// with the match's result does not count.
	Joins      int
	WrongCodes int // unknown room codes and ids that one client may try in a minute; 20
	// ByAddress counts all connections from one address that have no User as one client. Leave
	// it off where a proxy, or a carrier, gives many players the same address.
	ByAddress bool

	Silence time.Duration // before a connection counts as lost; 30 s
	Write   time.Duration // that one write may block; 5 s
	BotWait time.Duration // in a queue, before bots fill the seats; 10 s
	// Grace is how long after a drop a bot takes the seat over, or a player who was
	// waiting loses the place; 15 s. The last to drop out of a private room has Abandon.
	Grace time.Duration
	// Vacate is how long after a drop the seat ends, in a game with LateJoin; 0 is never.
	Vacate time.Duration
	// Abandon is how long a room lasts with no person connected, or with a disk or
	// storage that fails, and how long its result and its code wait for a player; 2 min.
	Abandon time.Duration
	Miss    time.Duration // for which a failure of Options.Load is remembered; 30 s
	Idle    time.Duration // before an unused game from Options.Load is released; 5 min

	// RecordingAge and RecordingBytes limit the complete recordings in the data folder or the
	// cluster's database, by age and by total size. The oldest are deleted; 0 is no limit.
	RecordingAge   time.Duration
	RecordingBytes int64
}

func (l Limits) withDefaults() (Limits, error) {
	var err error
	orDefault(&l.Connections, 50_000, "Connections", &err)
	orDefault(&l.Rooms, 10_000, "Rooms", &err)
	orDefault(&l.Spectators, 1000, "Spectators", &err)
	orDefault(&l.FrameBytes, 64<<10, "FrameBytes", &err)
	orDefault(&l.FrameRate, 120, "FrameRate", &err)
	orDefault(&l.FrameBurst, 2*l.FrameRate, "FrameBurst", &err)
	orDefault(&l.OutboxBytes, 1<<20, "OutboxBytes", &err)
	orDefault(&l.Inbox, 1024, "Inbox", &err)
	orDefault(&l.SeatBytes, max(64<<10, l.FrameBytes), "SeatBytes", &err)
	orDefault(&l.Places, min(32, max(l.Rooms/4, 2)), "Places", &err)
	orDefault(&l.Joins, 60, "Joins", &err)
	orDefault(&l.WrongCodes, 20, "WrongCodes", &err)
	orDefault(&l.Silence, 30*time.Second, "Silence", &err)
	orDefault(&l.Write, 5*time.Second, "Write", &err)
	orDefault(&l.BotWait, 10*time.Second, "BotWait", &err)
	orDefault(&l.Grace, 15*time.Second, "Grace", &err)
	orDefault(&l.Abandon, 2*time.Minute, "Abandon", &err)
	orDefault(&l.Miss, 30*time.Second, "Miss", &err)
	orDefault(&l.Idle, 5*time.Minute, "Idle", &err)
	orDefault(&l.Notices, 256, "Notices", &err)
	orDefault(&l.Vacate, 0, "Vacate", &err)
	orDefault(&l.RecordingAge, 0, "RecordingAge", &err)
	orDefault(&l.RecordingBytes, 0, "RecordingBytes", &err)
	return l, err
}

func orDefault[T int | int64 | time.Duration](field *T, fallback T, name string, err *error) {
	if *field < 0 && *err == nil {
		*err = fmt.Errorf("%w: Limits.%s is %v, below 0", framework.ErrInvalid, name, *field)
	}
	*field = cmp.Or(*field, fallback)
}

// frameRate is called on the limits as the embedder gave them. Filled has the defaults too.
func (l Limits) frameRate(filled Limits) quota.Rate {
	rate := quota.Rate{PerSecond: float64(filled.FrameRate), Start: float64(filled.FrameBurst), Max: float64(filled.FrameBurst)}
	if l.FrameBurst == 0 {
		rate.Max += rate.PerSecond * filled.Silence.Seconds()
	}
	return rate
}

func (l Limits) seatByteRate() quota.Rate {
	const burstSeconds = 16
	perSecond := float64(l.SeatBytes)
	return quota.Rate{PerSecond: perSecond, Start: burstSeconds * perSecond, Max: burstSeconds * perSecond}
}
