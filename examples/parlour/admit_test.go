package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/protocol"
)

// sitAndLeave has Ann take a seat at a stake, and leave it to a bot.
func (p *parlour) sitAndLeave(t *testing.T, queue string) error {
	t.Helper()
	conn := must(p.dial(t.Context(), secret("ann")))
	defer conn.Close()
	match, err := conn.Join(t.Context(), request(protocol.JoinQueue, "", queue))
	if err != nil {
		return err
	}
	defer synctest.Wait()
	return match.Close()
}

func wantUnsettled(t *testing.T, err error) {
	t.Helper()
	if refusal, _ := errors.AsType[*framework.Refusal](err); refusal == nil || refusal.Code != codeUnsettled {
		t.Errorf("got %v, want a refusal for the unsettled table", err)
	}
}

func TestChipsRideOnOneTableAtATime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		p := must(open(t.Context(), dir, quiet))
		must(0, p.sitAndLeave(t, "low"))
		wantUnsettled(t, p.sitAndLeave(t, "high"))

		must(0, p.close())
		p = must(open(t.Context(), dir, quiet))
		defer func() { must(0, p.close()) }()
		wantUnsettled(t, p.sitAndLeave(t, "high"))
		if got := p.me(secret("ann")); !strings.Contains(got, `"unsettled":true`) {
			t.Errorf("her account is %s", got)
		}
		time.Sleep(time.Hour)
		must(0, p.sitAndLeave(t, "low"))
	})
}

// lateLedger takes its time to write.
type lateLedger struct {
	ledger
	delay time.Duration
}

func (l lateLedger) pause(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(l.delay):
	}
}

func (l lateLedger) begin(ctx context.Context, room string, users []string) error {
	l.pause(ctx)
	return l.ledger.begin(ctx, room, users)
}

func (l lateLedger) settle(ctx context.Context, room string, won map[string]int64) error {
	l.pause(ctx)
	return l.ledger.settle(ctx, room, won)
}

func TestALateLedgerNeitherOpensASecondTableNorHoldsUpTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := t.Context()
		late := lateLedger{must(openFileLedger(t.TempDir() + "/" + chipsFile)), settleWait / 2}
		p := must(start(ctx, late, quiet, host.Options{}))
		defer func() { must(0, p.close()) }()
		must(0, p.sitAndLeave(t, "high"))
		wantUnsettled(t, p.sitAndLeave(t, "high"))

		bob := must(p.dial(ctx, secret("bob")))
		defer bob.Close()
		for range 3 {
			match := must(bob.Join(ctx, request(protocol.JoinQueue, "", "low")))
			if room, _ := p.rooms.Room(match.Info().RoomID); room.Queue != "low" {
				t.Errorf("he plays in the queue %q", room.Queue)
			}
			must(match.Run(ctx))
		}
	})
}

// hookedLedger calls a function in place of begin.
type hookedLedger struct {
	ledger
	onBegin func(begin func() error) error
}

func (l hookedLedger) begin(ctx context.Context, room string, users []string) error {
	return l.onBegin(func() error { return l.ledger.begin(ctx, room, users) })
}

func TestNoTableIsPlayedBeforeTheLedgerHasIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		back := time.Now().Add(time.Minute)
		down := hookedLedger{must(openFileLedger(t.TempDir() + "/" + chipsFile)), func(begin func() error) error {
			if time.Now().Before(back) {
				return errors.New("the disk is full")
			}
			return begin()
		}}
		p := must(start(t.Context(), down, quiet, host.Options{}))
		defer func() { must(0, p.close()) }()
		must(0, p.sitAndLeave(t, "high"))
		if tables := must(p.ledger.unsettled(t.Context(), userOf(secret("ann")))); len(tables) != 1 {
			t.Errorf("she has left a table, and the ledger has %q", tables)
		}
	})
}

func TestACrashBeforeTheFirstStepFreesTheGuests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, crashed := t.TempDir(), t.TempDir()
		var once sync.Once
		copying := hookedLedger{must(openFileLedger(dir + "/" + chipsFile)), func(begin func() error) error {
			defer once.Do(func() { must(0, os.CopyFS(crashed, os.DirFS(dir))) })
			return begin()
		}}
		p := must(start(t.Context(), copying, quiet, host.Options{DataDir: dir}))
		must(0, p.sitAndLeave(t, "low"))
		must(0, p.close())

		p = must(open(t.Context(), crashed, quiet))
		defer func() { must(0, p.close()) }()
		must(0, p.sitAndLeave(t, "low"))
	})
}

func TestASecondTableIsCalledOffAcrossARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, ann, dir := t.Context(), userOf(secret("ann")), t.TempDir()
		file := must(openFileLedger(dir + "/" + chipsFile))
		down := hookedLedger{file, func(func() error) error { return errors.New("the disk is full") }}
		p := must(start(ctx, down, quiet, host.Options{DataDir: dir}))
		time.AfterFunc(time.Second, func() { must(0, file.begin(ctx, "first", []string{ann})) }) // while she waits for bots
		go func(p *parlour) { _ = p.sitAndLeave(t, "high") }(p)                                  // the close ends her wait
		time.Sleep(time.Minute)
		must(0, p.close())

		p = must(open(ctx, dir, quiet))
		defer func() { must(0, p.close()) }()
		time.Sleep(time.Hour)
		if tables := must(p.ledger.unsettled(ctx, ann)); p.won(ann) != 0 || len(tables) != 1 {
			t.Errorf("she has won %d, and her tables are %q", p.won(ann), tables)
		}
	})
}

func TestASecondTableThatSlipsPastAdmitIsCalledOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, ann := t.Context(), userOf(secret("ann"))
		p := must(open(ctx, t.TempDir(), quiet))
		defer func() { must(0, p.close()) }()
		conn := must(p.dial(ctx, secret("ann")))
		defer conn.Close()
		time.AfterFunc(time.Second, func() { must(0, p.ledger.begin(ctx, "first", []string{ann})) }) // while she waits for bots
		result := must(must(conn.Join(ctx, request(protocol.JoinQueue, "", "high"))).Run(ctx))
		synctest.Wait()
		if tables := must(p.ledger.unsettled(ctx, ann)); result.Reason != framework.EndAborted || p.won(ann) != 0 || len(tables) != 1 {
			t.Errorf("the match ended as %v, she has won %d, and her tables are %q", result.Reason, p.won(ann), tables)
		}
	})
}

// checkUnsettledTables expects that Ann has chips riding on the rooms "ended" and "lost", which no host runs.
func checkUnsettledTables(t *testing.T, p *parlour) {
	t.Helper()
	ctx := t.Context()
	admit := func() error { return p.admit(ctx, &host.Request{User: "ann"}) }
	describe := func() string {
		a := must(p.accountOf(ctx, "ann", "ended"))
		if a.Won == nil {
			return fmt.Sprint(a.Chips, a.Unsettled)
		}
		return fmt.Sprint(a.Chips, a.Unsettled, *a.Won)
	}
	wantUnsettled(t, admit())
	if got := describe(); got != "3000 true" {
		t.Errorf("before: %s", got)
	}
	must(0, p.ledger.settle(ctx, "ended", map[string]int64{"ann": 8000, "bob": -8000})) // more than Bob has
	must(p.onNotice(ctx, host.Notice{Kind: host.NoticeLost, Room: host.RoomInfo{ID: "lost", Queue: "low"}}))
	must(p.onNotice(ctx, host.Notice{Kind: host.NoticeStarted, Room: host.RoomInfo{ID: "lost", Queue: "low", Seats: []host.Seat{{User: "ann"}}}})) // a notice may come again
	if got, err := describe(), admit(); got != "6000 false 3000" || err != nil {
		t.Errorf("after: %s, %v", got, err)
	}
}

// beginUnsettledTables writes past begin, which would not put Ann at two.
func beginUnsettledTables(l ledger) error {
	file := l.(*fileLedger)
	return errors.Join(file.write(entry{Room: "ended", Playing: []string{"ann", "bob"}}), file.write(entry{Room: "lost", Playing: []string{"ann"}}))
}

// checkOneTableEach begins many tables for one guest at once, through any of the ledgers.
func checkOneTableEach(t *testing.T, guest string, ledgers ...ledger) {
	t.Helper()
	ctx := t.Context()
	var verdicts [16]error
	begin := func(i int) error {
		return ledgers[i%len(ledgers)].begin(ctx, fmt.Sprint(guest, "'s table ", i), []string{guest, fmt.Sprint(guest, "'s friend ", i)})
	}
	var all sync.WaitGroup
	for i := range verdicts {
		all.Go(func() { verdicts[i] = begin(i) })
	}
	all.Wait()
	tables := must(ledgers[0].unsettled(ctx, guest))
	if len(tables) != 1 {
		t.Fatalf("she is at %q", tables)
	}
	for i, verdict := range verdicts {
		room, want := fmt.Sprint(guest, "'s table ", i), errSettled
		if room == tables[0] {
			want = nil
		}
		again := begin(i)
		must(0, ledgers[0].settle(ctx, room, map[string]int64{guest: -1, "winner": 1}))
		if !errors.Is(verdict, want) || !errors.Is(again, want) {
			t.Errorf("%s: %v, and then %v", room, verdict, again)
		}
	}
	if chips := must(ledgers[0].balance(ctx, guest)); chips != startingChips-1 {
		t.Errorf("she has %d chips", chips)
	}
}

func TestTheLedgerPutsAGuestAtOneTableOfMany(t *testing.T) {
	file := must(openFileLedger(t.TempDir() + "/" + chipsFile))
	checkOneTableEach(t, "cy", file)
	must(0, file.close())
}

func TestTheLedgerRemembersUnsettledTables(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		p := must(open(t.Context(), dir, quiet))
		must(0, errors.Join(beginUnsettledTables(p.ledger), p.close()))
		p = must(open(t.Context(), dir, quiet))
		defer func() { must(0, p.close()) }()
		checkUnsettledTables(t, p)
	})
}
