package room

import (
	"errors"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/protocol"
)

func (r *room) handle(e *event) {
	switch e.kind {
	case eventCommand:
		// The sender may have lost the seat since posting.
		if s := r.seatOf[e.sender]; s != nil && s.peer == e.peer && s.bot == e.bot {
			r.command(s, &e.command)
		}
	case eventRequest:
		r.handleRequest(e.request)
	case eventDetach:
		r.detach(e.peer, e.sender, e.how)
	case eventWithdraw:
		r.withdraw(e.sender, *e.token, e.onlyIfFree)
	case eventControl:
		r.handleControl(e.control)
	case eventBotBehind:
		r.catchUpBot(e.bot)
	case eventBotEnded:
		r.botEnded(e.bot)
	}
}

// recordOverhead is about the size of a step's record without its payload.
const recordOverhead = 48

var refusalOverBudget = message.Refuse(protocol.CodeBusy, "the seat has sent too many bytes; slow down")

func (r *room) command(s *seat, c *protocol.Command) {
	person := s.bot == nil
	for person && s.missedAnswers > 0 && s.answersToResend()[0].Seq <= c.Seq {
		s.missedAnswers--
	}
	// A call that comes again gets its first answer, whatever the budget.
	if repeated := c.Seq != 0 && c.Seq <= s.lastSeq; person && !repeated && s.budget.Level(r.cfg.SeatBytes, time.Now()) <= 0 {
		r.cfg.Counts.Limited.Add(1)
		r.answer(s, c.Seq, refusalOverBudget)
		return
	}
	step, err := r.match.Apply(input{
		Kind: framework.InputCommand, Player: s.ID, Seq: c.Seq, Call: c.Call, ByBot: !person,
		Command: framework.Message{Opcode: c.GameOpcode, Payload: c.Payload},
	})
	switch {
	case err == nil:
		if person {
			s.budget.Add(-float64(r.recordSize(step)))
		}
		r.recordAndSend(step)
	case !person:
		r.log.Warn("a bot's command was dropped", "seat", s.ID, "error", err)
	case !errors.Is(err, framework.ErrDuplicate):
		r.answer(s, c.Seq, message.Refuse(protocol.CodeInvalid, "%v", err))
	case c.Call:
		r.answer(s, c.Seq, s.answerTo(c.Seq))
	}
}

// recordSize is about what a command adds to a recording. Its loads count only if
// there is one.
func (r *room) recordSize(step *framework.Step) int {
	size := recordOverhead + len(step.Input.Command.Payload)
	if step.Refusal != nil {
		size += len(step.Refusal.Text)
	}
	if r.recorder == nil {
		return size
	}
	for _, load := range step.Loads {
		size += len(load.Key) + len(load.Value)
	}
	return size
}

// answer is for a command that the game did not see. A nil refusal accepts it.
func (r *room) answer(s *seat, seq uint32, refusal *framework.Refusal) {
	r.deliver(s.peer, &framework.Delivery{Kind: framework.DeliveryAnswer, Seq: seq, Refusal: refusal})
}

func (r *room) handleControl(c *control) {
	var err error
	switch c.Kind {
	case message.Signal:
		err = r.signal(c.Signal)
	case message.Abort:
		r.abort(c.Cause)
		err = r.fault
	case message.Kick:
		err = r.kick(c.Kick)
	case message.AddSeat:
		c.outcome.Seat, err = r.addGuest(c.Seat)
	case message.Print:
		err = framework.Guard(func() error { c.outcome.Text = r.match.StateText(); return nil })
	}
	r.reactToSeatChanges()
	r.reply(c.done, err)
}

func (r *room) signal(m framework.Message) error {
	step, err := r.match.Apply(input{Kind: framework.InputSignal, Signal: m})
	if err != nil {
		return err
	}
	r.recordAndSend(step)
	if r.fault == nil && step.Refusal != nil {
		return step.Refusal
	}
	return r.fault
}
