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

// The opcodes under which a game in Unity's loader gets views and refusals.
const (
	opView    = 32
	opRefusal = 33
)

// maxAim bounds the point of a cast. A pointer may be well outside the walls.
const maxAim = 1000

// spectatorInterval is how often spectators, who cannot ask, are sent the world.
const spectatorInterval = time.Second

// CommandKind is what a player does, and the opcode of the command.
type CommandKind uint16

// The kinds of command.
const (
	CommandMove   CommandKind = opMove   // walk along Vector, or stop if it is zero
	CommandCast   CommandKind = opCast   // cast Slot at the point Vector
	CommandFollow CommandKind = opFollow // ask for the world and its events
)

// Command is what a player sends. Fields that do not belong to its Kind are zero.
type Command struct {
	_      struct{}
	Kind   CommandKind
	Slot   uint8     // from 1
	Vector geom.Vec3 // on the ground
}

func (c Command) message() framework.Message {
	w := protocol.NewWriter(make([]byte, 0, 9))
	if c.Kind == opCast {
		w.Uint8(c.Slot)
	}
	if c.Kind != opFollow {
		writeFlat(w, c.Vector)
	}
	return framework.Message{Opcode: uint16(c.Kind), Payload: w.Bytes()}
}

func (rules) DecodeCommand(m framework.Message) (Command, error) {
	r := protocol.NewReader(m.Payload)
	c := Command{Kind: CommandKind(m.Opcode)}
	switch m.Opcode {
	case opMove:
		c.Vector = readFlat(r, 1)
	case opCast:
		c.Slot, c.Vector = r.Uint8(), readFlat(r, maxAim)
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

// EventKind is what happened, and the opcode of the event.
type EventKind uint16

// The kinds of event.
const (
	EventDeath  EventKind = opDeath  // Killer killed Victim
	EventWorld  EventKind = opWorld  // the whole world was sent to someone who follows it
	EventSkills EventKind = opEvents // Skills happened in the world
)

// Event is one thing that happened in the arena. Fields that do not belong to its Kind
// are zero.
type Event struct {
	_              struct{}
	Kind           EventKind
	Victim, Killer framework.PlayerID // Killer is 0 for nobody
	// Skills are the casts, hits and buffs of one step, and are valid until the
	// next. [State.PlayerOfActor] gives the player of an actor in them.
	Skills []behavior.Event

	payload []byte // the same for all who get it, so it is encoded once
	to      audience
}

func (rules) EncodeEvent(after State, e Event, v framework.Viewer) (framework.Message, bool) {
	return framework.Message{Opcode: uint16(e.Kind), Payload: e.payload}, e.to&after.playerByID(v.Player).audience() != 0
}

// emit adds an event. extended is s.payload with the event's bytes appended.
func (s *scratch) emit(to audience, e Event, extended []byte) {
	e.to, e.payload = to, extended[len(s.payload):]
	s.outgoing, s.payload = append(s.outgoing, e), extended
}

func (s *State) emitDeath(victim, killer *player) {
	var by framework.PlayerID
	if killer != nil {
		by = killer.id
	}
	w := protocol.NewWriter(s.payload)
	w.Varint32(int32(victim.id))
	w.Varint32(int32(by))
	s.emit(toEveryone, Event{Kind: EventDeath, Victim: victim.id, Killer: by}, w.Bytes())
}

func (s *State) emitWorld(to audience) {
	s.emit(to, Event{Kind: EventWorld}, s.world.AppendView(s.payload, behavior.ViewFilter{}))
}

// emitSkills sends this step's events to those who run a presentation world.
func (s *State) emitSkills() {
	if len(s.events) == 0 {
		return
	}
	to := toSpectators
	for i := range s.players {
		if p := &s.players[i]; p.follows {
			to |= p.audience()
		}
	}
	s.emit(to, Event{Kind: EventSkills, Skills: s.events}, behavior.AppendEvents(s.payload, s.events))
}
