package main

import (
	"context"
	"log"
	"net"
	"net/http"

	"github.com/coder/websocket"

	"github.com/minigame/minigame/protocol/rpc"
)

// webSocketHandler serves each WebSocket as a connection of server, with one
// packet in each binary message.
func webSocketHandler(server *rpc.Server) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ws, err := websocket.Accept(w, r, nil)
		if err != nil {
			return // Accept has answered the request
		}
		nc := websocket.NetConn(r.Context(), ws, websocket.MessageBinary)
		if err := server.ServeConn(r.Context(), nc); err != nil {
			log.Printf("%s: %q", r.RemoteAddr, err)
		}
	}
}

// dialWebSocket returns a connection that lasts no longer than ctx.
func dialWebSocket(ctx context.Context, url string) (net.Conn, error) {
	ws, _, err := websocket.Dial(ctx, url, nil) //nolint:bodyclose // Dial owns the body
	if err != nil {
		return nil, err
	}
	return websocket.NetConn(ctx, ws, websocket.MessageBinary), nil
}
