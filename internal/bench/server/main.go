// Server is the Go server of the host and pellets suites. It is a program of its own, so that
// its memory holds what a user's server would, and none of the other suites' peers.
//
//	server minigame|recorded|tcp
//
// It prints its address on loopback, and runs until standard input ends, so that it
// cannot outlive the benchmark.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/internal/bench/board"
	"github.com/minigame/minigame/internal/bench/pellets"
)

func main() {
	if err := serve(strings.Join(os.Args[1:], " ")); err != nil {
		fmt.Fprintln(os.Stderr, "server:", err)
		os.Exit(1)
	}
}

func serve(kind string) error {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	failed := make(chan error, 2)
	switch kind {
	case "minigame":
		go func() { failed <- serveHost(l, "") }()
	case "recorded":
		dir, err := os.MkdirTemp("", "bench")
		if err != nil {
			return errors.Join(err, l.Close())
		}
		defer func() { _ = os.RemoveAll(dir) }() // the figures have been taken
		go func() { failed <- serveHost(l, dir) }()
	case "tcp":
		go func() { failed <- serveTCP(l) }()
	default:
		return errors.Join(fmt.Errorf("there is no server %q", kind), l.Close())
	}
	fmt.Println(l.Addr())
	go func() {
		_, err := io.Copy(io.Discard, os.Stdin)
		failed <- err
	}()
	return <-failed
}

func serveHost(l net.Listener, dataDir string) error {
	h, err := host.New(context.Background(), host.Options{DataDir: dataDir, Games: []framework.Game{board.Game(), pellets.Game()}})
	if err != nil {
		return err
	}
	return http.Serve(l, h)
}

// serveTCP is the floor: the same reads and writes, with no framing and no care
// for a client that is slow or gone.
func serveTCP(l net.Listener) error {
	for room := 0; ; room++ {
		var mu sync.Mutex
		var b board.Board
		var conns [board.Seats]net.Conn
		for seat := range conns {
			conn, err := l.Accept()
			if err != nil {
				return err
			}
			conns[seat] = conn
			go func() {
				for input := make([]byte, board.InputSize); ; {
					if _, err := io.ReadFull(conn, input); err != nil {
						return
					}
					mu.Lock()
					copy(b.Input(seat), input)
					mu.Unlock()
				}
			}()
		}
		go func() {
			time.Sleep(board.Phase(room, board.Tick))
			var sent board.Board
			for range time.Tick(board.Tick) {
				mu.Lock()
				b.Advance()
				sent = b
				mu.Unlock()
				for _, conn := range conns {
					_, _ = conn.Write(sent[:]) // a loss shows in what the clients count
				}
			}
		}()
	}
}
