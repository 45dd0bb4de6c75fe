// Package client is a player's connection to a host, and the life of one game
// on it. [Dial] connects, [Conn.Join] waits for a match, and [Match.Run] or
// [Match.Pump] drives a framework.Client through it.
//
// A lost connection is made again in the background, the seat is resumed, and
// unanswered calls are sent again and apply once. The package builds for
// GOOS=js. docs/client.md is the guide.
package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/protocol"
)

// ErrClosed is matched when a [Conn] was closed, or has given up reconnecting.
var ErrClosed = errors.New("the connection is closed")

// Options configures a [Conn]. The zero value is a nameless player with no games.
type Options struct {
	_           struct{}
	Name        string
	Credentials []byte // for the host's Authenticate hook
	// RefreshCredentials, if set, supplies new credentials when the host has refused
	// the present ones during a reconnection. After an error it is called again.
	RefreshCredentials func(ctx context.Context) ([]byte, error)

	// Games are those that the player has.
	Games []framework.Game
	// Load fetches any other, for one match. Release may be nil; it is called when
	// the match is closed, or is not entered after all.
	Load func(ctx context.Context, id string, version int32) (game framework.Game, release func(), err error)

	// Reconnect is how long to keep trying after the connection is lost. 0 means 2
	// minutes, and a negative value not at all.
	Reconnect time.Duration
	Logger    *slog.Logger
}

const (
	defaultReconnect = 2 * time.Minute
	firstBackoff     = 100 * time.Millisecond
	maxBackoff       = 3 * time.Second
	// The first attempt has half of redialTimeout: it is the likeliest to hit the same outage as
	// the lost link.
	redialTimeout = 10 * time.Second
	// maxRefusals is how often a reconnection repeats credentials that the server
	// has refused with a code of its own.
	maxRefusals = 5
	// closeTimeout is how long Close waits for what is queued to be written.
	closeTimeout = time.Second
)

// Conn is a connection to a host, for one match at a time. It is safe for
// concurrent use.
type Conn struct {
	dial   transport.Dialer
	opts   Options
	log    *slog.Logger
	opened time.Time
	ctx    context.Context // its cause is why the Conn has ended
	cancel context.CancelCauseFunc
	done   chan struct{}
	joined chan struct{} // signalled by each Join

	mu     sync.Mutex
	link   *link  // nil while reconnecting
	match  *Match // being joined or played
	status Status
	// abandonedToken is that of a wait or a seat that was given up, until the host confirms the Leave.
	abandonedToken string
	// guessedRate is the assumed limit, in frames a second, of a host that does not announce one.
	// It is 0 until the host has hung up with CodeTooFast.
	guessedRate float64
}

// Status is how a connection is doing.
type Status struct {
	_          struct{}
	Connected  bool
	Name       string        // as the host accepted it
	RTT        time.Duration // the latest round trip; 0 before the first
	Reconnects int
}

// Dial connects and greets, once: ctx bounds only that. If the host refuses, the
// error is a [*framework.Refusal] with a code from package protocol.
func Dial(ctx context.Context, dial transport.Dialer, opts Options) (*Conn, error) {
	c := &Conn{dial: dial, opts: opts, log: opts.Logger, opened: time.Now(), done: make(chan struct{}), joined: make(chan struct{}, 1)}
	if c.log == nil {
		c.log = slog.New(slog.DiscardHandler)
	}
	l, err := c.connect(ctx)
	if err != nil {
		return nil, err
	}
	c.ctx, c.cancel = context.WithCancelCause(context.WithoutCancel(ctx))
	c.attach(l, 0)
	go c.run(l)
	return c, nil
}

// Status returns how the connection is doing.
func (c *Conn) Status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.status
}

// Close ends the connection. A match under way ends for this client, but its seat
// can still be resumed; close the [Match] first to give it up.
func (c *Conn) Close() error {
	c.cancel(ErrClosed)
	<-c.done
	return nil
}

func (c *Conn) run(l *link) {
	defer close(c.done)
	backoff := firstBackoff
	for l != nil {
		began := time.Now()
		err := c.serve(l)
		if l.evicted && c.opts.Reconnect >= 0 {
			c.awaitJoin()
		}
		// A host that accepts and hangs up again must not be dialed in a tight loop.
		if time.Since(began) > maxBackoff {
			backoff = firstBackoff
		}
		if l, err = c.reconnect(err, &backoff); err != nil {
			c.cancel(fmt.Errorf("%w: %w", ErrClosed, err))
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.match != nil {
		c.end(context.Cause(c.ctx))
	}
}

// awaitJoin waits for the next Join. A full host evicts idle connections, and one that reconnected
// at once would only evict another.
func (c *Conn) awaitJoin() {
	for c.ctx.Err() == nil {
		c.mu.Lock()
		asking := c.match != nil
		c.mu.Unlock()
		if asking {
			return
		}
		select {
		case <-c.joined:
		case <-c.ctx.Done():
		}
	}
}

func (c *Conn) reconnect(err error, backoff *time.Duration) (*link, error) {
	if c.ctx.Err() != nil || c.opts.Reconnect < 0 {
		return nil, err
	}
	c.log.Info("connection lost", "error", err)
	ctx, cancel := context.WithTimeout(c.ctx, cmp.Or(c.opts.Reconnect, defaultReconnect))
	defer cancel()
	for refusals, stale, timeout := 0, false, redialTimeout/2; refusals < maxRefusals; timeout = redialTimeout {
		// The jitter keeps a host's players from all coming back in one instant.
		select {
		case <-time.After(*backoff/2 + rand.N(*backoff/2)):
		case <-ctx.Done():
			return nil, err
		}
		*backoff = min(2**backoff, maxBackoff)
		l, failure := c.redial(ctx, timeout, &stale)
		if failure == nil {
			c.log.Info("reconnected")
			c.attach(l, 1)
			return l, nil
		}
		if ctx.Err() != nil {
			break // the previous error is more useful
		}
		err = failure
		switch refusal, _ := errors.AsType[*framework.Refusal](err); {
		case refusal == nil || isTemporary(refusal.Code):
		case refusal.Code == protocol.CodeVersion || refusal.Code == protocol.CodeInvalid:
			return nil, err
		case c.opts.RefreshCredentials != nil:
			stale = true
		case refusal.Code != protocol.CodeDenied: // which is also what a hook's own failure gives
			refusals++
		}
	}
	return nil, err
}

// redial makes one attempt, with new credentials if the old ones are stale.
func (c *Conn) redial(ctx context.Context, timeout time.Duration, stale *bool) (*link, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if *stale {
		credentials, err := c.opts.RefreshCredentials(ctx)
		if err != nil {
			return nil, fmt.Errorf("refreshing the credentials: %w", err)
		}
		c.opts.Credentials, *stale = credentials, false
	}
	return c.connect(ctx)
}

// isTemporary reports whether asking again may succeed.
func isTemporary(code int32) bool {
	return code == protocol.CodeBusy || code == protocol.CodeUnavailable
}

func (c *Conn) attach(l *link, reconnects int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.status.Reconnects += reconnects
	c.link, c.status.Connected, c.status.Name = l, true, l.welcome.Name
	l.pace = newPacer(l.welcome, c.guessedRate)
	if c.abandonedToken != "" {
		// The host may still hold that place, and would match the player with herself.
		l.leave(c.abandonedToken)
	}
	if c.match != nil {
		c.sendRequest()
	}
}
