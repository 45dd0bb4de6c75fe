package main

import (
	"bytes"
	"context"
	"errors"
	"log"
	"os"
	"os/exec"
	"regexp"
	"sync/atomic"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/host/postgres"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/testfixtures/cashtable"
	"github.com/minigame/minigame/internal/testfixtures/tally"
)

type input = framework.Input[framework.Message]

// writeCashMatch records a match of engine 2. It is saved with an open ask, a freed seat and a forgotten player.
func (f folder) writeCashMatch() {
	var cfg framework.Config
	for i, name := range []string{"ann", "bob", "cy", "dee"} {
		cfg.Seats = append(cfg.Seats, framework.Seat{Player: framework.Player{ID: framework.PlayerID(i + 1), Name: name}})
	}
	var file bytes.Buffer
	m := must(framework.NewMatch(cashtable.Game(), cfg, framework.MatchOptions{}))
	recorder := replay.NewRecorder(&file, replay.RecorderOptions{KeyframeEvery: 8})
	advance := func(to time.Duration) {
		for step := range m.Advance(to) {
			check(recorder.Record(m, step))
		}
	}
	apply := func(in input) { check(recorder.Record(m, must(m.Apply(in)))) }
	reply := func(ask uint64, chips int64, refusal *framework.Refusal) {
		apply(input{Kind: framework.InputReply, Reply: &framework.Reply{Ask: framework.Ask{Number: ask}, Message: cashtable.Chips(0, chips), Refusal: refusal}})
	}
	advance(0)
	reply(1, 100, nil)
	reply(2, 70, nil)
	reply(3, 40, nil)
	reply(4, 0, &framework.Refusal{Code: 9, Text: "too few chips"})
	reply(5, 0, nil) // Dee's cash-out
	apply(tally.Command(3, cashtable.OpStandUp, 0))
	apply(input{Kind: framework.InputDrain, Remaining: time.Minute})
	advance(time.Second)
	f.write("cash-match", must(m.AppendState(nil)))
	reply(6, 0, nil) // Cy's
	advance(time.Minute)
	f.write("cash-recording.mgr", file.Bytes())
}

// writeCashHost copies a data folder while its host runs, so it is as if the host had been killed.
func (f folder) writeCashHost() {
	live := must(os.MkdirTemp("", "freeze"))
	h := f.leaveRooms(host.Options{DataDir: live}, "cash-host-token")
	check(os.CopyFS(f.path("cash-host"), os.DirFS(live)))
	check(errors.Join(h.Close(), os.RemoveAll(live), os.Remove(f.path("cash-host/lock"))))
}

// dumpNoise is comments, and what only psql or one version of PostgreSQL takes.
var dumpNoise = regexp.MustCompile(`(?m)^((--|\\|SET |SELECT pg_catalog\.set_config).*)?\n`)

// writeCluster dumps a database while its host runs.
func (f folder) writeCluster() {
	url := os.Getenv("FREEZE_DATABASE_URL")
	if url == "" {
		log.Fatal("FREEZE_DATABASE_URL is not set")
	}
	h := f.leaveRooms(host.Options{Cluster: postgres.Cluster(postgres.Options{URL: url})}, "cluster-token")
	dump := exec.Command("pg_dump", "--inserts", "--no-owner", "--no-privileges", "--schema=minigame", url)
	dump.Stderr = os.Stderr
	f.write("cluster.sql", dumpNoise.ReplaceAll(must(dump.Output()), nil))
	check(h.Close())
}

// bank grants every ask until it is down.
type bank struct {
	down     atomic.Bool
	answered chan struct{}
	failed   chan host.NoticeKind
}

func (b *bank) onNotice(_ context.Context, n host.Notice) (framework.Message, error) {
	switch {
	case n.Kind == host.NoticeEnded, n.Kind == host.NoticeAsk && b.down.Load():
		select {
		case b.failed <- n.Kind:
		default: // it is tried again
		}
		return framework.Message{}, errors.New("the bank is down")
	case n.Kind == host.NoticeAsk:
		b.answered <- struct{}{}
	}
	return n.Ask.Message, nil
}

func cashOptions(opts host.Options) host.Options {
	opts.Games = []framework.Game{cashtable.Game(), tally.Game(nil)}
	opts.Queues = []host.Queue{{Name: "high", GameID: "cash", Params: map[string]string{"blind": "5"}}}
	opts.Authenticate = func(_ context.Context, login *host.Login) error {
		login.User = "user ann"
		return nil
	}
	opts.Limits.Grace = time.Hour // only Ann ever connects
	return opts
}

// leaveRooms returns a host with two rooms. A cash table has been restored once, has passed a
// keyframe, has forgotten Cy, and waits for Ann's rebuy. A tally has saved a value and ended, and
// the server has yet to take that notice.
func (f folder) leaveRooms(opts host.Options, tokenFile string) *host.Host {
	ctx, b := context.Background(), &bank{answered: make(chan struct{}, 16), failed: make(chan host.NoticeKind)}
	opts = cashOptions(opts)
	opts.OnNotice = b.onNotice
	seat := func(name string) host.Seat {
		return host.Seat{Player: framework.Player{Name: name}, User: "user " + name}
	}
	h := must(host.New(ctx, opts))
	table := must(h.StartRoom(ctx, host.RoomConfig{
		GameID: "cash", Version: 1, Seats: []host.Seat{seat("ann"), seat("bob"), seat("cy")}, WithCode: true, Public: true, Queue: "high", Lasting: true,
	}))
	f.write(tokenFile, []byte(table.Seats[0].Token))
	idle := func(steps int) {
		for range steps {
			check(h.Signal(ctx, table.ID, framework.Message{}))
		}
	}
	for range table.Seats {
		<-b.answered
	}
	idle(240)
	check(h.Close())

	h = must(host.New(ctx, opts))
	ann := must(resume(h, table.Seats[0].Token))
	if ann.call(1, 99, 0) == nil {
		log.Fatal("the table took a command that it does not have")
	}
	check(h.Kick(ctx, table.ID, 3, 9, "out"))
	for info, _ := h.Room(table.ID); len(info.Seats) > 2; info, _ = h.Room(table.ID) {
		time.Sleep(time.Millisecond)
	}
	idle(12) // past the keyframe at step 256
	b.down.Store(true)
	check(ann.call(2, cashtable.OpRebuy, 0))
	<-b.failed

	ended := must(h.StartRoom(ctx, host.RoomConfig{GameID: "tally", Version: 1, Seats: []host.Seat{{Player: framework.Player{Name: "dee"}}}}))
	dee := must(resume(h, ended.Seats[0].Token))
	check(errors.Join(dee.call(1, tally.OpStore, 3), dee.call(2, tally.OpEnd, 7)))
	for <-b.failed != host.NoticeEnded || h.Stats().Rooms > 1 {
		time.Sleep(time.Millisecond)
	}
	return h
}
