package gametest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/framework"
)

// scenario decides one match. It is drawn whole before the match, so that
// shrinking is only ever a matter of fewer and smaller disturbances.
type scenario struct {
	cfg          framework.Config
	disturbances []disturbance // by time
}

type disturbanceKind uint8

const (
	repeatCommand disturbanceKind = iota
	borrowCommand
	lateCommand
	alterCommand
	junkCommand
	authorCommand
	authorSignal
	freshBot
	dropOrReturn
	takeOver
	leave
	joinLate
	timeJump
	slowServer
	busyServer
	drain
	abort
)

var kindNames = [...]string{
	repeatCommand: "repeats its last command",
	borrowCommand: "sends the last command of another seat",
	lateCommand:   "sends an old command",
	alterCommand:  "sends a command with one byte changed",
	junkCommand:   "sends junk",
	authorCommand: "sends one of Options.Commands",
	authorSignal:  "one of Options.Signals comes",
	freshBot:      "gets a fresh bot",
	dropOrReturn:  "drops, or returns if away",
	takeOver:      "is taken over by a bot",
	leave:         "leaves",
	joinLate:      "someone joins",
	timeJump:      "nobody acts for",
	slowServer:    "the server answers nothing for",
	busyServer:    "the server refuses every ask for",
	drain:         "the host drains, with a time left of",
	abort:         "the match is aborted",
}

// disturbance is something that happens to a match beside its bots' play.
type disturbance struct {
	at      time.Duration
	kind    disturbanceKind
	seat    int // modulo the seats that there are by then
	pick    int // chooses among old commands and their bytes
	value   byte
	message framework.Message
	pause   time.Duration
}

const (
	// Larger games are played with this many seats, or their minimum.
	usualMaxSeats   = 16
	maxDisturbances = 200
	maxPause        = 90 * time.Second
)

func (c *checker[S]) scenarios(length time.Duration) *rapid.Generator[scenario] {
	// Slices of slices are long at first, and still shrink to nothing.
	groups := rapid.SliceOf(rapid.SliceOf(c.disturbances(length)))
	return rapid.Custom(func(t *rapid.T) scenario {
		sc := scenario{cfg: c.drawConfig(t), disturbances: slices.Concat(groups.Draw(t, "disturbances")...)}
		sc.disturbances = sc.disturbances[:min(len(sc.disturbances), maxDisturbances)]
		if rapid.IntRange(0, 15).Draw(t, "abort") == 15 {
			sc.disturbances = append(sc.disturbances, disturbance{kind: abort, at: drawTime(t, length)})
		}
		slices.SortStableFunc(sc.disturbances, func(a, b disturbance) int { return cmp.Compare(a.at, b.at) })
		return sc
	})
}

func (c *checker[S]) drawConfig(t *rapid.T) framework.Config {
	cfg := framework.Config{Seed: rapid.Uint64().Draw(t, "seed"), Params: map[string]string{}}
	cfg.Secret = sha256.Sum256(fmt.Append(nil, cfg.Seed))
	maps.Copy(cfg.Params, c.opts.Params)
	most := max(min(c.game.MaxPlayers, usualMaxSeats), c.game.MinPlayers)
	for i := range rapid.IntRange(c.game.MinPlayers, most).Draw(t, "players") {
		cfg.Seats = append(cfg.Seats, newSeat(i, rapid.IntRange(0, 3).Draw(t, "bot") == 3))
	}
	if c.opts.Configure != nil {
		c.opts.Configure(t, &cfg)
	}
	return cfg
}

// newSeat gives ids that are not indexes, so that a game cannot mix them up and pass.
func newSeat(i int, bot bool) framework.Seat {
	id := framework.PlayerID(101 + i)
	if bot {
		id = -id
	}
	return framework.Seat{Player: framework.Player{ID: id, Name: fmt.Sprintf("seat %d", i+1), IsAI: bot}}
}

func drawTime(t *rapid.T, length time.Duration) time.Duration {
	// rapid favours small numbers. A narrow range keeps late times likely too.
	const parts = 15
	coarse, fine := rapid.IntRange(0, parts).Draw(t, "part"), rapid.IntRange(0, parts).Draw(t, "within")
	return (length / (parts + 1) / (parts + 1) * time.Duration(coarse*(parts+1)+fine)).Truncate(time.Millisecond)
}

func (c *checker[S]) disturbances(length time.Duration) *rapid.Generator[disturbance] {
	kinds := []disturbanceKind{repeatCommand, borrowCommand, lateCommand, alterCommand, junkCommand}
	if c.opts.Commands != nil {
		kinds = slices.Insert(kinds, 0, authorCommand)
	}
	if c.opts.Signals != nil {
		kinds = append(kinds, authorSignal)
	}
	if c.game.LateJoin {
		kinds = append(kinds, joinLate)
	}
	if c.game.Features.Has(framework.FeatureAsk) {
		kinds = append(kinds, slowServer, busyServer)
	}
	if c.game.Features.Has(framework.FeatureDrain) {
		kinds = append(kinds, drain)
	}
	kinds = append(kinds, freshBot, dropOrReturn, takeOver, timeJump, leave, alterCommand)
	return rapid.Custom(func(t *rapid.T) disturbance {
		d := disturbance{at: drawTime(t, length), kind: rapid.SampledFrom(kinds).Draw(t, "kind")}
		d.seat = rapid.IntRange(0, usualMaxSeats-1).Draw(t, "seat")
		switch d.kind {
		case lateCommand, alterCommand:
			d.pick, d.value = rapid.IntRange(0, 1<<12).Draw(t, "pick"), rapid.Byte().Draw(t, "value")
		case junkCommand:
			d.message.Opcode, d.message.Payload = rapid.Uint16().Draw(t, "opcode"), rapid.SliceOf(rapid.Byte()).Draw(t, "payload")
		case authorCommand:
			d.message = c.opts.Commands.Draw(t, "command")
		case authorSignal:
			d.message = c.opts.Signals.Draw(t, "signal")
		case timeJump, slowServer, busyServer, drain:
			d.pause = time.Duration(rapid.IntRange(1, int(maxPause/time.Second)).Draw(t, "seconds")) * time.Second
		}
		return d
	})
}

func (sc scenario) key() string { return fmt.Sprint(sc.cfg, sc.disturbances) }

// GoString is how rapid prints a drawn scenario.
func (sc scenario) GoString() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%d players, seed %d", len(sc.cfg.Seats), sc.cfg.Seed)
	if len(sc.cfg.Params) > 0 {
		fmt.Fprintf(&b, ", params %q", sc.cfg.Params)
	}
	if len(sc.disturbances) == 0 {
		b.WriteString(", bots alone")
	}
	for _, d := range sc.disturbances {
		fmt.Fprintf(&b, "\n  at %v, ", d.at)
		switch d.kind {
		case timeJump, slowServer, busyServer, drain:
			fmt.Fprintf(&b, "%s %v", kindNames[d.kind], d.pause)
		case authorSignal, joinLate, abort:
			b.WriteString(kindNames[d.kind])
		default:
			fmt.Fprintf(&b, "a seat %s", kindNames[d.kind])
		}
	}
	return b.String()
}
