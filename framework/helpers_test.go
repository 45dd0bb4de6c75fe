package framework_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/internal/testfixtures/tally"
)

func TestMain(m *testing.M) { proptest.Main(m) }

type input = framework.Input[framework.Message]

// failer is a *testing.T or a *rapid.T.
type failer interface {
	Helper()
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func wantEqual[T any](t failer, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// funcRoom has no state, and hands every input, the start too, to one function.
type funcRoom struct {
	framework.Room
	handle func(*framework.Context, input) error
}

func (r funcRoom) Start(ctx *framework.Context, _ framework.Config) error {
	return r.handle(ctx, input{Kind: framework.InputStart})
}

func (r funcRoom) Handle(ctx *framework.Context, in input) error { return r.handle(ctx, in) }

func gameOf(room framework.Room) framework.Game {
	return framework.Game{
		ID: "test", Version: 1, MinPlayers: 1, MaxPlayers: 3, LateJoin: true,
		NewRoom: func(framework.Env) (framework.Room, error) { return room, nil },
	}
}

func funcGame(handle func(*framework.Context, input) error) framework.Game {
	return gameOf(funcRoom{framework.Callbacks{Restore: func(framework.Config, []byte) error { return nil }}.Room(), handle})
}

// onCommand is a game that does something only when a command comes.
func onCommand(do func(*framework.Context) error) framework.Game {
	return funcGame(func(ctx *framework.Context, in input) error {
		if in.Kind != framework.InputCommand {
			return nil
		}
		return do(ctx)
	})
}

// started returns a match of the players 1 and -2, after its first step.
func started(game framework.Game) *framework.Match {
	m := must(framework.NewMatch(game, tally.Config(1), framework.MatchOptions{}))
	for range m.Advance(0) {
		break
	}
	return m
}

// advance returns a line for each step on the way.
func advance(m *framework.Match, to time.Duration) []string {
	var lines []string
	for step := range m.Advance(to) {
		lines = append(lines, fmt.Sprint(step.Time, " ", m.Game().InputText(step.Input)))
	}
	return lines
}

// sentTo lists the kinds of delivery that one viewer gets in a step.
func sentTo(step *framework.Step, id framework.PlayerID) string {
	var kinds []string
	for _, o := range step.Outputs {
		if o.To == id {
			kinds = append(kinds, o.Kind.String())
		}
	}
	return strings.Join(kinds, " ")
}
