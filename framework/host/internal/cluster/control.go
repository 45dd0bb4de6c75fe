package cluster

import (
	"context"
	"errors"
	"fmt"

	"github.com/minigame/minigame/framework/host/internal/link"
	"github.com/minigame/minigame/framework/host/internal/mesh"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/registry"
	"github.com/minigame/minigame/framework/host/internal/store"
)

var errRoomUnavailable = fmt.Errorf("%w: the room is waiting for a host, or for the database", message.ErrBusy)

// Order sends an order to a room on any host. If the room is moving, it waits for it.
func (n *Node) Order(ctx context.Context, roomID string, o message.Order) (message.Outcome, error) {
	findCtx, cancel := context.WithTimeout(ctx, n.cfg.Runner.Rooms.Silence)
	defer cancel()
	for again := true; again; again = mesh.Sleep(findCtx, retryPause) {
		if n.ctx.Err() != nil {
			return message.Outcome{}, fmt.Errorf("%w: %w", message.ErrNoRoom, message.ErrClosed)
		}
		l, err := n.term.Load().linkToRoom(findCtx, roomID, o.Kind == message.Abort)
		if errors.Is(err, message.ErrNoRoom) {
			return message.Outcome{}, fmt.Errorf("%w: %.64q", err, roomID)
		}
		switch a, err := mesh.Call(ctx, l, &mesh.Envelope{Order: &mesh.Order{RoomID: roomID, Order: o}}); {
		case errors.Is(err, link.ErrInterrupted) && o.Kind != message.Print:
			return message.Outcome{}, message.ErrUncertain
		case err == nil && !a.Again:
			return a.Outcome, a.Failure.Err()
		}
	}
	if ctx.Err() != nil {
		return message.Outcome{}, ctx.Err()
	}
	return message.Outcome{}, errRoomUnavailable
}

// linkToRoom needs no database for a room of this host. With adopt, it takes a room that no
// host would, so that such a room can be aborted.
func (t *term) linkToRoom(ctx context.Context, id string, adopt bool) (*mesh.Link, error) {
	if _, here := t.Directory.Rooms.Get(id); here && t.hasRoom(id) {
		return t.mesh.Link(t.mesh.ID()), nil
	}
	ctx, cancel := context.WithTimeout(ctx, t.node.opts.Lease)
	defer cancel()
	if adopt && !t.node.draining.Load() {
		if r, err := t.mesh.Describe(ctx, id); err == nil && r.ID != "" && r.Host == 0 && len(t.adopters(r.Game)) == 0 {
			t.orphans.mu.Lock()
			if !t.orphans.claiming[id] {
				t.claim([]string{id})
			}
			t.orphans.mu.Unlock()
		}
	}
	return t.mesh.LinkToRoom(ctx, id)
}

func (t *term) serveOrder(o *mesh.Order) *mesh.Answer {
	var a mesh.Answer
	err := message.ErrMoving
	held := t.withRoom(o.RoomID, func() { a.Outcome, err = t.Order(t.hookCtx, o.RoomID, o.Order) })
	switch {
	case errors.Is(err, store.ErrLost), err != nil && t.hookCtx.Err() != nil:
		err = message.ErrUncertain
	case errors.Is(err, message.ErrMoving), errors.Is(err, message.ErrNoRoom) && !held:
		a.Again = true
	}
	a.Failure = mesh.FailureOf(err)
	return &a
}

// StartRoom is host.Host.StartRoom. It picks the least loaded host that has the game.
func (n *Node) StartRoom(ctx context.Context, plan message.Plan) (message.RoomInfo, error) {
	t := n.term.Load()
	if n.ctx.Err() != nil {
		return message.RoomInfo{}, message.ErrClosed
	}
	if plan.WithCode {
		var err error
		if plan.Code, _, err = t.reserveCode(ctx, message.Rematch{Game: plan.Game}, false); err != nil {
			return message.RoomInfo{}, err
		}
	}
	if len(t.mesh.HostsAccepting(plan.Game)) == 0 {
		if err := t.mesh.Refresh(ctx); err != nil {
			return message.RoomInfo{}, err
		}
	}
	t.preloadEverywhere(plan.Game)
	var tried []int64
	failure := t.whyNoHost(plan.Game)
	next := func() *mesh.Link {
		if l := t.leastLoaded(t.hostsWith(plan.Game), tried); l != nil {
			return l
		}
		return t.leastLoaded(t.mesh.ResponsiveHosts(func(h *registry.Host) bool { return h.Accepts(plan.Game) }), tried)
	}
	for l := next(); l != nil; l = next() {
		a, err := mesh.Call(ctx, l, &mesh.Envelope{Invite: &mesh.Invitation{Plan: plan}})
		tried = append(tried, l.Host)
		switch {
		case errors.Is(err, link.ErrInterrupted):
			return message.RoomInfo{}, message.ErrUncertain
		case errors.Is(err, link.ErrClosed):
		case err != nil:
			return message.RoomInfo{}, err
		case len(a.Rooms) > 0:
			return a.Rooms[0].Unpack(), nil
		case !a.Again:
			return message.RoomInfo{}, a.Failure.Err()
		default:
			failure = a.Failure.Err()
		}
	}
	return message.RoomInfo{}, failure
}

func (t *term) whyNoHost(game message.Game) error {
	for _, h := range t.mesh.Hosts() {
		h.Draining = false
		if h.Accepts(game) && t.node.draining.Load() {
			return message.ErrClosed
		} else if h.Accepts(game) {
			return fmt.Errorf("%w: each host with the game is full, draining or out of reach", message.ErrBusy)
		}
	}
	return fmt.Errorf("%w: no host has version %d of %.128q", message.ErrUnknownGame, game.Version, game.ID)
}

func (t *term) serveStartRoom(plan message.Plan) *mesh.Answer {
	info, err := t.StartRoom(t.hookCtx, plan)
	switch {
	case err == nil:
		return &mesh.Answer{Rooms: []mesh.RoomInfo{mesh.PackRoom(info)}}
	case errors.Is(err, store.ErrLost):
		err = message.ErrUncertain
	}
	elsewhere := errors.Is(err, message.ErrClosed) || errors.Is(err, message.ErrBusy) || errors.Is(err, message.ErrUnknownGame)
	return &mesh.Answer{Failure: mesh.FailureOf(err), Again: elsewhere}
}
