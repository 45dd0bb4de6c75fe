package host_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/host/postgres"
	"github.com/minigame/minigame/internal/pgtest"
	"github.com/minigame/minigame/internal/proxytest"
	"github.com/minigame/minigame/protocol"
)

// The tests of a cluster use a real database and real links, and so the real clock.
const (
	realPatience = 45 * time.Second
	// testLease is for tests that wait for one to end. The others have one that a busy
	// machine does not outlast.
	testLease = 1500 * time.Millisecond
	longLease = 15 * time.Second
)

// fleet is the hosts of one cluster.
type fleet struct {
	t      *testing.T
	server *pgtest.Server
	db     postgres.Options
	opts   host.Options
}

// member is one of them, with the network between it and the database.
type member struct {
	*rig
	toDatabase *proxytest.Proxy
}

func newFleet(t *testing.T, lease time.Duration, opts host.Options) *fleet {
	t.Parallel()
	server := pgtest.Shared(t)
	if opts.Limits.BotWait == 0 {
		opts.Limits.BotWait = time.Hour
	}
	return &fleet{t: t, server: server, db: postgres.Options{URL: server.URL(), Schema: pgtest.NewSchema(), Lease: lease}, opts: opts}
}

func (f *fleet) add(games ...framework.Game) *member { return f.addAs(f.db, games...) }

// addGateway adds a host that has no game.
func (f *fleet) addGateway() *member {
	db := f.db
	db.Gateway = true
	return f.addAs(db, []framework.Game{}...)
}

func (f *fleet) addAs(db postgres.Options, games ...framework.Game) *member {
	f.t.Helper()
	network, opts := proxytest.New(f.t, f.server.Addr), f.opts
	db.URL = f.server.URLAt(network.Addr)
	opts.Cluster = postgres.Cluster(db)
	m := &member{serve(f.t, opts, games...), network}
	m.patience = realPatience
	f.t.Cleanup(func() { network.Stall(false) })
	return m
}

// cutOff takes the database from a host, which is all that the others can see of a death.
func (m *member) cutOff() {
	m.toDatabase.SetTargets()
	m.toDatabase.Cut()
}

func (f *fleet) reconnect(m *member) { m.toDatabase.SetTargets(f.server.Addr) }

// handOver drains a host, and waits until its rooms have gone.
func (m *member) handOver() {
	m.t.Helper()
	m.Drain(0)
	eventually(m.t, "the rooms have gone", func() bool { s := m.Stats(); return s.Rooms+s.Restoring == 0 })
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(realPatience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came about that " + what)
		}
	}
}

// quietly makes a call, and fails at any sign that the room has moved but a view or an event.
func (p *peer) quietly(opcode uint16, payload string) {
	p.t.Helper()
	p.command(true, opcode, payload)
	p.answered(p.seq)
}

func (p *peer) answered(seq uint32) {
	p.t.Helper()
	for {
		f := p.frame()
		switch m, _ := protocol.DecodeControl(f); m := m.(type) {
		case protocol.Answer:
			equal(p.t, "the answer", m, protocol.Answer{Seq: seq})
			return
		case protocol.View, nil:
		default:
			p.t.Fatalf("got %v", f)
		}
	}
}

// closed waits for the host to hang up.
func (p *peer) closed() {
	p.t.Helper()
	for timeout := time.After(p.wait); ; {
		select {
		case _, open := <-p.frames:
			if !open {
				return
			}
		case <-timeout:
			p.t.Fatal("the connection is still open")
		}
	}
}

// waitingWith skips to the news that so many wait.
func (p *peer) waitingWith(taken uint32) protocol.Waiting {
	p.t.Helper()
	for {
		if w := await[protocol.Waiting](p); w.Taken == taken {
			return w
		}
	}
}

func (m *member) text(roomID string) string {
	m.t.Helper()
	info, _ := m.Room(roomID)
	p := m.greet("onlooker")
	defer p.drop()
	p.send(protocol.Join{Mode: protocol.JoinWatch, Code: info.ID})
	return p.enter()
}

// holdNothing waits until the hosts have let go of every player and room.
func holdNothing(members ...*member) {
	members[0].t.Helper()
	eventually(members[0].t, "the hosts hold nothing", func() bool {
		return !slices.ContainsFunc(members, func(m *member) bool { return m.Residue() > 0 })
	})
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func reclaimAlways(_ context.Context, req *host.Request) error {
	req.Reclaim = true
	return nil
}

func lateDiary(seats int) framework.Game {
	game := diaryGame(seats)
	game.LateJoin = true
	return game
}

func say(text string) framework.Message {
	return framework.Message{Opcode: opSay, Payload: []byte(text)}
}
