package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/internal/bench/pellets"
)

// Every server runs the same game. A room's board holds the number of its tick,
// then each seat's latest input, and goes to all seats at each tick.
// colyseus/server.mjs repeats these numbers.
const (
	seats      = 10
	tickRate   = 10
	tick       = time.Second / tickRate
	boardSize  = 100
	inputSize  = 8
	firstInput = 4
	opBoard    = 1
	opInput    = 2
)

type board [boardSize]byte

func (b *board) tick() {
	binary.LittleEndian.PutUint32(b[:], binary.LittleEndian.Uint32(b[:])+1)
}

func (b *board) input(seat int) []byte { return b[firstInput+seat*inputSize:][:inputSize] }

// serve prints a server's address on loopback, and runs it until standard input
// ends, so that it cannot outlive the benchmark.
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
	h, err := host.New(context.Background(), host.Options{DataDir: dataDir, Games: []framework.Game{pellets.Game(), {
		ID: "board", Version: 1, MinPlayers: seats, MaxPlayers: seats, TickRate: tickRate, Views: framework.ViewsOnRequest,
		NewRoom: func(framework.Env) (framework.Room, error) {
			var b board
			return framework.Callbacks{
				OnMessage: func(_ *framework.Context, from framework.PlayerID, m framework.Message) error {
					copy(b.input(int(from)-1), m.Payload)
					return nil
				},
				OnTick: func(ctx *framework.Context, _ time.Duration) error {
					b.tick()
					ctx.Broadcast(framework.Message{Opcode: opBoard, Payload: b[:]})
					return nil
				},
			}.Room(), nil
		},
	}}})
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
		var b board
		var conns [seats]net.Conn
		for seat := range conns {
			conn, err := l.Accept()
			if err != nil {
				return err
			}
			conns[seat] = conn
			go func() {
				for input := make([]byte, inputSize); ; {
					if _, err := io.ReadFull(conn, input); err != nil {
						return
					}
					mu.Lock()
					copy(b.input(seat), input)
					mu.Unlock()
				}
			}()
		}
		go func() {
			time.Sleep(phase(room, tick))
			var sent board
			for range time.Tick(tick) {
				mu.Lock()
				b.tick()
				sent = b
				mu.Unlock()
				for _, conn := range conns {
					_, _ = conn.Write(sent[:]) // a loss shows in what the clients count
				}
			}
		}()
	}
}

// phase spreads any number of things evenly over a period, by the golden ratio.
func phase(i int, period time.Duration) time.Duration {
	return time.Duration(uint64(uint32(i)*0x9E3779B9) * uint64(period) >> 32)
}
