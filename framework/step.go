package framework

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/minigame/minigame/rng"
)

// Step is one input and all that came of it. It belongs to its [Match], with
// its slices and payloads, and is valid until that match's next step.
//
// The caller's duties, in this order: record it, apply its saves, and send its
// outputs and its asks.
type Step struct {
	_     struct{}
	Index int64 // counts from 0, which is the start
	Time  time.Duration
	Input Input[Message]

	// Refusal is set when the game turned the input down. Its draws, timers,
	// messages and saves have been taken back.
	Refusal *Refusal
	// Failure is set when the game returned another error, panicked (see
	// [PanicError]) or passed a limit. The match is then aborted. The text names
	// the input, and may hold what players must not see.
	Failure error
	// ObserverFailure is set when a function given to [Observe] panicked. The step
	// is what it would have been without that, and the match goes on.
	ObserverFailure error
	// Result is set in the last step of the match.
	Result *Result

	// Outputs are in sending order. Each viewer gets a roster if there is a new
	// one, events, an answer, a view and the result; a player who returns or is
	// taken over gets a view before all of those. If the step forgets players, the new roster
	// follows the answer.
	Outputs []Output
	Loads   []Load
	Saves   []Save
	// Asks are the game's new requests to the server. Each needs an InputReply.
	Asks []Ask
	// Dismissed are the players whose seats the game has freed in this step. Forgotten are those
	// whom [FeatureForgetLeavers] has removed from [Match.Players].
	Dismissed []Dismissal
	Forgotten []PlayerID

	// StateHash covers the whole match after the step, and OutputHash its outputs,
	// saves and asks. They find accidents; they do not resist forgery. Both are 0 with
	// MatchOptions.SkipHashes.
	StateHash, OutputHash uint64
}

func (m *Match) run(in *Input[Message]) *Step {
	c, s := m.ctx, &m.step
	*s = Step{Index: m.steps, Time: c.now, Input: *in}
	m.steps++
	c.beginStep()
	m.beginUndo()
	c.index = s.Index
	if err := Guard(m.runStep); err != nil {
		m.fail(err)
	}
	s.Outputs, s.Loads, s.Saves, s.Asks, s.ObserverFailure = c.outputs, c.loads, c.saves, c.asks, c.observerFailure
	return s
}

// runStep is a whole step. All of it may run the game's code, and so may panic.
func (m *Match) runStep() error {
	c, in := m.ctx, &m.step.Input
	if m.timerBurst > maxTimerBurst {
		return errLimit("timers fired with no time passing", maxTimerBurst)
	}
	beforeJoin := c.mark()
	m.prepare(in)
	refusal, err := m.handle(in)
	if err != nil {
		return err
	}
	if refusal != nil && in.Presence == Joined {
		c.outputs = c.outputs[:beforeJoin.outputs]
		m.unseatLast()
	} else if in.Presence == Joined {
		m.reserveID(in.Player)
	}
	if err := m.endFreedSeats(); err != nil {
		return err
	}
	if c.result != nil && in.Kind != InputEnd {
		if _, err := m.handle(&Input[Message]{Kind: InputEnd}); err != nil {
			return err
		}
	}
	m.step.Refusal = refusal
	if in.Kind == InputCommand && (in.Call || refusal != nil) {
		answer := c.emit(in.Player, DeliveryAnswer)
		answer.Seq, answer.Refusal = in.Seq, refusal
	}
	if c.features != 0 {
		if err := m.trackAsks(); err != nil {
			return err
		}
		m.sendDismissals()
		m.forgetLeavers()
	}
	m.sendDueViews()
	return m.finishStep()
}

// prepare does the match's own part of an input, before the game sees it.
func (m *Match) prepare(in *Input[Message]) {
	c := m.ctx
	switch {
	case in.Kind == InputEnd:
		c.End(Result{Reason: EndAborted})
	case in.Seq != 0:
		*m.lastSeq(c.seatOf[in.Player]) = in.Seq
	case in.Presence == Joined:
		m.seat(in.Seat, true)
		m.sendRoster()
	case in.Kind == InputPresence:
		c.members[c.seatOf[in.Player]].Presence = in.Presence
		if in.Presence == Returned || in.Presence == TakenOver {
			m.sendView(in.Player)
		}
	}
}

// handle gives the room one input, and takes back what it did if it refuses.
func (m *Match) handle(in *Input[Message]) (*Refusal, error) {
	if in.Kind == InputStart {
		return nil, m.room.Start(m.ctx, m.cfg.forGame())
	}
	// The room gets bytes of its own. If its state could alias a socket's buffer,
	// the live match and the replay would diverge.
	own := *in
	own.Command.Payload, own.Signal.Payload = cloneOrNil(in.Command.Payload), cloneOrNil(in.Signal.Payload)
	own.Seat.Private, own.Reply = cloneOrNil(in.Seat.Private), in.Reply.Clone()

	before, rand, drawn := m.ctx.mark(), m.rand, m.secret.drawn
	err := m.room.Handle(m.ctx, own)
	if err == nil {
		return nil, nil
	}
	refusal, ok := errors.AsType[*Refusal](err)
	if !ok {
		return nil, err
	}
	m.ctx.rollBack(before)
	m.rand, m.secret.drawn = rand, drawn
	return &Refusal{Code: refusal.Code, Text: truncateText(refusal.Text)}, nil
}

func (m *Match) sendDueViews() {
	c, in := m.ctx, &m.step.Input
	accepted := m.step.Refusal == nil
	auto := m.game.Views != ViewsOnRequest && (in.Kind == InputTick || c.result != nil || m.game.TickRate == 0 && accepted)
	switch {
	case auto || c.viewsRequested || in.Kind == InputStart:
		var shared []byte
		for id := range c.audience {
			if shared != nil {
				c.chargeLimits(len(shared))
				m.fillView(&c.emit(id, DeliveryView).Delivery, id, shared)
			} else if view := m.sendView(id); m.game.Views == ViewsShared {
				shared = view
			}
		}
	case in.Presence == Joined && accepted:
		if p, seated := c.Player(in.Player); seated && p.Presence != Left {
			m.sendView(in.Player)
		}
	}
}

func (m *Match) sendView(id PlayerID) []byte {
	c := m.ctx
	start := len(c.arena)
	c.arena = m.room.AppendView(c.arena, m.viewer(id))
	if len(c.arena) < start {
		panic("AppendView must append to dst, and return the whole of it")
	}
	c.chargeLimits(len(c.arena) - start)
	view := slices.Clip(c.arena[start:])
	m.fillView(&c.emit(id, DeliveryView).Delivery, id, view)
	return view
}

// viewer returns whose view a player gets.
func (m *Match) viewer(id PlayerID) Viewer {
	if m.game.Views == ViewsShared {
		id = 0
	}
	return Viewer{Player: id, Now: m.ctx.now}
}

// finishStep sends the result if the match has ended, and hashes the step.
func (m *Match) finishStep() error {
	c := m.ctx
	if c.result != nil {
		result := c.result.clone()
		m.step.Result, c.timers = &result, nil
		for id := range c.audience {
			c.emit(id, DeliveryResult).Result = &result
		}
	}
	if m.skipHashes {
		return nil
	}
	return m.hashStep()
}

// fail aborts the match in place of the step under way.
func (m *Match) fail(cause error) {
	c, s := m.ctx, &m.step
	s.Refusal = nil
	s.Failure = fmt.Errorf("step %d at %v, %s: %w", s.Index, s.Time, m.game.InputText(s.Input), cause)
	m.failed = true
	// How far the game got may depend on the machine, as when a sandbox stops it
	// for time. None of that may reach the hash.
	m.undo.restore(m)
	c.outputs, c.saves, c.result = c.outputs[:0], c.saves[:0], &Result{Reason: EndAborted}
	for _, p := range c.members {
		c.result.Standings = append(c.result.Standings, Standing{Player: p.ID})
	}
	m.rand, m.secret.drawn = rng.SplitMix64{}, 0
	_ = m.finishStep() // only the room's state can fail it, and that is now left out
}

// truncateText cuts text to maxKeyBytes, at a character boundary.
func truncateText(text string) string {
	if len(text) <= maxKeyBytes {
		return text
	}
	return strings.ToValidUTF8(text[:maxKeyBytes], "")
}
