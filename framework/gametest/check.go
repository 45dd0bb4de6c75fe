package gametest

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/rng"
)

// Options tells [Check] what only a game's author knows. All of it is optional.
// S is the state type of the game's rules. Invariant, Scramble, Audit, Ledger and
// ExactSnapshot need it, and it sharpens the check of snapshots. For a game
// without one, such as a sandboxed game, use struct{}.
type Options[S any] struct {
	_ struct{}

	// Invariant is called after every step, and returns what is wrong with the
	// state. It must not change it.
	Invariant func(state S) error
	// Scramble returns the state with all that viewer must not know changed at
	// random, and nothing else. It is handed a copy, and may change that in place.
	// The viewer is a player, or 0 for the spectators.
	Scramble func(state S, viewer framework.PlayerID, r rng.Source) S
	// Audit is called with each event, view, answer, roster and result that is
	// sent, and the state after its step. It returns an error if out.To must not
	// be told that. It finds what Scramble cannot: a secret that the rules put
	// into the event or the result itself. It must change neither argument.
	Audit func(state S, out framework.Output) error
	// RevealingEvents are the opcodes of events for which EncodeEvent takes a secret
	// from the state on purpose, as for a look at a card. Scramble may change them.
	RevealingEvents []uint16
	// RevealingRefusals are the codes of refusals that tell of a secret on purpose, as
	// "too high" does. Scramble may change their text, or one of them into another.
	RevealingRefusals []int32
	// StrictRefusals demands that no secret decides whether a command is refused,
	// since a refusal costs its sender nothing. Leave it off for a game in which guessing is part
	// of play. It needs Scramble.
	StrictRefusals bool
	// StrictEnding demands that secrets stay secret when the match ends: Scramble
	// must then change neither the events of the last step nor, while it leaves the
	// standings alone, the result's Data. Leave it off for a game that ends by
	// showing its secrets. It needs Scramble.
	StrictEnding bool
	// RevealsDraws allows a whole 64-bit draw of the secret stream in an output,
	// for a game that shows its seed on purpose.
	RevealsDraws bool
	// ExactSnapshot demands that a decoded state equals the live one in every
	// field, for a game that keeps no cache in its state. Without it, a field that
	// differs fails only once it changes the match.
	ExactSnapshot bool

	// Params are those of every match. Choose ones that keep it short.
	Params map[string]string
	// Configure may draw further params, and the seats' private bytes. The
	// config's Params is never nil.
	Configure func(t *rapid.T, cfg *framework.Config)
	// Stored is what the storage holds when each match starts.
	Stored map[string][]byte
	// Commands are sent from any seat at any time, beside junk and the bots' own
	// commands altered. Signals are sent as the embedding server would.
	Commands, Signals *rapid.Generator[framework.Message]
	// Reply stands in for the embedding server, as in framework.PlayOptions, and must
	// answer the same ask in the same way. Check also delays replies, and refuses some
	// asks itself, as a host that is behind would.
	Reply func(ask framework.Ask) (framework.Message, error)
	// Ledger has Check count the chips that asks bring to the table and take from it.
	Ledger *Ledger[S]

	// MaxTime is the match time that bots get to finish, once nothing disturbs
	// them any more; 0 means an hour.
	MaxTime time.Duration
	// Endless says that matches do not end by themselves. They are then aborted
	// at MaxTime, for which 0 means a minute.
	Endless bool
}

// Check plays matches between the game's bots, mixed with junk, repeated, late
// and out-of-turn commands, changes of presence, fresh bots and jumps in time.
// It fails t unless:
//
//  1. nothing panics or fails, and bots alone finish the match;
//  2. two runs agree, and the recording verifies;
//  3. saving and restoring before a step changes nothing later;
//  4. a refused input leaves the state as it was;
//  5. a decoded state encodes to the same bytes, and decoding a damaged one
//     does not panic;
//  6. opts.Invariant holds;
//  7. opts.Scramble leaves that viewer's view, events and refusals as they were,
//     and with opts.StrictEnding the result;
//  8. opts.Audit accepts every output, and none holds the secret or a draw from
//     its stream;
//  9. the state and the result have the chips that opts.Ledger counts.
//
// A failure is shrunk, explained, and saved as a recording under
// testdata/failed.
func Check[S any](t testing.TB, game framework.Game, opts Options[S]) {
	t.Helper()
	if err := game.Validate(); err != nil {
		t.Fatal(err)
	}
	if (opts.StrictRefusals || opts.StrictEnding) && opts.Scramble == nil {
		t.Fatal("StrictRefusals and StrictEnding need a Scramble, which says what is secret.")
	}
	if game.Features.Has(framework.FeatureAsk) && opts.Reply == nil {
		t.Fatal("The game has FeatureAsk, so it needs a Reply, which stands in for the server.")
	}
	if l := opts.Ledger; l != nil && (l.Moved == nil || l.Held == nil || l.Paid == nil) {
		t.Fatal("A Ledger needs all of Moved, Held and Paid.")
	}
	opts.Endless = opts.Endless || game.NewBot == nil
	if opts.Endless {
		opts.MaxTime = cmp.Or(opts.MaxTime, time.Minute)
	}
	opts.MaxTime = cmp.Or(opts.MaxTime, time.Hour)
	c := &checker[S]{game: game, opts: opts, lostFields: map[field]bool{}}

	// A game that is not deterministic fails only now and then. Remembering its
	// failures lets rapid shrink them like any other.
	failures := map[string]*fault{}
	var last *fault
	defer func() {
		t.Helper()
		if last != nil {
			t.Errorf("%v\n%s", last, saveRecording(t.Name(), last.recording))
		}
	}()
	scenarios := c.scenarios(c.usualLength())
	checkProperty(t, func(rt *rapid.T) {
		sc := scenarios.Draw(rt, "case")
		key := sc.key()
		f := failures[key]
		if f == nil {
			f = c.explain(sc, c.run(sc))
		}
		if f != nil {
			failures[key], last = f, f
			rt.Fatal(f.headline)
		}
	})

	switch {
	case opts.Scramble != nil && !c.scrambled:
		t.Error("Scramble never changed a state, so nothing was checked for leaks.")
	case opts.Ledger != nil && !c.chipsMoved:
		t.Error("The Ledger never counted a buy-in, so nothing was checked for lost chips.")
	case !c.botsAreDeterministic():
		t.Error("One seed gave two different matches, although the rules are deterministic.\n" +
			"Fix: the bot must draw only from ClientContext.Rand, and not range over a map or keep state in a package variable.")
	}
	c.logNotes(t)
}

// checker is one call of Check.
type checker[S any] struct {
	game framework.Game
	opts Options[S]

	secrets       *secretFinder  // cached, as shrinking mostly keeps the secret
	scrambled     bool           // Scramble has changed a state
	chipsMoved    bool           // the Ledger has counted a buy-in
	lostFields    map[field]bool // the fields that a decoded state has differed in
	cannotRestore bool
	lastConfig    framework.Config
	// refusedBySecret is the refusal of a command that a scrambled match accepted.
	refusedBySecret *framework.Refusal
}

// explain returns f or, if only the replay showed that two runs differ, the same
// fault from a run that shows in what.
func (c *checker[S]) explain(sc scenario, f *fault) *fault {
	const tries = 32
	for i := 0; i < tries && f != nil && f.unstable && f.detail == ""; i++ {
		if g := c.run(sc); g != nil && g.unstable {
			f = g
		}
	}
	return f
}

func (c *checker[S]) playBotsOnly(seed uint64, onStep func(*framework.Match, *framework.Step) error) {
	// What goes wrong here goes wrong in a scenario too, where it is explained.
	_, _ = framework.Play(c.game, framework.PlayOptions{Seed: seed, Params: c.opts.Params, Reply: c.opts.Reply, MaxTime: c.opts.MaxTime, OnStep: onStep})
}

// usualLength is the span of match time over which to spread disturbances.
func (c *checker[S]) usualLength() time.Duration {
	if c.opts.Endless {
		return c.opts.MaxTime
	}
	length := time.Second
	c.playBotsOnly(0, func(_ *framework.Match, s *framework.Step) error {
		if s.Input.Kind != framework.InputEnd {
			length = max(length, s.Time)
		}
		return nil
	})
	return length
}

// botsAreDeterministic reports whether a seed decides the bots' moves too.
func (c *checker[S]) botsAreDeterministic() bool {
	digest := func(seed uint64) string {
		h := sha256.New()
		c.playBotsOnly(seed, replay.NewRecorder(h, replay.RecorderOptions{}).Record)
		return string(h.Sum(nil))
	}
	for seed := range uint64(3) {
		if first := digest(seed); digest(seed) != first {
			return false
		}
	}
	return true
}

// saveRecording returns a sentence on where the recording went.
func saveRecording(testName string, recording []byte) string {
	if len(recording) == 0 {
		return ""
	}
	path, err := filepath.Abs(filepath.Join("testdata", "failed", url.QueryEscape(testName)+recordingExt))
	if err == nil {
		err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, recording, 0o666))
	}
	if err != nil {
		return "The recording could not be saved: " + err.Error()
	}
	return "The recording, for the commands inspect and view: " + path
}
