package mesh

import (
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/registry"
	"github.com/minigame/minigame/protocol"
)

// Envelope is one message between hosts. At most one of its fields is set; a call with
// none is answered at once. Hosts of different releases meet during a deploy, so these
// types may gain fields, and no field may change its name or meaning.
//
// A ticket's gateway is the host with its connection. Its holder is the host with the
// lobby or the room that it is in.
type Envelope struct {
	// From a gateway to a holder.
	Place    *Placement // a call
	Gone     *Departure
	Party    *PartyWish  // a call
	Withdraw *Withdrawal // a call, if it names the room

	// From a holder to a gateway.
	News *News

	// From a holder to the next.
	Start   *Start
	Request *Request

	Vacancy  *message.Vacancy // to all; its Room is nil
	Seats    *SeatQuery       // a call
	Order    *Order           // a call
	Invite   *Invitation      // a call
	Describe *Description     // a call
	Preload  *Preload
	Places   string // a call, for how many an account holds
	Survey   bool   // the database has changed

	Answer *Answer
}

// Ticket is a message.Ticket as it is sent to another host: without its Peer, and with a
// duration in place of Since, as the hosts' clocks may differ.
type Ticket struct {
	message.Ticket
	Gateway int64
	// Number identifies one attempt of the gateway to place the ticket. The gateway drops what
	// arrives under an earlier number.
	Number uint64
	Hop    int           // how often it has been passed from holder to holder
	Waited time.Duration // since Ticket.Since; 0 if that is zero
}

// Pack returns t in the form that is sent to another host.
func Pack(t message.Ticket, gateway int64, number uint64, hop int) Ticket {
	packed := Ticket{Ticket: t, Gateway: gateway, Number: number, Hop: hop}
	if !t.Since.IsZero() {
		packed.Waited = max(time.Since(t.Since), 1)
	}
	packed.Peer, packed.Since = nil, time.Time{}
	return packed
}

// Unpack returns the ticket, with a peer of the receiver's.
func (t *Ticket) Unpack(peer message.Peer) message.Ticket {
	unpacked := t.Ticket
	unpacked.Peer = peer
	if t.Waited != 0 {
		unpacked.Since = time.Now().Add(-t.Waited)
	}
	return unpacked
}

// Goal says what a [Placement] is for.
type Goal uint8

// The goals.
const (
	GoalJoin    Goal = 1 // Join, past the Admit hook
	GoalResume  Goal = 2
	GoalRequeue Goal = 3 // the queue of Game, for a ticket that a room has sent back
	GoalRewatch Goal = 4 // RoomID, for a spectator whose room has moved
)

// Placement gives a holder a ticket.
type Placement struct {
	Ticket Ticket
	Goal   Goal
	Join   protocol.Join
	Game   message.Game

	// These are what the gateway has found in the database.
	RoomID    string // the room that the holder should have
	OwnsLobby bool
	Code      registry.Code

	Recovering bool // the ticket had a place in a lobby that was lost
	Last       bool // no host takes the game, so this one's refusal is final
}

// Departure tells that a client has Left or Dropped.
type Departure struct {
	Number uint64
	How    framework.Presence
}

// PartyStep is one of the calls of session.Router for the owner of a private room.
type PartyStep uint8

// The steps.
const (
	Begin   PartyStep = 1
	Recall  PartyStep = 2
	Enqueue PartyStep = 3
)

// PartyWish asks a ticket's holder to take a PartyStep.
type PartyWish struct {
	Number  uint64
	Step    PartyStep
	Changes int // as Recall gave it
	Queue   string
}

// Withdrawal gives up the place that a token opens. With a RoomID, it is answered once that
// is stored.
type Withdrawal struct{ Token, User, RoomID string }

// NewsKind is a call of message.Peer, or a move of the ticket.
type NewsKind uint8

// The kinds of news.
const (
	Holding  NewsKind = 1 // the sender has the ticket, as of Hop
	Passed   NewsKind = 2 // the sender has passed it on, as Hop
	Waiting  NewsKind = 3
	Entered  NewsKind = 4
	Failed   NewsKind = 5
	Declined NewsKind = 6
	Replaced NewsKind = 7
	Bounced  NewsKind = 8 // the ticket is to be placed anew; Refusal says why
	SentBack NewsKind = 9 // Ticket is to go to the queue of Game
)

// News is what becomes of a ticket. Its deliveries go as frames under its number.
type News struct {
	Kind    NewsKind
	Number  uint64
	Hop     int
	Waiting *protocol.Waiting
	Entry   *message.Entry
	Refusal *framework.Refusal
	Ticket  *Ticket
	Game    message.Game
}

// Start asks the receiver to start a room. The assignment's tickets are in Players and
// Spectators.
type Start struct {
	Assignment          message.Assignment
	Players, Spectators []Ticket
	Tried               []int64 // the hosts that have refused it
}

// Request is a message.Request for a room of the receiver.
type Request struct {
	RoomID string
	Game   message.Game
	Kind   message.RequestKind
	Seat   framework.PlayerID
	Ticket Ticket
}

// SeatQuery asks for the seats of a ticket's user in a game. If the ticket has Reclaim, it also
// cancels her other waiting tickets.
type SeatQuery struct {
	Ticket Ticket
	Game   message.Game
	From   int64    // the host that asks
	Rooms  []string // that the database has for her
}

// UserSeat is one seat in the answer to a SeatQuery.
type UserSeat struct {
	RoomID string
	Player framework.PlayerID
}

// Preload has the receiver load a game.
type Preload struct {
	Game        message.Game
	ForOldRooms bool // it is for rooms that exist, so load it even if it is retired
	Answer      bool // it is a call
}

// Order is a message.Order for a room of the receiver.
type Order struct {
	RoomID string
	Order  message.Order
}

// Invitation asks the receiver to start a room for host.Host.StartRoom.
type Invitation struct{ Plan message.Plan }

// Description asks for one room, for a user's seats or, with neither, for all the receiver's rooms.
type Description struct{ RoomID, User string }

// Answer is the answer to any call.
type Answer struct {
	Again   bool // the room or the lobby is elsewhere, or not here yet
	Refusal *framework.Refusal
	Failure *Failure

	Waiting   bool // for Begin
	Changes   int  // for Recall
	Loaded    bool
	Places    int
	Outcome   message.Outcome
	Rooms     []RoomInfo
	RoomSeats []message.RoomSeat
	Seats     []UserSeat
	Settled   []string // those of SeatQuery.Rooms that Seats covers
}
