package ws

import "github.com/coder/websocket"

func (DialOptions) library() *websocket.DialOptions { return nil }

// closeDialed avoids CloseNow, whose status a browser refuses to send. A browser
// always waits for the peer, so that is left to the background.
func closeDialed(socket *websocket.Conn) error {
	go func() { _ = socket.Close(websocket.StatusNormalClosure, "") }()
	return nil
}
