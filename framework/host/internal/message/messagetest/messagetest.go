// Package messagetest has fakes of message.Peer and message.Room, which record their calls.
package messagetest

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/protocol"
)

// FakePeer records the calls of a fake, one line each.
type FakePeer struct {
	mu    sync.Mutex
	lines []string
}

// Hear adds a line.
func (e *FakePeer) Hear(format string, args ...any) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.lines = append(e.lines, fmt.Sprintf(format, args...))
}

// Heard waits until the synctest bubble is idle, and returns the lines since the last call.
func (e *FakePeer) Heard() []string {
	synctest.Wait()
	e.mu.Lock()
	defer e.mu.Unlock()
	lines := e.lines
	e.lines = nil
	return lines
}

// Want fails the test unless Heard gives these lines, joined by commas.
func (e *FakePeer) Want(t *testing.T, want string) {
	t.Helper()
	if got := strings.Join(e.Heard(), ", "); got != want {
		t.Fatalf("heard %q, want %q", got, want)
	}
}

// Peer is a message.Peer that is always active.
type Peer struct {
	FakePeer
	Room message.Room // the last that it entered
}

// Ticket returns a ticket of p, with name as its name and its token.
func (p *Peer) Ticket(name string) message.Ticket {
	return message.Ticket{Peer: p, Name: name, Token: name}
}

// Active returns true.
func (*Peer) Active() bool { return true }

// Wait hears "waiting TAKEN".
func (p *Peer) Wait(status protocol.Waiting) { p.Hear("waiting %d", status.Taken) }

// Enter hears "entered SEAT".
func (p *Peer) Enter(room message.JoinedRoom, entry message.Entry) {
	p.Room, _ = room.(message.Room)
	p.Hear("entered %d", entry.Self)
}

// Deliver hears the kind and the number of anything but a view.
func (p *Peer) Deliver(d *framework.Delivery) bool {
	if d.Kind != framework.DeliveryView {
		p.Hear("%v %d", d.Kind, d.Seq)
	}
	return false
}

// Fail hears "failed CODE".
func (p *Peer) Fail(why *framework.Refusal) { p.Hear("failed %d", why.Code) }

// Decline hears "declined CODE".
func (p *Peer) Decline(why *framework.Refusal) { p.Hear("declined %d", why.Code) }

// Replace hears "replaced".
func (p *Peer) Replace() { p.Hear("replaced") }

// Room is a message.Room whose methods return Err.
type Room struct {
	FakePeer
	Err  error
	Info message.RoomInfo
}

// Request hears "request KIND of NAME".
func (r *Room) Request(req message.Request) error {
	r.Hear("request %d of %s", req.Kind, req.Ticket.Name)
	return r.Err
}

// Command hears "command SEQ of SEAT".
func (r *Room) Command(_ message.Peer, seat framework.PlayerID, c protocol.Command) error {
	r.Hear("command %d of %d", c.Seq, seat)
	return r.Err
}

// Detach hears "SEAT HOW".
func (r *Room) Detach(_ message.Peer, seat framework.PlayerID, how framework.Presence) {
	r.Hear("%d %v", seat, how)
}

// Withdraw hears "withdraw SEAT".
func (r *Room) Withdraw(seat framework.PlayerID, _ message.TokenHash, _ bool) {
	r.Hear("withdraw %d", seat)
}

// Order hears nothing.
func (r *Room) Order(context.Context, message.Order) (message.Outcome, error) {
	return message.Outcome{}, r.Err
}

// Describe returns Info.
func (r *Room) Describe() (message.RoomInfo, bool) { return r.Info, true }

// Game returns a game that does nothing, in version 1 of "game".
func Game(seats int) (framework.Game, message.Game) {
	return framework.Game{
		ID: "game", Version: 1, MinPlayers: 1, MaxPlayers: seats,
		NewRoom: func(framework.Env) (framework.Room, error) { return framework.Callbacks{}.Room(), nil },
	}, message.Game{ID: "game", Version: 1}
}
