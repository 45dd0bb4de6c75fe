package client

import (
	"fmt"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

const (
	// callWindow is how many calls may await answers. It is below the number of
	// answers that a host keeps, and below the burst that it allows.
	callWindow = 64
	// maxQueued is how many commands may wait behind those, or for a connection.
	maxQueued = 1024
	// maxPacingDelay is how late a Send may get while the game keeps sending faster
	// than the host allows.
	maxPacingDelay = 100 * time.Millisecond
	// commandOverhead is the most that a Command adds to its payload.
	commandOverhead = 13
)

// commands holds a match's unanswered calls and unsent commands. The Conn's lock guards it.
type commands struct {
	awaited []command // calls sent on this link
	queued  []command
}

type command struct {
	protocol.Command
	madeAt time.Time
}

// submit takes a command from the game.
func (m *Match) submit(c protocol.Command) {
	switch {
	case m.ended, !m.live && !c.Call: // it would be out of date by the time it arrived
	case len(m.queued) >= maxQueued:
		m.refuse(c, protocol.CodeBusy, fmt.Sprintf("%d commands are waiting to be sent", maxQueued))
	default:
		m.dropLateSend()
		m.queued = append(m.queued, command{c, time.Now()})
	}
}

// dropLateSend drops the oldest Send if pacing has delayed it too long. A short burst still goes
// out whole, and a game that is always too fast loses the excess instead of falling ever further
// behind.
func (m *Match) dropLateSend() {
	if !m.live || !m.conn.link.pace.waiting() {
		return
	}
	i := slices.IndexFunc(m.queued, func(c command) bool { return !c.Call })
	if i >= 0 && time.Since(m.queued[i].madeAt) > maxPacingDelay {
		m.refuse(m.queued[i].Command, protocol.CodeTooFast, "the game sends faster than the host allows")
		m.queued = slices.Delete(m.queued, i, i+1)
	}
}

func (m *Match) refuse(c protocol.Command, code int32, text string) {
	m.push(framework.Delivery{Kind: framework.DeliveryAnswer, Seq: c.Seq, Refusal: &framework.Refusal{Code: code, Text: text}})
}

// transmit sends the queued commands that the limits allow, in order: the host takes no number
// twice, and none after a higher one.
func (m *Match) transmit() {
	if !m.live {
		return
	}
	l, n := m.conn.link, 0
	for ; n < len(m.queued) && len(m.awaited) < callWindow; n++ {
		c := m.queued[n]
		if limit := l.welcome.MaxPayload; uint64(len(c.Payload))+commandOverhead > uint64(limit) {
			// The host would hang up, and a call would be sent again for ever.
			m.refuse(c.Command, protocol.CodeTooLarge, fmt.Sprintf("the host takes frames of up to %d bytes", limit))
			continue
		}
		if !l.pace.ready(m.conn) {
			break
		}
		l.send(c.Command)
		if c.Call {
			m.awaited = append(m.awaited, c)
		}
	}
	m.queued = slices.Delete(m.queued, 0, n)
}

// trackAnswer removes the call that d answers, and reports whether to deliver d. A room that has
// ended repeats its answers to earlier calls, and those are dropped.
func (m *Match) trackAnswer(d framework.Delivery) bool {
	// Its answer may overtake a call that is waiting to be sent again.
	for _, calls := range []*[]command{&m.awaited, &m.queued} {
		if i := slices.IndexFunc(*calls, func(c command) bool { return c.Call && c.Seq == d.Seq }); i >= 0 {
			*calls = slices.Delete(*calls, i, i+1)
			m.transmit()
			return true
		}
	}
	return d.Refusal != nil && d.Seq > m.info.LastSeq
}

// suspend handles a lost link: it drops the queued Sends, and keeps the calls for the next link.
func (m *Match) suspend() {
	m.answerEnqueue(errReconnecting)
	calls := slices.DeleteFunc(m.queued, func(c command) bool { return !c.Call })
	m.live, m.queued, m.awaited = false, slices.Concat(m.awaited, calls), nil
}
