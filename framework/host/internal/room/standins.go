package room

import (
	"slices"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
)

func (s *seat) hasStandIn() bool { return s.presence == framework.TakenOver && !s.IsAI }

// tellStandIns tells everyone for whom bots are playing if that has changed, or someone has
// returned. Otherwise it tells only a newcomer, if there is one, and only of any.
func (r *room) tellStandIns(newcomer message.Peer, returned framework.PlayerID) {
	if r.over() {
		return
	}
	news := &framework.StandIns{Returned: returned}
	for _, s := range r.seats {
		if s.hasStandIn() {
			news.Players = append(news.Players, s.ID)
		}
	}
	d := &framework.Delivery{Kind: framework.DeliveryStandIns, StandIns: news}
	switch {
	case returned != 0 || !slices.Equal(news.Players, r.standIns):
		r.standIns = news.Players
		r.deliverToAll(r.spectators, d)
		for _, s := range r.seats {
			if s.peer != nil {
				r.deliver(s.peer, d)
			}
		}
	case newcomer != nil && len(news.Players) > 0:
		r.deliver(newcomer, d)
	}
}

// tellStandInsAfter is for a step that has been sent. A return is left to resume.
func (r *room) tellStandInsAfter(step *framework.Step) {
	switch in := &step.Input; {
	case in.Kind == framework.InputPresence && in.Presence == framework.Returned:
	case in.Kind == framework.InputPresence && in.Presence == framework.Joined && r.seatOf[in.Player] != nil:
		r.tellStandIns(r.seatOf[in.Player].peer, 0)
	case in.Kind == framework.InputPresence || len(step.Dismissed) > 0:
		r.tellStandIns(nil, 0)
	}
}
