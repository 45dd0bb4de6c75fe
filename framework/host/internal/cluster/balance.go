package cluster

import (
	"slices"
	"sync"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/mesh"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/registry"
)

// recentRooms counts the rooms that this host has sent to each other since the last survey.
type recentRooms struct {
	mu    sync.Mutex
	rooms map[int64]int
}

func (p *recentRooms) reset() {
	p.mu.Lock()
	defer p.mu.Unlock()
	clear(p.rooms)
}

// leastLoaded returns the link to the one of hosts that should run a new room, or nil.
func (t *term) leastLoaded(hosts []registry.Host, except []int64) *mesh.Link {
	p := &t.recentRooms
	p.mu.Lock()
	defer p.mu.Unlock()
	var best *registry.Host
	share := func(h *registry.Host) float64 { return float64(h.Rooms+p.rooms[h.ID]) / float64(h.MaxRooms) }
	for i := range hosts {
		if h := &hosts[i]; h.HasSpace() && !slices.Contains(except, h.ID) && (best == nil || share(h) < share(best)) {
			best = h
		}
	}
	if best == nil {
		return nil
	}
	if p.rooms == nil {
		p.rooms = map[int64]int{}
	}
	p.rooms[best.ID]++
	return t.mesh.Link(best.ID)
}

// hostsWith returns the hosts that have a game loaded, and accept new rooms of it.
func (t *term) hostsWith(game message.Game) []registry.Host {
	return t.mesh.ResponsiveHosts(func(h *registry.Host) bool { return h.Accepts(game) && h.Has(game) })
}

// preloadEverywhere asks the hosts that could load a game to do so, for later rooms. It does
// not wait for them.
func (t *term) preloadEverywhere(game message.Game) {
	for _, h := range t.mesh.ResponsiveHosts(func(h *registry.Host) bool { return h.Accepts(game) && !h.Has(game) }) {
		if l := t.mesh.Link(h.ID); l != nil {
			l.Send(&mesh.Envelope{Preload: &mesh.Preload{Game: game}})
		}
	}
}

// roomBalancer is the lobby.Rooms of a cluster. It starts each room on the least loaded host.
type roomBalancer struct{ *term }

func (s roomBalancer) Check() *framework.Refusal {
	refusal := s.Rooms.Check()
	hasSpace := func(h registry.Host) bool { return h.ID != s.mesh.ID() && h.HasSpace() }
	if refusal != message.Stopping && slices.ContainsFunc(s.mesh.Hosts(), hasSpace) {
		return nil
	}
	return refusal
}

// Start leaves it to the host that is tried last to refuse the players if it has no space.
func (s roomBalancer) Start(a message.Assignment) *framework.Refusal {
	s.codes.markStarting(a.Code)
	for i := range a.Players {
		s.codes.markStarting(a.Players[i].Party)
	}
	s.preloadEverywhere(a.Game)
	l := s.leastLoaded(s.hostsWith(a.Game), nil)
	if l == nil {
		l = s.mesh.Link(s.mesh.ID())
	}
	if l == nil {
		return message.Stopping
	}
	sendAssignment(l, a, nil)
	return nil
}

func sendAssignment(l *mesh.Link, a message.Assignment, tried []int64) {
	start := &mesh.Start{Tried: tried}
	for _, t := range a.Players {
		start.Players = append(start.Players, transferTicket(t))
	}
	for _, t := range a.Spectators {
		start.Spectators = append(start.Spectators, transferTicket(t))
	}
	a.Players, a.Spectators = nil, nil
	start.Assignment = a
	l.Send(&mesh.Envelope{Start: start})
}

// startRoom lists the room before the next message is read.
func (t *term) startRoom(start *mesh.Start) {
	a := start.Assignment
	for i := range start.Players {
		a.Players = append(a.Players, t.receiveTicket(&start.Players[i], a.Game))
	}
	for i := range start.Spectators {
		a.Spectators = append(a.Spectators, t.receiveTicket(&start.Spectators[i], a.Game))
	}
	refusal := t.Rooms.Start(a)
	if refusal == nil {
		return
	}
	tried := append(slices.Clip(start.Tried), t.mesh.ID())
	if l := t.leastLoaded(t.hostsWith(a.Game), tried); l != nil {
		sendAssignment(l, a, tried)
		return
	}
	for _, ticket := range slices.Concat(a.Players, a.Spectators) {
		ticket.Peer.Fail(refusal)
	}
}
