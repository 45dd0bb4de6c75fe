package host

import (
	"context"
	"log/slog"
	"net/http"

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
	// that call, the next host calls it again for the same room id. A room that
	// cannot be restored ends as aborted, which may be told before [New] returns.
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
	// Addr is the peer's, where the transport has one. Behind a proxy, set it to
	// the client's own for Limits.ByAddress.
	Addr string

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
