package lobby

import (
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/directory"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/protocol"
)

// privateRoom is a private room that has not begun.
type privateRoom struct {
	waitlist
	game     message.Game
	code     string
	params   map[string]string
	expected int // players with whom it begins, if it is playing again; else 0

	players    []*member // oldest first
	spectators []*member
	away       int // disconnected players, for whom it stays open

	entry   *entry // while it is in a queue, as a party
	changes int    // counts changes to its players or its queue, to detect a stale Enqueue
}

func (g *privateRoom) open(first message.Ticket) {
	g.lobby.private[g.code] = g
	g.addPlayer(&member{Ticket: first, game: g.game, joinedAt: time.Now()})
}

func (g *privateRoom) addPlayer(m *member) {
	g.leaveQueue()
	// A player who returns goes back to where she stood.
	place := len(g.players)
	for place > 0 && g.players[place-1].joinedAt.After(m.joinedAt) {
		place--
	}
	g.players = slices.Insert(g.players, place, m)
	m.room = g
	g.lobby.waiting++
	g.lobby.register(m)
	if len(g.players) == g.lease.Game().MaxPlayers || len(g.players) == g.expected && g.canBegin() {
		g.begin()
	} else if !g.updateAll() {
		g.sendStatus(m, g.status())
	}
}

func (g *privateRoom) addSpectator(m *member) {
	if len(g.spectators) >= g.lobby.cfg.Spectators {
		m.Peer.Fail(message.RoomFull)
		return
	}
	g.spectators = append(g.spectators, m)
	m.room = g
	g.lobby.register(m)
	g.sendStatus(m, g.status())
}

func (g *privateRoom) remove(m *member) {
	if i := slices.Index(g.spectators, m); i >= 0 {
		g.spectators = slices.Delete(g.spectators, i, i+1)
		return
	}
	g.leaveQueue()
	i := slices.Index(g.players, m)
	g.players = slices.Delete(g.players, i, i+1)
	g.lobby.waiting--
	if !g.closeIfEmpty() {
		g.updateAll()
	}
}

func (g *privateRoom) closeIfEmpty() bool {
	if len(g.players) == 0 && g.away == 0 && !g.closed {
		g.close(message.Refuse(protocol.CodeNoRoom, "everyone has left the room"))
		if l := g.lobby; l.cfg.OnEmpty != nil && l.rematches[g.code] == nil {
			l.cfg.OnEmpty(g.code)
		}
	}
	return g.closed
}

func (g *privateRoom) isOwner(m *member) bool {
	return len(g.players) > 0 && g.players[0] == m
}

func (g *privateRoom) canBegin() bool {
	game := g.lease.Game()
	return game.NewBot != nil || len(g.players) >= game.MinPlayers
}

// updateAll sends everyone the status, and reports false if it has postponed that.
func (g *privateRoom) updateAll() bool {
	return g.throttleUpdate(len(g.players)+len(g.spectators), g.updateAllNow)
}

func (g *privateRoom) updateAllNow() {
	status := g.status()
	for _, m := range slices.Concat(g.players, g.spectators) {
		g.sendStatus(m, status)
	}
}

func (g *privateRoom) sendStatus(m *member, status protocol.Waiting) {
	status.Owner, status.Token = g.isOwner(m), m.Token
	m.Peer.Wait(status)
}

func (g *privateRoom) status() protocol.Waiting {
	status := protocol.Waiting{
		GameID: g.game.ID, Version: g.game.Version, Code: g.code,
		Taken: uint32(len(g.players)), Seats: uint32(g.lease.Game().MaxPlayers),
	}
	for i, m := range g.players {
		status.Names = append(status.Names, message.NewPlayer(framework.PlayerID(i+1), m.Name).Name)
	}
	if g.entry != nil {
		status.Queue, status.StartsInMs = g.entry.queue.key.name, g.entry.countdown()
	}
	return status
}

func (g *privateRoom) describe() message.RoomInfo {
	info := message.RoomInfo{
		Code: g.code, Game: g.game, ContentHash: g.lease.Game().ContentHash, Stage: message.Gathering, Params: g.params,
		Spectators: len(g.spectators),
	}
	if g.entry != nil {
		info.Queue = g.entry.queue.key.name
	} else {
		info.FreeSeats = g.lease.Game().MaxPlayers - len(g.players)
	}
	for i, m := range g.players {
		player := message.NewPlayer(framework.PlayerID(i+1), m.Name)
		info.Seats = append(info.Seats, message.Seat{Player: player, User: m.User, Presence: framework.Joined, Connected: true})
	}
	return info
}

func (g *privateRoom) begin() {
	g.leaveQueue()
	refusal := g.lobby.cfg.Rooms.Start(message.Assignment{
		Game: g.game, Code: g.code, Params: g.params, Players: tickets(g.players), Spectators: tickets(g.spectators),
	})
	if refusal == nil {
		g.lobby.dropRematch(g.code)
	}
	g.close(refusal)
}

func tickets(members []*member) []message.Ticket {
	all := make([]message.Ticket, len(members))
	for i, m := range members {
		all[i] = m.Ticket
	}
	return all
}

// close ends the private room. Unless why is nil, its members are refused with it.
func (g *privateRoom) close(why *framework.Refusal) {
	l := g.lobby
	g.leaveQueue()
	for _, m := range slices.Concat(g.players, g.spectators) {
		l.unregister(m)
		if why != nil {
			m.Peer.Fail(why)
		}
	}
	delete(l.private, g.code)
	l.cfg.Directory.Codes.Remove(g.code, directory.Listing{Game: g.game}) // unless the room has taken it over
	l.waiting -= len(g.players)
	g.players, g.spectators = nil, nil
	g.end()
}
