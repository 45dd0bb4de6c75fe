package router

import (
	"context"
	"maps"
	"slices"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/protocol"
)

// Admission is host.Request.
type Admission struct {
	protocol.Join
	User, Name string
	Room       *message.RoomInfo
	Again      bool
	Party      []string

	Queue   string
	Rating  int32
	Reclaim bool
}

// resolveRoom fills in the room that a request names. It turns JoinAgain into JoinCreate or
// JoinCode, so that playing again cannot bypass the hook's rules for those.
func (r *Router) resolveRoom(a *Admission) *framework.Refusal {
	if a.Mode == protocol.JoinAgain {
		if ended, ok := r.FindRematch(a.Code); ok {
			a.Mode, a.GameID, a.Version, a.Params = protocol.JoinCreate, ended.Game.ID, ended.Game.Version, maps.Clone(ended.Params)
			return nil
		}
		a.Mode = protocol.JoinCode
	}
	if a.Mode != protocol.JoinCode && a.Mode != protocol.JoinWatch {
		return nil
	}
	// A private room only ever moves from the lobby to the directory.
	info, found := r.Describe(a.Code)
	if room := r.findRunningRoom(a.Join); !found && room != nil {
		info, found = room.Describe()
	}
	switch {
	case !found:
		return message.NoRoom
	case info.Err != nil && r.Admit != nil:
		return message.NotBackYet // and its params are not known
	}
	a.GameID, a.Version, a.Room = info.Game.ID, info.Game.Version, &info
	return nil
}

// admit calls the Admit hook, and copies its decisions to t.
func (r *Router) admit(ctx context.Context, t *message.Ticket, a *Admission) *framework.Refusal {
	mode := a.Mode
	a.User, a.Name = t.User, t.Name
	if r.Admit != nil {
		if refusal := r.Admit(ctx, a); refusal != nil {
			return refusal
		}
	}
	t.Private, t.Reclaim = a.Private, a.Reclaim && t.User != "" && mode != protocol.JoinWatch
	if mode != protocol.JoinQueue {
		return nil
	}
	if a.Queue == "" && a.Join.Queue != "" {
		return message.Refuse(protocol.CodeDenied, "this server lets no player choose the queue %.64q", a.Join.Queue)
	}
	t.Queue, t.Rating = a.Queue, a.Rating
	return nil
}

// Enqueue calls the Admit hook for each player of a party, and then sends them all to one queue.
func (r *Router) Enqueue(ctx context.Context, party message.Party, queue string) *framework.Refusal {
	users := make([]string, len(party.Tickets))
	for i := range party.Tickets {
		users[i] = party.Tickets[i].User
	}
	for i := range party.Tickets {
		t := &party.Tickets[i]
		join := protocol.Join{GameID: party.Game.ID, Version: party.Game.Version, Private: slices.Clone(t.RawPrivate), Queue: queue}
		if refusal := r.admit(ctx, t, &Admission{Join: join, Party: slices.Clone(users)}); refusal != nil {
			return message.Refuse(refusal.Code, "%s: %s", message.NewPlayer(framework.PlayerID(i+1), t.Name).Name, refusal.Text)
		}
		if t.Queue != party.Tickets[0].Queue {
			return message.Refuse(protocol.CodeDenied, "the players of the party belong in different queues")
		}
	}
	lease, served := r.Catalog.Lease(party.Game)
	if !served {
		return message.Retired
	}
	defer lease.Release()
	if refusal := r.checkQueue(party.Tickets[0].Queue, lease.Game()); refusal != nil {
		return refusal
	}
	return r.EnqueueParty(party)
}
