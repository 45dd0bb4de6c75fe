//go:build unix

package e2e

import (
	"context"
	"net"
	"net/url"
	"os/exec"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/transport/ws"
)

// The idle connections are WebSockets, which the host can limit, and then sockets
// that send no request, which only the HTTP server sees.
func TestRoomsGoOnAmongMoreIdleConnectionsThanDescriptors(t *testing.T) {
	t.Parallel()
	const descriptors = 128
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	dir := t.TempDir()
	cmd := serveCommand(t, "--data", dir, "--bot-wait", "0s", "--log", "error")
	limited := exec.Command("sh", append([]string{"-c", `ulimit -n 128 && exec "$@"`, "sh"}, cmd.Args...)...)
	limited.Stderr = cmd.Stderr
	s := start(t, limited)
	dial := ws.Dialer(s.WebSocket, ws.DialOptions{})
	for range 2 * descriptors {
		conn, err := dial(ctx)
		must(t, err)
		defer conn.Close()
	}

	conn, err := client.Dial(ctx, dial, client.Options{Reconnect: -1})
	must(t, err)
	defer conn.Close()
	var progress atomic.Int64
	played := make(chan error, 1)
	go func() { played <- play(ctx, conn, &player{progress: &progress}) }()
	for progress.Load() == 0 && len(played) == 0 {
		time.Sleep(time.Millisecond)
	}
	address, err := url.Parse(s.WebSocket)
	must(t, err)
	for range descriptors / 2 {
		socket, err := net.Dial("tcp", address.Host)
		must(t, err)
		defer socket.Close()
	}
	for target := progress.Load() + 3; progress.Load() < target && len(played) == 0; {
		time.Sleep(time.Millisecond)
	}
	if len(played) > 0 {
		must(t, <-played)
	}
	s.interrupt(t)
	verifyAll(t, dir)
}
