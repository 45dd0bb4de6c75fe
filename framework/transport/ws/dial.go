//go:build !js

package ws

import (
	"context"

	"github.com/coder/websocket"

	"github.com/minigame/minigame/framework/transport"
)

func dial(ctx context.Context, url string, opts DialOptions) (transport.Conn, error) {
	socket, _, err := websocket.Dial(ctx, url, &websocket.DialOptions{HTTPHeader: opts.Header, HTTPClient: opts.Client}) //nolint:bodyclose // the library closes it
	if err != nil {
		return nil, err
	}
	return newConn(socket, socket.CloseNow), nil
}
