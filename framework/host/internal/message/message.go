// Package message has the types that the parts of a host exchange. They are plain values, apart
// from two kinds of address: a [Peer] leads to a client, and a [Room] to a match. Their methods
// take plain values too, so either can lead across a network.
package message

import (
	"context"
	"crypto/sha256"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

// Game names one version of a game.
type Game struct {
	ID      string
	Version int32
}

// TokenHash is all that the host stores of a token. It is zero for a seat that
// cannot be resumed.
type TokenHash [sha256.Size]byte

// HashToken returns the hash of a token, which is zero for the empty one.
func HashToken(token string) TokenHash {
	if token == "" {
		return TokenHash{}
	}
	return sha256.Sum256([]byte(token))
}

// Ticket is one request of a client for a place.
type Ticket struct {
	Peer       Peer
	Name, User string
	Account    string // whom the limits count it against
	Token      string // resumes the place; empty for a spectator or a Unity client
	Private    []byte
	RefusedBy  []string // the rooms whose games have turned it down
	// Reclaim sends the ticket to a seat that its user already has in the game, and cancels her
	// other waiting ticket for that game.
	Reclaim bool
	// OnlyIfFree forbids the ticket to replace a connection, which may be a newer one of the same
	// client. It is refused with [SeatTaken] instead. A gateway sets it when it retries on its
	// own.
	OnlyIfFree bool
	// TokenUnknown is set if only the ticket's gateway has the Token.
	TokenUnknown bool

	RawPrivate []byte // Private as the player sent it, for a party's second admission
	Party      string // the code of the private room that went to a queue
	// PartyParams are that private room's params, for playing again.
	PartyParams map[string]string

	Queue  string // empty for the queue without a name
	Rating int32
	Since  time.Time // when it first came to a queue; else zero
}

// Peer is the client behind one ticket. Once that ticket has been cancelled or
// has ended, nothing reaches the client through it, which keeps one room's
// messages out of the next. No method blocks or keeps its arguments.
type Peer interface {
	// Active reports whether the client still wants the place. That may change at
	// any moment, so it only saves work.
	Active() bool
	// Wait sends the client the status of its queue or private room.
	Wait(status protocol.Waiting)
	// Enter tells of the room, and lets the client's commands through to it. The
	// room then hears of the client's departure through [JoinedRoom.Detach], at once if
	// the client has gone already.
	Enter(room JoinedRoom, entry Entry)
	// Deliver queues d, and reports whether the peer must be given to a [Flusher].
	// All that is queued until then goes out together. A result ends the ticket.
	Deliver(d *framework.Delivery) (needsFlush bool)
	// Fail ends the ticket, and tells the client why.
	Fail(why *framework.Refusal)
	// Decline refuses a party's request to join a queue. The ticket stays active.
	Decline(why *framework.Refusal)
	// Replace closes the connection, because another has taken its place.
	Replace()
}

// Flusher sends what has been delivered to peers, all of a step's in one go. It
// does not block, or keep the slice.
type Flusher interface{ Flush(peers []Peer) }

// Entry is what a peer must know of its room.
type Entry struct {
	protocol.Entered
	ViewOpcode, RefusalOpcode uint16 // as in framework.Game
	Unity                     framework.UnityOptions
}

// JoinedRoom is the part of a [Room] that a peer uses after it has entered: for its commands, and its
// departure.
type JoinedRoom interface {
	// Command takes over c's payload.
	Command(from Peer, seat framework.PlayerID, c protocol.Command) error
	// Detach tells that a peer has Left or Dropped. It is never refused.
	Detach(from Peer, seat framework.PlayerID, how framework.Presence)
}

// Requester is the part of a [Room] that takes tickets.
type Requester interface {
	// Request asks for a place. The answer goes to the ticket's peer.
	Request(req Request) error
}

// Room is the way to one match. Its methods fail with [ErrBusy] when the room
// has too much to do, and with [ErrNoRoom] once it is over. Only Order waits
// for the room; it fails with [ErrMoving] if the room has been left to another host.
type Room interface {
	Requester
	JoinedRoom
	// Withdraw gives up a seat on behalf of whoever has its token. With yields, a seat that has
	// a connection is left alone.
	Withdraw(seat framework.PlayerID, token TokenHash, onlyIfFree bool)
	// Order takes ownership of o's bytes, and returns once the order's effect is stored.
	Order(ctx context.Context, o Order) (Outcome, error)
	// Describe returns the room as of its last change, or false once it is over.
	Describe() (RoomInfo, bool)
}

// OrderKind says what the embedding server wants of a room.
type OrderKind uint8

// The kinds of order.
const (
	Signal  OrderKind = 1
	Abort   OrderKind = 2
	Kick    OrderKind = 3
	AddSeat OrderKind = 4
	Print   OrderKind = 5 // the state, as text
	Flush   OrderKind = 6 // does nothing, but returns only when all before it is stored
)

// Order is a call from the embedding server to a room.
type Order struct {
	Kind   OrderKind
	Signal framework.Message
	Cause  string // of an Abort
	Kick   framework.Dismissal
	Seat   Seat // to add
}

// Outcome is the result of an [Order].
type Outcome struct {
	Seat Seat
	Text string
}

// RequestKind says what a ticket wants of a room.
type RequestKind uint8

// The kinds of request. A room that turns down a Claim, an Offer or a Reclaim
// sends the ticket back to the queue, if it came from there.
const (
	Resume  RequestKind = 1 // the seat that its token opens
	Claim   RequestKind = 2 // the seat that is kept for its user
	Join    RequestKind = 3 // a free seat, by the room's code
	Offer   RequestKind = 4 // a free seat, from the queue
	Watch   RequestKind = 5
	Reclaim RequestKind = 6 // a seat that its user has
)

// Request is a ticket on its way to a running room.
type Request struct {
	Kind   RequestKind
	Seat   framework.PlayerID // of a Resume, a Claim or a Reclaim
	Ticket Ticket
}

// Assignment is the people whom a lobby has put together for a new room.
type Assignment struct {
	Game       Game
	Code       string // of a private room; empty from a queue
	Params     map[string]string
	Players    []Ticket
	Spectators []Ticket
	Queue      string
	Lasting    bool // the match goes on without people
	// Teams divides the Players, in their order. It is nil without teams.
	Teams []Team
}

// Plan is host.RoomConfig.
type Plan struct {
	Game                      Game
	Seats                     []Seat
	Params                    map[string]string
	Queue                     string
	Code                      string // for WithCode; if empty, the room gets a new one
	WithCode, Public, Lasting bool
}

// Team is one side of a match. Bots take the seats that its people leave.
type Team struct{ Seats, People int }

// Party is the players of a private room, on their way past the Admit hook.
type Party struct {
	Game    Game
	Tickets []Ticket // the owner's first
	Changes int      // the private room's count of changes, to detect a stale party
}

// Rematch lets the players of a match that has ended meet again under their code.
type Rematch struct {
	Code   string
	Game   Game
	Params map[string]string
	People int // with whom the next match begins; 0 for a party, whose owner decides
}

// Vacancy tells the queue how many late joiners a room would take.
type Vacancy struct {
	Room     Requester
	RoomID   string
	Game     Game
	Queue    string
	Params   map[string]string // the room's, which nobody may change
	Rating   int32             // the mean of those who began the match
	Rated    bool              // false for a room that no queue has made
	Free     int
	Answered int  // offers that the room has dealt with since its last Vacancy
	Refused  bool // the game turned that offer down
	// Restoring says that the room cannot tell its free seats yet. Another Vacancy follows.
	Restoring bool
}

// Closed reports whether the queue can forget the room.
func (v Vacancy) Closed() bool { return v.Free == 0 && !v.Restoring }

// Withdrawn returns v changed so that it is [Vacancy.Closed].
func (v Vacancy) Withdrawn() Vacancy {
	v.Free, v.Restoring = 0, false
	return v
}
