package cli_test

import (
	"strings"
	"testing"
	"time"

	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/internal/testfixtures/tally"
)

// secondRPS returns version 2 of rock-paper-scissors, with wrapped rooms.
func secondRPS(wrap func(framework.Room) framework.Room) framework.Game {
	game := rps.Game()
	game.Version = 2
	game.NewRoom = func(env framework.Env) (framework.Room, error) {
		room, err := rps.Game().NewRoom(env)
		return wrap(room), err
	}
	return game
}

// padded has the same rules, and one more byte of state.
type padded struct{ framework.Room }

func (r padded) AppendState(dst []byte) []byte { return append(r.Room.AppendState(dst), 0) }

func (r padded) Restore(cfg framework.Config, data []byte) error {
	return r.Room.Restore(cfg, data[:len(data)-1])
}

// rigged has the first player throw rock and the second scissors, whatever they chose.
type rigged struct{ framework.Room }

func (r rigged) Handle(ctx *framework.Context, in framework.Input[framework.Message]) error {
	if in.Kind == framework.InputCommand {
		in.Command.Payload[1] = byte(map[framework.PlayerID]rps.Hand{-1: rps.Rock, -2: rps.Scissors}[in.Player])
	}
	return r.Room.Handle(ctx, in)
}

func TestOneMoreByteOfStateIsNoChangeInPlay(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, twoGames(), "simulate --game rps --out a.mgr", 0)
	games := []framework.Game{secondRPS(func(r framework.Room) framework.Room { return padded{r} })}
	expect(t, games, "verify a.mgr", 0, "a.mgr: ok", "compared: outputs", "The states cannot be compared: the game cannot read", "Play does not change")
	expect(t, games, "verify a.mgr --json", 0, `"status":"ok"`, `"compared":"outputs"`, `"incomparable":"the game cannot read`)
	expect(t, games, "inspect a.mgr --step 3", 1, "diverged at step 0", "--compare nothing", "the states cannot be compared")
	expect(t, games, "inspect a.mgr --step 3 --as 0 --compare outputs", 0, "throws: nothing and hidden")
}

func TestVerifyComparesWhatItIsAskedTo(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, twoGames(), "simulate --game rps --out a.mgr", 0)
	changed := secondRPS(func(r framework.Room) framework.Room { return rigged{r} })
	alone, both := []framework.Game{changed}, []framework.Game{rps.Game(), changed}
	expect(t, alone, "verify a.mgr --compare outputs", 1, "Play first differs at step 2", "holds only hashes", "The result would change", "do not react")
	if out := expect(t, alone, "verify a.mgr --compare RESULT", 1, "the result differs", `+ player -1 "bot 1": win, score 2`); strings.Contains(out, "Play ") {
		t.Errorf("play was not compared:\n%s", out)
	}
	if out := expect(t, alone, "verify a.mgr a.mgr --compare nothing", 0, "compared: nothing"); strings.Count(out, "\n") != 3 {
		t.Errorf("nothing was compared:\n%s", out)
	}
	expect(t, both, "verify a.mgr", 0, "ok: rps version 1")
	expect(t, both, "verify a.mgr --version 2", 1, "Side by side, the view for player -", "- wins: 0 to 0\n+ wins: 1 to 0")
	for line, want := range map[string]string{
		"verify a.mgr --compare states":            "it is all, outputs, result or nothing",
		"verify a.mgr --version 3":                 `no version 3 of "rps"; its latest is 2`,
		"verify a.mgr --version 0":                 "--version must be 1 or more",
		"verify a.mgr --old .":                     "--old needs",
		"verify a.mgr --summary --compare nothing": "cannot go with",
	} {
		expect(t, both, line, 1, want)
	}
}

func TestSummaryTellsHowResultsWouldMove(t *testing.T) {
	t.Chdir(t.TempDir())
	type role struct{ Players, Wins int }
	live := decodeJSON[struct{ Roles []role }](t, expect(t, twoGames(), "simulate --game rps --matches 40 --out many --json", 0)).Roles
	writeFile(t, "many/cut.mgr", readFile(t, "many/rps-1.mgr")[:200])
	games := []framework.Game{secondRPS(func(r framework.Room) framework.Room { return rigged{r} })}
	type summary struct {
		Recordings, LeftOut int
		Games               []struct {
			PlayChanges   *int
			WinnerChanges []string
			Before, After []role
		}
	}
	_, out, _ := strings.Cut(expect(t, games, "verify many --summary --json --compare result", 1, "cut.mgr: incomplete"), "\n")
	s := decodeJSON[summary](t, out)
	if g := s.Games[0]; s.Recordings != 41 || s.LeftOut != 1 || g.PlayChanges != nil || g.Before[0] != live[0] || g.Before[1] != live[1] ||
		g.After[0] != (role{40, 40}) || len(g.WinnerChanges) != 40-live[0].Wins {
		t.Errorf("%s\nwas played as %v", out, live)
	}
	expect(t, games, "verify many", 1, "40 recorded: play changes in 40", "100.0% (40 of 40)", "Recorded players do not react", "0 of 41 verified")
	if out := expect(t, twoGames(), "verify many", 1, "40 of 41 verified"); strings.Contains(out, "win rate") {
		t.Errorf("nothing has changed:\n%s", out)
	}
}

// brittle is rigged, and panics in the second round.
type brittle struct{ framework.Room }

func (r brittle) Handle(ctx *framework.Context, in framework.Input[framework.Message]) error {
	if in.Kind == framework.InputCommand && in.Command.Payload[0] == 2 {
		panic("a new bug")
	}
	return rigged(r).Handle(ctx, in)
}

func TestAFailurePastTheFirstDifferenceIsTold(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, twoGames(), "simulate --game rps --matches 2 --out many", 0)
	games := []framework.Game{secondRPS(func(r framework.Room) framework.Room { return brittle{r} })}
	for compare, status := range map[string]int{"all": 1, "result": 1, "nothing": 0} {
		expect(t, games, "verify many/rps-1.mgr --compare "+compare, status, "The game fails in the replay", "a new bug")
	}
	if out := expect(t, games, "verify many --summary", 1, "the game fails in the replay, and they are in no rate: 2"); strings.Contains(out, "%") {
		t.Errorf("a match that failed has no winner:\n%s", out)
	}
}

func TestWhatWasNotComparedIsNotVerified(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, twoGames(), "simulate --game rps --matches 2 --out many", 0)
	expect(t, twoGames(), "verify many --compare nothing", 0, "2 of 2 replayed, with nothing compared")
	expect(t, twoGames(), "verify many --compare result", 0, "2 of 2 have the same result")
	expect(t, twoGames(), "verify many --compare outputs", 0, "2 of 2 have the same play")
	games := []framework.Game{secondRPS(func(r framework.Room) framework.Room { return padded{r} })}
	expect(t, games, "verify many", 0, "2 of 2 verified, 2 of them in play alone")
}

// noisy sends one more event at the end of a round.
type noisy struct{ framework.Room }

func (r noisy) Handle(ctx *framework.Context, in framework.Input[framework.Message]) error {
	if in.Player == -2 {
		ctx.Broadcast(framework.Message{Opcode: 99})
	}
	return r.Room.Handle(ctx, in)
}

func TestOtherWordsForTheSameBytesAreNoDifference(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, twoGames(), "simulate --game rps --out a.mgr", 0)
	game := secondRPS(func(r framework.Room) framework.Room { return noisy{r} })
	game.Text.Command, game.Text.Event = nil, nil
	out := expect(t, []framework.Game{rps.Game(), game}, "verify a.mgr --version 2", 1, "+ event for everyone: 0x0063")
	if strings.Contains(out, "\n- ") {
		t.Errorf("only one event is new:\n%s", out)
	}
}

func TestAListingDoesNotIgnoreItsFlags(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, twoGames(), "simulate --game rps --out a.mgr", 0)
	expect(t, twoGames(), "inspect a.mgr --version 3", 1, "no version 3")
}

// generous calls every loss a draw.
type generous struct{ framework.Room }

func (r generous) Handle(ctx *framework.Context, in framework.Input[framework.Message]) error {
	if result, over := ctx.Result(); over {
		for i := range result.Standings {
			if s := &result.Standings[i]; s.Outcome == framework.Loss {
				s.Outcome = framework.Draw
			}
		}
		ctx.End(result)
	}
	return r.Room.Handle(ctx, in)
}

// inert does nothing after its start, so its matches never end.
type inert struct{ framework.Room }

func (inert) Handle(*framework.Context, framework.Input[framework.Message]) error { return nil }

func TestSummarySaysWhatItCounts(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, twoGames(), "simulate --game rps --matches 5 --out many", 0)
	drawn := []framework.Game{rps.Game(), secondRPS(func(r framework.Room) framework.Room { return generous{r} })}
	expect(t, drawn, "verify many --summary --version 2", 1, "rps version 1, replayed by version 2", "the result changes in 5", "who wins changes in 0 of the 5")
	if out := expect(t, drawn, "verify many --summary", 0, "replayed by version 1", "--version"); strings.Contains(out, "react") {
		t.Errorf("there is no change to react to:\n%s", out)
	}
	endless := []framework.Game{secondRPS(func(r framework.Room) framework.Room { return inert{r} })}
	if out := expect(t, endless, "verify many --summary", 1, "in no rate: 5, such as many/rps-1.mgr"); strings.Contains(out, "who wins") || strings.Contains(out, "win rate") {
		t.Errorf("no winner was compared:\n%s", out)
	}
	patient := []framework.Game{secondRPS(func(r framework.Room) framework.Room { return idling{r, time.Hour} })}
	expect(t, patient, "verify many --summary", 1, "play changes in 0", "only the state differs in 5")
}

// idling sets a timer of its own at the start, and does nothing when it comes.
type idling struct {
	framework.Room
	delay time.Duration
}

func (r idling) Start(ctx *framework.Context, cfg framework.Config) error {
	ctx.SetTimer("idle", r.delay)
	return r.Room.Start(ctx, cfg)
}

func (r idling) Handle(ctx *framework.Context, in framework.Input[framework.Message]) error {
	if in.Timer == "idle" {
		return nil
	}
	return r.Room.Handle(ctx, in)
}

func TestSideBySideComparesOnlyLikeWithLike(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, twoGames(), "simulate --game rps --out a.mgr", 0)
	games := []framework.Game{rps.Game(), secondRPS(func(r framework.Room) framework.Room { return idling{r, time.Millisecond} })}
	if out := expect(t, games, "verify a.mgr --version 2 --compare outputs", 1, "- (no such step)", "+ views: for everyone"); strings.Contains(out, "- time:") {
		t.Errorf("a new step is set against a later one:\n%s", out)
	}
	games[1] = secondRPS(func(r framework.Room) framework.Room { return crashing{r} })
	if out := expect(t, games, "verify a.mgr --version 2", 1, "a secret"); strings.Contains(out, "+ tick:") || strings.Contains(out, "+ public stream") {
		t.Errorf("a match that failed has no state:\n%s", out)
	}
	if out := expect(t, games, "events a.mgr --version 2 --as -1", 1, "diverged at step 1"); strings.Contains(out, "a secret") || strings.Contains(out, "in round 1") {
		t.Errorf("player -1 could not know this:\n%s", out)
	}
}

type crashing struct{ framework.Room }

func (crashing) Handle(*framework.Context, framework.Input[framework.Message]) error {
	panic("a secret")
}

func TestAFindingGivesBothNumbersOfItsStep(t *testing.T) {
	t.Chdir(t.TempDir())
	recordTally(t, "t.mgr", tally.Config(1))
	game := tally.Game(func(_ *framework.Context, in framework.Input[framework.Message], sum *uint64) {
		*sum += uint64(in.Tick)
	})
	newRoom := game.NewRoom
	game.NewRoom = func(env framework.Env) (framework.Room, error) {
		room, err := newRoom(env)
		return idling{room, time.Millisecond}, err
	}
	expect(t, []framework.Game{game}, "verify t.mgr", 1, "Play first differs at step 7 of the recording (8 of the replay)")
}

func TestInspectSaysWhenAViewWasNotSent(t *testing.T) {
	t.Chdir(t.TempDir())
	recordTally(t, "t.mgr", tally.Config(1))
	expect(t, twoGames(), "inspect t.mgr --as 3", 0, "has left")
	expect(t, twoGames(), "inspect t.mgr --as 3 --step 1", 1, "others may join later")
	if out := expect(t, twoGames(), "inspect t.mgr --as 1 --json", 0); strings.Contains(out, "note") {
		t.Error(out)
	}
	game := tally.Game(nil)
	game.Views = framework.ViewsOnRequest
	expect(t, []framework.Game{game}, "inspect t.mgr --as 1 --compare nothing", 0, "may never have been sent")
}
