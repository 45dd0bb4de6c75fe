package client

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

// defaultRate is how often a second Run updates a game without ticks.
const defaultRate = 20

// Match is one match as a player has it. The client's callbacks run inside its
// methods, which belong to one goroutine, but for [Match.Info].
type Match struct {
	conn    *Conn
	request Request
	changed chan struct{}
	drained chan struct{}

	// The Conn's lock guards these.
	waiting       *protocol.Waiting
	lobbyCode     string
	enqueueAnswer chan error       // of an Enqueue that awaits its answer; else nil
	token         string           // of the seat, or of the place among those who wait
	resuming      bool             // the request on the present link is a Resume, and has no answer yet
	first         protocol.Entered // fixed once entered
	info          protocol.Entered
	entered       bool
	live          bool // entered on the present link
	hasStandIns   bool // the last StandIns delivered was not empty
	ended         bool
	cause         error // why the match ended without a result
	inbox         []framework.Delivery
	backlog       int // bytes in inbox
	commands

	game      *framework.Game
	release   func()
	driver    *framework.ClientDriver
	batch     []framework.Delivery
	drain     []protocol.Command
	result    *framework.Result
	dismissal *framework.Dismissal
	closed    bool
}

// Info returns the room, the players and this player's id and token.
func (m *Match) Info() protocol.Entered {
	m.conn.mu.Lock()
	defer m.conn.mu.Unlock()
	info := m.info
	info.Players = slices.Clone(info.Players)
	return info
}

// Result returns the result, once the match is over for this client. If it left
// or lost the match before the end, the reason is framework.EndExited. If its seat
// was ended for it, Dismissal then says why.
func (m *Match) Result() (framework.Result, bool) {
	if m.result == nil {
		return framework.Result{}, false
	}
	return *m.result, true
}

// Pump is one frame of a game loop: it delivers what has arrived, calls OnUpdate
// with dt, and sends what the client has sent. It never waits for the network.
//
// Once [Match.Result] reports true, OnExit has been called and the match is
// closed. An error tells why that was not by a result or the client's own exit:
// a [*framework.PanicError], a [*framework.Refusal] of the seat, or [ErrClosed].
// Pumping after that fails with framework.ErrOver.
func (m *Match) Pump(dt time.Duration) error { return m.pump(dt, true) }

// Run drives the client until the match is over, and closes it. Messages are
// delivered as they arrive, and OnUpdate is called at the game's tick rate, or 20
// times a second. If ctx ends, the player leaves. Errors are as for [Match.Pump].
func (m *Match) Run(ctx context.Context) (framework.Result, error) {
	ticker := time.NewTicker(time.Second / time.Duration(cmp.Or(max(m.game.TickRate, 0), defaultRate)))
	defer ticker.Stop()
	var err error
	for last := time.Now(); !m.closed; {
		select {
		case <-m.changed:
			err = m.pump(0, false)
		case <-ticker.C:
			now := time.Now()
			err = m.pump(now.Sub(last), true)
			last = now
		case <-ctx.Done():
			err = errors.Join(ctx.Err(), m.Close())
		}
	}
	return *m.result, err
}

func (m *Match) pump(dt time.Duration, update bool) error {
	if m.closed {
		return framework.ErrOver
	}
	c := m.conn
	clear(m.batch)
	c.mu.Lock()
	m.batch, m.inbox, m.backlog = m.inbox, m.batch[:0], 0
	ended, cause := m.ended, m.cause
	c.mu.Unlock()
	signal(m.drained)

	var err error
	for _, d := range m.batch {
		if d.Kind == deliveryResumed {
			m.request.OnResumed()
			continue
		}
		if d.Kind == framework.DeliveryDismissal {
			m.dismissal = d.Dismissal
		}
		if d.Kind == framework.DeliveryResult && !m.driver.Done() {
			m.result = d.Result
			m.result.Dismissal = m.dismissal
		}
		err = errors.Join(err, m.driver.Deliver(d))
	}
	if update && !ended {
		err = errors.Join(err, m.driver.Update(dt))
	}
	m.drain = m.driver.Drain(m.drain[:0])
	if len(m.drain) > 0 {
		c.mu.Lock()
		for _, command := range m.drain {
			m.submit(command)
		}
		m.transmit()
		c.mu.Unlock()
	}
	if ended || m.driver.Done() {
		return errors.Join(err, cause, m.Close())
	}
	return nil
}

// Close leaves the match for good, unless it is over. It calls OnExit if that is
// due, closes the client and releases the game. A callback must use
// ClientContext.Exit instead. Closing again does nothing.
func (m *Match) Close() (err error) {
	if m.closed {
		return nil
	}
	m.closed = true
	c := m.conn
	c.mu.Lock()
	if c.match == m {
		c.leave()
	}
	m.inbox = nil
	c.mu.Unlock()
	if m.result == nil {
		m.result = &framework.Result{Reason: framework.EndExited}
	}
	if m.driver != nil {
		err = m.driver.Close()
	}
	if m.release != nil {
		m.release()
	}
	return err
}
