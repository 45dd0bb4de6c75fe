package gametest

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/botloop"
	"github.com/minigame/minigame/rng"
)

// checkedMatch is a match that checks each of its steps.
type checkedMatch interface {
	match() *framework.Match
	// advance takes the next step that is due by then, and returns nil without one.
	advance(to time.Duration) (*framework.Step, error)
	// apply returns nil for an input that the match does not admit.
	apply(in framework.Input[framework.Message]) (*framework.Step, error)
}

// fakeHost stands in for a host and its players.
type fakeHost struct {
	game    framework.Game
	checked checkedMatch
	server  fakeServer
	rand    *rng.SplitMix64

	// bots plays the seats of people too. A seat that is away has none.
	bots map[framework.PlayerID]*framework.ClientDriver
	// watcher is the game's own client, which is sent what the first seat is.
	watcher  *framework.ClientDriver
	watched  framework.PlayerID
	commands []framework.Input[framework.Message] // all that the bots have sent
	turns    botloop.Runner
	frames   int64
}

func (t *fakeHost) over() bool {
	_, over := t.checked.match().Result()
	return over
}

// play runs a scenario, and then leaves the match to fresh bots for up to rest.
func (t *fakeHost) play(sc scenario, rest time.Duration) (err error) {
	m := t.checked.match()
	for _, s := range sc.cfg.Seats {
		if err := t.seatBot(s.ID, 0); err != nil {
			return err
		}
	}
	t.watched = sc.cfg.Seats[0].ID
	if t.watcher, err = t.newDriver(t.game.NewClient, t.watched, 0); err != nil {
		return err
	}
	if err := t.advance(0); err != nil {
		return err
	}
	for _, d := range sc.disturbances {
		if err := t.playUntil(d.at); err != nil || t.over() {
			return err
		}
		if err := t.disturb(d); err != nil {
			return err
		}
	}
	if len(sc.disturbances) > 0 {
		if err := t.replaceAllBots(); err != nil {
			return err
		}
	}
	return t.playUntil(m.Now() + rest)
}

func (t *fakeHost) playUntil(end time.Duration) error {
	m := t.checked.match()
	frame := time.Second / time.Duration(botloop.Rate(t.game.TickRate))
	for m.Now() < end && !t.over() {
		dt := min(frame, end-m.Now())
		if err := t.advance(m.Now() + dt); err != nil {
			return err
		}
		if err := t.answerAsks(); err != nil {
			return err
		}
		if t.watcher != nil {
			if _, err := t.turns.Turn(t.watcher, dt); err != nil {
				return clientFault("client", err)
			}
		}
		players := m.Players()
		t.frames++
		for seat := range botloop.Order(t.frames, len(players)) {
			if err := t.runBotTurn(players[seat], dt); err != nil {
				return err
			}
		}
		// No bot can take over a seat that is freed or forgotten, and a host would give up.
		if t.game.Features != 0 && t.playing() == 0 && len(m.OpenAsks()) == 0 {
			return t.disturb(disturbance{kind: abort})
		}
	}
	return nil
}

func (t *fakeHost) playing() (n int) {
	for _, p := range t.checked.match().Players() {
		if p.Presence != framework.Left {
			n++
		}
	}
	return n
}

func (t *fakeHost) runBotTurn(p framework.Member, dt time.Duration) error {
	bot := t.bots[p.ID]
	if bot == nil || bot.Done() {
		return nil
	}
	commands, err := t.turns.Turn(bot, dt)
	if err != nil {
		return clientFault("bot", err)
	}
	for _, c := range commands {
		in := commandOf(p, framework.Message{Opcode: c.GameOpcode, Payload: c.Payload})
		in.Seq, in.Call = c.Seq, c.Call
		t.commands = append(t.commands, in)
		if err := t.apply(in); err != nil {
			return err
		}
	}
	if bot.Done() {
		return t.apply(presenceOf(p.ID, framework.Left))
	}
	return nil
}

func commandOf(p framework.Member, m framework.Message) framework.Input[framework.Message] {
	return framework.Input[framework.Message]{Kind: framework.InputCommand, Player: p.ID, Command: m, ByBot: p.Presence == framework.TakenOver}
}

func presenceOf(id framework.PlayerID, p framework.Presence) framework.Input[framework.Message] {
	return framework.Input[framework.Message]{Kind: framework.InputPresence, Player: id, Presence: p}
}

func (t *fakeHost) advance(to time.Duration) error {
	for {
		step, err := t.checked.advance(to)
		if step == nil || err != nil {
			return err
		}
		if err := t.deliver(step); err != nil {
			return err
		}
	}
}

func (t *fakeHost) apply(in framework.Input[framework.Message]) error {
	step, err := t.checked.apply(in)
	if step == nil || err != nil {
		return err
	}
	// Whoever comes or goes has a client that starts afresh, or none.
	if in.Kind == framework.InputPresence && (in.Presence != framework.Joined || step.Refusal == nil) {
		id := step.Input.Player
		err := t.unseatBot(id)
		if err == nil && in.Presence != framework.Dropped && in.Presence != framework.Left {
			err = t.seatBot(id, 0)
		}
		if err != nil {
			return err
		}
	}
	return t.deliver(step)
}

func (t *fakeHost) deliver(step *framework.Step) error {
	for _, o := range step.Outputs {
		if bot := t.bots[o.To]; bot != nil {
			if err := bot.Deliver(o.Clone()); err != nil {
				return clientFault("bot", err)
			}
		}
		if t.watcher != nil && o.To == t.watched {
			if err := t.watcher.Deliver(o.Clone()); err != nil {
				return clientFault("client", err)
			}
		}
	}
	for _, d := range step.Dismissed {
		if err := t.unseatBot(d.Player); err != nil {
			return err
		}
	}
	return nil
}

func (t *fakeHost) newDriver(newClient func(framework.Env) (framework.Client, error), id framework.PlayerID, lastSeq uint32) (*framework.ClientDriver, error) {
	if newClient == nil {
		return nil, nil
	}
	cfg := framework.ClientConfig{Self: id, LastSeq: lastSeq, Rand: rng.New(t.rand.Uint64()), Env: t.game.Env(nil)}
	for _, p := range t.checked.match().Players() {
		cfg.Players = append(cfg.Players, p.Player)
	}
	var client framework.Client
	if err := framework.Guard(func() (err error) { client, err = newClient(cfg.Env); return err }); err != nil {
		return nil, clientFault("bot or client", err)
	}
	return framework.NewClientDriver(client, cfg), nil
}

func (t *fakeHost) seatBot(id framework.PlayerID, lastSeq uint32) (err error) {
	t.bots[id], err = t.newDriver(t.game.NewBot, id, lastSeq)
	return err
}

func (t *fakeHost) unseatBot(id framework.PlayerID) error {
	bot := t.bots[id]
	delete(t.bots, id)
	return closeDriver(bot)
}

func closeDriver(d *framework.ClientDriver) error {
	if d == nil {
		return nil
	}
	if err := d.Close(); err != nil {
		return clientFault("bot or client", err)
	}
	return nil
}

// replaceBot gives a seat that is played a bot that knows only its view.
func (t *fakeHost) replaceBot(id framework.PlayerID) error {
	if t.bots[id] == nil || t.over() {
		return nil
	}
	view, err := t.checked.match().View(id)
	if err != nil {
		return gameFault(err)
	}
	if err := cmp.Or(t.unseatBot(id), t.seatBot(id, view.Seq)); err != nil {
		return err
	}
	if err := t.bots[id].Deliver(view); err != nil {
		return clientFault("bot", err)
	}
	return nil
}

// replaceAllBots puts a fresh bot in each seat. The old ones may have been misled by
// commands sent in their name, which no host would do.
func (t *fakeHost) replaceAllBots() error {
	for _, p := range t.checked.match().Players() {
		var err error
		if t.bots[p.ID] != nil {
			err = t.replaceBot(p.ID)
		} else {
			err = t.apply(presenceOf(p.ID, framework.TakenOver))
		}
		if err != nil {
			return err
		}
	}
	if t.game.Features == 0 || !t.game.LateJoin {
		return nil
	}
	for range t.game.MinPlayers - t.playing() {
		if err := t.join(0); err != nil {
			return err
		}
	}
	return nil
}

func (t *fakeHost) close() error {
	err := closeDriver(t.watcher)
	for _, id := range slices.Sorted(maps.Keys(t.bots)) {
		err = cmp.Or(err, t.unseatBot(id))
	}
	return err
}
