package gametest_test

import (
	"errors"
	"flag"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/gametest"
	"github.com/minigame/minigame/rng"
)

type pokerOptions = gametest.Options[pokerState]

func setFlag(t *testing.T, name, value string) {
	t.Helper()
	old := flag.Lookup(name).Value.String()
	if err := flag.Set(name, value); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = flag.Set(name, old) }) // it held that value before
}

// underEachSeed runs test under 20 seeds of rapid, without shrinking.
func underEachSeed(t *testing.T, test func(seed int)) {
	t.Chdir(t.TempDir())
	setFlag(t, "rapid.shrinktime", "0s")
	setFlag(t, "rapid.nofailfile", "true")
	for seed := range 20 {
		// rapid counts up from its seed, so near seeds would play the same matches.
		setFlag(t, "rapid.seed", fmt.Sprint(1+seed*1_000_003))
		test(seed)
	}
}

func TestEachFlawIsCaughtUnderEverySeed(t *testing.T) {
	scramble, audit := pokerOptions{Scramble: scramblePoker}, pokerOptions{Audit: noForeignCards}
	ending := pokerOptions{Scramble: scramblePoker, StrictEnding: true}
	for name, c := range map[string]struct {
		flaw flaw
		opts pokerOptions
		want []string
	}{
		"deck in every event":       {deckInEvents, scramble, []string{"An event for", "leaks what they must not know", "EncodeEvent must not"}},
		"deck in one late event":    {deckInLastEvent, scramble, []string{"An event for", "opcode 3"}},
		"event sent by a secret":    {eventSentIfHigh, scramble, []string{"An event for", "not sent"}},
		"card in a refusal":         {cardInRefusal, scramble, []string{"The refusal for player", "wait for the holder of"}},
		"refusal's code by a card":  {codeByCard, scramble, []string{"The refusal for player", "refused (1)", "refused (2)"}},
		"card to a late joiner":     {cardToLateJoiner, scramble, []string{"The refusal for player", "no seat beside"}},
		"refused by a card":         {refusedIfLow, pokerOptions{Scramble: scramblePoker, StrictRefusals: true}, []string{"The refusal for player", "accepted", "StrictRefusals off"}},
		"deck in the last event":    {showdown, ending, []string{"An event for", "leaks"}},
		"deck in the result's data": {deckInResult, ending, []string{"The result for the spectators leaks", "StrictEnding off"}},
		"one seat's cards to all":   {dealSentToAll, audit, []string{"The event for", "does not pass Audit: it holds the cards of seat 0"}},
		"deck in the result":        {deckInResult, audit, []string{"The result for", "does not pass Audit"}},
		"counter for a later deal":  {debtLeftOut, pokerOptions{}, []string{"goes on differently", "restored after step", "difference in pokerState.debt"}},
		"counter beside a cache":    {debtBesideCache, pokerOptions{}, []string{"goes on differently", "pokerState.debt"}},
		"counter, exactly":          {debtLeftOut, pokerOptions{ExactSnapshot: true}, []string{"decoded differs in pokerState.debt", "debt: 1"}},
		"cache, exactly":            {cacheInState, pokerOptions{ExactSnapshot: true}, []string{"decoded differs in pokerState.bestCard.", "ExactSnapshot off"}},
	} {
		t.Run(name, func(t *testing.T) {
			underEachSeed(t, func(int) {
				// A few matches must do, unless the flaw needs a stray command.
				if c.flaw != cardInRefusal && c.flaw != codeByCard && c.flaw != cardToLateJoiner {
					setFlag(t, "rapid.checks", "5")
				}
				wantAll(t, complaint(t, func(tb testing.TB) { gametest.Check(tb, pokerGame(c.flaw), c.opts) }), c.want...)
			})
		})
	}
}

func TestEachBugIsCaughtUnderEverySeed(t *testing.T) {
	for b := sound + 1; b <= botNeedsTheStart; b++ {
		underEachSeed(t, func(seed int) {
			if complaint(t, func(tb testing.TB) { gametest.Check(tb, cardGame(b), cardOptions()) }) == "" {
				t.Errorf("bug %d passed under seed %d", b, seed)
			}
		})
	}
}

// Now and then the three runs agree by chance, and only the replay differs.
func TestMapOrderIsAlwaysExplained(t *testing.T) {
	for range 5 {
		underEachSeed(t, func(int) {
			wantAll(t, complaint(t, func(tb testing.TB) { gametest.Check(tb, cardGame(mapOrder), cardOptions()) }), "Two runs", "(- ")
		})
	}
}

func TestSoundTwinsPass(t *testing.T) {
	setFlag(t, "rapid.checks", "10")
	strict := pokerOptions{Scramble: scramblePoker, Audit: noForeignCards, ExactSnapshot: true, StrictRefusals: true, StrictEnding: true}
	for _, f := range []flaw{flawless, deckToLeavers, scoreInResult, numberInRefusal} {
		gametest.Check(t, pokerGame(f), strict)
	}
}

func TestSecretsShownOnPurposePass(t *testing.T) {
	setFlag(t, "rapid.checks", "5")
	gametest.Check(t, pokerGame(showdown), pokerOptions{Scramble: scramblePoker})
	gametest.Check(t, pokerGame(deckInLastEvent), pokerOptions{Scramble: scramblePoker, RevealingEvents: []uint16{opGoodbye}})
	for _, f := range []flaw{cardInRefusal, codeByCard} {
		gametest.Check(t, pokerGame(f), pokerOptions{Scramble: scramblePoker, RevealingRefusals: []int32{1, 2}})
	}

	l := &listener{TB: t}
	gametest.Check(l, pokerGame(refusedIfLow), pokerOptions{Scramble: scramblePoker})
	wantAll(t, l.log.String(), "not against that hand", "set Options.StrictRefusals")
}

func TestNotesOnSecrets(t *testing.T) {
	setFlag(t, "rapid.checks", "1")
	notes := func(f flaw, opts pokerOptions) string {
		l := &listener{TB: t}
		gametest.Check(l, pokerGame(f), opts)
		return l.log.String()
	}
	wantAll(t, notes(publicShuffle, pokerOptions{Scramble: scramblePoker}), "Context.Rand alone", "no Options.Audit")
	if got := notes(flawless, pokerOptions{Scramble: scramblePoker, Audit: noForeignCards}); got != "" {
		t.Errorf("a sound game has the notes %q", got)
	}
}

func TestStrictOptionsNeedScramble(t *testing.T) {
	for _, opts := range []pokerOptions{{StrictRefusals: true}, {StrictEnding: true}} {
		wantAll(t, complaint(t, func(tb testing.TB) { gametest.Check(tb, pokerGame(flawless), opts) }), "need a Scramble")
	}
}

// listener is a test that keeps its log.
type listener struct {
	testing.TB
	log strings.Builder
}

func (l *listener) Log(args ...any) { fmt.Fprintln(&l.log, args...) }

func TestCachePassesAndIsNamed(t *testing.T) {
	setFlag(t, "rapid.checks", "10")
	l := &listener{TB: t}
	gametest.Check(l, pokerGame(cacheInState), pokerOptions{})
	wantAll(t, l.log.String(), "only caches: pokerState.bestCard\n")
}

func TestEventThatDoesNotFitAScrambledState(t *testing.T) {
	setFlag(t, "rapid.checks", "2")
	// Without its players, the state makes EncodeEvent panic, but not a spectator's view.
	gametest.Check(t, pokerGame(flawless), pokerOptions{Scramble: func(s pokerState, viewer framework.PlayerID, r rng.Source) pokerState {
		if s = scramblePoker(s, viewer, r); viewer == 0 && s.bets%2 == 0 {
			s.players = s.players[:1]
		}
		return s
	}})
}

func TestAuditSeesEveryKindOfOutput(t *testing.T) {
	t.Chdir(t.TempDir())
	setFlag(t, "rapid.shrinktime", "0s")
	setFlag(t, "rapid.nofailfile", "true")
	game := pokerGame(flawless)
	game.LateJoin, game.MaxPlayers = true, 3
	for kind := framework.DeliveryEvent; kind <= framework.DeliveryResult; kind++ {
		got := complaint(t, func(tb testing.TB) {
			gametest.Check(tb, game, pokerOptions{Audit: func(_ pokerState, out framework.Output) error {
				if out.Kind == kind {
					return errors.New("seen")
				}
				return nil
			}})
		})
		wantAll(t, got, fmt.Sprintf("The %v for", kind), "does not pass Audit: seen")
	}
}

func TestAfterAnEarlierFailure(t *testing.T) {
	t.Chdir(t.TempDir())
	setFlag(t, "rapid.nofailfile", "true")
	const earlier = "an earlier failure"
	decode := func(data []byte) (string, error) { return string(data), nil }
	appendText := func(dst []byte, s string) []byte { return append(dst, s...) }
	for name, c := range map[string]struct {
		check func(testing.TB)
		want  string
	}{
		"sound game":  {func(tb testing.TB) { gametest.Check(tb, cardGame(sound), cardOptions()) }, "went on"},
		"broken game": {func(tb testing.TB) { gametest.Check(tb, cardGame(handInView), cardOptions()) }, "leaks"},
		"sound codec": {func(tb testing.TB) { gametest.RoundTrip(tb, rapid.String(), appendText, decode) }, "went on"},
		"broken codec": {func(tb testing.TB) {
			gametest.RoundTrip(tb, rapid.String(), func([]byte, string) []byte { return nil }, decode)
		}, "append to dst"},
	} {
		t.Run(name, func(t *testing.T) {
			wantAll(t, complaint(t, func(tb testing.TB) {
				tb.Error(earlier)
				c.check(tb)
				tb.Error("went on")
			}), c.want)
		})
	}
}
