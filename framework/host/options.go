package host

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

// Options configures a [Host]. The zero value serves no game, lets anyone in,
// records nothing and logs nothing. Its functions are called from many
// goroutines at once, and a panic in one counts as an error.
type Options struct {
	_ struct{}

	// Games are served from the start. See also [Host.AddGame].
	Games []framework.Game
	// Load fetches a version that the host does not have, once however many ask.
	// The id comes from a player. A failure is remembered for Limits.Miss. Release
	// may be nil; it is called once no room or bot uses the game, and it has been
	// retired, has been idle for Limits.Idle, or the host has stopped.
	Load func(ctx context.Context, id string, version int32) (game framework.Game, release func(), err error)

	// Authenticate decides who a connection is, at its first frame. It may set User
	// and change Name. An error turns the connection away: a [*framework.Refusal]
	// with its code and text, any other with protocol.CodeDenied and no detail.
	Authenticate func(ctx context.Context, login *Login) error
	// Admit sees each request for a place in a room, and may change its Private and
	// Params, which come from the player. It refuses as Authenticate does.
	Admit func(ctx context.Context, req *Request) error
	// OnStart is told of each new room, which waits for it.
	OnStart func(room RoomInfo)
	// OnEnd is told of each result, after the players. If the process dies around
	// that call, the next host calls it again for the same room id.
	OnEnd func(room RoomInfo, result framework.Result)

	// DataDir is the folder in which matches are recorded as they run, and from
	// which [New] restores them. One host uses it at a time.
	DataDir string
	// Sync waits for the disk at each write to DataDir, so that rooms outlive a
	// power cut as well as a killed process.
	Sync bool
	// Storage holds what games save. Nil means a folder in DataDir or, without one,
	// memory.
	Storage Storage

	// Origins lists other sites whose pages may connect, as in ws.AcceptOptions.
	Origins []string
	Limits  Limits
	Logger  *slog.Logger
}

// Login is a connection that asks to be let in.
type Login struct {
	_           struct{}
	Credentials []byte // nil from a client that does not greet
	// HTTP is the WebSocket handshake, or nil. Its context has ended, but still
	// holds what middleware put there.
	HTTP *http.Request
	Addr string // of the peer, where the transport has one

	Name string // what other players see; empty gives "player 1" and so on
	User string // the embedding server's own id; never sent to players
}

// Request is a player's request for a place in a room. GameID and Version are
// filled in for every mode.
type Request struct {
	_ struct{}
	protocol.Join
	User, Name string
}

// Limits bounds what a host spends and how long it waits. A field that is 0 has
// the default given beside it.
type Limits struct {
	_ [0]func() // not comparable, so that it can gain any field

	Connections int // at once; 50,000
	Rooms       int // running at once; 10,000
	Spectators  int // in one room; 1,000
	FrameBytes  int // in the payload of a frame from a client; 64 KiB
	FrameRate   int // frames a second from one connection; 120
	FrameBurst  int // of those at once; twice FrameRate
	OutboxBytes int // waiting to be sent to one connection; 1 MiB
	Inbox       int // commands and requests waiting for one room; 1,024

	Silence time.Duration // before a connection counts as lost; 30 s
	Write   time.Duration // that one write may block; 5 s
	BotWait time.Duration // in a queue, before bots fill the seats; 10 s
	Grace   time.Duration // after a drop, before a bot takes the seat over; 15 s
	// Abandon is how long a room lasts with no person connected, or with a disk or
	// storage that fails, and how long its result waits for a player; 2 min.
	Abandon time.Duration
	Miss    time.Duration // for which a failure of Options.Load is remembered; 30 s
	Idle    time.Duration // before an unused game from Options.Load is released; 5 min
}

// These limits are the same for every host.
const (
	maxNameBytes    = 64
	maxGameIDBytes  = 128
	maxPrivateBytes = 16 << 10
	maxParams       = 64
	maxRequests     = 4    // of one connection that are still inside a hook
	maxLoads        = 16   // games being loaded at once
	maxMisses       = 4096 // failed loads remembered
	keptAnswers     = 128  // to the latest calls of a seat

	loadTimeout    = 2 * time.Minute
	storageTimeout = 10 * time.Second
)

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
	orDefault(&l.Silence, 30*time.Second, "Silence", &err)
	orDefault(&l.Write, 5*time.Second, "Write", &err)
	orDefault(&l.BotWait, 10*time.Second, "BotWait", &err)
	orDefault(&l.Grace, 15*time.Second, "Grace", &err)
	orDefault(&l.Abandon, 2*time.Minute, "Abandon", &err)
	orDefault(&l.Miss, 30*time.Second, "Miss", &err)
	orDefault(&l.Idle, 5*time.Minute, "Idle", &err)
	return l, err
}

func orDefault[T int | time.Duration](field *T, fallback T, name string, err *error) {
	if *field < 0 && *err == nil {
		*err = fmt.Errorf("%w: Limits.%s is %v, below 0", framework.ErrInvalid, name, *field)
	}
	*field = cmp.Or(*field, fallback)
}
