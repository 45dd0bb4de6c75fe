package cluster

import (
	"context"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/directory"
	"github.com/minigame/minigame/framework/host/internal/mesh"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/registry"
)

// retryPause is the wait between questions to a room that is moving.
const retryPause = 50 * time.Millisecond

// FindSeat implements router.Cluster.
//
// A user must not get two seats. So a ticket with Reclaim first ends her earlier tickets here,
// and then sends every host a SeatQuery, which ends those that it holds. A ticket that has left
// this lobby for a room is ahead of the query on the same link, so the room's host knows of it.
func (t *term) FindSeat(ctx context.Context, ticket message.Ticket, game message.Game, forQueue bool) (bool, *framework.Refusal) {
	if ticket.User == "" || !ticket.Reclaim && !forQueue {
		return false, nil
	}
	if forQueue && ticket.Since.IsZero() {
		ticket.Since = time.Now() // so that a room whose seat has ended sends it back
	}
	g := ticket.Peer.(*remotePeer)
	if ticket.Reclaim {
		earlier := t.peers.addReclaimer(g, ticket.User, game)
		if waiter, ok := t.Lobby.Waiter(directory.Reservation{User: ticket.User, Game: game}).(*remotePeer); ok {
			earlier = append(earlier, waiter)
		}
		if ticket.OnlyIfFree && len(earlier) > 0 {
			return false, message.SeatTaken
		}
		replaceAll(earlier)
	}
	ctx, cancel := context.WithTimeout(ctx, t.roomConfig.Silence)
	defer cancel()
	query := mesh.SeatQuery{Ticket: mesh.Pack(message.Ticket{User: ticket.User, Reclaim: ticket.Reclaim, OnlyIfFree: ticket.OnlyIfFree}, g.gateway, g.number, g.hop), Game: game, From: t.mesh.ID()}
	for g.Active() {
		seat, l, refusal := t.askForSeat(ctx, query)
		request := message.Request{Kind: message.Claim, Seat: seat.Player, Ticket: ticket}
		if ticket.Reclaim {
			request.Kind = message.Reclaim
		}
		switch {
		case refusal == message.SeatTaken:
			return false, refusal
		case l != nil && (remoteRoom{l, seat.RoomID, game}).Request(request) == nil:
			return true, nil
		case l == nil && refusal == nil:
			return false, nil
		case !mesh.Sleep(ctx, retryPause):
			return false, message.NotBackYet
		}
	}
	return true, nil
}

// replaceAll ends tickets as if their connections had dropped, which keeps their private
// rooms open for the ticket that replaces them.
func replaceAll(earlier []*remotePeer) {
	for _, g := range earlier {
		g.Replace()
		g.depart(framework.Dropped)
	}
}

// askForSeat returns a seat and the link to its host. It refuses with message.Moving if
// there may be one that it has not found.
func (t *term) askForSeat(ctx context.Context, query mesh.SeatQuery) (_ mesh.UserSeat, _ *mesh.Link, _ *framework.Refusal) {
	rooms, err := t.mesh.RoomsOfUser(ctx, query.Ticket.User, !query.Ticket.Reclaim)
	rooms = slices.DeleteFunc(rooms, func(r registry.Room) bool { return r.Game != query.Game })
	if err != nil {
		return mesh.UserSeat{}, nil, message.Moving
	} else if len(rooms) == 0 && !query.Ticket.Reclaim {
		return mesh.UserSeat{}, nil, nil
	}
	for _, r := range rooms {
		query.Rooms = append(query.Rooms, r.ID)
	}
	links := t.mesh.Links()
	answers, err := mesh.CallAll(ctx, links, &mesh.Envelope{Seats: &query})
	var best mesh.UserSeat
	var holder *mesh.Link
	uncovered := slices.Clone(query.Rooms)
	// The database has her rooms in order, and one that it lacks is newer than those.
	order := func(s mesh.UserSeat) uint { return uint(slices.Index(query.Rooms, s.RoomID)) }
	for _, l := range links {
		a := answers[l.Host]
		if a == nil {
			continue
		} else if a.Refusal != nil {
			return mesh.UserSeat{}, nil, message.SeatTaken
		}
		uncovered = slices.DeleteFunc(uncovered, func(id string) bool { return slices.Contains(a.Settled, id) })
		for _, seat := range a.Seats {
			if holder == nil || order(seat) >= order(best) {
				best, holder = seat, l
			}
		}
	}
	if err != nil || len(uncovered) > 0 {
		return best, holder, message.Moving
	}
	return best, holder, nil
}

func (t *term) serveSeatQuery(query *mesh.SeatQuery) *mesh.Answer {
	asker := &query.Ticket
	of := directory.Reservation{User: asker.User, Game: query.Game}
	if asker.Reclaim {
		others := slices.DeleteFunc(t.peers.reclaimersOf(of), func(g *remotePeer) bool {
			// Spare the asking ticket. On its host, also spare those that are not on their way
			// to a room: they came after it.
			return g.gateway == asker.Gateway && g.number == asker.Number || query.From == t.mesh.ID() && g.hop == 0
		})
		elsewhere := query.From != t.mesh.ID()
		if asker.OnlyIfFree && (len(others) > 0 || elsewhere && t.Lobby.Waiter(of) != nil) {
			return &mesh.Answer{Refusal: message.SeatTaken}
		}
		replaceAll(others)
		if elsewhere {
			t.Lobby.EndWait(of)
		}
	}
	a := &mesh.Answer{Settled: slices.DeleteFunc(query.Rooms, func(id string) bool { return !t.hasRoom(id) })}
	add := func(room message.Room, player framework.PlayerID) {
		if info, running := room.Describe(); running {
			a.Seats = append(a.Seats, mesh.UserSeat{RoomID: info.ID, Player: player})
		}
	}
	if seat, kept := t.Directory.Reserved.Get(of); kept && !asker.Reclaim {
		add(seat.Room, seat.Player)
	}
	for _, seat := range t.Directory.Users.Get(of.User) {
		if asker.Reclaim && seat.Game == of.Game {
			add(seat.Room, seat.Player)
		}
	}
	// A room that is leaving has unlisted its users, and is still this host's for a moment.
	a.Settled = slices.DeleteFunc(a.Settled, func(id string) bool { return t.Rooms.IsLeaving(id) || !t.hasRoom(id) })
	return a
}
