//go:build !js

package ws_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/minigame/minigame/framework/transport/ws"
	"github.com/minigame/minigame/protocol"
)

func Example() {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := ws.Accept(w, r, ws.AcceptOptions{})
		if err != nil {
			return
		}
		defer conn.Close()
		if err := conn.WriteFrames(protocol.AppendControl(nil, protocol.Heartbeat{ClientTimeMs: 42})); err != nil {
			log.Print(err)
		}
	}))
	defer server.Close()

	conn, err := ws.Dialer(server.URL, ws.DialOptions{})(context.Background())
	if err != nil {
		panic(err)
	}
	defer conn.Close()
	fmt.Println(conn.ReadFrame(1024))
	// Output: Heartbeat time=42ms <nil>
}
