package host

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/cluster"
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
	// Params, which come from the player, and set its Queue, Rating and Reclaim. It
	// refuses as Authenticate does.
	Admit func(ctx context.Context, req *Request) error
	// OnStart is told of each new room, which waits for it.
	OnStart func(room RoomInfo)
	// OnEnd is told of each result, after the players. If the process dies around
	// that call, the next host calls it again for the same room id. A room that
	// cannot be restored ends as aborted, which may be told before [New] returns.
	OnEnd func(room RoomInfo, result framework.Result)

	// OnNotice is told of all that happens in rooms, and answers what games ask. It gets a
	// room's notices one at a time and in order, and each is retried until it returns nil or a
	// [*framework.Refusal]. With a data folder or a cluster, that holds across crashes, so a
	// notice that it has accepted may come again, even before [New] returns. Ctx ends after
	// Limits.Silence. docs/notices.md is the guide.
	OnNotice func(ctx context.Context, n Notice) (reply framework.Message, err error)

	// Queues are the named queues that Admit can send players to. Each game also has an unnamed
	// one.
	Queues []Queue

	// DataDir is the folder in which matches are recorded as they run, and from
	// which [New] restores them. One host uses it at a time.
	DataDir string
	// Sync waits for the disk at each write to DataDir, so that rooms outlive a
	// power cut as well as a killed process.
	Sync bool
	// Cluster, from package postgres, takes the place of DataDir. The host then shares its
	// rooms, queues and storage with all that use the same database, and any of them may
	// call a hook for any room. docs/cluster.md is the guide.
	Cluster *Cluster
	// Storage holds what games save. Nil means the cluster's database, a folder in DataDir
	// or, without either, memory.
	Storage Storage

	// WholeViews turns deltas off, even for clients that accept them. That saves the host a copy
	// of each connection's last view, and the time to compare it with the next.
	WholeViews bool

	// Origins lists other sites whose pages may connect, as in ws.AcceptOptions.
	Origins []string
	Limits  Limits
	Logger  *slog.Logger
}

// Cluster says how a host joins its cluster. Only postgres.Cluster makes a valid one.
type Cluster = cluster.Setup

// Login is a connection that asks to be let in.
type Login struct {
	_           struct{}
	Credentials []byte // nil from a client that does not greet
	// HTTP is the WebSocket handshake, or nil. Its context has ended, but still
	// holds what middleware put there.
	HTTP *http.Request
	// Addr is the peer's, where the transport has one. Behind a proxy, set it to
	// the client's own for Limits.ByAddress.
	Addr string

	Name string // what other players see; empty gives "player 1" and so on
	User string // the embedding server's own id; never sent to players
}

// Request is a player's request for a place in a room. GameID and Version are filled in for
// every mode. Join.Queue is the queue that the player asked for: unless Admit sets Queue or
// clears Join.Queue, such a request is refused.
type Request struct {
	_ struct{}
	protocol.Join
	User, Name string
	// Room is the room that the code or id names, in the modes JoinCode and JoinWatch. Otherwise
	// it is nil.
	Room *RoomInfo
	// Again says that the player wants to play again under Code. The first such request reopens
	// the room, and comes as JoinCreate with the old Params. The others come as JoinCode.
	Again bool
	// Party lists the users of a private room that its owner is sending to a queue, the owner
	// first. Admit is called once more for each of them, with JoinQueue. Otherwise it is nil.
	Party []string

	// Queue and Rating are for Admit to set, in the mode JoinQueue. Queue names one of
	// Options.Queues, or is empty for the unnamed queue. Rating is the player's rating there.
	Queue  string
	Rating int32
	// Reclaim is for Admit to set. If the User already has a seat in this version of the game,
	// she gets it back instead of what she asked for. An earlier request of hers that had
	// Reclaim and is still waiting is cancelled. The connection that held either is closed.
	Reclaim bool
}
