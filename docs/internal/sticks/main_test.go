package main

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/gametest"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/framework/transport/ws"
	"github.com/minigame/minigame/protocol"
)

func TestGame(t *testing.T) {
	gametest.Check(t, game, gametest.Options[Pile]{})
}

// player leaves a multiple of four whenever it can, which wins.
type player struct {
	ctx  *framework.ClientContext
	pile Pile
}

func (p *player) OnEnter(ctx *framework.ClientContext) { p.ctx = ctx }
func (*player) OnUpdate(time.Duration)                 {}
func (*player) OnExit(framework.Result)                {}

func (p *player) OnMessage(d framework.Delivery) {
	if d.Kind == framework.DeliveryView && p.pile.Decode(d.Payload) == nil && p.pile.Turn == p.ctx.Self() && p.pile.Sticks > 0 {
		_, _ = p.ctx.Call(framework.MessageOf(Take{max(p.pile.Sticks%4, 1)})) // a failure leaves the match unfinished
	}
}

func TestTwoClientsPlayAMatchThatVerifies(t *testing.T) {
	dir := t.TempDir()
	rooms, err := host.New(t.Context(), host.Options{Games: []framework.Game{game}, DataDir: dir})
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(rooms)
	defer server.Close()
	var results [2]framework.Result
	players, ctx := errgroup.WithContext(t.Context())
	for i := range results {
		players.Go(func() error {
			conn, err := client.Dial(ctx, ws.Dialer(server.URL, ws.DialOptions{}), client.Options{})
			if err != nil {
				return err
			}
			defer conn.Close()
			match, err := conn.Join(ctx, client.Request{
				Join:      protocol.Join{GameID: "sticks", Version: 1},
				NewClient: func(framework.Game, framework.Env) (framework.Client, error) { return new(player), nil },
			})
			if err == nil {
				results[i], err = match.Run(ctx)
			}
			return err
		})
	}
	if err := players.Wait(); err != nil {
		t.Fatal(err)
	}
	if err := rooms.Shutdown(t.Context()); err != nil {
		t.Fatal(err)
	}
	if results[0].Winner() == 0 || results[0].Winner() != results[1].Winner() {
		t.Errorf("the results are %v", results)
	}
	paths, _ := filepath.Glob(filepath.Join(dir, "recordings", "*.mgr"))
	if len(paths) != 1 {
		t.Fatalf("the recordings are %q", paths)
	}
	file, err := os.Open(paths[0])
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }() // it was only read
	if _, err := replay.Verify(game, file); err != nil {
		t.Error(err)
	}
}
