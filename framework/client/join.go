package client

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/rng"
)

// Request says which match to join, and who plays it.
type Request struct {
	_ struct{}
	// Join names the game or the room. Its zero Mode is the queue.
	protocol.Join
	// Token, if set, resumes a seat or a wait instead. It comes from [Match.Info],
	// from OnWaiting or from the embedding server.
	Token string

	// NewClient makes the client in place of the game's NewClient, as in
	// game.NewBot(env). With it, a Conn that has no Games and no Load joins any
	// game, and passes one that has only an ID and a Version.
	NewClient func(game framework.Game, env framework.Env) (framework.Client, error)
	// OnWaiting is told how the wait stands, with the code of a private room. It is
	// called from the goroutine of [Conn.Join].
	OnWaiting func(w protocol.Waiting)
	// OnResumed, if set, is called when the seat is back after a lost connection, and Sends get
	// through again. It runs on the goroutine of the client's callbacks, before the next view.
	OnResumed func()
}

// Join asks for a match and waits until it begins. If ctx ends first, it cancels
// the request. If the host refuses, the error is a [*framework.Refusal]. The
// caller runs or closes the match.
func (c *Conn) Join(ctx context.Context, req Request) (*Match, error) {
	m := &Match{conn: c, request: req, token: req.Token, changed: make(chan struct{}, 1), drained: make(chan struct{}, 1)}
	if err := m.join(ctx); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

func (m *Match) join(ctx context.Context) error {
	c, req := m.conn, &m.request
	// A download must not eat into the match, so it comes as early as it can.
	if req.Token == "" && (req.Mode == protocol.JoinQueue || req.Mode == protocol.JoinCreate) {
		if err := m.load(ctx, req.GameID, req.Version); err != nil {
			return err
		}
	}
	if err := c.open(m); err != nil {
		return err
	}
	for reported := (*protocol.Waiting)(nil); ; {
		select {
		case <-m.changed:
		case <-ctx.Done():
			return ctx.Err()
		}
		c.mu.Lock()
		entered, ended, cause, waiting := m.entered, m.ended, m.cause, m.waiting
		c.mu.Unlock()
		switch {
		case entered:
			return m.makeDriver(ctx)
		case ended:
			return cause
		case waiting != reported:
			reported = waiting
			if req.OnWaiting != nil {
				req.OnWaiting(*waiting)
			}
			if err := m.load(ctx, waiting.GameID, waiting.Version); err != nil {
				return err
			}
		}
	}
}

func (c *Conn) open(m *Match) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.ctx.Err() != nil:
		return context.Cause(c.ctx)
	case c.match != nil:
		return fmt.Errorf("%w: the connection is waiting or playing already", framework.ErrInvalid)
	}
	c.match = m
	signal(c.joined)
	if c.link != nil {
		c.sendRequest()
	}
	return nil
}

// load finds the match's game, unless it has been found.
func (m *Match) load(ctx context.Context, id string, version int32) error {
	if m.game != nil {
		return nil
	}
	opts := &m.conn.opts
	for _, game := range opts.Games {
		if game.ID == id && game.Version == version {
			m.game = &game
			return nil
		}
	}
	switch {
	case opts.Load != nil:
		game, release, err := opts.Load(ctx, id, version)
		if err != nil {
			return fmt.Errorf("loading version %d of %.128q: %w", version, id, err)
		}
		m.game, m.release = &game, release
	case len(opts.Games) == 0 && m.request.NewClient != nil:
		m.game = &framework.Game{ID: id, Version: version}
	default:
		return fmt.Errorf("%w: this client has no version %d of %.128q", framework.ErrInvalid, version, id)
	}
	return nil
}

func (m *Match) makeDriver(ctx context.Context) error {
	e := m.first
	if err := m.load(ctx, e.GameID, e.Version); err != nil {
		return err
	}
	env := m.game.Env(m.conn.log.With("room", e.RoomID, "seat", e.Self))
	var client framework.Client
	var err error
	switch {
	case m.request.NewClient != nil:
		client, err = m.request.NewClient(*m.game, env)
	case m.game.NewClient != nil:
		client, err = m.game.NewClient(env)
	default:
		err = fmt.Errorf("%w: neither the game nor the request has a NewClient", framework.ErrInvalid)
	}
	if err != nil {
		return fmt.Errorf("making a client of %q: %w", e.GameID, err)
	}
	m.driver = framework.NewClientDriver(client, framework.ClientConfig{
		Self: e.Self, Players: e.Players, LastSeq: e.LastSeq, Rand: rng.New(rand.Uint64()), Env: env,
	})
	signal(m.changed) // for what came with Entered
	return nil
}
