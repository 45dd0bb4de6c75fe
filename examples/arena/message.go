package arena

import (
	"fmt"
	"time"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

// From a player.
const (
	opMove   = 1 // x and z of a direction
	opCast   = 2 // slot, and x and z of a point
	opFollow = 3 // asks for opWorld, and for opEvents from then on
)

// From the server.
const (
	opDeath  = 4 // victim and killer
	opWorld  = 5 // a behavior.World's view
	opEvents = 6 // a batch of behavior events
)

// maxAim bounds the point of a cast. A pointer may be well outside the walls.
const maxAim = 1000

// spectatorInterval is how often spectators, who cannot ask, are sent the world.
const spectatorInterval = time.Second

type command struct {
	opcode uint16
	slot   uint8
	vector geom.Vec3
}

func (c command) message() framework.Message {
	w := protocol.NewWriter(make([]byte, 0, 9))
	if c.opcode == opCast {
		w.Uint8(c.slot)
	}
	if c.opcode != opFollow {
		writeFlat(w, c.vector)
	}
	return framework.Message{Opcode: c.opcode, Payload: w.Bytes()}
}

func (rules) DecodeCommand(m framework.Message) (command, error) {
	r := protocol.NewReader(m.Payload)
	c := command{opcode: m.Opcode}
	switch m.Opcode {
	case opMove:
		c.vector = readFlat(r, 1)
	case opCast:
		c.slot, c.vector = r.Uint8(), readFlat(r, maxAim)
	case opFollow:
	default:
		r.Fail(fmt.Errorf("the commands are %d (move), %d (cast) and %d (follow)", opMove, opCast, opFollow))
	}
	return c, r.End()
}

// audience has a bit for each seat, and one for the spectators.
type audience uint16

const (
	toSpectators audience = 1 << maxPlayers
	toEveryone   audience = 2<<maxPlayers - 1
)

func (p *player) audience() audience {
	if p == nil {
		return toSpectators
	}
	return 1 << p.seat()
}

// notice is an event of the arena. Its bytes are the same for all who get it, so
// they are encoded once.
type notice struct {
	framework.Message
	to audience
}

func (rules) EncodeEvent(after State, n notice, v framework.Viewer) (framework.Message, bool) {
	return n.Message, n.to&after.seated(v.Player).audience() != 0
}

// tell adds a notice. extended is s.payload with the notice's bytes appended.
func (s *scratch) tell(to audience, opcode uint16, extended []byte) {
	s.notices = append(s.notices, notice{framework.Message{Opcode: opcode, Payload: extended[len(s.payload):]}, to})
	s.payload = extended
}

func (s *State) tellDeath(victim, killer *player) {
	var by framework.PlayerID
	if killer != nil {
		by = killer.id
	}
	w := protocol.NewWriter(s.payload)
	w.Varint32(int32(victim.id))
	w.Varint32(int32(by))
	s.tell(toEveryone, opDeath, w.Bytes())
}

func (s *State) tellWorld(to audience) {
	s.tell(to, opWorld, s.world.AppendView(s.payload, behavior.ViewFilter{}))
}

// tellEvents sends this step's events to those who run a presentation world.
func (s *State) tellEvents() {
	if len(s.events) == 0 {
		return
	}
	to := toSpectators
	for i := range s.players {
		if p := &s.players[i]; p.follows {
			to |= p.audience()
		}
	}
	s.tell(to, opEvents, behavior.AppendEvents(s.payload, s.events))
}
