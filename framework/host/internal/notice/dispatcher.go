// Package notice tells the embedding server what happens in rooms. Each room has an [Outbox], which
// stores its notices, delivers them in order until the server accepts them, and holds the
// server's replies for the game.
package notice

import (
	"context"
	"io"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/report"
)

// Delivery is a notice as the server gets it. Its bytes and maps are shared.
type Delivery struct {
	message.Notice
	Room       message.RoomInfo
	Unreceived []framework.Reply
	Recording  io.Reader
}

// Config is a dispatcher's hook and neighbours.
type Config struct {
	// Hook is nil on a host without OnNotice. Stored notices then wait for a host that has it.
	Hook    func(ctx context.Context, l Delivery) (framework.Message, error)
	Timeout time.Duration // of one call
	Counts  *report.Counters
	Log     *slog.Logger
}

// Dispatcher delivers the notices of all the outboxes of one host. It is safe for concurrent use.
type Dispatcher struct {
	cfg      Config
	ctx      context.Context
	cancel   context.CancelFunc
	stopping chan struct{} // cuts the pauses between tries short
	progress chan struct{}
	senders  sync.WaitGroup
	pending  atomic.Int64

	mu      sync.Mutex
	sending int           // outboxes
	idle    chan struct{} // closed while no outbox is sending
	ended   int           // outboxes with notices left whose rooms have ended
}

// NewDispatcher returns a dispatcher whose hook gets the values of ctx.
func NewDispatcher(ctx context.Context, cfg Config) *Dispatcher {
	p := &Dispatcher{cfg: cfg, stopping: make(chan struct{}), progress: make(chan struct{}, 1), idle: make(chan struct{})}
	p.ctx, p.cancel = context.WithCancel(context.WithoutCancel(ctx))
	close(p.idle)
	return p
}

// HasHook reports whether notices can be delivered.
func (p *Dispatcher) HasHook() bool { return p.cfg.Hook != nil }

// Pending returns how many notices the server has yet to accept.
func (p *Dispatcher) Pending() int { return int(p.pending.Load()) }

// EndedRooms returns how many rooms have ended, and still have notices to deliver.
func (p *Dispatcher) EndedRooms() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.ended
}

func (p *Dispatcher) addEnded(n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ended += n
}

// startSender reports false once the dispatcher has stopped.
func (p *Dispatcher) startSender(send func()) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() != nil {
		return false
	}
	p.sending++
	if p.sending == 1 {
		p.idle = make(chan struct{})
	}
	p.senders.Go(func() {
		send()
		p.mu.Lock()
		defer p.mu.Unlock()
		p.sending--
		if p.sending == 0 {
			close(p.idle)
		}
	})
	return true
}

// Idle returns a channel that is closed when no outbox has anything to deliver. A running room may
// add more later.
func (p *Dispatcher) Idle() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.idle
}

// Stop goes on delivering until the server has accepted no notice for timeout, and then cancels
// the hook's calls.
func (p *Dispatcher) Stop(timeout time.Duration) {
	close(p.stopping)
	for waiting := true; waiting; {
		select {
		case <-p.progress:
		case <-p.Idle():
			waiting = false
		case <-time.After(timeout):
			waiting = false
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cancel()
}

// Wait returns, after Stop, when no call of the hook is left.
func (p *Dispatcher) Wait() { p.senders.Wait() }

// The pause after a failure doubles from firstPause to maxPause.
const (
	firstPause = 100 * time.Millisecond
	maxPause   = 10 * time.Second
)

// retry calls try until it succeeds, and reports false if ctx ends first.
func (p *Dispatcher) retry(ctx context.Context, try func() error, failed func(error)) bool {
	stopping := p.stopping
	for pause := firstPause; ctx.Err() == nil; pause = min(2*pause, maxPause) {
		err := try()
		if err == nil {
			select {
			case p.progress <- struct{}{}:
			default:
			}
			return true
		}
		failed(err)
		select {
		case <-time.After(pause):
		case <-ctx.Done():
		case <-stopping:
			stopping, pause = nil, firstPause
		}
	}
	return false
}
