package cli_test

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/cli"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/framework/transport/ws"
	"github.com/minigame/minigame/protocol"
)

type served struct {
	WebSocket, TCP, Admin string
	RoomsRestored         int
	stop                  func()
}

func startServe(t *testing.T, games []framework.Game, flags string) served {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	out, in := io.Pipe()
	status := make(chan int, 1)
	go func() {
		defer in.Close()
		status <- cli.Run(ctx, strings.Fields("serve --json --log error --addr 127.0.0.1:0 "+flags), in, t.Output(), games...)
	}()
	s := served{stop: func() {
		if cancel(); <-status != 0 {
			t.Error("serve failed")
		}
	}}
	if err := json.NewDecoder(out).Decode(&s); err != nil {
		t.Fatal(err)
	}
	return s
}

// hastyBot is a bot whose clock runs a hundred times too fast.
type hastyBot struct{ framework.Client }

func (b hastyBot) OnUpdate(dt time.Duration) { b.Client.OnUpdate(100 * dt) }

func TestServeAndLoad(t *testing.T) {
	game, dir := rps.Game(), t.TempDir()
	game.NewBot = func(env framework.Env) (framework.Client, error) {
		bot, err := rps.Game().NewBot(env)
		return hastyBot{bot}, err
	}
	games := []framework.Game{game}
	s := startServe(t, games, "--tcp 127.0.0.1:0 --bot-wait 0 --data "+dir)
	type figures struct {
		Connected, MatchesFinished int
		Command                    struct{ P50Ms, MaxMs float64 }
	}
	for _, url := range []string{s.WebSocket, s.TCP} {
		// A loaded machine may need longer for one match.
		var got figures
		for d := time.Second / 2; got.MatchesFinished == 0 && d < time.Minute; d *= 2 {
			var out strings.Builder
			cli.Run(t.Context(), strings.Fields("load --json --clients 3 --duration "+d.String()+" --url "+url), &out, &out, games...)
			got = decodeJSON[figures](t, out.String())
		}
		if got.Connected == 0 || got.MatchesFinished == 0 || got.Command.P50Ms <= 0 || got.Command.P50Ms > got.Command.MaxMs {
			t.Errorf("%s: %+v", url, got)
		}
	}
	game.Version = 2
	expect(t, []framework.Game{game}, "load --clients 1 --duration 2s --url "+s.WebSocket, 1, `no version 2 of "rps"`, "matches finished: 0")
	s.stop()
	expect(t, games, "verify "+dir, 0)
}

func TestServeSuspendsOrAbortsRunningMatches(t *testing.T) {
	games, flags := []framework.Game{rps.Game()}, "--bot-wait 0 --drain 0 --data "+t.TempDir()
	s := startServe(t, games, flags+" --suspend")
	conn, err := client.Dial(t.Context(), ws.Dialer(s.WebSocket, ws.DialOptions{}), client.Options{Games: games, Reconnect: -1})
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	newBot := func(game framework.Game, env framework.Env) (framework.Client, error) { return game.NewBot(env) }
	if _, err := conn.Join(t.Context(), client.Request{Join: protocol.Join{GameID: "rps", Version: 1}, NewClient: newBot}); err != nil {
		t.Fatal(err)
	}
	for _, want := range []int{1, 0} {
		s.stop()
		if s = startServe(t, games, flags); s.RoomsRestored != want {
			t.Errorf("%d rooms restored, want %d", s.RoomsRestored, want)
		}
	}
	s.stop()
}

func TestServeAddsLatency(t *testing.T) {
	s := startServe(t, []framework.Game{rps.Game()}, "--tcp 127.0.0.1:0 --latency 100ms --jitter 20ms")
	defer s.stop()
	for _, dial := range []transport.Dialer{ws.Dialer(s.WebSocket, ws.DialOptions{}), transport.TCP(strings.TrimPrefix(s.TCP, "tcp://"))} {
		conn, err := client.Dial(t.Context(), dial, client.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for conn.Status().RTT == 0 {
			time.Sleep(10 * time.Millisecond)
		}
		if rtt := conn.Status().RTT; rtt < 80*time.Millisecond { // a slow machine only adds to it
			t.Errorf("the round trip is %v", rtt)
		}
		conn.Close()
	}
}

func TestServeAndLoadRefuseBadFlags(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	url := " --url tcp://" + taken.Addr().String()
	for line, want := range map[string]string{
		"serve --addr " + taken.Addr().String():                     "--addr",
		"serve --addr 127.0.0.1:0 --bot-wait -1s":                   "negative",
		"serve --addr 127.0.0.1:0 --jitter -1s":                     "negative",
		"serve --addr 127.0.0.1:0 --suspend":                        "need --data",
		"serve --addr 127.0.0.1:0 --admin " + taken.Addr().String(): "--admin",
		"serve --addr 127.0.0.1:0 --recording-limit 1":              "need --data",
		"serve --addr 127.0.0.1:0 --vacate -1s":                     "negative",
		"load --private 2 --queue q" + url:                          "begins by itself",
		"load --private 3" + url:                                    "--private",
		"load":                                                      "--url",
		"load --url " + taken.Addr().String():                       "--url",
		"load --clients 0" + url:                                    "--clients",
		"load --duration 0s" + url:                                  "--duration",
		"load --clients 2 --duration 100ms" + url:                   "2 x not connected by the end",
	} {
		expect(t, []framework.Game{rps.Game()}, line, 1, want)
	}
}
