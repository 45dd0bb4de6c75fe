package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/coder/websocket"

	"github.com/minigame/minigame/examples/lobby/lobbypb"
	"github.com/minigame/minigame/protocol/rpc"
	"github.com/minigame/minigame/protocol/rpc/protobody"
)

func Example() {
	if err := run(context.Background(), os.Stdout, rpc.Options{Codec: protobody.JSON{}}); err != nil {
		log.Panic(err)
	}
	// Output:
	// tcp-player finds the games ["rps" "doudizhu" "arena"]
	// ws-player finds the games ["rps" "doudizhu" "arena"]
	// tcp-player scores 100 and ranks 1
	//   push to tcp-player: "tcp-player" 100
	//   push to ws-player: "tcp-player" 100
	// ws-player scores 200 and ranks 1
	//   push to tcp-player: "ws-player" 200, "tcp-player" 100
	//   push to ws-player: "ws-player" 200, "tcp-player" 100
	// tcp-player asks for arena: "ws-player" 200, "tcp-player" 100
	// tcp-player asks for chess: UNKNOWN_GAME
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestBinaryBodiesGiveTheSameSession(t *testing.T) {
	session := func(flag string) string {
		var out strings.Builder
		cmd := newCommand()
		cmd.SetArgs([]string{flag})
		cmd.SetOut(&out)
		if err := cmd.Execute(); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	if text, binary := session("--binary=false"), session("--binary"); text != binary || text == "" {
		t.Errorf("JSON:\n%s\nbinary:\n%s", text, binary)
	}
}

// TestWebSocketMessages plays a client in another language, which knows only bytes.
func TestWebSocketMessages(t *testing.T) {
	web := httptest.NewServer(webSocketHandler(must(newServer(rpc.Options{Codec: protobody.JSON{}}))))
	defer web.Close()
	ws, _, err := websocket.Dial(t.Context(), web.URL, nil) //nolint:bodyclose // Dial owns the body
	if err != nil {
		t.Fatal(err)
	}
	defer ws.Close(websocket.StatusNormalClosure, "")

	for _, exchange := range [][]string{
		{"\x01\x00", "\x01\x00"},
		{
			"\x01\x40\x00\x00\x00\x09\x00\x00\x27\x12\x00\x2b" + `{"gameId":"rps","playerName":"a","score":5}`,
			"\x01\xc0\x00\x00\x27\x13\x00\x3b" + `{"game_id":"rps","entries":[{"player_name":"a","score":5}]}`,
			"\x01\x80\x00\x00\x00\x09\x00\x00\x27\x12\x00\x1c" + `{"code":0,"msg":"","rank":1}`,
		},
	} {
		if err := ws.Write(t.Context(), websocket.MessageBinary, []byte(exchange[0])); err != nil {
			t.Fatal(err)
		}
		for _, want := range exchange[1:] {
			if kind, got, err := ws.Read(t.Context()); err != nil || kind != websocket.MessageBinary || string(got) != want {
				t.Fatalf("got %v %q, %v; want %q", kind, got, err, want)
			}
		}
	}
}

func TestLeaderboard(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		opts := rpc.Options{Codec: protobody.Binary{}}
		near, far := net.Pipe()
		go must(newServer(opts)).ServeConn(t.Context(), far) //nolint:errcheck // the calls show a failure
		p := must(newPlayer("", near, opts))
		defer p.conn.Close()
		submit := func(name string, score int32) (*lobbypb.SubmitScoreResponse, error) {
			return lobbypb.SubmitScoreMethod.Call(t.Context(), p.conn, &lobbypb.SubmitScoreRequest{GameId: "rps", PlayerName: name, Score: score})
		}
		expect := func(name string, score, rank int32, changes bool) {
			t.Helper()
			got := must(submit(name, score)).Rank
			synctest.Wait()
			pushed := false
			select {
			case <-p.changes:
				pushed = true
			default:
			}
			if got != rank || pushed != changes {
				t.Errorf("%s with %d: rank %d, pushed %v; want %d, %v", name, score, got, pushed, rank, changes)
			}
		}
		for i := range int32(boardSize) {
			expect(fmt.Sprint("p", i), 50, i+1, true)
		}
		expect("late", 50, 0, false)
		expect("p3", 40, 4, false)
		expect("p3", 60, 1, true)
		expect(strings.Repeat("名", maxNameLength), 55, 2, true)
		expect("p9", 1, 0, false)

		for _, name := range []string{"", "a\nb", strings.Repeat("名", maxNameLength+1)} {
			_, err := submit(name, 99)
			if refusal, ok := errors.AsType[*rpc.Error](err); !ok || refusal.Code != int32(lobbypb.Code_BAD_PLAYER_NAME) {
				t.Errorf("%q: %v", name, err)
			}
		}
	})
}
