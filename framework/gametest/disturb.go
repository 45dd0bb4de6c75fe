package gametest

import (
	"slices"

	"github.com/minigame/minigame/framework"
)

func (t *table) disturb(d disturbance) error {
	m := t.referee.match()
	players := m.Players()
	p := players[d.seat%len(players)]
	switch d.kind {
	case authorSignal:
		return t.apply(framework.Input[framework.Message]{Kind: framework.InputSignal, Signal: d.message})
	case junkCommand, authorCommand:
		return t.apply(commandOf(p, d.message))
	case freshBot:
		return t.replaceBot(p.ID)
	case dropOrReturn, takeOver, leave:
		return t.changePresence(p, d.kind)
	case joinLate:
		in := presenceOf(0, framework.Joined)
		in.Seat = newSeat(len(players), false)
		in.Seat.Private = p.Private
		return t.apply(in)
	case timeJump:
		return t.advance(m.Now() + d.pause)
	case abort:
		return t.apply(framework.Input[framework.Message]{Kind: framework.InputEnd, Cause: "by gametest"})
	}
	if len(t.commands) == 0 {
		return nil
	}
	return t.apply(commandOf(p, t.strayCommand(p.ID, d)))
}

// changePresence keeps to the changes that a host makes.
func (t *table) changePresence(p framework.Member, kind disturbanceKind) error {
	away := p.Presence == framework.Dropped || p.Presence == framework.TakenOver
	var changes []framework.Presence
	switch {
	case p.IsAI:
	case kind == leave:
		changes = []framework.Presence{framework.Left}
	case kind == dropOrReturn && away:
		changes = []framework.Presence{framework.Returned}
	case kind == dropOrReturn:
		changes = []framework.Presence{framework.Dropped}
	case p.Presence == framework.Dropped || p.Presence == framework.Left:
		changes = []framework.Presence{framework.TakenOver}
	case !away:
		changes = []framework.Presence{framework.Dropped, framework.TakenOver}
	}
	for _, change := range changes {
		if err := t.apply(presenceOf(p.ID, change)); err != nil {
			return err
		}
	}
	return nil
}

// strayCommand makes one of the bots' commands into one that a seat should not send.
func (t *table) strayCommand(id framework.PlayerID, d disturbance) framework.Message {
	latest := t.commands[len(t.commands)-1].Command
	switch d.kind {
	case lateCommand:
		return t.commands[len(t.commands)-1-d.pick%len(t.commands)].Command
	case alterCommand:
		latest.Payload = append(slices.Clone(latest.Payload), d.value)
		if at := d.pick % len(latest.Payload); at < len(latest.Payload)-1 {
			latest.Payload[at] = d.value
			latest.Payload = latest.Payload[:len(latest.Payload)-1]
		}
		return latest
	}
	for _, in := range slices.Backward(t.commands) {
		if (in.Player == id) == (d.kind == repeatCommand) {
			return in.Command
		}
	}
	return latest
}
