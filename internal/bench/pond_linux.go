package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/minigame/minigame/internal/bench/board"
	"github.com/minigame/minigame/internal/bench/pellets"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/protocol/delta"
)

// pondSuite runs whole servers of package pellets.
func pondSuite(b *bench) error {
	rounds, size := 5, load{clients: 10 * pellets.Seats, tickRate: pellets.TickRate, pinned: true, warm: 8 * time.Second, window: 12 * time.Second}
	if b.quick {
		rounds, size.clients, size.warm, size.window = 1, pellets.Seats, inputEvery, 2*time.Second
	}
	return withColyseus(func(dir string) error {
		ours, err := buildServer(dir)
		if err != nil {
			return err
		}
		runs, err := size.compare(rounds, []server{
			{"minigame", []string{ours, "minigame"}, dialPond},
			{"Colyseus", []string{"node", filepath.Join(dir, "pellets.mjs")}, dialColyseusPond},
		}, func(name string, f figures) {
			fmt.Fprintf(b.out, "%-10s %v of CPU for each client and second, %.0f MiB, %.2f%% delivered, %.0f bytes a message\n",
				name, cost{ns: f.cpuPerClient}, f.resident/(1<<20), f.delivered, f.bytes)
		})
		if err == nil {
			b.atMost("CPU for each client / Colyseus's", runs[0].cpuPerClient/runs[1].cpuPerClient, 0.9)
			b.atLeast("percent delivered", runs[0].delivered, 99.9)
		}
		return err
	})
}

// heading makes one of the time in an input.
func heading(input []byte) []byte { return []byte{input[0] ^ input[1] ^ input[2]} }

// dialPond applies every delta, and now and then checks that the view decodes.
func dialPond(ctx context.Context, addr string) (link, error) {
	s, err := joinHost(ctx, addr, protocol.ExtraDeltas, "pellets")
	if err != nil {
		return link{}, err
	}
	var view, spare []byte
	var count int
	return link{
		send: func(input []byte) error { return s.command(heading(input)) },
		receive: func() ([]byte, error) {
			for {
				f, err := s.frame()
				if err != nil {
					return nil, err
				}
				switch m, _ := protocol.DecodeControl(f); m := m.(type) {
				case protocol.View:
					view = append(view[:0], m.State...)
				case protocol.Delta:
					spare, err = delta.Apply(spare[:0], view, m.State, delta.MaxSize)
					view, spare = spare, view
					if count++; count%50 == 0 {
						err = errors.Join(err, new(pellets.View).Decode(view))
					}
					return f.Payload, err
				}
			}
		},
		close: s.CloseNow,
	}, nil
}

func dialColyseusPond(ctx context.Context, addr string) (link, error) {
	s, err := joinColyseus(ctx, addr, "pellets")
	if err != nil {
		return link{}, err
	}
	return link{
		send: func(input []byte) error {
			return s.write(append([]byte{colyseusRoomBytes, board.OpInput}, heading(input)...))
		},
		receive: func() ([]byte, error) { return s.readAfter([]byte{colyseusPatch}) },
		close:   s.CloseNow,
	}, nil
}
