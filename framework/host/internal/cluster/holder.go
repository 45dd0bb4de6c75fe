package cluster

import (
	"context"
	"errors"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/lobby"
	"github.com/minigame/minigame/framework/host/internal/mesh"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/protocol"
)

// place gives a gateway's ticket to this host's router.
func (t *term) place(g *remotePeer, p *mesh.Placement) *mesh.Answer {
	ctx, cancel := context.WithCancel(t.hookCtx)
	defer cancel()
	g.mu.Lock()
	g.cancel = cancel
	g.mu.Unlock()
	if !g.Active() {
		return nil
	}
	refusal, held := message.Moving, false
	if !t.isLobbyMoving(p) {
		held = t.withRoom(p.RoomID, func() { refusal = t.route(ctx, p.Ticket.Unpack(g), p) })
	}
	if refusal == nil {
		t.keepIfReopened(p)
		return nil
	}
	g.end(nil)
	again := g.shouldRetry(refusal)
	if refusal == message.NoRoom || refusal == message.NoSeat {
		_, awaitsPlayers := t.Lobby.FindRematch(p.Code.Code)
		again = !held || t.isLobbyMoving(p) || t.codes.isStarting(p.Code.Code) || p.Recovering && awaitsPlayers
	}
	return &mesh.Answer{Refusal: refusal, Again: again}
}

// isLobbyMoving reports whether a placement is for a lobby that this host is handing over.
func (t *term) isLobbyMoving(p *mesh.Placement) bool {
	return t.node.draining.Load() && p.RoomID == "" && p.Goal != mesh.GoalResume && !p.Last
}

// withRoom calls use if hasRoom is true. It reports whether that was still true afterwards, in
// which case what use did not find is on no other host either.
func (t *term) withRoom(roomID string, use func()) bool {
	if !t.hasRoom(roomID) {
		return false
	}
	use()
	return t.hasRoom(roomID)
}

// hasRoom reports whether a room is this host's, and is in its directory if it is running. It is
// true for the empty id.
func (t *term) hasRoom(roomID string) bool {
	return roomID == "" || t.mesh.Holds(roomID) && !t.orphans.isClaiming(roomID)
}

func (t *term) route(ctx context.Context, ticket message.Ticket, p *mesh.Placement) *framework.Refusal {
	switch p.Goal {
	case mesh.GoalJoin:
		return t.Router.Join(ctx, ticket, t.openCode(p))
	case mesh.GoalResume:
		return t.Router.Resume(ticket)
	case mesh.GoalRequeue:
		return t.Router.Requeue(ctx, ticket, p.Game)
	case mesh.GoalRewatch:
		switch err := t.request(p.RoomID, message.Request{Kind: message.Watch, Ticket: ticket}); {
		case errors.Is(err, message.ErrBusy):
			return message.NotBackYet
		case err != nil:
			return message.NoRoom
		}
		return nil
	}
	return message.Refuse(protocol.CodeUnavailable, "the hosts are of different releases; try again")
}

func (t *term) request(roomID string, req message.Request) error {
	listing, running := t.Directory.Rooms.Get(roomID)
	if !running {
		return message.ErrNoRoom
	}
	return listing.Room.Request(req)
}

// OwnLobby implements router.Cluster.
func (t *term) OwnLobby(ctx context.Context, ticket message.Ticket, game message.Game) *framework.Refusal {
	t.preloadEverywhere(game) // so that they have it by the time that the match is made
	switch g := ticket.Peer.(*remotePeer); {
	case t.node.draining.Load():
		return message.Stopping
	case g.ownsLobby:
		return nil
	}
	if ok, _ := t.mesh.TakeLobby(ctx, game); !ok { // after a failure too, the gateway tries again
		return message.Moving
	}
	return nil
}

// serveWithdrawal sends a withdrawal to its room at once, and returns a function that waits
// until it is stored. The withdrawal may be late, so it spares a seat that its user has since
// reclaimed through another host.
func (t *term) serveWithdrawal(w *mesh.Withdrawal) func() *mesh.Answer {
	posted := t.withRoom(w.RoomID, func() { t.Router.WithdrawSeat(w.Token, w.User, true) })
	return func() *mesh.Answer {
		a := t.serveOrder(&mesh.Order{RoomID: w.RoomID, Order: message.Order{Kind: message.Flush}})
		err := a.Failure.Err()
		return &mesh.Answer{Again: !posted || a.Again || err != nil && !errors.Is(err, message.ErrNoRoom)}
	}
}

// serveParty runs a call of a private room's owner. G is nil if her ticket has ended.
func (t *term) serveParty(g *remotePeer, call *mesh.PartyWish) *mesh.Answer {
	var a mesh.Answer
	if g == nil {
		return &mesh.Answer{Refusal: lobby.NotOwner}
	}
	switch call.Step {
	case mesh.Begin:
		a.Waiting, a.Refusal = t.Lobby.Begin(g)
	case mesh.Recall:
		party, refusal := t.Lobby.Recall(g)
		g.mu.Lock()
		defer g.mu.Unlock()
		g.party, a.Changes, a.Refusal = party, party.Changes, refusal
	case mesh.Enqueue:
		g.mu.Lock()
		party := g.party
		if party.Changes == call.Changes {
			g.party = message.Party{}
		}
		g.mu.Unlock()
		a.Refusal = lobby.PartyChanged
		if party.Changes == call.Changes && party.Tickets != nil {
			a.Refusal = t.Router.Enqueue(t.hookCtx, party, call.Queue)
		}
	}
	return &a
}

// remoteRoom is the message.Requester of a room on any host.
type remoteRoom struct {
	link *mesh.Link
	id   string
	game message.Game
}

// Request passes the ticket on. Should that be lost, its gateway places it anew.
func (r remoteRoom) Request(req message.Request) error {
	if !r.link.Responsive() {
		return message.ErrNoRoom
	}
	r.link.Send(&mesh.Envelope{Request: &mesh.Request{RoomID: r.id, Game: r.game, Kind: req.Kind, Seat: req.Seat, Ticket: transferTicket(req.Ticket)}})
	return nil
}

func (t *term) serveRequest(req *mesh.Request) {
	ticket := t.receiveTicket(&req.Ticket, req.Game)
	err := message.ErrClosed
	if req.Kind != message.Offer || !t.node.draining.Load() {
		err = t.request(req.RoomID, message.Request{Kind: req.Kind, Seat: req.Seat, Ticket: ticket})
	}
	switch {
	case err == nil:
	case req.Kind == message.Offer:
		t.refuseOffer(req.RoomID)
		ticket.RefusedBy = append(ticket.RefusedBy, req.RoomID)
		remoteLobby{t}.Queue(ticket, req.Game)
	case errors.Is(err, message.ErrBusy):
		ticket.Peer.Fail(message.RoomBusy)
	default:
		ticket.Peer.Fail(message.Moving)
	}
}
