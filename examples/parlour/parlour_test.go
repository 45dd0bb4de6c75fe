package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/protocol"
)

var quiet = settings{log: slog.New(slog.DiscardHandler)}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func secret(name string) string { return name + " keeps this secret" }

func (p *parlour) dial(ctx context.Context, credentials string) (*client.Conn, error) {
	return client.Dial(ctx, func(context.Context) (transport.Conn, error) {
		near, far := transport.Pipe()
		p.rooms.ServeConn(far)
		return near, nil
	}, client.Options{Credentials: []byte(credentials), Games: []framework.Game{doudizhu.Game()}, Reconnect: -1})
}

func request(mode protocol.JoinMode, code, queue string) client.Request {
	return client.Request{
		Join:      protocol.Join{Mode: mode, GameID: "doudizhu", Version: 1, Code: code, Queue: queue},
		NewClient: func(game framework.Game, env framework.Env) (framework.Client, error) { return game.NewBot(env) },
	}
}

func (p *parlour) won(user string) int64 {
	return must(p.ledger.balance(context.Background(), user)) - startingChips
}

func (p *parlour) me(credentials string) string {
	req, answer := httptest.NewRequest("GET", "/me", nil), httptest.NewRecorder()
	req.Header.Set("Authorization", "Bearer "+credentials)
	p.routes().ServeHTTP(answer, req)
	return answer.Body.String()
}

func TestFriendsPlayForChipsAgainAndAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, dir := t.Context(), t.TempDir()
		p := must(open(ctx, dir, quiet))
		ann, bob := must(p.dial(ctx, secret("ann"))), must(p.dial(ctx, secret("bob")))
		var code string
		won := map[*client.Conn]*int64{ann: new(int64), bob: new(int64)}
		for _, modes := range [][]protocol.JoinMode{{protocol.JoinCreate, protocol.JoinCode}, {protocol.JoinAgain, protocol.JoinAgain}} {
			var playing sync.WaitGroup
			for i, conn := range []*client.Conn{ann, bob} {
				req := request(modes[i], code, "")
				req.OnWaiting = func(w protocol.Waiting) {
					if w.Owner && w.Taken == 1 {
						code = w.Code
					} else if w.Owner && w.Queue == "" {
						must(0, conn.Enqueue(ctx, "Low"))
					}
				}
				playing.Go(func() {
					match := must(conn.Join(ctx, req))
					*won[conn] += 2 * must(match.Run(ctx)).Standing(match.Info().Self).Score
				})
				synctest.Wait()
			}
			playing.Wait()
		}
		synctest.Wait()
		must(0, errors.Join(ann.Close(), bob.Close(), p.close()))

		p = must(open(ctx, dir, quiet))
		defer func() { must(0, p.close()) }()
		for name, conn := range map[string]*client.Conn{"ann": ann, "bob": bob} {
			if got, want := p.me(secret(name)), fmt.Sprintf("{\"chips\":%d,\"seated\":false}\n", startingChips+*won[conn]); got != want {
				t.Errorf("%s: got %s, want %s", name, got, want)
			}
		}
		if l := p.ledger.(*fileLedger); l.won[house] != -*won[ann]-*won[bob] || len(l.settled) != 2 {
			t.Errorf("the house has won %d in %d rooms", l.won[house], len(l.settled))
		}
	})
}

func TestWhoMaySitWhere(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := t.Context()
		p := must(open(ctx, t.TempDir(), quiet))
		defer func() { must(0, p.close()) }()
		refused := func(err error, code int32) {
			t.Helper()
			if refusal, _ := errors.AsType[*framework.Refusal](err); refusal == nil || refusal.Code != code {
				t.Errorf("got %v, want code %d", err, code)
			}
		}
		_, err := p.dial(ctx, "short")
		refused(err, codeSignIn)
		must(0, p.ledger.settle(t.Context(), "earlier", map[string]int64{userOf(secret("ann")): -1000, house: 1000}))
		phone, laptop := must(p.dial(ctx, secret("ann"))), must(p.dial(ctx, secret("ann")))
		defer phone.Close()
		defer laptop.Close()
		_, err = phone.Join(ctx, request(protocol.JoinQueue, "", "high"))
		refused(err, codeTooPoor)
		_, err = phone.Join(ctx, request(protocol.JoinQueue, "", seatQueue))
		refused(err, codeNoTable)
		first := must(phone.Join(ctx, request(protocol.JoinQueue, "", "middle")))
		second := must(laptop.Join(ctx, request(protocol.JoinQueue, "", "low")))
		if time.Sleep(time.Second); first.Info().RoomID != second.Info().RoomID {
			t.Error("she sits at two tables")
		}
		if got := p.me(secret("ann")); got != `{"chips":2000,"seated":true,"queue":"middle"}`+"\n" {
			t.Errorf("her account is %s", got)
		}
	})
}

func TestTheLedgerIsExact(t *testing.T) {
	path := filepath.Join(t.TempDir(), "chips.jsonl")
	l := must(openFileLedger(path))
	for range 2 {
		must(0, l.settle(t.Context(), "A", map[string]int64{"ann": -8000, "bob": 4000, "cy": 4000}))
	}
	must(0, l.settle(t.Context(), "B", map[string]int64{"ann": -1, "bob": -1, "cy": 2}))
	must(l.file.WriteAt([]byte(`{"room":"cut off by a crash","won":{"ann":99999999999999999999999999999999`), l.size))
	for _, room := range []string{"B", "C", "C"} {
		must(0, l.close())
		l = must(openFileLedger(path))
		must(0, l.settle(t.Context(), room, map[string]int64{"ann": 5, house: -5}))
	}
	must(0, l.close())
	if got := fmt.Sprint(l.won); got != "map[ann:-2995 bob:1499 cy:1501 house:-5]" {
		t.Error(got)
	}
	must(0, os.WriteFile(path, []byte("no JSON\n"), 0o600))
	if _, err := openFileLedger(path); err == nil {
		t.Error("a damaged ledger opens")
	}
}

func TestWalkingAwayFromBotsIsNoWayOutOfALoss(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := must(open(t.Context(), t.TempDir(), quiet))
		defer func() { must(0, p.close()) }()
		ann := must(p.dial(t.Context(), secret("ann")))
		defer ann.Close()
		must(0, must(ann.Join(t.Context(), request(protocol.JoinQueue, "", "low"))).Close())
		time.Sleep(time.Hour)
		if won := p.won(userOf(secret("ann"))); won == 0 || p.won(house) != -won {
			t.Errorf("the bots have won %d for her, and the house %d", won, p.won(house))
		}
	})
}

// Her seat may end between Admit and the reclaiming, and she then waits in the queue.
func TestASeatGetsNoGuestIntoAQueueThatSheCannotAfford(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := must(open(t.Context(), t.TempDir(), quiet))
		defer func() { must(0, p.close()) }()
		must(0, p.ledger.settle(t.Context(), "earlier", map[string]int64{userOf(secret("ann")): -1000}))
		phone, laptop := must(p.dial(t.Context(), secret("ann"))), must(p.dial(t.Context(), secret("ann")))
		defer phone.Close()
		defer laptop.Close()
		first := must(phone.Join(t.Context(), request(protocol.JoinQueue, "", "low")))
		for _, wish := range []string{"high", seatQueue} {
			req := host.Request{Join: protocol.Join{Queue: wish}, User: userOf(secret("ann"))}
			if must(0, p.admit(t.Context(), &req)); req.Queue != "" {
				t.Errorf("asking for %q, she may wait in %q", wish, req.Queue)
			}
		}
		if second := must(laptop.Join(t.Context(), request(protocol.JoinQueue, "", "high"))); first.Info().RoomID != second.Info().RoomID {
			t.Error("she does not get her seat back")
		}
	})
}
