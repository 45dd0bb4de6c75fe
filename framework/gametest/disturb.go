package gametest

import (
	"slices"

	"github.com/minigame/minigame/framework"
)

func (t *fakeHost) disturb(d disturbance) error {
	m := t.checked.match()
	switch d.kind {
	case authorSignal:
		return t.apply(framework.Input[framework.Message]{Kind: framework.InputSignal, Signal: d.message})
	case joinLate:
		return t.join(d.seat)
	case timeJump:
		return t.advance(m.Now() + d.pause)
	case slowServer:
		t.server.silentUntil = m.Now() + d.pause
		return nil
	case busyServer:
		t.server.busyUntil = m.Now() + d.pause
		return nil
	case drain:
		return t.apply(framework.Input[framework.Message]{Kind: framework.InputDrain, Remaining: d.pause})
	case abort:
		return t.apply(framework.Input[framework.Message]{Kind: framework.InputEnd, Cause: "by gametest"})
	}
	players := m.Players()
	if len(players) == 0 {
		return nil
	}
	p := players[d.seat%len(players)]
	switch d.kind {
	case junkCommand, authorCommand:
		return t.apply(commandOf(p, d.message))
	case freshBot:
		return t.replaceBot(p.ID)
	case dropOrReturn, takeOver, leave:
		return t.changePresence(p, d.kind)
	}
	if len(t.commands) == 0 {
		return nil
	}
	return t.apply(commandOf(p, t.strayCommand(p.ID, d)))
}

// join seats a new person, with the private bytes of another seat.
func (t *fakeHost) join(like int) error {
	m := t.checked.match()
	players, in := m.Players(), presenceOf(0, framework.Joined)
	in.Seat = newSeat(len(players), false)
	in.Seat.ID = max(in.Seat.ID, m.NextID(false))
	if len(players) > 0 {
		in.Seat.Private = players[like%len(players)].Private
	} else {
		in.Seat.Private = m.Config().Seats[0].Private
	}
	return t.apply(in)
}

// changePresence keeps to the changes that a host makes.
func (t *fakeHost) changePresence(p framework.Member, kind disturbanceKind) error {
	away := p.Presence == framework.Dropped || p.Presence == framework.TakenOver
	var changes []framework.Presence
	switch {
	case p.IsAI && kind == leave && t.game.Features.Has(framework.FeatureBotsYield):
		changes = []framework.Presence{framework.Left}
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
func (t *fakeHost) strayCommand(id framework.PlayerID, d disturbance) framework.Message {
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
