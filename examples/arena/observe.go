package arena

import (
	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/framework"
)

// PlayerState is a copy of one player's state, for tools that watch a match.
type PlayerState struct {
	_              struct{}
	ID             framework.PlayerID
	Class          Class
	Team           int32 // 0 or 1
	Alive          bool
	Position       geom.Vec3
	Health, Energy float32
	Kills          uint32
}

// Player returns a player's state. It reports false for an id without a seat.
func (s State) Player(id framework.PlayerID) (PlayerState, bool) {
	return s.playerState(s.playerByID(id))
}

// PlayerOfActor is [State.Player] for the Source or the Target of a behavior.Event.
func (s State) PlayerOfActor(actor behavior.ActorID) (PlayerState, bool) {
	return s.playerState(s.playerOfActor(actor))
}

func (s *State) playerState(p *player) (PlayerState, bool) {
	if p == nil {
		return PlayerState{}, false
	}
	return PlayerState{
		ID: p.id, Class: p.class, Team: p.body.Team, Alive: !p.body.Dead, Position: p.body.Position,
		Health: p.health, Energy: s.world.Amount(p.body.ID, attrEnergy), Kills: p.kills,
	}, true
}
