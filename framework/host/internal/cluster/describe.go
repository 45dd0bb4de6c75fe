package cluster

import (
	"context"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/mesh"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/registry"
)

// Describe returns a running room, wherever it is.
func (n *Node) Describe(id string) (message.RoomInfo, bool) {
	t := n.term.Load()
	if info, ok := t.Describe(id); ok {
		return info, true
	}
	ctx, cancel := context.WithTimeout(n.ctx, optionalTimeout)
	defer cancel()
	switch r, err := t.mesh.Describe(ctx, id); {
	case err == nil && r.ID != "":
		return t.describeOnHost(&r)
	case err != nil && id != "":
		for _, a := range t.describeOnAll(mesh.Description{RoomID: id}) {
			if len(a.Rooms) > 0 {
				return a.Rooms[0].Unpack(), true
			}
		}
	}
	return message.RoomInfo{}, false
}

// describeOnAll returns the answers of the hosts that give one in time.
func (t *term) describeOnAll(d mesh.Description) map[int64]*mesh.Answer {
	ctx, cancel := context.WithTimeout(t.mesh.Context(), optionalTimeout)
	defer cancel()
	answers, _ := mesh.CallAll(ctx, t.mesh.ResponsiveLinks(), &mesh.Envelope{Describe: &d})
	return answers
}

// describeOnHost describes a room that the database has as running. If its host does not answer,
// the room counts as being restored.
func (t *term) describeOnHost(r *registry.Room) (message.RoomInfo, bool) {
	if l := t.mesh.Link(r.Host); l != nil && l.Responsive() {
		ctx, cancel := context.WithTimeout(t.mesh.Context(), optionalTimeout)
		defer cancel()
		switch a, err := mesh.Call(ctx, l, &mesh.Envelope{Describe: &mesh.Description{RoomID: r.ID}}); {
		case err != nil || a.Again:
		case len(a.Rooms) == 0:
			return message.RoomInfo{}, false
		default:
			return a.Rooms[0].Unpack(), true
		}
	}
	notes := &r.Notes
	info := message.RoomInfo{ID: r.ID, Code: notes.Code, Queue: notes.Queue, Game: r.Game, Lasting: notes.Lasting, Stage: message.Restoring}
	for _, s := range notes.Seats {
		info.Seats = append(info.Seats, message.Seat{Player: message.NewPlayer(s.ID, s.Name), User: s.User, Presence: framework.Dropped})
	}
	return info, true
}

// DescribeAll returns the rooms of every host, and those that have none.
func (n *Node) DescribeAll() (all []message.RoomInfo) {
	t := n.term.Load()
	answers := t.describeOnAll(mesh.Description{})
	var ids []string
	seen := map[string]bool{}
	for _, a := range answers {
		for _, r := range a.Rooms {
			if id := r.Info.ID; id == "" || !seen[id] { // one that is moving may be on two hosts
				all, ids, seen[id] = append(all, r.Unpack()), append(ids, id), true
			}
		}
	}
	ctx, cancel := context.WithTimeout(n.ctx, optionalTimeout)
	defer cancel()
	rest, _ := t.mesh.DescribeAll(ctx, ids) // a list without them is the best that there is
	for i := range rest {
		if answers[rest[i].Host] == nil {
			rest[i].Host = 0
		}
		if info, ok := t.describeOnHost(&rest[i]); ok {
			all = append(all, info)
		}
	}
	return all
}

// SeatsOf returns a user's seats on every host. Without the database they are in no order.
func (n *Node) SeatsOf(user string) (seats []message.RoomSeat) {
	t := n.term.Load()
	ctx, cancel := context.WithTimeout(n.ctx, optionalTimeout)
	defer cancel()
	rooms, err := t.mesh.RoomsOfUser(ctx, user, false)
	if err != nil && user != "" {
		for _, a := range t.describeOnAll(mesh.Description{User: user}) {
			seats = append(seats, a.RoomSeats...)
		}
	}
	for _, r := range rooms {
		info, _ := n.Describe(r.ID)
		for _, s := range info.Seats {
			if s.User == user && !s.Left {
				seats = append(seats, message.RoomSeat{RoomID: r.ID, Seat: s})
			}
		}
	}
	return seats
}

func (t *term) serveDescription(d *mesh.Description) *mesh.Answer {
	var a mesh.Answer
	if roomID := d.RoomID; d.User != "" {
		a.RoomSeats = t.SeatsOf(d.User)
	} else if roomID == "" {
		for _, info := range t.DescribeAll() {
			a.Rooms = append(a.Rooms, mesh.PackRoom(info))
		}
	} else if info, ok := t.Describe(roomID); ok {
		a.Rooms = []mesh.RoomInfo{mesh.PackRoom(info)}
	} else {
		a.Again = !t.hasRoom(roomID)
	}
	return &a
}
