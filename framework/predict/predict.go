// Package predict hides network delay in a game with ticks. A [Predictor] shows the local player's
// moves at once (client-side prediction), and a [Timeline] shows everyone else's smoothly
// (interpolation). They need nothing from the host, and add nothing to a recording.
// docs/prediction.md is the guide.
//
// Each method takes now, the time on any one clock that never goes back. Nothing here is safe for
// concurrent use.
package predict

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
)

const (
	// fadeTime is about how long it takes for two thirds of a correction to fade.
	fadeTime = 100
	// maxPending is how many commands are kept while no view comes. It is above what a host takes in the horizon.
	maxPending = 512
)

// Rules are the part of a game that a client runs ahead of the host. S is what it predicts, such as the
// player's place and heading. The functions must not change the S that they are given.
type Rules[S any] struct {
	_        struct{}
	TickRate int // the game's ticks a second
	// View decodes the state in a view. expected is the state that was predicted for that view, or
	// zero for the first. Copy from it what the view rounds or leaves out.
	View func(view []byte, expected S) (S, error)
	// Command returns the state after one of the player's commands.
	Command func(s S, command framework.Message) S
	// Tick returns the state a tick later.
	Tick func(s S) S
	// Position returns where the player is.
	Position func(s S) Point
	// Leap is the snap distance, in the units of Position: a larger correction is shown at once, as
	// for a respawn. With 0, every correction is smoothed.
	Leap float64
}

// Validate reports what r lacks, in an error that matches framework.ErrInvalid.
func (r Rules[S]) Validate() error {
	if r.TickRate <= 0 || r.View == nil || r.Command == nil || r.Tick == nil || r.Position == nil {
		return fmt.Errorf("%w: prediction needs a TickRate above 0, View, Command, Tick and Position", framework.ErrInvalid)
	}
	return nil
}

// Predictor runs one player's commands ahead of the views, for one match.
type Predictor[S any] struct {
	rules Rules[S]
	clock viewClock
	lead  lead

	// These are of the latest view.
	hasView      bool
	state        S
	tick         int64
	time         float64
	prevPosition Point // the position a tick before

	pending        []command // the commands that it does not include
	now            float64
	clockOffset    float64 // the predicted match time minus now
	correctionLeft Point   // added to the drawn position, and fades to zero
}

type command struct {
	framework.Message
	seq       uint32
	sentAt    float64 // on the caller's clock
	appliesAt float64 // the estimated match time at which the host applies it
}

// New returns a predictor. It panics if the rules are not valid.
func New[S any](rules Rules[S]) *Predictor[S] {
	if err := rules.Validate(); err != nil {
		panic(err)
	}
	return &Predictor[S]{rules: rules}
}

// SetRTT sets the round trip, as in client.Status. It is optional: the predictor also learns the
// delay from its commands, but then mispredicts the first few.
func (p *Predictor[S]) SetRTT(rtt time.Duration) { p.lead.rtt = ms(rtt) }

// Sent records a copy of a command that has just been sent, with the number that Send returned.
// Before the first view it does nothing.
func (p *Predictor[S]) Sent(now time.Duration, seq uint32, m framework.Message) {
	if !p.hasView {
		return
	}
	p.advance(now)
	_, before := p.predict()
	m.Payload = slices.Clone(m.Payload)
	p.pending = keepLast(append(p.pending, command{m, seq, p.now, p.now + p.clockOffset}), maxPending)
	p.fadeFrom(before)
}

// View takes a view that has just arrived, and returns by how far it corrects the player's
// position. After an error from Rules.View, it goes on from the view before.
func (p *Predictor[S]) View(now time.Duration, view framework.Delivery) (correction float64, err error) {
	p.advance(now)
	included := 0
	for included < len(p.pending) && p.pending[included].seq <= view.Seq {
		included++
	}
	expected, earlier := p.expect(view.Tick, p.pending[:included])
	state, err := p.rules.View(view.Payload, expected)
	if err != nil {
		return 0, err
	}
	first, before, viewTime := !p.hasView, p.rules.Position(state), ms(view.Time)
	if first || p.isLeap(earlier, before) {
		earlier = before
	}
	if !first {
		_, before = p.predict()
	}

	p.clock.add(p.now, viewTime)
	if included > 0 { // only the latest, or one stall would outweigh all else
		sent := p.pending[included-1].sentAt + p.clock.offset
		p.lead.add(p.time-sent, viewTime-sent)
	}
	// A command that is long overdue has been lost with a connection.
	p.pending = slices.DeleteFunc(p.pending, func(c command) bool { return c.seq <= view.Seq || p.now-c.sentAt > horizon+p.lead.estimate() })
	p.hasView, p.state, p.tick, p.time, p.prevPosition = true, state, view.Tick, viewTime, earlier
	if target := p.target(); first || math.Abs(target-p.clockOffset) > p.tickTime(1)/2 {
		for i := range p.pending {
			p.pending[i].appliesAt += target - p.clockOffset
		}
		p.clockOffset = target
	}
	if first {
		return 0, nil
	}
	return p.fadeFrom(before), nil
}

// At returns the present state, and where to draw the player. Before the first view, it reports false.
func (p *Predictor[S]) At(now time.Duration) (state S, position Point, ok bool) {
	if !p.hasView {
		return state, position, false
	}
	p.advance(now)
	state, position = p.predict()
	return state, position.plus(p.correctionLeft, 1), true
}

func (p *Predictor[S]) tickTime(tick int64) float64 {
	return float64(tick) * 1000 / float64(p.rules.TickRate)
}

func (p *Predictor[S]) target() float64 { return p.clock.offset + p.lead.estimate() }

func (p *Predictor[S]) isLeap(from, to Point) bool {
	return p.rules.Leap > 0 && from.Distance(to) > p.rules.Leap
}

func (p *Predictor[S]) advance(now time.Duration) {
	elapsed := max(ms(now)-p.now, 0)
	p.now, p.clockOffset = ms(now), slew(p.clockOffset, p.target(), elapsed)
	p.correctionLeft = Point{}.plus(p.correctionLeft, max(2*fadeTime-elapsed, 0)/(2*fadeTime+elapsed))
}

// fadeFrom keeps the drawn position at before, fades toward the new prediction from there, and
// returns the distance between them.
func (p *Predictor[S]) fadeFrom(before Point) float64 {
	_, after := p.predict()
	p.correctionLeft = p.correctionLeft.plus(before, 1).plus(after, -1)
	if p.isLeap(before, after) {
		p.correctionLeft = Point{}
	}
	return before.Distance(after)
}

// apply applies the commands that are due before a time, and returns the others.
func (p *Predictor[S]) apply(s S, commands []command, before float64) (S, []command) {
	for len(commands) > 0 && commands[0].appliesAt < before {
		s, commands = p.rules.Command(s, commands[0].Message), commands[1:]
	}
	return s, commands
}

// expect returns the state that a view of a tick should show, and the position a tick before.
func (p *Predictor[S]) expect(tick int64, included []command) (s S, earlier Point) {
	s, earlier = p.state, p.prevPosition
	for k := p.tick + 1; p.hasView && k <= tick && p.tickTime(k-p.tick) <= horizon; k++ {
		due := p.tickTime(k)
		if k == tick {
			due = math.Inf(1) // the view includes them all, whatever the estimate was
		}
		s, included = p.apply(s, included, due)
		earlier, s = p.tickFrom(s)
	}
	s, _ = p.apply(s, included, math.Inf(1))
	return s, earlier
}

// predict runs the latest view up to the present.
//
// A command counts for the whole of the tick in which it is applied, so a turn makes the position
// jump a little. Drawing half a tick behind makes that as small as it can be.
func (p *Predictor[S]) predict() (S, Point) {
	present := min(max(p.now+p.clockOffset, p.time), p.time+horizon)
	s, earlier, commands, k := p.state, p.prevPosition, p.pending, p.tick+1
	for ; p.tickTime(k) <= present && p.tickTime(k-p.tick-1) <= horizon; k++ {
		s, commands = p.apply(s, commands, p.tickTime(k))
		earlier, s = p.tickFrom(s)
	}
	s, later := p.apply(s, commands, p.tickTime(k))
	here, share := p.rules.Position(s), min((present-p.tickTime(k-1))/p.tickTime(1), 1)-0.5
	if share < 0 && len(later) == len(commands) {
		return s, here.toward(earlier, -share)
	}
	_, next := p.tickFrom(s)
	return s, here.toward(p.rules.Position(next), share)
}

// tickFrom returns a state's position, and the state after it.
func (p *Predictor[S]) tickFrom(s S) (Point, S) {
	before, next := p.rules.Position(s), p.rules.Tick(s)
	if p.rules.Position(s).Distance(before) > 0 {
		panic("predict: Tick must return a new state, and has changed the one that it was given")
	}
	return before, next
}
