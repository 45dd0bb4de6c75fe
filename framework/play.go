package framework

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/minigame/minigame/framework/internal/botloop"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/rng"
)

// ErrUnfinished is matched when [Play] stops a match that has not ended in time.
var ErrUnfinished = errors.New("the bots did not finish the match")

// PlayOptions describes a match between bots. The zero value plays seed 0 with
// every seat filled.
type PlayOptions struct {
	_ struct{}
	// Seed decides the whole match. Here, and only here, the secret and the bots'
	// streams derive from it.
	Seed    uint64
	Players int // 0 means the game's MaxPlayers
	Params  map[string]string
	// NewBot makes the bot of a seat, counted from 0, in place of the game's.
	NewBot func(seat int, env Env) (Client, error)
	// Reply stands in for the embedding server, and answers each ask in the next frame.
	// A [*Refusal] refuses the ask, and any other error stops the match. Without it,
	// every ask is refused with protocol.CodeUnavailable.
	Reply func(ask Ask) (Message, error)
	// MaxTime is the match time after which the match is aborted; 0 means 4 hours.
	MaxTime time.Duration
	// OnStep sees each step before the bots do, and an error from it stops the
	// match. A recorder's Record method fits here.
	OnStep     func(m *Match, s *Step) error
	Logger     *slog.Logger
	SkipHashes bool // as in MatchOptions
}

const defaultMaxTime = 4 * time.Hour

// Play plays a whole match between bots, with no network and no waiting. Every
// message, either way, passes through the frame codec. Storage starts empty and
// lasts for the match. The bots have the ids -1, -2 and so on.
//
// When the game, a bot or an observer fails, or time runs out, it returns the
// aborted result and the error.
func Play(game Game, opts PlayOptions) (_ Result, err error) {
	if opts.NewBot == nil {
		if game.NewBot == nil {
			return Result{}, fmt.Errorf("%w: game %q has no bot", ErrInvalid, game.ID)
		}
		opts.NewBot = func(_ int, env Env) (Client, error) { return game.NewBot(env) }
	}
	players := cmp.Or(opts.Players, game.MaxPlayers)
	if err := cmp.Or(game.Validate(), game.checkPlayers(players)); err != nil {
		return Result{}, err
	}
	t := &botMatch{onStep: opts.OnStep, reply: opts.Reply, storage: map[string][]byte{}}
	cfg := botConfig(players, opts)
	load := func(key string) ([]byte, error) { return t.storage[key], nil }
	if t.match, err = NewMatch(game, cfg, MatchOptions{Load: load, Logger: opts.Logger, SkipHashes: opts.SkipHashes}); err != nil {
		return Result{}, err
	}
	defer func() { err = errors.Join(err, t.close()) }()
	if err := t.seatBots(cfg, opts); err != nil {
		return Result{}, err
	}
	if err = t.play(cmp.Or(opts.MaxTime, defaultMaxTime)); err != nil && !t.stopped {
		// Aborting gives a recording its end. It fails only if the match is over already.
		if step, abortErr := t.match.Abort(err.Error()); abortErr == nil {
			err = errors.Join(err, t.commitAndSend(step))
		}
	}
	result, _ := t.match.Result()
	return result, err
}

func botConfig(players int, opts PlayOptions) Config {
	cfg := Config{Params: opts.Params, Seed: opts.Seed, Secret: sha256.Sum256(fmt.Appendf(nil, "secret of seed %d", opts.Seed))}
	for i := 1; i <= players; i++ {
		cfg.Seats = append(cfg.Seats, Seat{Player: Player{ID: PlayerID(-i), Name: fmt.Sprintf("bot %d", i), IsAI: true}})
	}
	return cfg
}

// botMatch is a match with a bot in each seat.
type botMatch struct {
	match          *Match
	bots           []*ClientDriver // the bot with the id -1 first
	onStep         func(*Match, *Step) error
	stopped        bool // onStep has returned an error
	reply          func(Ask) (Message, error)
	storage        map[string][]byte
	toBot, fromBot []byte // frame buffers
	turns          botloop.Runner
}

func (t *botMatch) seatBots(cfg Config, opts PlayOptions) error {
	env := t.match.game.Env(opts.Logger)
	players := make([]Player, len(cfg.Seats))
	for i, s := range cfg.Seats {
		players[i] = s.Player
	}
	for i, p := range players {
		var bot Client
		if err := Guard(func() (err error) { bot, err = opts.NewBot(i, env); return err }); err != nil {
			return fmt.Errorf("making %s: %w", p.Name, err)
		}
		stream := rng.New(cfg.Seed).Child(p.Name)
		t.bots = append(t.bots, NewClientDriver(bot, ClientConfig{Self: p.ID, Players: players, Rand: stream, Env: env}))
	}
	return nil
}

func (t *botMatch) play(limit time.Duration) error {
	m := t.match
	rate := botloop.Rate(m.game.TickRate)
	for frame := int64(0); m.ctx.result == nil; frame++ {
		before, now := m.Now(), tickTime(frame, rate)
		if now > limit {
			return fmt.Errorf("%w within %v", ErrUnfinished, limit)
		}
		for step := range m.Advance(now) {
			if err := t.commitAndSend(step); err != nil {
				return err
			}
		}
		if err := t.answerAsks(); err != nil {
			return err
		}
		for seat := range botloop.Order(frame, len(t.bots)) {
			if err := t.runBotTurn(seat, now-before); err != nil {
				return err
			}
		}
	}
	return nil
}

// runBotTurn gives one bot its turn, and applies what it has sent.
func (t *botMatch) runBotTurn(seat int, dt time.Duration) error {
	bot, id := t.bots[seat], PlayerID(-1-seat)
	commands, err := t.turns.Turn(bot, dt)
	if err != nil {
		return fmt.Errorf("bot %d: %w", id, err)
	}
	for _, command := range commands {
		if !t.seated(id) {
			return nil
		}
		t.fromBot = protocol.AppendControl(t.fromBot[:0], command)
		err := botloop.Receive(t.fromBot, DecodeCommand, func(in Input[Message]) error {
			in.Player = id
			return t.apply(in)
		})
		if err != nil {
			return err
		}
	}
	if bot.Done() && t.seated(id) {
		return t.apply(Input[Message]{Kind: InputPresence, Player: id, Presence: Left})
	}
	return nil
}

func (t *botMatch) seated(id PlayerID) bool {
	p, ok := t.match.ctx.Player(id)
	return ok && p.Presence != Left
}

func (t *botMatch) answerAsks() error {
	for _, ask := range t.match.OpenAsks() {
		reply, err := &Reply{Ask: ask}, Refuse(protocol.CodeUnavailable, "no server answers asks")
		if t.reply != nil {
			err = Guard(func() (err error) { reply.Message, err = t.reply(reply.Clone().Ask); return err })
		}
		reply.Refusal, _ = errors.AsType[*Refusal](err)
		if err != nil && reply.Refusal == nil {
			return fmt.Errorf("the reply to ask %d: %w", ask.Number, err)
		}
		if err := t.apply(Input[Message]{Kind: InputReply, Reply: reply}); err != nil {
			return err
		}
	}
	return nil
}

func (t *botMatch) apply(in Input[Message]) error {
	step, err := t.match.Apply(in)
	switch {
	case errors.Is(err, ErrOver):
		return nil
	case err != nil:
		return err
	}
	return t.commitAndSend(step)
}

// commitAndSend reports a step to onStep, applies its saves and delivers its outputs.
func (t *botMatch) commitAndSend(step *Step) error {
	if t.onStep != nil {
		if err := t.onStep(t.match, step); err != nil {
			t.stopped = true
			return errors.Join(step.Failure, err)
		}
	}
	for _, s := range step.Saves {
		t.storage[s.Key] = cloneOrNil(s.Value)
	}
	for i := range step.Outputs {
		o := &step.Outputs[i]
		if o.To == 0 {
			continue
		}
		t.toBot = o.AppendFrame(t.toBot[:0])
		if err := botloop.Receive(t.toBot, DecodeDelivery, t.bots[-1-o.To].Deliver); err != nil {
			return errors.Join(step.Failure, fmt.Errorf("bot %d: %w", o.To, err))
		}
	}
	return cmp.Or(step.Failure, step.ObserverFailure)
}

func (t *botMatch) close() error {
	err := t.match.Close()
	for _, bot := range t.bots {
		err = errors.Join(err, bot.Close())
	}
	return err
}
