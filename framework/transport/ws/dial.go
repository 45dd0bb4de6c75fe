//go:build !js

package ws

import "github.com/coder/websocket"

func (o DialOptions) library() *websocket.DialOptions {
	return &websocket.DialOptions{HTTPHeader: o.Header, HTTPClient: o.Client}
}

func closeDialed(socket *websocket.Conn) error { return socket.CloseNow() }
