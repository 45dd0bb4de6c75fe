package room

import (
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/report"
	"github.com/minigame/minigame/framework/internal/botloop"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/rng"
)

// bot plays a seat from a goroutine of its own. It reads its frames and acts once
// a frame, so a bot that answers every message cannot spin.
type bot struct {
	seat      framework.PlayerID
	cfg       *Config
	inbox     *inbox // its room's
	stop      chan struct{}
	probation *probation // its room's, while the bot is new

	mu      sync.Mutex
	pending []byte // frames
	missed  bool   // it fell too far behind, and skips to a new view
}

// startBot starts a bot, to which the caller then has a view delivered.
func (r *room) startBot(s *seat, lastSeq uint32) {
	b := &bot{seat: s.ID, cfg: r.cfg, inbox: &r.inbox, stop: make(chan struct{}), probation: r.probation}
	s.bot = b
	log, game := r.log.With("seat", s.ID), r.game
	cfg := framework.ClientConfig{Self: s.ID, Players: slices.Clip(r.players), LastSeq: lastSeq, Rand: rng.New(rand.Uint64()), Env: game.Env(log)}
	r.bots.Go(func() {
		if err := framework.Guard(func() error { return b.play(game, cfg) }); err != nil {
			report.Failure(log, "a bot failed", err)
		}
		_ = b.post(eventBotEnded, protocol.Command{}) // a room that is over need not know
	})
}

// restartBot puts a bot into a match that is under way.
func (r *room) restartBot(s *seat) {
	if r.over() || r.game.NewBot == nil {
		return
	}
	if view, ok := r.view(s.ID); ok {
		r.startBot(s, view.Seq)
		s.bot.deliver(&view)
	}
}

func (r *room) stopBot(s *seat) {
	if s.bot != nil {
		close(s.bot.stop)
		s.bot = nil
	}
}

// botEnded tells the game that a seat is empty, if its bot ended without being stopped.
func (r *room) botEnded(b *bot) {
	s := r.seatOf[b.seat]
	if s == nil || s.bot != b {
		return
	}
	s.bot = nil
	if s.IsAI || s.left {
		r.sendPresence(s, framework.Left)
	} else {
		r.sendPresence(s, framework.Dropped)
	}
	r.updateDeadlines()
}

func (r *room) catchUpBot(b *bot) {
	if s := r.seatOf[b.seat]; s == nil || s.bot != b {
		return
	}
	if view, ok := r.view(b.seat); ok {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.pending, b.missed = view.AppendFrame(b.pending), false
	}
}

func (b *bot) post(kind eventKind, c protocol.Command) error {
	return b.inbox.post(event{kind: kind, sender: b.seat, bot: b, command: c})
}

func (b *bot) deliver(d *framework.Delivery) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if d.Kind == framework.DeliveryEvent || d.Kind == framework.DeliveryView {
		b.missed = b.missed || len(b.pending) > b.cfg.OutboxBytes
		if b.missed {
			return
		}
	}
	b.pending = d.AppendFrame(b.pending)
}

func (b *bot) play(game *framework.Game, cfg framework.ClientConfig) (err error) {
	began := time.Now()
	b.probation.setRunning(true)
	defer func() { b.probation.setRunning(false) }()
	client, err := game.NewBot(cfg.Env)
	if err != nil {
		return err
	}
	driver := framework.NewClientDriver(client, cfg)
	defer func() { err = errors.Join(err, driver.Close()) }()
	ticker := time.NewTicker(time.Second / time.Duration(botloop.Rate(game.TickRate)))
	defer ticker.Stop()
	var pending []byte
	var runner botloop.Runner
	for last, stopped := time.Now(), false; !driver.Done(); {
		b.probation.setRunning(false)
		if last.Sub(began) > botProbation {
			b.probation = nil
		}
		select {
		case <-ticker.C:
		case <-b.stop:
			stopped = true
		}
		b.probation.setRunning(true)
		if pending, err = b.read(driver, pending); err != nil || stopped {
			return err
		}
		now := time.Now()
		commands, err := runner.Turn(driver, now.Sub(last))
		if err != nil {
			return err
		}
		last = now
		b.send(commands)
	}
	return nil
}

// read delivers the pending frames, and swaps their buffer with used.
func (b *bot) read(driver *framework.ClientDriver, used []byte) ([]byte, error) {
	b.mu.Lock()
	pending, missed := b.pending, b.missed
	b.pending = used[:0]
	b.mu.Unlock()
	if missed {
		_ = b.post(eventBotBehind, protocol.Command{}) // if the room is busy, the next frame asks again
	}
	return pending, botloop.Receive(pending, framework.DecodeDelivery, driver.Deliver)
}

func (b *bot) send(commands []protocol.Command) {
	for _, c := range commands {
		if errors.Is(b.post(eventCommand, c), message.ErrBusy) {
			b.cfg.Counts.InboxFull.Add(1)
			b.deliver(&framework.Delivery{Kind: framework.DeliveryAnswer, Seq: c.Seq, Refusal: message.RoomBusy})
		}
	}
}
