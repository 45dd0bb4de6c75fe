package cli_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/cli"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/transport/ws"
	"github.com/minigame/minigame/protocol"
)

func fetchAs(t *testing.T, name, url string) (int, string) {
	t.Helper()
	req := httptest.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	req.RequestURI, req.Host = "", name
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(body)
}

func TestServeShowsMetricsHealthAndRoomsOnTheirOwnAddress(t *testing.T) {
	games := []framework.Game{rps.Game()}
	s := startServe(t, games, "--bot-wait 0 --drain 1m --admin 127.0.0.1:0")
	conn, err := client.Dial(t.Context(), ws.Dialer(s.WebSocket, ws.DialOptions{}), client.Options{Name: "<b>Ann</b>", Games: games})
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	newBot := func(game framework.Game, env framework.Env) (framework.Client, error) { return game.NewBot(env) }
	match, err := conn.Join(t.Context(), client.Request{Join: protocol.Join{GameID: "rps", Version: 1}, NewClient: newBot})
	if err != nil {
		t.Fatal(err)
	}
	id, players := match.Info().RoomID, "http"+strings.TrimSuffix(strings.TrimPrefix(s.WebSocket, "ws"), "/ws")
	for _, c := range []struct {
		name, url string
		status    int
		want      string
	}{
		{"localhost", s.Admin + "/", 200, "&lt;b&gt;Ann&lt;/b&gt;"},
		{"localhost", s.Admin + "/?find=aNN", 200, id},
		{"localhost", s.Admin + "/?find=%3Cbob", 200, "No room matches"},
		{"localhost", s.Admin + "/rooms/" + id, 200, `player 1 "<b>Ann</b>": joined`},
		{"localhost", s.Admin + "/rooms/none", 404, ""},
		{"example.com", s.Admin + "/", 403, ""},
		{"example.com", s.Admin + "/rooms/" + id, 403, ""},
		{"example.com", s.Admin + "/metrics", 200, `minigame_rooms{game="rps",version="1"} 1`},
		{"example.com", s.Admin + "/healthz", 200, "ok"},
		{"localhost", players + "/metrics", 404, ""},
	} {
		if status, body := fetchAs(t, c.name, c.url); status != c.status || !strings.Contains(body, c.want) {
			t.Errorf("%s as %s: %d %s", c.url, c.name, status, body)
		}
	}
	var stopping sync.WaitGroup
	stopping.Go(s.stop)
	for status := http.StatusOK; status != http.StatusServiceUnavailable; time.Sleep(10 * time.Millisecond) {
		status, _ = fetchAs(t, "", s.Admin+"/healthz")
	}
	match.Close()
	stopping.Wait()
}

func TestLoadSignsInAndPlaysThroughPrivateRooms(t *testing.T) {
	game := rps.Game()
	for flags, want := range map[string]string{
		"--clients 3 --private 2":           "code key-1 key-2; code key-3 ",
		"--clients 2 --private 1 --queue q": "q key-1 key-2",
		"--clients 2 --queue q":             "q key-1 key-2",
	} {
		ctx, enough := context.WithCancel(t.Context())
		var mu sync.Mutex
		var tables []string
		h, err := host.New(t.Context(), host.Options{
			Games: []framework.Game{game}, Queues: []host.Queue{{Name: "q", GameID: game.ID, MaxParty: 1, BotWait: -1}},
			Authenticate: func(_ context.Context, login *host.Login) error { login.User = string(login.Credentials); return nil },
			Admit:        func(_ context.Context, req *host.Request) error { req.Queue = req.Join.Queue; return nil },
			OnStart: func(room host.RoomInfo) {
				mu.Lock()
				defer mu.Unlock()
				users := []string{room.Seats[0].User, room.Seats[1].User}
				if room.Code == "" {
					slices.Sort(users)
				} else {
					room.Queue = "code"
				}
				if tables = append(tables, room.Queue+" "+strings.Join(users, " ")); len(tables) > strings.Count(want, ";") {
					enough()
				}
			},
		})
		if err != nil {
			t.Fatal(err)
		}
		server := httptest.NewServer(h)
		cli.Run(ctx, strings.Fields("load --duration 1m --credentials key-{n} --url "+server.URL+" "+flags), io.Discard, io.Discard, game)
		h.Close()
		server.Close()
		if slices.Sort(tables); strings.Join(tables, "; ") != want {
			t.Errorf("%s: got %q", flags, tables)
		}
		enough()
	}
}
