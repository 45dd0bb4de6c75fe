package main

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minigame/minigame/internal/bench/board"
)

const inputEvery = 500 * time.Millisecond

// crowd is the clients of one server. An input is the time at which it was sent,
// and its latency runs until the sender sees it on a board.
type crowd struct {
	began  time.Time
	links  []link
	tasks  sync.WaitGroup
	cancel context.CancelCauseFunc

	mu                    sync.Mutex
	counting              bool
	inputs, boards, bytes int
	latencies             []float64
}

// gather connects n clients, which play until ctx ends or one of them fails.
func gather(ctx context.Context, n int, boards bool, dial func(context.Context) (link, error)) (*crowd, context.Context) {
	c := &crowd{began: time.Now()}
	ctx, c.cancel = context.WithCancelCause(ctx)
	for range n {
		l, err := dial(ctx)
		if err != nil {
			c.cancel(err)
			break
		}
		id := len(c.links)
		c.links = append(c.links, l)
		var pending atomic.Int64
		c.tasks.Go(func() { c.cancel(c.listen(l, boards, &pending)) })
		c.tasks.Go(func() { c.cancel(c.speak(ctx, l, id, &pending)) })
	}
	return c, ctx
}

func (c *crowd) speak(ctx context.Context, l link, id int, pending *atomic.Int64) error {
	input := make([]byte, board.InputSize)
	timer := time.NewTimer(0)
	for next := time.Now().Add(board.Phase(id, inputEvery)); ; next = next.Add(inputEvery) {
		timer.Reset(time.Until(next))
		select {
		case <-ctx.Done():
			return nil
		case <-timer.C:
		}
		now := time.Since(c.began)
		pending.Store(int64(now))
		binary.LittleEndian.PutUint64(input, uint64(now))
		if err := l.send(input); err != nil {
			return err
		}
		c.count(func() { c.inputs++ })
	}
}

func (c *crowd) listen(l link, boards bool, pending *atomic.Int64) error {
	for {
		data, err := l.receive()
		if err != nil {
			return err
		}
		if c.count(func() { c.boards, c.bytes = c.boards+1, c.bytes+len(data) }); !boards {
			continue
		} else if len(data) != board.Size {
			return fmt.Errorf("a board has %d bytes", len(data))
		}
		sent := pending.Load()
		for seat := range board.Seats {
			if sent != 0 && int64(binary.LittleEndian.Uint64((*board.Board)(data).Input(seat))) == sent && pending.CompareAndSwap(sent, 0) {
				c.count(func() { c.latencies = append(c.latencies, float64(time.Since(c.began))-float64(sent)) })
			}
		}
	}
}

func (c *crowd) count(add func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.counting {
		add()
	}
}

func (c *crowd) setCounting(on bool) time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.counting = on
	return time.Now()
}

func (c *crowd) disperse() {
	c.cancel(errors.New("the run is over"))
	for _, l := range c.links {
		_ = l.close() // the figures have been taken
	}
	c.tasks.Wait()
}
