package framework

import (
	"fmt"
	"iter"
	"log/slog"
	"slices"
	"time"

	"github.com/minigame/minigame/rng"
)

// MatchOptions connects a match to its surroundings. The zero value has no
// storage and logs nothing.
type MatchOptions struct {
	_ struct{}
	// Load reads the storage for the game, and returns nil for a missing key. It
	// is called during a step.
	Load   func(key string) ([]byte, error)
	Logger *slog.Logger
	// SkipHashes saves encoding the state after each step, where nothing is
	// recorded or compared.
	SkipHashes bool
}

// Match runs one room. It moves only when called: [Match.Advance] moves its
// clock, and [Match.Apply] gives it an input at the time that the clock shows.
// Each returns steps, whose outputs the caller sends on. It is not safe for
// concurrent use.
type Match struct {
	game       Game
	cfg        Config
	room       Room
	ctx        *Context // also holds the clock, the seats, the timers and the result
	skipHashes bool

	rand                rng.SplitMix64
	secret              secretStream
	records             []seatRecord // parallel to ctx.members
	lowestID, highestID PlayerID     // the range of the ids used so far, which includes 0
	openAsks            []Ask        // oldest first
	steps               int64
	tick                int64
	timerBurst          int  // timers fired since time last passed or an input came
	failed              bool // the room's state cannot be trusted

	step    Step
	undo    undo
	scratch []byte
}

// seatRecord is what a match keeps of a seat beside its [Member].
type seatRecord struct {
	// These are the last command numbers. A bot that takes over counts for itself,
	// so that the person's numbers still hold on their return.
	person, bot uint32
	late        bool // the seat is not in the config
}

// NewMatch makes a match of game, with a copy of cfg. The first call of
// [Match.Advance] starts it. The caller closes it.
func NewMatch(game Game, cfg Config, opts MatchOptions) (*Match, error) {
	if err := game.Validate(); err != nil {
		return nil, err
	}
	if err := cfg.validate(game); err != nil {
		return nil, err
	}
	m := &Match{game: game, cfg: cfg.clone(), skipHashes: opts.SkipHashes, rand: *rng.New(cfg.Seed)}
	m.secret.key = cfg.Secret
	m.ctx = NewContext(ContextConfig{Rand: publicStream{&m.rand}, Secret: &m.secret, Load: opts.Load, Logger: opts.Logger, Features: game.Features})
	for _, s := range cfg.Seats {
		m.seat(s, false)
		m.reserveID(s.ID)
	}
	err := Guard(func() (err error) { m.room, err = game.NewRoom(game.Env(opts.Logger)); return err })
	if err != nil {
		return nil, fmt.Errorf("making a room of %q: %w", game.ID, err)
	}
	return m, nil
}

// publicStream hides the generator's other methods, which a sandboxed game
// would not have.
type publicStream struct{ r *rng.SplitMix64 }

func (s publicStream) Uint64() uint64 { return s.r.Uint64() }

// Close closes the room, if it is an io.Closer. It does not end the match: that
// is [Match.Abort].
func (m *Match) Close() error { return closeIfCloser(m.room) }

// Game returns the game that m runs.
func (m *Match) Game() Game { return m.game }

// Config returns a copy of the config that m started from, with its secret.
func (m *Match) Config() Config { return m.cfg.clone() }

// Now returns the match time.
func (m *Match) Now() time.Duration { return m.ctx.now }

// Players returns what [Context.Players] would.
func (m *Match) Players() []Member { return m.ctx.Players() }

// Result returns the result, once the match is over.
func (m *Match) Result() (Result, bool) { return m.ctx.Result() }

// Timer returns the match time at which the timer of this key is due.
func (m *Match) Timer(key string) (due time.Duration, ok bool) { return m.ctx.Timer(key) }

// NextWake returns the match time at which [Match.Advance] next has something
// to do. It reports false when only an input can move the match, or it is over.
func (m *Match) NextWake() (time.Duration, bool) {
	kind, at := m.nextDue()
	return at, kind != 0
}

func (m *Match) nextDue() (kind InputKind, at time.Duration) {
	switch {
	case m.ctx.result != nil:
		return 0, 0
	case m.steps == 0:
		return InputStart, 0
	case m.game.TickRate > 0:
		kind, at = InputTick, tickTime(m.tick+1, m.game.TickRate)
	}
	if timers := m.ctx.timers; len(timers) > 0 && (kind == 0 || timers[0].Due < at) {
		return InputTimer, timers[0].Due
	}
	return kind, at
}

// Advance moves the clock to the match time to, as its result is ranged over,
// and yields each step that is due on the way: the start, ticks and timers. At
// one instant the tick comes first, then timers in the order in which they were
// set. The clock never goes back, so an earlier time means the present.
//
// Breaking out of the loop leaves the clock at the last step, and loses
// nothing: a match that is behind can catch up in bursts.
func (m *Match) Advance(to time.Duration) iter.Seq[*Step] {
	return func(yield func(*Step) bool) {
		for step := m.advanceOnce(to); step != nil && yield(step); {
			step = m.advanceOnce(to)
		}
	}
}

func (m *Match) advanceOnce(to time.Duration) *Step {
	if m.ctx.result != nil {
		return nil
	}
	to = min(max(to, m.ctx.now), maxTime)
	kind, at := m.nextDue()
	if kind == 0 || at > to {
		m.setClock(to)
		return nil
	}
	m.setClock(at)
	in := Input[Message]{Kind: kind}
	switch kind {
	case InputTick:
		in.Tick, in.Elapsed = m.tick+1, at-tickTime(m.tick, m.game.TickRate)
		m.tick++
	case InputTimer:
		in.Timer = m.ctx.timers[0].Key
		m.ctx.timers = slices.Delete(m.ctx.timers, 0, 1)
		m.timerBurst++
	}
	return m.run(&in)
}

func (m *Match) setClock(t time.Duration) {
	if t > m.ctx.now {
		m.ctx.now, m.timerBurst = t, 0
	}
}

// Apply gives the game a command, a change of presence, a signal, a reply or a
// drain, at the present match time: advance first. The input stays the caller's.
// Of a reply's Ask, only the Number is read.
//
// A refusal, or a failure of the game, is reported in the step. An error means that
// the input never reached the game and there is nothing to record; it matches
// [ErrOver], [ErrDuplicate] or [ErrInvalid].
func (m *Match) Apply(in Input[Message]) (*Step, error) {
	if err := m.checkRunning(); err != nil {
		return nil, err
	}
	in, err := m.admit(&in)
	if err != nil {
		return nil, err
	}
	m.timerBurst = 0
	return m.run(&in), nil
}

// Abort ends the match from outside, with the reason EndAborted. The game gets
// InputEnd. The cause is recorded, and not sent to players. It fails as
// [Match.Apply] does.
func (m *Match) Abort(cause string) (*Step, error) {
	if err := m.checkRunning(); err != nil {
		return nil, err
	}
	return m.run(&Input[Message]{Kind: InputEnd, Cause: truncateText(cause)}), nil
}

func (m *Match) checkRunning() error {
	switch {
	case m.ctx.result != nil:
		return ErrOver
	case m.steps == 0:
		return fmt.Errorf("%w: the match has not started: range over Advance(0) first", ErrInvalid)
	}
	return nil
}

// View returns the present view of a player, or with 0 of the spectators, in a
// buffer of its own. It is not a step, and changes nothing.
func (m *Match) View(id PlayerID) (Delivery, error) {
	if _, seated := m.ctx.seatOf[id]; !seated && id != 0 {
		return Delivery{}, errNoSeat(id)
	}
	if !m.hasRoomState() {
		return Delivery{}, fmt.Errorf("%w: a match has no view before its start, or after its game has failed", ErrInvalid)
	}
	var d Delivery
	err := Guard(func() error {
		m.fillView(&d, id, m.room.AppendView(nil, m.viewer(id)))
		return nil
	})
	return d, err
}

func (m *Match) fillView(d *Delivery, id PlayerID, view []byte) {
	d.Kind, d.Tick, d.Time, d.Payload = DeliveryView, m.tick, m.ctx.now, view
	if i, seated := m.ctx.seatOf[id]; seated {
		d.Seq = *m.lastSeq(i)
	}
}

func (m *Match) hasRoomState() bool { return m.steps > 0 && !m.failed }

// lastSeq returns the counter of whoever plays seat i now.
func (m *Match) lastSeq(i int) *uint32 {
	if m.ctx.members[i].playedByBot() {
		return &m.records[i].bot
	}
	return &m.records[i].person
}

func (p *Member) playedByBot() bool { return p.IsAI || p.Presence == TakenOver }
