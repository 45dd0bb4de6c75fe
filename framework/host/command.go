package host

import (
	"errors"
	"slices"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

// input is what a room's match takes. A command has this form from its frame on.
type input = framework.Input[framework.Message]

// command passes a command to the room that the client is in as it arrives.
func (s *session) command(in input) {
	s.mu.Lock()
	t := s.ticket
	playing := t != nil && t.entered
	s.mu.Unlock()
	if !playing {
		return
	}
	in.Command.Payload = slices.Clone(in.Command.Payload)
	if err := t.room.inbox.post(event{from: t, command: in}, false); !errors.Is(err, ErrBusy) {
		return
	}
	s.host.counts.inboxFull.Add(1)
	if s.greeted {
		t.send(protocol.Answer{Seq: in.Seq, Refused: true, Code: refusalRoomBusy.Code, Text: refusalRoomBusy.Text})
	} else {
		t.send(errorMessage(refusalRoomBusy))
	}
}

// handle drops a command whose sender has lost the seat since posting it.
func (r *room) handle(e *event) {
	switch {
	case e.task != nil:
		e.task()
	case e.bot != nil:
		if s := e.bot.seat; s.bot == e.bot {
			r.command(s, &e.command)
		}
	case e.from.seat == nil:
		r.answer(e.from, e.command.Seq, refuse(protocol.CodeOutOfPlace, "a spectator cannot send commands"))
	case e.from.seat.ticket == e.from:
		r.command(e.from.seat, &e.command)
	}
}

func (r *room) command(s *seat, in *input) {
	in.Player = s.ID
	step, err := r.match.Apply(*in)
	switch {
	case err == nil:
		r.settle(step)
	case in.ByBot:
		r.log.Warn("a bot's command was dropped", "seat", s.ID, "error", err)
	case !errors.Is(err, framework.ErrDuplicate):
		r.answer(s.ticket, in.Seq, refuse(protocol.CodeInvalid, "%v", err))
	case in.Call:
		r.answer(s.ticket, in.Seq, s.answerTo(in.Seq))
	}
}

// answer is for a command that the game did not see. A nil refusal accepts it.
func (r *room) answer(t *ticket, seq uint32, refusal *framework.Refusal) {
	r.deliver(t, &framework.Delivery{Kind: framework.DeliveryAnswer, Seq: seq, Refusal: refusal})
}
