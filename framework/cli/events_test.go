package cli_test

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/testfixtures/tally"
	"github.com/minigame/minigame/internal/testfixtures/tally/script"
)

type eventLine struct {
	File, Game, Kind, Text, Payload string
	Step, Ask                       int64
	Player                          int
	Data                            struct {
		Kind         string
		Killer, Seat int
	}
	Result struct{ Standings []struct{ Player, Score int } }
}

func eventLines(t *testing.T, games []framework.Game, line string) (lines []eventLine) {
	t.Helper()
	for text := range strings.Lines(expect(t, games, line, 0)) {
		lines = append(lines, decodeJSON[eventLine](t, text))
	}
	return lines
}

func TestEventsOfManyRecordings(t *testing.T) {
	t.Chdir(t.TempDir())
	games := append(twoGames(), arena.Game(), doudizhu.Game())
	for _, game := range []string{"rps", "doudizhu", "arena"} {
		expect(t, games, "simulate --matches 2 --out all --game "+game, 0)
	}
	kills, results, actor := map[int]int{}, 0, 0
	for _, l := range eventLines(t, games, "events all --inputs") {
		switch {
		case l.Kind == "start":
			clear(kills)
		case l.Kind == "input":
			actor = l.Player
		case l.Kind == "event" && l.Data.Kind == "":
			t.Errorf("no data in %+v", l)
		case l.Data.Kind == "death":
			kills[l.Data.Killer]++
		case l.Data.Kind == "play" && !strings.HasPrefix(l.Text, fmt.Sprintf(`seat %d (player %d "bot %d") plays`, l.Data.Seat, actor, -actor)):
			t.Errorf("player %d is told as %+v", actor, l)
		case l.Kind == "result":
			results++
			for _, s := range l.Result.Standings {
				if l.Game == "arena" && kills[s.Player] != s.Score {
					t.Errorf("%s has the kills %v, and the result %+v", l.File, kills, l.Result)
				}
			}
		}
	}
	if results != 6 {
		t.Errorf("%d results", results)
	}
}

func TestEventsKeepToOneSeatAndGoOnPastABadFile(t *testing.T) {
	t.Chdir(t.TempDir())
	recordTally(t, "t.mgr", tally.Config(1))
	all, own := eventLines(t, twoGames(), "events t.mgr --inputs"), eventLines(t, twoGames(), "events t.mgr --inputs --as 1")
	others := func(l eventLine) bool { return l.Kind == "input" && l.Player != 1 }
	if !slices.ContainsFunc(all, others) || slices.ContainsFunc(own, others) || !slices.ContainsFunc(own, func(l eventLine) bool { return l.Payload != "" }) {
		t.Errorf("all: %+v\nplayer 1: %+v", all, own)
	}
	expect(t, twoGames(), "simulate --game rps --out a.mgr", 0)
	expect(t, twoGames(), "events gone.mgr a.mgr", 1, "gone.mgr: ", `"hands":["`, `"kind":"result"`)
	expect(t, twoGames(), "events a.mgr --as 5", 1, "the players are -1 -2")

	// What a changed game makes of a recording is not what happened.
	changed := []framework.Game{secondRPS(func(r framework.Room) framework.Room { return rigged{r} })}
	if out := expect(t, changed, "events a.mgr", 1, "diverged at step 2"); strings.Contains(out, `"kind":"event"`) {
		t.Error(out)
	}
	expect(t, changed, "events a.mgr --compare nothing", 0, "rock against scissors")

	broken := twoGames()[:1]
	for _, text := range []string{"{\n\"a\": 1}", "{", "panic"} {
		broken[0].Text.EventJSON = func(framework.Message) (string, error) {
			if text == "panic" {
				panic(text)
			}
			return text, nil
		}
		if l := eventLines(t, broken, "events a.mgr")[1]; (l.Payload == "") != strings.HasSuffix(text, "}") {
			t.Errorf("%q gives %+v", text, l)
		}
	}
}

func TestEventsOfASeatEndWhenItLeaves(t *testing.T) {
	t.Chdir(t.TempDir())
	game := tally.Game(nil)
	game.NewRoom = func(env framework.Env) (framework.Room, error) {
		room, err := tally.Game(nil).NewRoom(env)
		return possessive{room}, err
	}
	m, err := framework.NewMatch(game, tally.Config(1), framework.MatchOptions{})
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	recorder := replay.NewRecorder(&file, replay.RecorderOptions{})
	moves := []script.Move{{Input: script.Presence(1, framework.Dropped)}, {Input: script.Presence(1, framework.Left)}, {Input: tally.Command(-2, tally.OpEnd, 0)}}
	script.Storage{}.Play(m, moves, func(s *framework.Step) { _ = recorder.Record(m, s) })
	writeFile(t, "t.mgr", file.Bytes())
	games := []framework.Game{game}
	expect(t, games, "events t.mgr --inputs", 0, "a secret reason", `"kind":"result"`)
	if out := expect(t, games, "events t.mgr --inputs --as 1", 0, "dropped"); strings.Contains(out, "a secret reason") || strings.Contains(out, `"kind":"result"`) {
		t.Errorf("player 1 was never sent this:\n%s", out)
	}
	// The game has refused the drop, which takes effect all the same.
	expect(t, games, "events t.mgr", 0, `"kind":"presence","player":1,"presence":"dropped"`, `"kind":"presence","player":1,"presence":"left"`)
	if out := expect(t, games, "events t.mgr --as -2", 0); strings.Contains(out, `"presence"`) {
		t.Errorf("player -2 was never told of this:\n%s", out)
	}
	expect(t, games, "events t.mgr --as 7", 1, "player 7 has no seat")
}

// possessive refuses to let a player drop, which nobody is told.
type possessive struct{ framework.Room }

func (r possessive) Handle(ctx *framework.Context, in framework.Input[framework.Message]) error {
	if in.Presence == framework.Dropped {
		return framework.Refuse(1, "a secret reason")
	}
	return r.Room.Handle(ctx, in)
}
