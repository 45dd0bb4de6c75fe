package gateway

import (
	"context"
	"errors"
	"slices"

	"github.com/minigame/minigame/framework/host/internal/mesh"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/registry"
	"github.com/minigame/minigame/protocol"
)

// placeJoin places a request on the host that has its lobby or its room.
func (r *relay) placeJoin(ctx context.Context, m *mesh.Mesh, p mesh.Placement) error {
	join := &p.Join
	if join.Mode == protocol.JoinQueue || join.Mode == protocol.JoinCreate {
		return r.placeInLobby(ctx, m, message.Game{ID: join.GameID, Version: join.Version}, p)
	}
	code, roomID, err := m.FindCode(ctx, join.Code)
	switch {
	case err != nil:
		return err
	case code.Round != 0:
		p.Code = code
		return r.placeInLobby(ctx, m, code.Game, p)
	case roomID == "" && join.Mode == protocol.JoinWatch:
		roomID = join.Code
	}
	return r.placeInRoom(ctx, m, roomID, p)
}

func (r *relay) placeInRoom(ctx context.Context, m *mesh.Mesh, id string, p mesh.Placement) error {
	holder, err := m.LinkToRoom(ctx, id)
	switch {
	case errors.Is(err, message.ErrNoRoom) && p.Goal == mesh.GoalResume:
		return message.NoSeat
	case errors.Is(err, message.ErrNoRoom):
		return message.NoRoom
	case err != nil:
		return err
	}
	p.RoomID = id
	return r.sendPlacement(m, holder, p)
}

func (r *relay) placeInLobby(ctx context.Context, m *mesh.Mesh, game message.Game, p mesh.Placement) error {
	holder, err := lobbyOwner(ctx, m, game)
	if err != nil {
		return err
	}
	p.OwnsLobby = holder != nil
	if holder == nil {
		if holder, p.Last, err = chooseLobbyHost(ctx, m, game); err != nil {
			return err
		}
	}
	return r.sendPlacement(m, holder, p)
}

// lobbyOwner returns nil if the lobby has no owner, and errAgain if that cannot be reached.
func lobbyOwner(ctx context.Context, m *mesh.Mesh, game message.Game) (*mesh.Link, error) {
	owner, err := m.LobbyOwner(ctx, game)
	if err != nil || owner == 0 {
		return nil, err
	}
	if l := m.Link(owner); l != nil && l.Responsive() {
		return l, nil
	}
	return nil, errAgain
}

// chooseLobbyHost returns the host that should own a game's lobby. If none accepts the game, it
// sets last, and returns a host that can give the right refusal, or find the seat that the
// ticket reclaims.
func chooseLobbyHost(ctx context.Context, m *mesh.Mesh, game message.Game) (_ *mesh.Link, last bool, _ error) {
	if err := m.Refresh(ctx); err != nil {
		return nil, false, err
	}
	hosts := m.HostsAccepting(game)
	last = len(hosts) == 0
	if last {
		if slices.ContainsFunc(m.Hosts(), func(h registry.Host) bool { return h.Accepts(game) }) {
			return nil, false, errAgain
		}
		hosts = fallbackHosts(m, game)
	}
	if len(hosts) == 0 {
		return nil, false, refusalUnreachable
	}
	if l := m.Link(mesh.Choose(hosts, game.ID)); l != nil {
		return l, last, nil
	}
	return nil, false, errAgain
}

// fallbackHosts returns the hosts to ask when none accepts a game. It prefers those that have
// the game and are draining, whose refusal says to try again.
func fallbackHosts(m *mesh.Mesh, game message.Game) []registry.Host {
	var having, others []registry.Host
	for _, h := range m.Hosts() {
		switch {
		case h.Gateway || m.Link(h.ID) == nil:
		case slices.Contains(h.Games, game):
			having = append(having, h)
		default:
			others = append(others, h)
		}
	}
	if len(having) > 0 {
		return having
	}
	return others
}
