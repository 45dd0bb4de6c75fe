package framework

import (
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/minigame/minigame/rng"
)

// Member is a seat and its latest change of presence.
type Member struct {
	_ struct{}
	Seat
	Presence Presence
	Freed    bool // [Context.FreeSeat] has ended the seat, so no bot may take it over
}

// Context is all that a game may use during a step, and all that it may do.
// What it does takes effect only if the step is accepted. It must not be kept,
// or used from another goroutine. Passing a limit of docs/match.md panics,
// which aborts the match.
type Context struct {
	index        int64 // of the step
	now          time.Duration
	rand, secret rng.Source
	logger       *slog.Logger
	storage      func(key string) ([]byte, error)
	features     Features
	lastAsk      uint64

	members []Member
	seatOf  map[PlayerID]int
	result  *Result

	timers      []Timer // in firing order
	oldTimers   []Timer // the timers at the last mark; valid if timersSaved
	timersSaved bool

	outputs        []Output
	loads          []Load
	saves          []Save
	asks           []Ask
	freed          []Dismissal
	viewsRequested bool
	arena          []byte // backs the payloads of this step
	stepBytes      int    // counts against maxStepBytes

	observerFailure error
}

// ContextConfig describes a hand-made [Context]. The zero value is an empty
// match at time 0.
type ContextConfig struct {
	_            struct{}
	Now          time.Duration
	Players      []Member
	Timers       []Timer    // those due at the same time fire in this order
	Result       *Result    // set for a step that takes InputEnd
	Rand, Secret rng.Source // nil gives the stream of a zero seed or secret
	Load         func(key string) ([]byte, error)
	Logger       *slog.Logger
	Features     Features // the game's
	LastAsk      uint64   // the number of the latest ask; 0 for none
}

// NewContext returns a context outside any match, to unit-test one step from a
// hand-made state, or to predict on a client. [Context.Effects] tells what the
// step did.
func NewContext(cfg ContextConfig) *Context {
	c := &Context{seatOf: make(map[PlayerID]int, len(cfg.Players))}
	c.Reset(cfg)
	return c
}

// Reset puts a context from [NewContext] into the state that NewContext(cfg) would give. It reuses
// the memory, so that predicting each frame need not allocate, and so invalidates earlier results
// of [Context.Effects]. A match's context is never reset.
func (c *Context) Reset(cfg ContextConfig) {
	c.beginStep()
	c.now, c.rand, c.secret, c.storage, c.result = cfg.Now, cfg.Rand, cfg.Secret, cfg.Load, cfg.Result
	c.features, c.lastAsk = cfg.Features, cfg.LastAsk
	c.logger = Env{Logger: cfg.Logger}.orDefaults().Logger
	if c.rand == nil {
		c.rand = rng.New(0)
	}
	if c.secret == nil {
		c.secret = &secretStream{}
	}
	clear(c.seatOf)
	c.members, c.timers = c.members[:0], c.timers[:0]
	for _, p := range cfg.Players {
		c.seat(p)
	}
	for _, t := range cfg.Timers {
		c.insertTimer(t)
	}
}

func (c *Context) seat(p Member) {
	c.seatOf[p.ID] = len(c.members)
	c.members = append(c.members, p)
}

// Now returns the match time, which starts at 0.
func (c *Context) Now() time.Duration { return c.now }

// Rand returns the public stream: SplitMix64 from Config.Seed. Anyone who sees
// enough of its draws can predict the rest.
func (c *Context) Rand() rng.Source { return c.rand }

// Secret returns the stream for what players must not predict, such as a deal.
func (c *Context) Secret() rng.Source { return c.secret }

// Logger returns the match's logger. Log lines are no part of a recording.
func (c *Context) Logger() *slog.Logger { return c.logger }

// Players returns a new slice of the seats in the order in which they were
// taken, those who left included unless they are forgotten.
func (c *Context) Players() []Member { return slices.Clone(c.members) }

// Player returns the seat of a player, if they have or had one.
func (c *Context) Player(id PlayerID) (Member, bool) {
	if i, ok := c.seatOf[id]; ok {
		return c.members[i], true
	}
	return Member{}, false
}

// Send sends a copy of m to one player, or with 0 to the spectators. A message
// for someone who has no seat, or has left, goes nowhere.
func (c *Context) Send(to PlayerID, m Message) {
	if i, ok := c.seatOf[to]; to == 0 || ok && c.members[i].Presence != Left {
		c.emitEvent(to, m.Opcode, c.copyToArena(m.Payload))
	}
}

// Broadcast sends a copy of m to every player and to the spectators.
func (c *Context) Broadcast(m Message) {
	payload := c.copyToArena(m.Payload)
	for id := range c.audience {
		c.emitEvent(id, m.Opcode, payload)
	}
}

// SendViews has everyone sent a view at the end of this step.
func (c *Context) SendViews() { c.viewsRequested = true }

// End ends the match with a copy of r, once this step is accepted. A later call
// replaces it, also during InputEnd; but an aborted match stays aborted.
func (c *Context) End(r Result) {
	standings := make([]Standing, len(c.members))
	for i, p := range c.members {
		standings[i].Player = p.ID
	}
	size := len(r.Data)
	for _, s := range r.Standings {
		i, ok := c.seatOf[s.Player]
		if !ok {
			panic(fmt.Errorf("%w: the result names player %d, who has no seat", ErrInvalid, s.Player))
		}
		standings[i] = s
		size += len(s.Role)
	}
	c.chargeLimits(size)
	if c.result != nil && c.result.Reason == EndAborted {
		r.Reason = EndAborted
	}
	c.result = &Result{Reason: r.Reason, Standings: standings, Data: slices.Clone(r.Data)}
}

// Result returns the result, once [Context.End] has been called or the match
// has been aborted.
func (c *Context) Result() (Result, bool) {
	if c.result == nil {
		return Result{}, false
	}
	return c.result.clone(), true
}

// Effects is what has been done through a [Context]. Its slices belong to the
// context.
type Effects struct {
	_       struct{}
	Events  []Output // one for each recipient
	Saves   []Save
	Timers  []Timer // all that are set, in firing order
	Views   bool    // whether SendViews was called
	Asks    []Ask
	LastAsk uint64 // the number of the latest ask, of any step
	Freed   []Dismissal
}

// Effects returns what has been done through c, in this step for a match's
// context, and since [NewContext] or [Context.Reset] for a hand-made one.
func (c *Context) Effects() Effects {
	return Effects{Events: c.outputs, Saves: c.saves, Timers: c.timers, Views: c.viewsRequested, Asks: c.asks, LastAsk: c.lastAsk, Freed: c.freed}
}

// audience yields every recipient: the seats in order, then the
// spectators.
func (c *Context) audience(yield func(PlayerID) bool) {
	for i := range c.members {
		if p := &c.members[i]; p.Presence != Left && !yield(p.ID) {
			return
		}
	}
	yield(0)
}

func (c *Context) emitEvent(to PlayerID, opcode uint16, payload []byte) {
	c.chargeLimits(len(payload))
	c.emit(to, DeliveryEvent).Message = Message{Opcode: opcode, Payload: payload}
}

// emit adds an output for the caller to fill in.
func (c *Context) emit(to PlayerID, kind DeliveryKind) *Output {
	c.outputs = append(c.outputs, Output{})
	o := &c.outputs[len(c.outputs)-1]
	o.To, o.Kind = to, kind
	return o
}

// copyToArena copies b to memory that lasts until the next step.
func (c *Context) copyToArena(b []byte) []byte {
	start := len(c.arena)
	c.arena = append(c.arena, b...)
	return slices.Clip(c.arena[start:])
}

// chargeLimits counts one more effect of n bytes, and panics past a step's limits.
func (c *Context) chargeLimits(n int) {
	if len(c.outputs)+len(c.loads)+len(c.saves) >= maxStepEffects {
		panic(errLimit("outputs, loads and saves in one step", maxStepEffects))
	}
	if n > maxStepBytes-c.stepBytes {
		panic(errLimit("bytes sent, loaded and saved in one step", maxStepBytes))
	}
	c.stepBytes += n
}

func checkKey(key string) {
	if len(key) > maxKeyBytes {
		panic(errLimit("bytes in a key", maxKeyBytes))
	}
}

// mark is a point in a step that the context can go back to.
type mark struct {
	outputs, saves, asks, freed int
	viewsRequested              bool
	result                      *Result
}

func (c *Context) beginStep() {
	c.outputs, c.loads, c.saves, c.arena = c.outputs[:0], c.loads[:0], c.saves[:0], c.arena[:0]
	c.asks, c.freed, c.viewsRequested, c.stepBytes, c.observerFailure = c.asks[:0], c.freed[:0], false, 0, nil
}

func (c *Context) mark() mark {
	c.timersSaved = false
	return mark{outputs: len(c.outputs), saves: len(c.saves), asks: len(c.asks), freed: len(c.freed), viewsRequested: c.viewsRequested, result: c.result}
}

// rollBack undoes everything since the last mark except loads: a replay must feed
// the refused step what it read.
func (c *Context) rollBack(to mark) {
	c.outputs, c.saves, c.viewsRequested, c.result = c.outputs[:to.outputs], c.saves[:to.saves], to.viewsRequested, to.result
	c.lastAsk -= uint64(len(c.asks) - to.asks)
	c.asks, c.freed = c.asks[:to.asks], c.freed[:to.freed]
	if c.timersSaved {
		c.timers, c.oldTimers = c.oldTimers, c.timers
	}
}
