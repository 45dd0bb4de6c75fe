// Package mesh is one member's view of its cluster: which hosts there are, a link to each
// of them and to itself, and what they say to each other.
package mesh

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/minigame/minigame/framework/host/internal/link"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/registry"
)

const (
	surveyEvery = 250 * time.Millisecond
	// minSurveyGap bounds the surveys that others can ask for.
	minSurveyGap = 20 * time.Millisecond
)

// Link is the way to one host.
type Link = link.Link[Envelope]

// Handler takes what comes over one link.
type Handler interface {
	link.Handler[Envelope]
	// Closed is its last call.
	Closed()
}

// Config is what a mesh needs of its host.
type Config struct {
	Member   registry.Member
	Identity *link.Identity
	Lease    time.Duration
	// OnLink returns the handler of a new link, which Links already includes. It must not block.
	OnLink func(*Link) Handler
	// OnSurvey is called after each survey, and must not block.
	OnSurvey func(registry.Survey)
	Log      *slog.Logger
}

// Mesh is safe for concurrent use.
type Mesh struct {
	registry.Member
	cfg     Config
	ctx     context.Context
	cancel  context.CancelFunc
	tasks   sync.WaitGroup
	wake    chan struct{}
	locator locator

	mu      sync.Mutex
	hosts   []registry.Host // never changed, only replaced
	next    *survey         // the next survey, which has not begun
	links   map[int64]*Link
	dialing map[int64]bool
	// unlinkedSince is when each host without a link was first seen so. An outage of the
	// database resets it.
	unlinkedSince map[int64]time.Time
}

type survey struct {
	done chan struct{}
	err  error
}

// New returns a mesh, which does nothing before [Mesh.Start].
func New(cfg Config) *Mesh {
	m := &Mesh{
		Member: cfg.Member, cfg: cfg, wake: make(chan struct{}, 1),
		next: &survey{done: make(chan struct{})}, links: map[int64]*Link{}, dialing: map[int64]bool{},
	}
	m.ctx, m.cancel = context.WithCancel(context.Background())
	return m
}

// Start links the host to itself, and goes on to link it to the others.
func (m *Mesh) Start() {
	m.linkToSelf()
	m.Go(m.keepSurveying)
}

// Context ends with Disconnect.
func (m *Mesh) Context() context.Context { return m.ctx }

// Go runs a task that Wait waits for. After Disconnect it does nothing, and reports false.
func (m *Mesh) Go(task func()) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.ctx.Err() != nil {
		return false
	}
	m.tasks.Go(task)
	return true
}

// Disconnect closes every link, and makes no more.
func (m *Mesh) Disconnect() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.cancel()
	for _, l := range m.links {
		l.Close(errLeft)
	}
}

// Wait returns, after Disconnect, when no task is left.
func (m *Mesh) Wait() { m.tasks.Wait() }

// Hosts returns the hosts as of the last survey. Nobody may change them.
func (m *Mesh) Hosts() []registry.Host {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.hosts
}

// Link returns the link to a host, or nil.
func (m *Mesh) Link(host int64) *Link {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.links[host]
}

// Links returns every link, including the one to this host.
func (m *Mesh) Links() []*Link {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Values(m.links))
}

// ResponsiveHosts returns the hosts that pass filter, and have a responsive link.
func (m *Mesh) ResponsiveHosts(filter func(*registry.Host) bool) (hosts []registry.Host) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for i := range m.hosts {
		if h, l := &m.hosts[i], m.links[m.hosts[i].ID]; l != nil && filter(h) && l.Responsive() {
			hosts = append(hosts, *h)
		}
	}
	return hosts
}

// HostsAccepting returns the responsive hosts that accept a game. If any has it loaded, it
// returns only those, as loading may fail.
func (m *Mesh) HostsAccepting(game message.Game) []registry.Host {
	if having := m.ResponsiveHosts(func(h *registry.Host) bool { return h.Accepts(game) && h.Has(game) }); len(having) > 0 {
		return having
	}
	return m.ResponsiveHosts(func(h *registry.Host) bool { return h.Accepts(game) })
}

// ResponsiveLinks returns the links that have received something lately.
func (m *Mesh) ResponsiveLinks() []*Link {
	return slices.DeleteFunc(m.Links(), func(l *Link) bool { return !l.Responsive() })
}

// Broadcast sends a message over every link.
func (m *Mesh) Broadcast(e *Envelope) {
	for _, l := range m.Links() {
		l.Send(e)
	}
}

// Call makes a call over a link, which may be nil, and returns its answer.
func Call(ctx context.Context, l *Link, e *Envelope) (*Answer, error) {
	if l == nil {
		return nil, link.ErrClosed
	}
	return AnswerOf(l.StartCall(e)(ctx))
}

// AnswerOf extracts the answer from a call's reply. Without an error it is never nil.
func AnswerOf(reply *Envelope, err error) (*Answer, error) {
	switch {
	case err != nil:
		return nil, err
	case reply.Answer == nil:
		return new(Answer), nil
	}
	return reply.Answer, nil
}

// CallAll makes one call over each link at once. It returns the answers by host, and an
// error if any is missing.
func CallAll(ctx context.Context, links []*Link, e *Envelope) (map[int64]*Answer, error) {
	waits := make([]func(context.Context) (*Envelope, error), len(links))
	for i, l := range links {
		waits[i] = l.StartCall(e)
	}
	answers := map[int64]*Answer{}
	var missing error
	for i, l := range links {
		if answer, err := AnswerOf(waits[i](ctx)); err == nil {
			answers[l.Host] = answer
		} else {
			missing = err
		}
	}
	return answers, missing
}

// SurveySoon has the next survey begin now.
func (m *Mesh) SurveySoon() {
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

// Refresh waits for a survey that begins after the call.
func (m *Mesh) Refresh(ctx context.Context) error {
	m.mu.Lock()
	s := m.next
	m.mu.Unlock()
	m.SurveySoon()
	select {
	case <-s.done:
		return s.err
	case <-ctx.Done():
		return ctx.Err()
	case <-m.ctx.Done():
		return message.ErrClosed
	}
}

func (m *Mesh) keepSurveying() {
	for m.ctx.Err() == nil {
		m.mu.Lock()
		s := m.next
		m.next = &survey{done: make(chan struct{})}
		m.mu.Unlock()
		s.err = m.survey()
		close(s.done)
		Sleep(m.ctx, minSurveyGap)
		select {
		case <-m.wake:
		case <-time.After(surveyEvery - minSurveyGap):
		case <-m.ctx.Done():
		}
	}
}

func (m *Mesh) survey() error {
	found, err := m.Survey(m.ctx)
	if err != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.unlinkedSince = nil
		return err // the member logs an outage
	}
	m.updateHosts(found.Hosts)
	if found.Removed > 0 {
		m.Broadcast(&Envelope{Survey: true})
	}
	m.cfg.OnSurvey(found)
	return nil
}

// Sleep reports false if ctx has ended.
func Sleep(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}
