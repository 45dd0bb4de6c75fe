package cli

import (
	"context"
	"errors"
	"time"

	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/protocol"
)

// loadGroup is the clients of a load test who play in one private room after another.
type loadGroup struct {
	size  int
	codes chan string // of the owner's latest room, once for each of the others
}

func newLoadGroup(size int) *loadGroup { return &loadGroup{size: size, codes: make(chan string, size)} }

// loadSeat is one client's part in its group. The zero value goes to the queue.
type loadSeat struct {
	group *loadGroup
	owner bool
}

// join gets a match, and sets asked to when the host was asked for it.
func (s *loadSeat) join(ctx context.Context, conn *client.Conn, req client.Request, asked *time.Time) (*client.Match, error) {
	switch {
	case s.owner:
		return s.group.create(ctx, conn, req)
	case s.group != nil:
		select {
		case req.Code = <-s.group.codes:
			req.Mode, req.Queue, *asked = protocol.JoinCode, "", time.Now()
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return conn.Join(ctx, req)
}

// create opens a room and, once the others are in, begins its match or sends it to the
// request's queue.
func (g *loadGroup) create(ctx context.Context, conn *client.Conn, req client.Request) (*client.Match, error) {
	waiting, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var code string
	queue := req.Queue
	req.Mode, req.Queue = protocol.JoinCreate, ""
	req.OnWaiting = func(w protocol.Waiting) {
		if w.Code != code {
			code = w.Code
			g.invite(code)
		}
		var err error
		switch {
		case int(w.Taken) < g.size || w.Queue != "":
		case queue == "":
			err = conn.Begin()
		default:
			err = conn.Enqueue(waiting, queue)
		}
		if err != nil {
			cancel(err)
		}
	}
	match, err := conn.Join(waiting, req)
	if errors.Is(err, context.Canceled) {
		err = context.Cause(waiting)
	}
	return match, err
}

func (g *loadGroup) invite(code string) {
	for stale := true; stale; {
		select {
		case <-g.codes:
		default:
			stale = false
		}
	}
	for range g.size - 1 {
		g.codes <- code
	}
}
