package gametest_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/gametest"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/rng"
)

func TestMain(m *testing.M) { proptest.Main(m) }

// spy is a test that is expected to fail.
type spy struct {
	testing.TB
	errors []string
}

func (s *spy) Logf(string, ...any)               {}
func (s *spy) Log(...any)                        {}
func (s *spy) Error(args ...any)                 { s.errors = append(s.errors, fmt.Sprint(args...)) }
func (s *spy) Errorf(format string, args ...any) { s.Error(fmt.Sprintf(format, args...)) }
func (s *spy) Fatal(args ...any)                 { s.Error(args...); s.FailNow() }
func (s *spy) Fatalf(format string, args ...any) { s.Errorf(format, args...); s.FailNow() }
func (s *spy) Failed() bool                      { return len(s.errors) > 0 }
func (s *spy) FailNow()                          { runtime.Goexit() }

// complaint runs check, and returns the last thing that it reported.
func complaint(t *testing.T, check func(testing.TB)) string {
	t.Helper()
	s, done := &spy{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		check(s)
	}()
	if <-done; !s.Failed() {
		return ""
	}
	return s.errors[len(s.errors)-1]
}

func wantAll(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in the report:\n%s", part, text)
		}
	}
}

func cardOptions() gametest.Options[*cardState] {
	return gametest.Options[*cardState]{Invariant: noCardTwice, Scramble: scrambleHands, MaxTime: 2 * time.Minute}
}

func TestSoundGamePasses(t *testing.T) { gametest.Check(t, cardGame(sound), cardOptions()) }

func TestEachCheckCatchesItsBug(t *testing.T) {
	const alone = 0
	for name, c := range map[string]struct {
		bug          bug
		disturbances int // that the case shrinks to, at most
		want         []string
	}{
		"panic on junk":           {panicsOnJunk, 1, []string{"The game failed", "index out of range", "cards_test.go", "framework.Refuse"}},
		"no end":                  {neverEnds, alone, []string{"Bots alone did not finish the match within 2m0s", "deadline"}},
		"map order":               {mapOrder, 2, []string{"Two runs of the same inputs differ", "hands[0]", "map order"}},
		"package variable":        {sharedVariable, alone, []string{"Two runs of the same inputs differ", "turn: ", "package variable"}},
		"package buffer":          {sharedBuffer, alone, []string{"Two runs of the same inputs differ", "pile: ", "package variable"}},
		"field left out":          {fieldLeftOut, alone, []string{"saved and restored goes on differently", "streak: ", "left out of the snapshot"}},
		"change before a refusal": {changeBeforeRefusal, 1, []string{"A refused input changed the state", "you cannot play", "pile: ", "every check before the first change"}},
		"lossy decoder":           {lossyDecoder, alone, []string{"encodes to other bytes", "turn: 1"}},
		"fragile decoder":         {fragileDecoder, alone, []string{"Decoding damaged bytes gave a panic", "Damaged: ", "DecodeState must return an error"}},
		"broken invariant":        {cardPlayedTwice, 1, []string{"The invariant does not hold: there are 9 cards"}},
		"hand in a view":          {handInView, alone, []string{"leaks what they must not know", "AppendView must leave out"}},
		"secret in an event":      {seedInEvent, alone, []string{"holds draw 1 of the secret stream", "RevealsDraws"}},
		"bot that needs a start":  {botNeedsTheStart, 1, []string{"The bot failed", "only a view"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			got := complaint(t, func(tb testing.TB) { gametest.Check(tb, cardGame(c.bug), cardOptions()) })
			wantAll(t, got, append(c.want, "The case: 2 players")...)
			if n := strings.Count(got, "\n  at "); n > c.disturbances {
				t.Errorf("the case has %d disturbances, and should shrink to %d", n, c.disturbances)
			}
			files, _ := filepath.Glob("testdata/failed/*.mgr")
			if len(files) != 1 {
				t.Fatalf("saved recordings: %v", files)
			}
			wantAll(t, got, files[0])
			wantWholeRecording(t, files[0])
		})
	}
}

func wantWholeRecording(t *testing.T, path string) {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	reader, err := replay.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	for _, err := range reader.Records() {
		if err != nil {
			t.Error(err)
		}
	}
}

func TestMistakesInTheTestItself(t *testing.T) {
	t.Chdir(t.TempDir())
	wantAll(t, complaint(t, func(tb testing.TB) {
		idle := func(s *cardState, _ framework.PlayerID, _ rng.Source) *cardState { return s }
		gametest.Check(tb, cardGame(sound), gametest.Options[*cardState]{Scramble: idle})
	}), "Scramble never changed a state")
	for _, opts := range []gametest.Options[cardState]{
		{Invariant: func(cardState) error { return nil }},
		{Audit: func(cardState, framework.Output) error { return nil }},
		{ExactSnapshot: true},
	} {
		wantAll(t, complaint(t, func(tb testing.TB) { gametest.Check(tb, cardGame(sound), opts) }), "state type gametest_test.cardState")
	}
	wantAll(t, complaint(t, func(tb testing.TB) { gametest.Check(tb, framework.Game{ID: "x"}, cardOptions()) }), "Version must be above 0")
}

func TestBotWithStateOfItsOwn(t *testing.T) {
	got := complaint(t, func(tb testing.TB) { gametest.Check(tb, cardGame(botWithGlobalState), cardOptions()) })
	wantAll(t, got, "One seed gave two different matches", "ClientContext.Rand")
}

func TestOptionsThatAllowMore(t *testing.T) {
	gametest.Check(t, cardGame(seedInEvent), gametest.Options[struct{}]{RevealsDraws: true})
	gametest.Check(t, cardGame(neverEnds), gametest.Options[struct{}]{Endless: true, MaxTime: 5 * time.Second})
}

// inputLog is a room without a bot or a snapshot, which notes what reaches it.
type inputLog struct {
	framework.Room
	seen map[string]bool
}

func (l inputLog) Start(ctx *framework.Context, cfg framework.Config) error {
	best, err := ctx.Load("best")
	l.seen[fmt.Sprintf("%s %s %s %s", best, cfg.Params["fixed"], cfg.Params["drawn"], cfg.Seats[0].Private)] = true
	return err
}

func (l inputLog) Handle(_ *framework.Context, in framework.Input[framework.Message]) error {
	l.seen[in.Kind.String()], l.seen[in.Presence.String()] = true, true
	l.seen[string(in.Command.Payload)+string(in.Signal.Payload)] = true
	return nil
}

func TestEveryKindOfInputArrives(t *testing.T) {
	seen := map[string]bool{}
	game := framework.Game{
		ID: "log", Version: 1, MinPlayers: 1, MaxPlayers: 4, LateJoin: true, TickRate: 2,
		NewRoom: func(framework.Env) (framework.Room, error) { return inputLog{framework.Callbacks{}.Room(), seen}, nil },
	}
	gametest.Check(t, game, gametest.Options[struct{}]{
		Params: map[string]string{"fixed": "a"},
		Stored: map[string][]byte{"best": []byte("9")},
		Configure: func(_ *rapid.T, cfg *framework.Config) {
			cfg.Params["drawn"], cfg.Seats[0].Private = "b", []byte("deck")
		},
		Commands: rapid.Just(framework.Message{Payload: []byte("own command")}),
		Signals:  rapid.Just(framework.Message{Payload: []byte("own signal")}),
	})
	for _, want := range []string{"9 a b deck", "own command", "own signal", "tick", "end", "joined", "dropped", "returned", "left", "taken over"} {
		if !seen[want] {
			t.Errorf("the game never saw %q", want)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	t.Chdir(t.TempDir())
	encode := func(dst []byte, v int32) []byte { w := protocol.NewWriter(dst); w.Varint32(v); return w.Bytes() }
	decode := func(data []byte) (int32, error) { r := protocol.NewReader(data); return r.Varint32(), r.End() }
	check := func(encode func([]byte, int32) []byte, decode func([]byte) (int32, error)) string {
		return complaint(t, func(tb testing.TB) { gametest.RoundTrip(tb, rapid.Int32(), encode, decode) })
	}
	if got := check(encode, decode); got != "" {
		t.Errorf("a sound codec failed: %s", got)
	}
	wantAll(t, check(func(_ []byte, v int32) []byte { return encode(nil, v) }, decode), "append to dst")
	wantAll(t, check(func(dst []byte, v int32) []byte { return encode(dst, int32(int8(v))) }, decode), "The value changed", "128")
	wantAll(t, check(encode, func([]byte) (int32, error) { return 0, errors.New("no") }), "its own bytes")
	wantAll(t, check(encode, func(data []byte) (int32, error) { _ = data[0]; return decode(data) }), "Decoding damaged bytes gave a panic")
}

func TestRecordingsFailAndUpdate(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "golden")
	golden := func(b bug, matches ...framework.PlayOptions) string {
		return complaint(t, func(tb testing.TB) { gametest.Golden(tb, cardGame(b), dir, matches...) })
	}
	wantPass := func(got string) {
		t.Helper()
		if got != "" {
			t.Error(got)
		}
	}
	match := framework.PlayOptions{Seed: 3}
	t.Setenv("GAMETEST_UPDATE", "")
	wantAll(t, golden(sound), "holds no .mgr file")
	wantAll(t, golden(sound, match), "seed-3.mgr", "GAMETEST_UPDATE=1")
	t.Setenv("GAMETEST_UPDATE", "1")
	wantAll(t, golden(sound, match, match), "two golden matches have the seed 3")
	wantPass(golden(sound, match))

	t.Setenv("GAMETEST_UPDATE", "")
	wantPass(golden(sound))
	wantPass(golden(botWithGlobalState, match))
	wantAll(t, golden(handInView, match), "diverged at step 0", "raise the game's Version", "GAMETEST_UPDATE=1")
	wantAll(t, golden(handInView), "delete the file")
	t.Setenv("GAMETEST_UPDATE", "1")
	wantPass(golden(handInView, match))
	wantAll(t, golden(sound), "diverged at step 0")
}

func TestAnObserversPanicFailsTheCheck(t *testing.T) {
	game := framework.Observe(cardGame(sound), func(tr framework.Transition[*cardState, byte, []byte]) {
		if tr.Index == 2 {
			panic("an assertion of the author's")
		}
	})
	wantAll(t, complaint(t, func(t testing.TB) { gametest.Check(t, game, cardOptions()) }), "an assertion of the author's", "check_test.go")
}
