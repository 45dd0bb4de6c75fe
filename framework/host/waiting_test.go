package host_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/protocol"
)

// waiter is our client on a link that a test can silence, asking for a match.
type waiter struct {
	net     *network
	conn    *client.Conn
	status  chan protocol.Waiting
	entered chan *client.Match
	cancel  context.CancelFunc
}

func (r *rig) wait(join protocol.Join, opts client.Options) *waiter {
	w := &waiter{net: &network{host: r}, status: make(chan protocol.Waiting, 100), entered: make(chan *client.Match, 1)}
	var err error
	w.conn, err = client.Dial(r.t.Context(), w.net.dial, opts)
	must(r.t, err)
	r.t.Cleanup(func() { w.conn.Close() })
	w.ask(r.t, join)
	return w
}

func (w *waiter) ask(t *testing.T, join protocol.Join) {
	ctx, cancel := context.WithCancel(t.Context())
	w.cancel = cancel
	go func() {
		match, _ := w.conn.Join(ctx, client.Request{
			Join: join, OnWaiting: func(status protocol.Waiting) { w.status <- status },
			NewClient: func(framework.Game, framework.Env) (framework.Client, error) { return new(greeter), nil },
		})
		w.entered <- match
	}()
}

// silence makes the link lose everything, its end included.
func (w *waiter) silence() {
	w.net.mu.Lock()
	defer w.net.mu.Unlock()
	link := w.net.wires[len(w.net.wires)-1]
	link.deaf.Store(true)
	link.mute.Store(true)
}

var patient = host.Options{Limits: host.Limits{BotWait: time.Hour}}

func TestWaitingPlayerKeepsHerPlaceOverASilentLink(t *testing.T) {
	for _, join := range []protocol.Join{anyDiary, newDiary} {
		bubble(t, func(t *testing.T) {
			r := serve(t, patient)
			w := r.wait(join, client.Options{Name: "ann"})
			before := <-w.status
			w.silence()
			after := <-w.status
			after.StartsInMs = before.StartsInMs
			equal(t, "status", fmt.Sprint(after), fmt.Sprint(before))
			pass(time.Minute)
			equal(t, "waiting, rooms and reconnects", fmt.Sprint(r.Stats().Waiting, r.Stats().Rooms, w.conn.Status().Reconnects), "1 0 1")

			// This time the match begins while she hears nothing.
			w.silence()
			other := r.greet("bob")
			if before.Code != "" {
				join = protocol.Join{Mode: protocol.JoinCode, Code: before.Code}
			}
			other.send(join)
			other.enter()
			info := (<-w.entered).Info()
			equal(t, "her seat", fmt.Sprint(info.RoomID, info.Self, info.Players), other.RoomID+"1 [{1 ann false} {2 bob false}]")
		})
	}
}

func TestWaitThatIsCancelledOverASilentLinkLeavesNoGhost(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, patient)
		w := r.wait(anyDiary, client.Options{})
		<-w.status
		w.silence()
		w.cancel()
		<-w.entered
		w.ask(t, anyDiary)
		pass(time.Minute)
		equal(t, "waiting and rooms", fmt.Sprint(r.Stats().Waiting, r.Stats().Rooms), "1 0")
	})
}

func TestPlaceIsKeptForAWhileAfterADrop(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{Authenticate: userByName}, diaryGame(3))
		owner := r.greet("ann")
		owner.send(newDiary)
		status := next[protocol.Waiting](owner)
		owner.drop()
		pass(2*time.Minute - 1) // as she was alone
		friend, thief, back := r.greet("bob"), r.greet("eve"), r.greet("ann")
		friend.send(protocol.Join{Mode: protocol.JoinCode, Code: status.Code})
		equal(t, "names", fmt.Sprint(next[protocol.Waiting](friend).Names), "[bob]")
		thief.send(protocol.Resume{Token: status.Token})
		thief.refused(protocol.CodeNoSeat)
		back.send(protocol.Resume{Token: status.Token})
		again := next[protocol.Waiting](back)
		equal(t, "owner and names", fmt.Sprint(again.Owner, again.Names), "true [ann bob]")

		back.drop()
		pass(15 * time.Second)
		late := r.greet("ann")
		late.send(protocol.Resume{Token: status.Token})
		late.refused(protocol.CodeNoSeat)
		late.drop()
		thief.drop()
		friend.drop()
		pass(2 * time.Minute)
		equal(t, "what the host holds", r.Residue(), 0)
	})
}

func TestLoginThatFailsOrExpiresLosesNoMatch(t *testing.T) {
	bubble(t, func(t *testing.T) {
		var valid, failures, refreshes atomic.Int32
		r := serve(t, host.Options{Authenticate: func(_ context.Context, login *host.Login) error {
			if failures.Add(-1) >= 0 {
				return errors.New("the database is down")
			}
			if string(login.Credentials) != fmt.Sprint(valid.Load()) {
				return framework.Refuse(1, "expired")
			}
			return nil
		}}, diaryGame(1))
		plain := r.wait(anyDiary, client.Options{Credentials: []byte("0")})
		renewing := r.wait(anyDiary, client.Options{Credentials: []byte("0"), RefreshCredentials: func(context.Context) ([]byte, error) {
			if refreshes.Add(1) == 1 {
				return nil, errors.New("the network is down")
			}
			return fmt.Append(nil, valid.Load()), nil
		}})
		matches := []*client.Match{<-plain.entered, <-renewing.entered}

		failures.Store(10)
		plain.silence()
		pass(time.Minute)
		must(t, matches[0].Pump(0))
		valid.Store(1)
		renewing.silence()
		pass(time.Minute)
		must(t, matches[1].Pump(0))
		equal(t, "resumes and refreshes", fmt.Sprint(r.Stats().Resumes, refreshes.Load()), "2 2")

		plain.silence()
		pass(30 * time.Second)
		if refusal, ok := errors.AsType[*framework.Refusal](matches[0].Pump(0)); !ok || refusal.Text != "expired" {
			t.Fatal(refusal)
		}
	})
}

func TestWaitThatIsCancelledOfflineBeginsNoMatch(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{})
		var down atomic.Bool
		var link atomic.Value
		c, err := client.Dial(t.Context(), func(context.Context) (transport.Conn, error) {
			if down.Load() {
				return nil, errors.New("offline")
			}
			conn := r.dial()
			link.Store(conn)
			return conn, nil
		}, client.Options{Games: []framework.Game{diaryGame(2)}})
		must(t, err)
		defer c.Close()
		ctx, cancel := context.WithCancel(t.Context())
		go func() { _, _ = c.Join(ctx, client.Request{Join: anyDiary}) }()
		pass(time.Second)
		down.Store(true)
		link.Load().(transport.Conn).Close()
		pass(time.Second)
		cancel()
		bob := r.greet("bob")
		bob.send(anyDiary)
		next[protocol.Waiting](bob)
		down.Store(false)
		pass(4 * time.Second)
		if r.Stats().Rooms > 0 {
			bob.enter()
			t.Fatal("bob is in a match:", bob.diary())
		}
	})
}

func TestPrivateRoomThatIsGoneIsMadeAnew(t *testing.T) {
	bubble(t, func(t *testing.T) {
		w := serve(t, host.Options{}).wait(newDiary, client.Options{})
		first := <-w.status
		w.net.switchTo(serve(t, host.Options{}))
		if again := <-w.status; again.Code == first.Code || !again.Owner {
			t.Fatal(again)
		}
	})
}

func TestCancelledWaitThatBecameASeatIsGivenUp(t *testing.T) {
	bubble(t, func(t *testing.T) {
		game := diaryGame(4)
		game.LateJoin = true
		r := serve(t, host.Options{Limits: host.Limits{BotWait: 3 * time.Second}}, game) // before the client notices the silence
		w := r.wait(anyDiary, client.Options{Name: "ann"})
		<-w.status
		w.silence()
		w.cancel()
		<-w.entered
		w.ask(t, anyDiary)
		m := <-w.entered
		pass(time.Second)
		equal(t, "her id, and the rooms that run and were aborted", fmt.Sprint(m.Info().Self, r.Stats().Rooms, r.Stats().RoomsAborted), "1 1 1")
	})
}
