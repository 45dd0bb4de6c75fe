package client

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

const (
	// maxBacklog is how many bytes may wait for a game to be pumped.
	maxBacklog       = 4 << 20
	deliveryOverhead = 128
	// deliveryResumed marks where in the inbox OnResumed is called. No client sees it.
	deliveryResumed framework.DeliveryKind = 0
)

// receive acts on a frame. It returns the match if its inbox is over maxBacklog.
func (c *Conn) receive(l *link, f protocol.Frame) (*Match, error) {
	d, err := l.views.decode(f)
	c.mu.Lock()
	defer c.mu.Unlock()
	m := c.match
	if l.pendingLeaves > 0 {
		m = nil
	}
	if errors.Is(err, protocol.ErrUnknownOpcode) {
		return nil, c.handleControl(l, m, f)
	}
	if err != nil || m == nil || !m.live || d.Kind == framework.DeliveryAnswer && !m.trackAnswer(d) {
		return nil, err
	}
	m.push(d.Clone())
	switch {
	case d.Kind == framework.DeliveryRoster:
		m.info.Players = slices.Clone(d.Players)
	case d.Kind == framework.DeliveryStandIns:
		m.hasStandIns = len(d.StandIns.Players) > 0
	case d.Kind == framework.DeliveryResult:
		l.leave("") // which tells the host that it need not keep the result
		c.end(nil)
	case m.backlog > maxBacklog:
		return m, nil
	}
	return nil, nil
}

func (c *Conn) handleControl(l *link, m *Match, f protocol.Frame) error {
	message, err := protocol.DecodeControl(f)
	switch message := message.(type) {
	case protocol.Heartbeat:
		c.status.RTT = time.Since(c.opened) - time.Duration(message.ClientTimeMs)*time.Millisecond
		if message.ClientTimeMs == l.heartbeatMs {
			c.status.RTT = time.Since(l.heartbeatAt)
		}
	case protocol.Leave:
		l.pendingLeaves = max(l.pendingLeaves-1, 0)
		if l.pendingLeaves == 0 {
			c.abandonedToken = ""
		}
	case protocol.Waiting:
		if m != nil && !m.entered {
			m.waiting, m.lobbyCode, m.token, m.resuming = &message, message.Code, message.Token, false
			signal(m.changed)
			if message.Queue != "" {
				m.answerEnqueue(nil)
			}
		}
	case protocol.Declined:
		if m != nil && m.enqueueAnswer != nil {
			m.answerEnqueue(&framework.Refusal{Code: message.Code, Text: message.Text})
		} else {
			c.log.Warn("the host has sent the party back from its queue", "code", message.Code, "text", message.Text)
		}
	case protocol.Entered:
		if m != nil {
			m.enter(message)
		}
	case protocol.Error:
		l.evicted = message.Code == protocol.CodeBusy && c.match == nil && l.pendingLeaves == 0
		return c.handleRefusal(m, &framework.Refusal{Code: message.Code, Text: message.Message})
	}
	return err
}

// handleRefusal acts on an Error message. It returns an error to force a reconnection.
func (c *Conn) handleRefusal(m *Match, refusal *framework.Refusal) error {
	switch code := refusal.Code; {
	case code == protocol.CodeTooFast:
		c.guessedRate = nextRateGuess(c.guessedRate)
		return refusal
	case m == nil, code == protocol.CodeOutOfPlace, m.live && code != protocol.CodeReplaced && code != protocol.CodeUnavailable:
		c.log.Warn("the host refused a message", "code", code, "text", refusal.Text)
	case isTemporary(code) && (m.entered || m.resuming && m.waiting != nil):
		return refusal
	case code == protocol.CodeNoSeat && m.resuming && !m.entered && m.canRequestAgain():
		m.token = "" // the host did not keep the waiting place
		c.sendRequest()
	case code == protocol.CodeNoRoom && !m.entered && m.request.Mode == protocol.JoinCreate && m.lobbyCode != "":
		m.token, m.lobbyCode = "", "" // the host did not keep the room, so create another
		c.sendRequest()
	default:
		c.end(refusal)
	}
	return nil
}

// canRequestAgain reports whether a refused token was only that of a wait, so that the request can
// be sent again without it.
func (m *Match) canRequestAgain() bool {
	r := &m.request
	return r.Token == "" || m.waiting != nil && (r.GameID != "" || r.Code != "")
}

// sendRequest sends the Join or Resume for the current match. The caller
// holds c.mu, here and below.
func (c *Conn) sendRequest() {
	m, l := c.match, c.link
	join := m.request.Join
	m.resuming = m.token != ""
	switch {
	case m.resuming:
		l.send(protocol.Resume{Token: m.token})
		return
	case m.entered:
		join = protocol.Join{Mode: protocol.JoinWatch, Code: m.info.RoomID}
	case join.Mode == protocol.JoinCreate && m.lobbyCode != "":
		join.Mode, join.Code = protocol.JoinCode, m.lobbyCode
	}
	l.send(join)
}

// leave gives up the current match.
func (c *Conn) leave() {
	m := c.match
	if m.entered || m.waiting != nil {
		c.abandonedToken = m.token
	}
	if m.live {
		c.link.leave("") // the host knows this link's seat
	} else if c.link != nil {
		c.link.leave(c.abandonedToken)
	}
	c.end(nil)
}

func (c *Conn) end(cause error) {
	m := c.match
	c.match, m.live, m.ended, m.cause = nil, false, true, cause
	m.answerEnqueue(cmp.Or(cause, framework.ErrOver))
	signal(m.changed)
	signal(m.drained)
}

func (m *Match) enter(e protocol.Entered) {
	if m.entered && !slices.Equal(e.Players, m.info.Players) {
		m.push(framework.Delivery{Kind: framework.DeliveryRoster, Players: slices.Clone(e.Players)})
	}
	if m.hasStandIns { // the host sends the list again if it is not empty
		m.hasStandIns = false
		m.push(framework.Delivery{Kind: framework.DeliveryStandIns, StandIns: new(framework.StandIns)})
	}
	if !m.entered {
		m.first = e
	} else if m.request.OnResumed != nil {
		m.push(framework.Delivery{Kind: deliveryResumed})
	}
	m.info, m.token, m.entered, m.live = e, e.Token, true, true
	m.answerEnqueue(nil)
	m.transmit()
	signal(m.changed)
}

func (m *Match) push(d framework.Delivery) {
	m.inbox = append(m.inbox, d)
	m.backlog += len(d.Payload) + deliveryOverhead
	signal(m.changed)
}
