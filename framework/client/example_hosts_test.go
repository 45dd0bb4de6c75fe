//go:build !js

package client_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/framework/transport/ws"
)

// inTurn returns a dialer, for one Conn, that goes on to the next host at each attempt.
func inTurn(hosts ...transport.Dialer) transport.Dialer {
	next := 0
	return func(ctx context.Context) (conn transport.Conn, err error) {
		for range hosts {
			attempt, cancel := context.WithTimeout(ctx, 3*time.Second) // a silent host must not use up ctx
			conn, err = hosts[next](attempt)
			cancel()
			next = (next + 1) % len(hosts)
			if err == nil || ctx.Err() != nil {
				break
			}
		}
		return conn, err
	}
}

func ExampleDial_severalHosts() {
	broken := httptest.NewServer(http.NotFoundHandler())
	defer broken.Close()
	url, stop := startServer()
	defer stop()

	dialer := inTurn(ws.Dialer(broken.URL, ws.DialOptions{}), ws.Dialer(url, ws.DialOptions{}))
	conn, err := client.Dial(context.Background(), dialer, client.Options{Name: "Ann"})
	if err != nil {
		panic(err)
	}
	defer conn.Close()
	fmt.Println(conn.Status().Connected)
	// Output: true
}
