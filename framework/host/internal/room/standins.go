package room

import (
	"slices"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
)

func (s *seat) hasStandIn() bool { return s.presence == framework.TakenOver && !s.IsAI }

// sendStandIns sends the list of seats that bots are playing. Everyone gets it if it has changed or
// someone has returned. Otherwise only newcomer, who may be nil, gets it, unless it is empty.
func (r *room) sendStandIns(newcomer message.Peer, returned framework.PlayerID) {
	if r.over() {
		return
	}
	update := &framework.StandIns{Returned: returned}
	for _, s := range r.seats {
		if s.hasStandIn() {
			update.Players = append(update.Players, s.ID)
		}
	}
	d := &framework.Delivery{Kind: framework.DeliveryStandIns, StandIns: update}
	switch {
	case returned != 0 || !slices.Equal(update.Players, r.standIns):
		r.standIns = update.Players
		r.deliverToAll(r.spectators, d)
		for _, s := range r.seats {
			if s.peer != nil {
				r.deliver(s.peer, d)
			}
		}
	case newcomer != nil && len(update.Players) > 0:
		r.deliver(newcomer, d)
	}
}

// sendStandInsAfter is for a step that has been sent. A return is left to resume.
func (r *room) sendStandInsAfter(step *framework.Step) {
	switch in := &step.Input; {
	case in.Kind == framework.InputPresence && in.Presence == framework.Returned:
	case in.Kind == framework.InputPresence && in.Presence == framework.Joined && r.seatOf[in.Player] != nil:
		r.sendStandIns(r.seatOf[in.Player].peer, 0)
	case in.Kind == framework.InputPresence || len(step.Dismissed) > 0:
		r.sendStandIns(nil, 0)
	}
}
