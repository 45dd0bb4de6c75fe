package host_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/host/internal/link"
	"github.com/minigame/minigame/framework/host/postgres"
	"github.com/minigame/minigame/internal/pgtest"
	"github.com/minigame/minigame/protocol"
)

func TestPlayersOfDifferentHostsPlayOneMatch(t *testing.T) {
	f := newFleet(t, longLease, host.Options{})
	one, two, gate := f.add(), f.add(), f.addGateway()
	a, b := pairAcross(one.rig, gate.rig, anyDiary)
	a.quietly(opSay, "hello")
	equal(t, "a refusal", b.call(opRefuse, "").Code, codeNo)

	watcher := two.greet("cy")
	watcher.send(protocol.Join{Mode: protocol.JoinWatch, Code: a.RoomID})
	equal(t, "what a spectator sees", watcher.enter(), "1 says hello;")
	again, view := two.resume(b)
	b.refused(protocol.CodeReplaced)
	equal(t, "the view of a token on another host", fmt.Sprint(view, again.seq), "1 says hello;1")

	again.call(opWin, "")
	for _, p := range []*peer{a, watcher} {
		equal(t, "the result", string(await[protocol.Result](p).Data), "1 says hello;")
	}
	a.drop()
	late, _ := gate.resume(a)
	await[protocol.Result](late)
	for _, p := range []*peer{late, again, watcher} {
		p.send(protocol.Leave{})
	}
	holdNothing(one, two, gate)
	late.send(protocol.Resume{Token: a.Token})
	late.refused(protocol.CodeNoSeat)

	dir := t.TempDir()
	for _, want := range []int{1, 0} {
		n, err := postgres.Export(t.Context(), f.db, dir)
		must(t, err)
		equal(t, "recordings written", n, want)
	}
	equal(t, "the recorded winner", new(verify(t, diaryGame(2), filepath.Join(dir, a.RoomID+".mgr"))).Winner(), b.Self)
	equal(t, "the gateway's rooms", gate.Stats().RoomsStarted, 0)
}

func TestAClusterRefusesAsOneHostDoes(t *testing.T) {
	f := newFleet(t, longLease, host.Options{Limits: host.Limits{WrongCodes: 3}})
	gate := f.addGateway()
	p := gate.greet("ann")
	p.send(anyDiary)
	p.refused(protocol.CodeUnavailable)
	f.add()
	for _, c := range []struct {
		join protocol.Join
		code int32
	}{
		{protocol.Join{GameID: "diary", Version: 2}, protocol.CodeUnknownGame},
		{protocol.Join{GameID: "\x00" + strings.Repeat("x", 9000), Version: 1}, protocol.CodeUnknownGame},
		{protocol.Join{GameID: "diary", Version: 1, Queue: "mine"}, protocol.CodeDenied},
		{protocol.Join{Mode: protocol.JoinCode, Code: "\x00'"}, protocol.CodeNoRoom},
		{protocol.Join{Mode: protocol.JoinWatch, Code: "NOSUCHROOM"}, protocol.CodeNoRoom},
		{protocol.Join{Mode: protocol.JoinAgain}, protocol.CodeNoRoom},
		{protocol.Join{Mode: protocol.JoinCode, Code: "AAAAAA"}, protocol.CodeBusy},
	} {
		p.send(c.join)
		p.refused(c.code)
	}
	p.send(protocol.Begin{})
	p.refused(protocol.CodeOutOfPlace)
	holdNothing(gate)
}

func TestAPrivateRoomGathersAndPlaysAgainAcrossHosts(t *testing.T) {
	// The earlier matches are not filed yet, and so still have the code.
	f := newFleet(t, longLease, host.Options{OnEnd: func(host.RoomInfo, framework.Result) { <-t.Context().Done() }})
	one, two, three := f.add(diaryGame(3)), f.add(diaryGame(3)), f.add(diaryGame(3))
	a, b := one.greet("ann"), two.greet("bob")
	a.send(protocol.Join{Mode: protocol.JoinCreate, GameID: "diary", Version: 1, Params: map[string]string{"topic": "cats"}})
	code := next[protocol.Waiting](a).Code
	b.send(protocol.Join{Mode: protocol.JoinCode, Code: strings.ToLower(code)})
	token := b.waitingWith(2).Token
	b.drop()
	a.waitingWith(1)
	b = three.greet("bob")
	b.send(protocol.Resume{Token: token})
	b.waitingWith(2)
	rooms := two.Rooms()
	equal(t, "the list", fmt.Sprint(len(rooms), rooms[0].Code, rooms[0].Stage, len(rooms[0].Seats)), fmt.Sprint(1, code, host.StageGathering, 2))
	b.send(protocol.Begin{})
	b.refused(protocol.CodeOutOfPlace)
	a.send(protocol.Begin{})
	for range 3 {
		contains(t, a.enter()+b.enter(), "topic cats")
		watcher := three.greet("cy")
		watcher.send(protocol.Join{Mode: protocol.JoinWatch, Code: code})
		watcher.enter()
		equal(t, "the watched room", watcher.RoomID, a.RoomID)
		a.call(opWin, "")
		for _, p := range []*peer{a, b} {
			await[protocol.Result](p)
			p.send(protocol.Join{Mode: protocol.JoinAgain, Code: code})
		}
	}
}

func TestAPartyOfSeveralHostsGoesToAQueue(t *testing.T) {
	f := newFleet(t, longLease, host.Options{
		Queues: []host.Queue{{Name: "duos", GameID: "diary", Teams: []int{2, 1}, MaxParty: 2}},
		Admit:  func(_ context.Context, req *host.Request) error { req.Queue = "duos"; return nil },
	})
	one, two := f.add(diaryGame(3)), f.add(diaryGame(3))
	a, b, c := one.greet("ann"), two.greet("bob"), two.greet("cy")
	a.send(protocol.Join{Mode: protocol.JoinCreate, GameID: "diary", Version: 1})
	code := next[protocol.Waiting](a).Code
	b.send(protocol.Join{Mode: protocol.JoinCode, Code: code})
	a.waitingWith(2)
	b.send(protocol.Enqueue{})
	await[protocol.Declined](b)
	a.send(protocol.Enqueue{})
	equal(t, "the party's queue", await[protocol.Waiting](b).Queue, "duos")
	c.send(anyDiary)
	for _, p := range []*peer{a, b, c} {
		p.enter()
	}
	equal(t, "the seats", fmt.Sprint(a.Self, b.Self, c.Self, a.Code == code), "1 2 3 true")
	c.call(opWin, "")
	await[protocol.Result](b)
	b.send(protocol.Join{Mode: protocol.JoinAgain, Code: code})
	equal(t, "the party's code", await[protocol.Waiting](b).Code, code)
}

func TestAnyHostControlsAnyRoom(t *testing.T) {
	f := newFleet(t, longLease, host.Options{Authenticate: userByName})
	runner, gate, ctx := f.add(lateDiary(3)), f.addGateway(), t.Context()
	info, err := gate.StartRoom(ctx, host.RoomConfig{GameID: "diary", Version: 1, WithCode: true, Seats: []host.Seat{{User: "ann"}}})
	must(t, err)
	ann := gate.greet("ann")
	ann.send(anyDiary)
	ann.enter()
	equal(t, "the seat that was kept for her", fmt.Sprint(ann.RoomID, ann.Token), fmt.Sprint(info.ID, info.Seats[0].Token))
	seat, err := gate.AddSeat(ctx, info.ID, host.Seat{User: "bob"})
	must(t, err)
	bob, cy := gate.greet("bob"), runner.greet("cy")
	bob.send(protocol.Resume{Token: seat.Token})
	bob.enter()
	cy.send(protocol.Join{Mode: protocol.JoinCode, Code: info.Code})
	cy.enter()

	_, err = gate.AddSeat(ctx, info.ID, host.Seat{})
	wantError(t, err, host.ErrRoomFull)
	must(t, gate.Signal(ctx, info.ID, say("hi")))
	refusal, _ := errors.AsType[*framework.Refusal](gate.Signal(ctx, info.ID, framework.Message{Opcode: opRefuse}))
	equal(t, "the game's refusal", refusal.Code, codeNo)
	equal(t, "bob's seats", fmt.Sprint(gate.Seats("bob")), fmt.Sprint(runner.Seats("bob")))
	equal(t, "where he sits", gate.Seats("bob")[0].RoomID, info.ID)
	must(t, gate.Kick(ctx, info.ID, bob.Self, 7, "out"))
	bob.dismissed(framework.SeatKicked, 7)
	wantError(t, gate.Kick(ctx, info.ID, bob.Self, 7, ""), host.ErrNoSeat)
	room, _ := gate.Room(info.ID)
	equal(t, "the room", fmt.Sprint(room.Stage, room.FreeSeats, len(gate.Seats("bob")), len(gate.Rooms())), "running 1 0 1")
	contains(t, gate.text(info.ID), "0 says hi")

	must(t, gate.Abort(ctx, info.ID, "enough"))
	await[protocol.Result](ann)
	for _, id := range []string{info.ID, "", "\x00"} {
		wantError(t, gate.Signal(ctx, id, say("")), host.ErrNoRoom)
		_, found := gate.Room(id)
		equal(t, "found", found, false)
	}
	_, err = gate.StartRoom(ctx, host.RoomConfig{GameID: "diary", Version: 2})
	wantError(t, err, host.ErrUnknownGame)
	_, err = gate.StartRoom(ctx, host.RoomConfig{GameID: "diary", Version: 1})
	wantError(t, err, framework.ErrInvalid)
}

func TestNewRoomsAreSpreadUpToEachHostsLimit(t *testing.T) {
	f := newFleet(t, longLease, host.Options{Limits: host.Limits{Rooms: 3}})
	one, two := f.add(diaryGame(1)), f.add(diaryGame(1))
	for range 6 {
		p := one.greet("ann")
		p.send(anyDiary)
		p.enter()
	}
	equal(t, "the rooms of each", fmt.Sprint(one.Stats().Rooms, two.Stats().Rooms), "3 3")
	p := two.greet("bob")
	p.send(anyDiary)
	p.refused(protocol.CodeBusy)
}

func TestTheQueueFillsFreeSeatsOnAnyHost(t *testing.T) {
	f := newFleet(t, longLease, host.Options{})
	one, two := f.add(lateDiary(2)), f.add(lateDiary(2))
	for range 2 {
		_, err := one.StartRoom(t.Context(), host.RoomConfig{GameID: "diary", Version: 1, Public: true, Lasting: true, Seats: []host.Seat{{Player: framework.Player{IsAI: true}}}})
		must(t, err)
	}
	unwelcome := one.greet("dan")
	unwelcome.send(protocol.Join{GameID: "diary", Version: 1, Private: []byte("unwelcome")})
	next[protocol.Waiting](unwelcome)
	unwelcome.send(protocol.Leave{})
	await[protocol.Leave](unwelcome)
	eventually(t, "he has gone", func() bool { return one.Stats().Waiting+two.Stats().Waiting == 0 })
	var seated [3]*peer
	for i := range seated {
		seated[i] = two.greet("ann")
		if seated[i].send(anyDiary); i < 2 {
			seated[i].enter()
		}
	}
	next[protocol.Waiting](seated[2])
	seated[0].send(protocol.Leave{})
	seated[2].enter()
	equal(t, "the rooms", fmt.Sprint(seated[2].RoomID == seated[0].RoomID, seated[1].RoomID == seated[0].RoomID), "true false")
}

func TestAUserGetsOneSeatHoweverManyHostsSheAsks(t *testing.T) {
	f := newFleet(t, longLease, host.Options{Authenticate: userByName, Admit: reclaimAlways, Limits: host.Limits{Joins: 1000, Places: 100}})
	hosts := []*member{f.add(diaryGame(1)), f.add(diaryGame(1)), f.add(diaryGame(1))}
	for round := range 15 {
		user := fmt.Sprint("user ", round)
		var devices []*peer
		for i := range 6 {
			devices = append(devices, hosts[i%3].greet(user))
		}
		for _, p := range devices {
			p.send(anyDiary)
			time.Sleep(time.Duration(round) * 300 * time.Microsecond)
		}
		for _, p := range devices {
			p.frame()
		}
		last := hosts[round%3].greet(user)
		last.send(anyDiary)
		last.enter()
		equal(t, "her seats", len(hosts[0].Seats(user)), 1)
	}
}

func TestWhatAGameSavesIsSeenOnEveryHost(t *testing.T) {
	for name, storage := range map[string]host.Storage{"in the database": nil, "in the server's own storage": new(host.MemoryStorage)} {
		t.Run(name, func(t *testing.T) {
			f := newFleet(t, longLease, host.Options{Storage: storage})
			one, two := f.add(diaryGame(1)), f.add(diaryGame(1))
			for range 4 {
				p := one.greet("ann")
				p.send(anyDiary)
				p.enter()
				p.command(false, opCount, "")
				p.quietly(opCount, "")
			}
			var count []byte
			var err error
			if storage != nil {
				count, err = storage.Load(t.Context(), "diary", "count")
			} else {
				err = f.server.Connect(t).QueryRow(t.Context(), `SELECT value FROM `+f.db.Schema+`.storage`).Scan(&count)
			}
			equal(t, "the count", fmt.Sprint(string(count), err, min(one.Stats().Rooms, two.Stats().Rooms) > 0), "iiiiiiii<nil> true")
		})
	}
}

func TestHostsLoadAGameWhereItsRoomsGo(t *testing.T) {
	var loads atomic.Int32
	f := newFleet(t, longLease, host.Options{Load: func(_ context.Context, id string, _ int32) (framework.Game, func(), error) {
		if id != "diary" {
			return framework.Game{}, nil, errors.New("no such game")
		}
		loads.Add(1)
		return diaryGame(1), nil, nil
	}})
	one, two := f.add(), f.add()
	p := one.greet("ann")
	p.send(protocol.Join{GameID: "other", Version: 1})
	p.refused(protocol.CodeUnknownGame)
	eventually(t, "both have rooms", func() bool {
		p := one.greet("ann")
		p.send(anyDiary)
		p.enter()
		return min(one.Stats().Rooms, two.Stats().Rooms) > 0
	})
	equal(t, "loads", loads.Load(), 2)
	p.send(protocol.Join{Mode: protocol.JoinCreate, GameID: "diary", Version: 1})
	p.enter()
	one.RetireGame("diary", 1)
	two.RetireGame("diary", 1)
	p = two.greet("bob")
	p.send(anyDiary)
	p.refused(protocol.CodeUnknownGame)
}

func TestThePeerAddressLetsNoStrangerIn(t *testing.T) {
	f := newFleet(t, longLease, host.Options{})
	db := f.db
	var err error
	db.PeerAddr, err = pgtest.FreeAddr()
	must(t, err)
	one := f.addAs(db)
	var key []byte
	must(t, f.server.Connect(t).QueryRow(t.Context(), `SELECT key FROM `+db.Schema+`.hosts`).Scan(&key))
	stranger, err := link.NewIdentity()
	must(t, err)
	if conn, err := stranger.Dial(t.Context(), db.PeerAddr, key); err == nil {
		t.Error("a key that is not in the database was let in", conn.Close())
	}
	plain, err := net.Dial("tcp", db.PeerAddr)
	must(t, err)
	keyless, err := net.Dial("tcp", db.PeerAddr)
	must(t, err)
	for _, conn := range []net.Conn{plain, tls.Client(keyless, &tls.Config{InsecureSkipVerify: true})} {
		_, _ = conn.Write(make([]byte, 64)) // it may be refused by then
		if said, _ := io.ReadAll(conn); len(said) > 0 && conn != plain {
			t.Errorf("a stranger was told % x", said)
		}
		conn.Close()
	}
	equal(t, "the hosts", one.Stats().Hosts, 1)
	equal(t, "the hosts after a real one has joined", f.add().Stats().Hosts, 2)
	if strings.Contains(one.log.String(), f.server.Password) {
		t.Error("the log has the password")
	}
}

func TestWhatKeepsAHostFromJoining(t *testing.T) {
	f := newFleet(t, longLease, host.Options{})
	for want, change := range map[string]func(*postgres.Options, *host.Options){
		"not both":          func(_ *postgres.Options, o *host.Options) { o.DataDir = t.TempDir() },
		"cannot dial":       func(db *postgres.Options, _ *host.Options) { db.PeerAddr = ":0" },
		"missing port":      func(db *postgres.Options, _ *host.Options) { db.PeerAddr = "127.0.0.1" },
		"needs its port":    func(db *postgres.Options, _ *host.Options) { db.Advertise = "127.0.0.1:0" },
		"already in use":    func(db *postgres.Options, _ *host.Options) { db.PeerAddr = f.server.Addr },
		"below 500ms":       func(db *postgres.Options, _ *host.Options) { db.Lease = time.Millisecond },
		"URL is empty":      func(db *postgres.Options, _ *host.Options) { db.URL = "" },
		"authentication":    func(db *postgres.Options, _ *host.Options) { db.URL = strings.Replace(db.URL, "@", "x@", 1) },
		"ID must have 1 to": func(_ *postgres.Options, o *host.Options) { o.Games = []framework.Game{{}} },
	} {
		db, opts := f.db, host.Options{}
		change(&db, &opts)
		opts.Cluster = postgres.Cluster(db)
		_, err := host.New(t.Context(), opts)
		contains(t, fmt.Sprint(err), want)
	}
	_, err := host.New(t.Context(), host.Options{Cluster: new(host.Cluster)})
	wantError(t, err, framework.ErrInvalid)
}

func TestAUsersPlacesCountOnAllHostsTogether(t *testing.T) {
	f := newFleet(t, longLease, host.Options{Authenticate: userByName, Limits: host.Limits{Places: 2}})
	f.add(diaryGame(1))
	f.add(diaryGame(1))
	gate := f.addGateway()
	for range 2 {
		p := gate.greet("ann")
		p.send(anyDiary)
		p.enter()
		p.drop()
	}
	p := gate.greet("ann")
	p.send(anyDiary)
	contains(t, p.refused(protocol.CodeBusy), "2 places")
}

func TestNoPlaceIsKeptForAClientThatCannotResume(t *testing.T) {
	f := newFleet(t, longLease, host.Options{Limits: host.Limits{Grace: time.Hour}})
	one := f.add()
	unity := one.connect()
	unity.send(protocol.MatchRequest{GameID: "diary", Version: 1})
	eventually(t, "it waits", func() bool { return one.Stats().Waiting == 1 })
	unity.drop()
	holdNothing(one)
}

func TestAReopenedRoomKeepsItsCode(t *testing.T) {
	const kept = 3 * time.Second
	f := newFleet(t, longLease, host.Options{Limits: host.Limits{Abandon: kept}})
	one := f.add()
	a, b := one.greet("ann"), one.greet("bob")
	a.send(protocol.Join{Mode: protocol.JoinCreate, GameID: "diary", Version: 1})
	again := protocol.Join{Mode: protocol.JoinAgain, Code: next[protocol.Waiting](a).Code}
	b.send(again)
	b.enter()
	b.call(opWin, "")
	await[protocol.Result](a)
	await[protocol.Result](b)
	a.send(again)
	next[protocol.Waiting](a)
	time.Sleep(kept)
	b.send(again)
	b.enter()
}
