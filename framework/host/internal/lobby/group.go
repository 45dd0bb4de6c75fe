package lobby

import (
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/catalog"
	"github.com/minigame/minigame/framework/host/internal/directory"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/protocol"
)

const (
	// In a group of more than this many, everyone is told of changes only once in
	// each tellEvery. Filling it would otherwise take the square of its size.
	smallGroup = 16
	tellEvery  = 250 * time.Millisecond
)

// group is the people who wait for one match: a queue, or a private room. All of
// it is under the lobby's lock.
type group struct {
	lobby  *Lobby
	game   message.Game
	lease  catalog.Lease
	code   string // empty for a queue
	params map[string]string

	players    []*member // oldest first
	spectators []*member
	away       int // players for whom a private room stays open
	dissolved  bool

	botTimer  *time.Timer
	tellTimer *time.Timer // while a change is yet to be told
}

func (g *group) addPlayer(m *member) {
	// A player who returns goes back to where she stood.
	place := len(g.players)
	for place > 0 && g.players[place-1].since.After(m.since) {
		place--
	}
	g.players = slices.Insert(g.players, place, m)
	m.group = g
	g.lobby.waiting++
	g.lobby.list(m)
	if !g.beginIfReady() && !g.tellAll() {
		g.tell(m, g.status())
	}
}

func (g *group) addSpectator(m *member) {
	if len(g.spectators) >= g.lobby.cfg.Spectators {
		m.Peer.Fail(message.RoomFull)
		return
	}
	g.spectators = append(g.spectators, m)
	m.group = g
	g.lobby.list(m)
	g.tell(m, g.status())
}

func (g *group) remove(m *member) {
	if i := slices.Index(g.spectators, m); i >= 0 {
		g.spectators = slices.Delete(g.spectators, i, i+1)
		return
	}
	i := slices.Index(g.players, m)
	g.players = slices.Delete(g.players, i, i+1)
	g.lobby.waiting--
	if !g.dissolveIfEmpty() && !g.beginIfReady() {
		g.tellAll()
	}
}

func (g *group) dissolveIfEmpty() bool {
	if len(g.players) == 0 && g.away == 0 && !g.dissolved {
		g.dissolve(message.Refuse(protocol.CodeNoRoom, "everyone has left the room"))
	}
	return g.dissolved
}

func (g *group) isOwner(m *member) bool {
	return g.code != "" && len(g.players) > 0 && g.players[0] == m
}

func (g *group) canBegin() bool {
	game := g.lease.Game()
	return game.NewBot != nil || len(g.players) >= game.MinPlayers
}

// beginIfReady begins the match if it is due, and otherwise sets a queue's wait
// for bots.
func (g *group) beginIfReady() bool {
	ready := len(g.players) == g.lease.Game().MaxPlayers
	if g.code == "" && !ready {
		switch wait := g.lobby.cfg.BotWait - time.Since(g.players[0].since); {
		case wait <= 0:
			ready = g.canBegin()
		case g.botTimer == nil:
			g.botTimer = g.after(wait, func() { g.beginIfReady() })
		default:
			g.botTimer.Reset(wait)
		}
	}
	if ready {
		g.begin()
	}
	return ready
}

// after runs f under the lobby's lock, if the group is still there by then.
func (g *group) after(d time.Duration, f func()) *time.Timer {
	return time.AfterFunc(d, func() {
		g.lobby.mu.Lock()
		defer g.lobby.mu.Unlock()
		if !g.dissolved {
			f()
		}
	})
}

// tellAll reports false if it has put the telling off.
func (g *group) tellAll() bool {
	if len(g.players)+len(g.spectators) <= smallGroup {
		g.tellAllNow()
		return true
	}
	if g.tellTimer == nil {
		g.tellTimer = g.after(tellEvery, func() {
			g.tellTimer = nil
			g.tellAllNow()
		})
	}
	return false
}

func (g *group) tellAllNow() {
	status := g.status()
	for _, m := range slices.Concat(g.players, g.spectators) {
		g.tell(m, status)
	}
}

func (g *group) tell(m *member, status protocol.Waiting) {
	status.Owner, status.Token = g.isOwner(m), m.Token
	m.Peer.Wait(status)
}

func (g *group) status() protocol.Waiting {
	status := protocol.Waiting{
		GameID: g.game.ID, Version: g.game.Version, Code: g.code,
		Taken: uint32(len(g.players)), Seats: uint32(g.lease.Game().MaxPlayers),
	}
	if g.code != "" {
		for i, m := range g.players {
			status.Names = append(status.Names, message.NewPlayer(framework.PlayerID(i+1), m.Name).Name)
		}
	}
	return status
}

func (g *group) begin() {
	g.dissolve(g.lobby.cfg.Rooms.Start(message.Assignment{
		Game: g.game, Code: g.code, Params: g.params, Players: tickets(g.players), Spectators: tickets(g.spectators),
	}))
}

func tickets(members []*member) []message.Ticket {
	all := make([]message.Ticket, len(members))
	for i, m := range members {
		all[i] = m.Ticket
	}
	return all
}

// dissolve ends the group and, unless why is nil, the requests in it.
func (g *group) dissolve(why *framework.Refusal) {
	l := g.lobby
	for _, m := range slices.Concat(g.players, g.spectators) {
		l.unlist(m)
		if why != nil {
			m.Peer.Fail(why)
		}
	}
	for _, timer := range []*time.Timer{g.botTimer, g.tellTimer} {
		if timer != nil {
			timer.Stop()
		}
	}
	if g.code == "" {
		delete(l.queues, g.game)
	} else {
		delete(l.private, g.code)
		l.cfg.Directory.Codes.Remove(g.code, directory.Listing{Game: g.game}) // unless the room has taken it over
	}
	l.waiting -= len(g.players)
	g.players, g.spectators, g.dissolved = nil, nil, true
	g.lease.Release()
}
