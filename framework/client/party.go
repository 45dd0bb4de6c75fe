package client

import (
	"context"
	"errors"
	"fmt"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

var errReconnecting = errors.New("the connection is being made again")

// Begin starts the match of the private room that [Conn.Join] is waiting in, with
// bots in the empty seats. It fails unless this player owns that room. If the
// game has no bots and too few players, the wait goes on.
func (c *Conn) Begin() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.sendAsOwner(protocol.Begin{}, "begin its match")
}

// Enqueue sends the private room that [Conn.Join] is waiting in to a queue, as a party,
// and returns when it is there. It fails unless this player owns that room. If the host
// declines, the error is a [*framework.Refusal], and the room waits on. An older host without
// parties never answers, so ctx should have a deadline. OnWaiting may call it.
//
// The party is in the queue for as long as OnWaiting is told of a Queue. It comes out when
// one of its players leaves or drops.
func (c *Conn) Enqueue(ctx context.Context, queue string) error {
	answer := make(chan error, 1)
	c.mu.Lock()
	err := c.sendAsOwner(protocol.Enqueue{Queue: queue}, "send it to a queue")
	if err == nil {
		c.match.answerEnqueue(errors.New("a later Enqueue has taken its place"))
		c.match.enqueueAnswer = answer
		if c.match.entered {
			c.match.answerEnqueue(nil) // the match has begun, which counts as success
		}
	}
	c.mu.Unlock()
	if err != nil {
		return err
	}
	select {
	case err := <-answer:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Dequeue takes a party out of its queue, unless its match has begun. It fails unless this
// player owns the party's room.
func (c *Conn) Dequeue() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.sendAsOwner(protocol.Enqueue{Cancel: true}, "take it out of a queue")
}

// sendAsOwner needs c.mu, as does answerEnqueue.
func (c *Conn) sendAsOwner(message protocol.Control, what string) error {
	switch m := c.match; {
	case m == nil || m.waiting == nil || !m.waiting.Owner:
		return fmt.Errorf("%w: only the owner of a private room can %s", framework.ErrInvalid, what)
	case c.link == nil:
		return errReconnecting
	}
	if !c.match.entered {
		c.link.send(message)
	}
	return nil
}

func (m *Match) answerEnqueue(err error) {
	if m.enqueueAnswer != nil {
		m.enqueueAnswer <- err
		m.enqueueAnswer = nil
	}
}
