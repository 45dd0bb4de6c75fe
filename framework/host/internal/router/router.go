// Package router takes each request of a client to the lobby or the room that
// it is for, past the embedder's Admit hook. It keeps no state.
package router

import (
	"context"
	"errors"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/catalog"
	"github.com/minigame/minigame/framework/host/internal/directory"
	"github.com/minigame/minigame/framework/host/internal/lobby"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/report"
	"github.com/minigame/minigame/protocol"
)

// Router is a session.Router.
type Router struct {
	// Admit may change the request's Private and Params.
	Admit     func(ctx context.Context, t message.Ticket, join *protocol.Join) *framework.Refusal
	Catalog   *catalog.Catalog
	Directory *directory.Directory
	*lobby.Lobby
	Counts *report.Counters
}

// Join waits for the hook and for the game, and then places the ticket.
func (r *Router) Join(ctx context.Context, t message.Ticket, join protocol.Join) *framework.Refusal {
	game := message.Game{ID: join.GameID, Version: join.Version}
	byCode := join.Mode == protocol.JoinCode || join.Mode == protocol.JoinWatch
	if byCode {
		listing, found := r.find(join)
		if !found {
			return message.NoRoom
		}
		game = listing.Game
	}
	admitted := join
	admitted.GameID, admitted.Version = game.ID, game.Version
	if refusal := r.Admit(ctx, t, &admitted); refusal != nil {
		return refusal
	}
	t.Private = admitted.Private
	if byCode {
		return r.joinByCode(t, join)
	}

	lease, err := r.Catalog.Acquire(ctx, game, t.Account)
	switch {
	case errors.Is(err, message.ErrUnknownGame):
		return message.Refuse(protocol.CodeUnknownGame, "this host has no version %d of %.128q", game.Version, game.ID)
	case errors.Is(err, message.ErrBusy):
		return message.Refuse(protocol.CodeBusy, "%v", err)
	case err != nil:
		return message.Stopping
	}
	defer lease.Release()
	if join.Mode == protocol.JoinQueue {
		r.queue(t, game)
		return nil
	}
	if err := lease.Game().ValidateParams(admitted.Params); err != nil {
		return message.Refuse(protocol.CodeInvalid, "%.1024v", err)
	}
	r.Create(t, game, admitted.Params)
	return nil
}

// find looks up the room that a request names. A room's id, which spectators may
// be given, opens no seat.
func (r *Router) find(join protocol.Join) (directory.Listing, bool) {
	if listing, found := r.Directory.Rooms.Get(join.Code); found && join.Mode == protocol.JoinWatch {
		return listing, true
	}
	return r.Directory.Codes.Get(join.Code)
}

// joinByCode asks the lobby first, as a private room only ever moves from there
// to the directory.
func (r *Router) joinByCode(t message.Ticket, join protocol.Join) *framework.Refusal {
	watch := join.Mode == protocol.JoinWatch
	if r.Lobby.Join(t, join.Code, watch) {
		return nil
	}
	listing, _ := r.find(join)
	if listing.Room == nil {
		return message.NoRoom
	}
	request := message.Request{Kind: message.Join, Ticket: t}
	if watch {
		request.Kind = message.Watch
	}
	return r.refusalFor(listing.Room.Request(request), message.NoRoom)
}

// queue prefers the seat that is kept for the ticket's user.
func (r *Router) queue(t message.Ticket, game message.Game) {
	key := directory.Reservation{User: t.User, Game: game}
	if seat, kept := r.Directory.Reserved.Get(key); kept && seat.Room.Request(message.Request{Kind: message.Claim, Seat: seat.Player, Ticket: t}) == nil {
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
	if seat, found := r.seatOf(token, user); found {
		seat.Room.Withdraw(seat.Player, message.HashToken(token))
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
