package framework

import (
	"embed"
	"fmt"
	"io/fs"
	"log/slog"

	"github.com/minigame/minigame/protocol"
)

// PlayerID names a player within one match. People have positive ids and bots
// negative ones. 0 is nobody, and as a viewer or recipient, the spectators.
type PlayerID = protocol.PlayerID

// Player is what everyone in a match may know of a seat.
type Player = protocol.Player

// Message is a game's own command or event, in bytes.
type Message struct {
	Opcode  uint16
	Payload []byte
}

// Game is one version of a game, as hosts, clients and tools are handed it. It
// is a plain value, and its functions may be called from many goroutines at
// once. Expose yours as func Game() framework.Game.
type Game struct {
	_ struct{}

	ID      string // at most 128 bytes
	Version int32  // above 0; raise it when a rule changes
	// ContentHash identifies the data that the rules load, if any. Recordings
	// keep it, so that a divergence can be traced to an edited file.
	ContentHash string
	// ContentStamp is optional, for a game whose messages contain a fingerprint of that data, as
	// the views of a behavior.World do. It returns the fingerprint in a room's saved state, even
	// one saved with other content, or nil. A replay that compares outputs ignores those bytes, so
	// that an edited file does not count as a change in every message.
	ContentStamp func(state []byte) []byte

	MinPlayers, MaxPlayers int
	// LateJoin lets players join a running match. A host then adds bots only up
	// to MinPlayers, and keeps the other seats free.
	LateJoin bool
	// Features are the capabilities that the game opts into; 0 for none.
	Features Features
	// TickRate is ticks a second, at most 1000. With 0 the game moves only on
	// commands and timers.
	TickRate int
	Views    ViewPolicy

	// CheckParams, if set, says what is wrong with a match's Params, before any
	// room is made. Its text is shown to whoever asked for the match.
	CheckParams func(params map[string]string) error

	// Assets are the files that rooms and clients get in their [Env].
	Assets fs.FS
	// Web holds optional files for browsers, which package cli serves: draw.js
	// draws a view in its viewer, and index.html is a page to play on. Rooms
	// never see them, and anyone may fetch them. docs/browser.md has the details.
	Web fs.FS

	// NewRoom makes the room of one match. NewClient and NewBot are optional.
	// Whoever calls one of the three closes the result, if it is an io.Closer.
	NewRoom           func(Env) (Room, error)
	NewClient, NewBot func(Env) (Client, error)

	// ViewOpcode and RefusalOpcode serve clients whose games are handed only
	// channel 1, as Unity's are. When not 0, such a client gets its views, or its
	// refusals, under that game opcode instead of as Snapshot or Error.
	ViewOpcode, RefusalOpcode uint16
	// Unity changes what else such a client is sent.
	Unity UnityOptions

	Text Printer
}

// ViewPolicy says when a match sends views. Under every policy a player gets
// one at the start, on joining, on returning and when a bot takes over, and
// after a step that calls [Context.SendViews].
type ViewPolicy uint8

// The view policies.
const (
	// ViewsAuto also sends views after each tick or, in a game without ticks,
	// after each accepted step, and at the end.
	ViewsAuto ViewPolicy = 0
	// ViewsOnRequest sends no others.
	ViewsOnRequest ViewPolicy = 1
	// ViewsShared is ViewsAuto for a game in which all see the same. Every player
	// gets the spectators' view, which is made only once in a step.
	ViewsShared ViewPolicy = 2
)

// Env is what a room or a client may use of its surroundings.
type Env struct {
	_ [0]func() // not comparable, so that it can gain any field

	Assets fs.FS        // the game's files; empty if it has none
	Logger *slog.Logger // never nil
}

// Env returns the surroundings for a room or client of g. A nil logger discards.
func (g Game) Env(logger *slog.Logger) Env {
	return Env{Assets: g.Assets, Logger: logger}.orDefaults()
}

func (e Env) orDefaults() Env {
	if e.Assets == nil {
		e.Assets = embed.FS{}
	}
	if e.Logger == nil {
		e.Logger = slog.New(slog.DiscardHandler)
	}
	return e
}

// Validate reports the first field of g that a match cannot run with, in an
// error that matches [ErrInvalid].
func (g Game) Validate() error {
	var fault string
	switch {
	case g.ID == "" || len(g.ID) > maxNameBytes:
		fault = fmt.Sprintf("ID must have 1 to %d bytes", maxNameBytes)
	case g.Version <= 0:
		fault = "Version must be above 0"
	case g.MinPlayers < 1 || g.MaxPlayers < g.MinPlayers || g.MaxPlayers > maxSeats:
		fault = fmt.Sprintf("it needs 1 <= MinPlayers <= MaxPlayers <= %d", maxSeats)
	case g.TickRate < 0 || g.TickRate > maxTickRate:
		fault = fmt.Sprintf("TickRate must be from 0 to %d", maxTickRate)
	case g.Views > ViewsShared:
		fault = "Views is no known policy"
	case g.Features&^knownFeatures != 0:
		fault = "Features has a bit that this library does not know"
	case g.Features&(FeatureForgetLeavers|FeatureBotsYield) != 0 && !g.LateJoin:
		fault = "FeatureForgetLeavers and FeatureBotsYield need LateJoin"
	case g.Unity&^knownUnityOptions != 0:
		fault = "Unity has a bit that this library does not know"
	case g.NewRoom == nil:
		fault = "NewRoom is nil"
	default:
		return nil
	}
	return fmt.Errorf("%w: game %q: %s", ErrInvalid, g.ID, fault)
}
