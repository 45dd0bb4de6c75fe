// Package router takes each request of a client to the lobby or the room that
// it is for, past the embedder's Admit hook. It keeps no state.
package router

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/catalog"
	"github.com/minigame/minigame/framework/host/internal/directory"
	"github.com/minigame/minigame/framework/host/internal/lobby"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/report"
	"github.com/minigame/minigame/protocol"
)

// Cluster is what a router must ask the other hosts before it places a ticket. Its
// methods may block.
type Cluster interface {
	// FindSeat sends a ticket to the seat that it reclaims or, with forQueue, to one that is
	// reserved for its user, on whichever host that is. It reports whether it did.
	FindSeat(ctx context.Context, t message.Ticket, game message.Game, forQueue bool) (sent bool, _ *framework.Refusal)
	// OwnLobby makes this host the owner of a game's lobby, or refuses.
	OwnLobby(ctx context.Context, t message.Ticket, game message.Game) *framework.Refusal
	// NewCode returns a code for a private room that no host uses.
	NewCode(ctx context.Context, game message.Game, params map[string]string) (string, *framework.Refusal)
}

// Router is a session.Router.
type Router struct {
	// Admit may be nil. It may change the Private and the Params, and sets the fields
	// from Queue on.
	Admit     func(ctx context.Context, a *Admission) *framework.Refusal
	Queues    map[string]lobby.QueueRules
	Catalog   *catalog.Catalog
	Directory *directory.Directory
	*lobby.Lobby
	Counts  *report.Counters
	Cluster Cluster // nil for a host on its own
}

// Join waits for the hook and for the game, and then places the ticket.
func (r *Router) Join(ctx context.Context, t message.Ticket, join protocol.Join) *framework.Refusal {
	if join.Mode != protocol.JoinQueue {
		t.RawPrivate = slices.Clone(join.Private)
	}
	return r.place(ctx, t, Admission{Join: join, Again: join.Mode == protocol.JoinAgain})
}

func (r *Router) place(ctx context.Context, t message.Ticket, a Admission) *framework.Refusal {
	if refusal := r.resolveRoom(&a); refusal != nil {
		return refusal
	}
	join, mode, game := a.Join, a.Mode, message.Game{ID: a.GameID, Version: a.Version}
	if refusal := r.admit(ctx, &t, &a); refusal != nil {
		return refusal
	}
	if sent, refusal := r.findSeat(ctx, t, game, mode == protocol.JoinQueue); sent || refusal != nil {
		return refusal
	}
	if mode == protocol.JoinCode || mode == protocol.JoinWatch {
		return r.joinByCode(t, join)
	}
	lease, refusal := r.leaseForLobby(ctx, t, game)
	if refusal != nil && r.Directory.Users.Reclaim(t, game) {
		return nil // a version that is retired still has its rooms
	} else if refusal != nil {
		return refusal
	}
	defer lease.Release()
	if mode == protocol.JoinQueue {
		if refusal := r.checkQueue(t.Queue, lease.Game()); refusal != nil {
			return refusal
		}
		r.claimOrQueue(t, game)
		return nil
	}
	if refusal := checkParams(lease.Game(), a.Params); refusal != nil {
		return refusal
	}
	if !a.Again {
		return r.create(ctx, t, game, a.Params)
	}
	if !r.Reopen(t, join.Code, a.Params) {
		// Another player was first, and the hook has not seen the room that she opened.
		join = protocol.Join{Mode: protocol.JoinCode, Code: join.Code, Private: slices.Clone(t.RawPrivate)}
		return r.place(ctx, t, Admission{Join: join, Again: true})
	}
	return nil
}

// Requeue is Join for a ticket that the hook has admitted, and a room has sent back.
func (r *Router) Requeue(ctx context.Context, t message.Ticket, game message.Game) *framework.Refusal {
	if sent, refusal := r.findSeat(ctx, t, game, false); sent || refusal != nil {
		return refusal
	}
	lease, refusal := r.leaseForLobby(ctx, t, game)
	if refusal == nil {
		r.Queue(t, game)
		lease.Release()
	}
	return refusal
}

func (r *Router) findSeat(ctx context.Context, t message.Ticket, game message.Game, forQueue bool) (bool, *framework.Refusal) {
	if r.Cluster == nil {
		return false, nil
	}
	return r.Cluster.FindSeat(ctx, t, game, forQueue)
}

// leaseForLobby returns a lease of a game, after making sure that this host has its lobby.
func (r *Router) leaseForLobby(ctx context.Context, t message.Ticket, game message.Game) (catalog.Lease, *framework.Refusal) {
	lease, refusal := r.acquire(ctx, game, t.Account)
	if refusal == nil && r.Cluster != nil {
		if refusal = r.Cluster.OwnLobby(ctx, t, game); refusal != nil {
			lease.Release()
		}
	}
	return lease, refusal
}

func (r *Router) create(ctx context.Context, t message.Ticket, game message.Game, params map[string]string) (refusal *framework.Refusal) {
	var code string
	if r.Cluster != nil {
		code, refusal = r.Cluster.NewCode(ctx, game, params)
	}
	if refusal == nil {
		r.Create(t, game, params, code)
	}
	return refusal
}

func (r *Router) acquire(ctx context.Context, game message.Game, account string) (catalog.Lease, *framework.Refusal) {
	lease, err := r.Catalog.Acquire(ctx, game, account)
	switch {
	case errors.Is(err, message.ErrUnknownGame):
		return lease, message.Refuse(protocol.CodeUnknownGame, "this host has no version %d of %.128q", game.Version, game.ID)
	case errors.Is(err, message.ErrBusy):
		return lease, message.Refuse(protocol.CodeBusy, "%v", err)
	case err != nil:
		return lease, message.Stopping
	}
	return lease, nil
}

func (r *Router) checkQueue(name string, game *framework.Game) *framework.Refusal {
	switch rules := r.Queues[name]; {
	case name == "":
		return nil
	case rules.GameID != game.ID:
		return message.Refuse(protocol.CodeInvalid, "%q has no queue %.64q", game.ID, name)
	default:
		return checkParams(game, rules.Params)
	}
}

func checkParams(game *framework.Game, params map[string]string) *framework.Refusal {
	if err := game.ValidateParams(params); err != nil {
		return message.Refuse(protocol.CodeInvalid, "%.1024v", err)
	}
	return nil
}

// findRunningRoom returns the running room that a request names, or nil. A room's id, which
// spectators may be given, opens no seat.
func (r *Router) findRunningRoom(join protocol.Join) message.Room {
	listing, found := r.Directory.Rooms.Get(join.Code)
	if !found || join.Mode != protocol.JoinWatch {
		listing, _ = r.Directory.Codes.Get(join.Code)
	}
	return listing.Room
}

// joinByCode asks the lobby first, as a private room only ever moves from there
// to the directory.
func (r *Router) joinByCode(t message.Ticket, join protocol.Join) *framework.Refusal {
	watch := join.Mode == protocol.JoinWatch
	if r.Lobby.Join(t, join.Code, watch) {
		return nil
	}
	room := r.findRunningRoom(join)
	if room == nil {
		return message.NoRoom
	}
	request := message.Request{Kind: message.Join, Ticket: t}
	if watch {
		request.Kind = message.Watch
	}
	return r.refusalFor(room.Request(request), message.NoRoom)
}

// claimOrQueue sends a ticket to the seat that is reserved for its user, if any, and otherwise
// to the queue. For a ticket with Reclaim, the lobby looks for the seat.
func (r *Router) claimOrQueue(t message.Ticket, game message.Game) {
	if t.Since.IsZero() {
		t.Since = time.Now()
	}
	seat, reserved := r.Directory.Reserved.Get(directory.Reservation{User: t.User, Game: game})
	if reserved && !t.Reclaim && seat.Room.Request(message.Request{Kind: message.Claim, Seat: seat.Player, Ticket: t}) == nil {
		return
	}
	r.Queue(t, game)
}

// Resume takes a ticket to the place that its token opens.
func (r *Router) Resume(t message.Ticket) *framework.Refusal {
	if r.Lobby.Resume(t) {
		return nil
	}
	seat, found := r.seatOf(t.Token, t.User)
	if !found {
		return message.NoSeat
	}
	return r.refusalFor(seat.Room.Request(message.Request{Kind: message.Resume, Seat: seat.Player, Ticket: t}), message.NoSeat)
}

// Withdraw gives up the place that a token opens, even if it has become a seat.
func (r *Router) Withdraw(token, user string) {
	r.Lobby.Withdraw(token, user)
	r.WithdrawSeat(token, user, false)
}

// WithdrawSeat is Withdraw without the lobby. With yields, a seat that has a connection is left
// alone.
func (r *Router) WithdrawSeat(token, user string, onlyIfFree bool) {
	if seat, found := r.seatOf(token, user); found {
		seat.Room.Withdraw(seat.Player, message.HashToken(token), onlyIfFree)
	}
}

func (r *Router) seatOf(token, user string) (directory.Seat, bool) {
	seat, found := r.Directory.Tokens.Get(message.HashToken(token))
	return seat, found && (seat.User == "" || seat.User == user)
}

func (r *Router) refusalFor(err error, ifOver *framework.Refusal) *framework.Refusal {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, message.ErrBusy):
		r.Counts.InboxFull.Add(1)
		return message.RoomBusy
	}
	return ifOver
}
