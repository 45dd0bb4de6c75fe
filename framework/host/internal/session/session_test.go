package session_test

import (
	"context"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/message/messagetest"
	"github.com/minigame/minigame/framework/host/internal/quota"
	"github.com/minigame/minigame/framework/host/internal/report"
	"github.com/minigame/minigame/framework/host/internal/session"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/protocol"
)

// rig is a server whose router only takes note.
type rig struct {
	*session.Server
	messagetest.FakePeer
	tickets chan message.Ticket
	sockets int
}

func (r *rig) Join(_ context.Context, t message.Ticket, _ protocol.Join) *framework.Refusal {
	r.tickets <- t
	return nil
}

func (*rig) Resume(message.Ticket) *framework.Refusal { return message.NoSeat }

func (*rig) Begin(message.Peer) (bool, *framework.Refusal) { return false, nil }

func (*rig) Recall(message.Peer) (message.Party, *framework.Refusal) { return message.Party{}, nil }

func (*rig) Enqueue(context.Context, message.Party, string) *framework.Refusal { return nil }

func (*rig) Withdraw(_, _ string) {}

func (r *rig) Cancel(_ message.Peer, how framework.Presence) { r.Hear("cancel %v", how) }

func newRig(t *testing.T) *rig {
	r := &rig{tickets: make(chan message.Ticket, 10), sockets: 100}
	r.Server = session.NewServer(t.Context(), session.Config{
		Connections: 100, FrameBytes: 100, OutboxBytes: 1000, Frames: quota.Rate{Start: 100, Max: 100}, Silence: time.Hour, Write: time.Minute,
		Sockets:      func() int { return r.sockets },
		Authenticate: func(context.Context, *session.Login) *framework.Refusal { return nil },
		Router:       r, Quota: quota.NewAccounts(quota.Limits{Places: 1, Joins: 100}), Counts: new(report.Counters), Log: slog.New(slog.DiscardHandler),
	})
	t.Cleanup(func() { r.Cut(); r.Wait() })
	return r
}

// client hears each frame by its opcode, and then "closed".
type client struct {
	messagetest.FakePeer
	conn transport.Conn
}

func (r *rig) connect(first ...protocol.Control) *client {
	near, far := transport.Pipe()
	r.Connect(far, new(session.Login), true)
	c := &client{conn: near}
	go func() {
		for f, err := near.ReadFrame(1000); err == nil; f, err = near.ReadFrame(1000) {
			c.Hear("%d", f.Opcode)
		}
		c.Hear("closed")
	}()
	c.send(first...)
	return c
}

func (c *client) send(messages ...protocol.Control) {
	for _, m := range messages {
		_ = c.conn.WriteFrames(protocol.AppendControl(nil, m)) // a failure shows in what is heard
	}
	synctest.Wait()
}

func seat(id framework.PlayerID) message.Entry {
	return message.Entry{Entered: protocol.Entered{Self: id}}
}

func TestRoomHearsOfAClientThatWentBeforeItsEntry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, room := newRig(t), new(messagetest.Room)
		c := r.connect(protocol.Hello{Version: 1}, protocol.Join{})
		c.send(protocol.Leave{}, protocol.Join{})
		cancelled, current := <-r.tickets, <-r.tickets
		cancelled.Peer.Enter(room, seat(1))
		cancelled.Peer.Fail(message.NoRoom)
		c.Want(t, "14, 20")
		room.Want(t, "1 left")

		c.conn.Close()
		r.Want(t, "cancel left, cancel dropped")
		current.Peer.Enter(room, seat(2))
		room.Want(t, "2 dropped")
	})
}

func TestCommandsReachOnlyTheRoomThatWasEntered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, room := newRig(t), new(messagetest.Room)
		c := r.connect(protocol.Hello{Version: 1}, protocol.Join{}, protocol.Command{Seq: 1})
		peer := (<-r.tickets).Peer
		peer.Enter(room, seat(7))
		c.send(protocol.Command{Seq: 2})
		if peer.Deliver(&framework.Delivery{Kind: framework.DeliveryResult, Result: new(framework.Result)}) {
			r.Flush([]message.Peer{peer})
		}
		c.send(protocol.Command{Seq: 3}, protocol.Join{})
		room.Want(t, "command 2 of 7, 7 left")

		(<-r.tickets).Peer.Enter(room, seat(0))
		c.send(protocol.Command{Seq: 4})
		room.Want(t, "")
		c.Want(t, "14, 18, 12, 18, 9")
	})
}

func TestDescriptorsLimitConnections(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.sockets = 3
		idle := []*client{r.connect(), r.connect()}
		r.connect(protocol.Hello{Version: 1})
		r.sockets = 2 // a room has taken one
		r.connect(protocol.Hello{Version: 1}).Want(t, "14")
		for _, c := range idle {
			c.Want(t, "7, 6, closed") // for all that the host knows, it is Unity's loader
		}
		r.connect().Want(t, "7, 6, closed")
	})
}

func TestOnlyAFewRefusedConnectionsMayLinger(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.sockets = 0
		var deaf []transport.Conn
		for range 100 {
			near, far := transport.Pipe()
			r.Connect(far, new(session.Login), true)
			deaf = append(deaf, near)
		}
		time.Sleep(10 * time.Millisecond)
		open := 0
		for _, conn := range deaf {
			if _, err := conn.ReadFrame(1000); err == nil {
				open++
			}
		}
		if open != 16 {
			t.Fatalf("%d are open", open)
		}
	})
}
