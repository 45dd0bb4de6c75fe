package viewer

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/cli/internal/narrate"
	"github.com/minigame/minigame/internal/testfixtures/tally"
	"github.com/minigame/minigame/internal/testfixtures/tally/script"
)

func lines(rows []row) (all []string) {
	for _, r := range rows {
		line := fmt.Sprintf("%d %s", r.Step, r.Input)
		for _, e := range r.Events {
			line += " | " + e.Text
		}
		fault, _, _ := strings.Cut(r.Fault, ":")
		all = append(all, strings.TrimSpace(line+" "+r.Refusal+fault))
	}
	return all
}

func eventful(t *testing.T) *Viewer {
	return open(t, tally.Game(nil), record(t, []script.Move{
		{Wait: time.Second, Input: tally.Command(1, tally.OpAdd, 7)},
		{Input: tally.Command(1, tally.OpRefuse, 0)},
		{Input: tally.Command(1, tally.OpTimer, 1)},
		{Wait: 200 * time.Millisecond, Input: script.Presence(1, framework.Dropped)},
		{Input: script.Presence(3, framework.Joined)},
		{Input: tally.Command(3, tally.OpPanic, 0)},
	}).file)
}

func TestLogTellsWhatEachSeatCouldKnow(t *testing.T) {
	const unseen = "(an input that this seat does not see)"
	v := eventful(t)
	for query, want := range map[string][]string{
		"step=0": {
			"0 start", "3 tick 3", `4 player 1 "one": 0x0001 [07] | 0x0001 [07]`, `5 player 1 "one": 0x0002 [00] refused (2): no`,
			`6 player 1 "one": 0x0003 [01]`, `7 timer "b"`, `8 player 1 "one" dropped`, `9 player 3 "late" joined`,
			`10 player 3 "late": 0x0006 [00] | result: aborted the game failed`,
		},
		"step=0&as=1": {
			"0 start", "3 tick 3", `4 player 1 "one": 0x0001 [07] | 0x0001 [07]`, `5 player 1 "one": 0x0002 [00] refused (2): no`,
			`6 player 1 "one": 0x0003 [01]`, `8 player 1 "one" dropped`, `9 player 3 "late" joined`, "10 " + unseen + " | result: aborted",
		},
		"step=5&as=-2": {
			"0 start", "3 tick 3", "4 " + unseen + " | 0x0001 [07]", "5 (nothing reaches this seat)",
			`9 player 3 "late" joined`, "10 " + unseen + " | result: aborted",
		},
		"step=0&as=3": {"0 start", "3 tick 3", `9 player 3 "late" joined`, `10 player 3 "late": 0x0006 [00] | result: aborted`},
	} {
		if diff := cmp.Diff(want, lines(ask(t, v, "%s", query).Log.Rows)); diff != "" {
			t.Errorf("%s:\n%s", query, diff)
		}
	}
	if fault := ask(t, v, "step=0").Log.Rows[8].Fault; !strings.Contains(fault, "as asked") || !strings.Contains(fault, "tally.go") {
		t.Errorf("the failure reads %q", fault)
	}
	if players := v.currentOutline().Players; len(players) != 3 || players[2] != (player{ID: 3, Name: "late", Outcome: "undecided"}) {
		t.Errorf("players %+v", players)
	}
}

func TestPrivateAndManyEvents(t *testing.T) {
	long := framework.Message{Opcode: 1, Payload: []byte(strings.Repeat("é", 2*otherRunes))}
	game := tally.Game(nil)
	game.Text.Event = func(m framework.Message) (string, error) { return string(m.Payload), nil }
	step := &framework.Step{Index: 1}
	for _, to := range []framework.PlayerID{1, -2, 1, 1, 1, 1, 1, 1, 1} {
		step.Outputs = append(step.Outputs, framework.Output{To: to, Delivery: framework.Delivery{Kind: framework.DeliveryEvent, Message: long}})
	}
	v := open(t, game, idle(t, 0).file)
	logged := func(perspective narrate.Perspective, present int64) row {
		l := v.newLogBuilder(perspective, 0, present)
		l.add(v.seeker.playback.Match(), step)
		return l.Rows[0]
	}
	if r := logged(narrate.Perspective{All: true}, 1); len(r.Events) != 8 || !slices.Equal(r.Events[0].To, []framework.PlayerID{1, -2}) || r.Events[7].Text != string(long.Payload) {
		t.Errorf("the present step shows %+v", r)
	}
	if r := logged(narrate.Perspective{Viewer: 1}, 0); len(r.Events) != otherEvents || r.More != 2 || r.Events[0].Text != strings.Repeat("é", otherRunes)+"…" {
		t.Errorf("another step shows %+v", r)
	}
	if r := logged(narrate.Perspective{Viewer: -2}, 0); len(r.Events) != 1 {
		t.Errorf("the other seat is shown %+v", r)
	}
}

func TestPagesOfTheLogCoverEveryStepOnce(t *testing.T) {
	r := idle(t, 10*time.Minute)
	v, steps := open(t, tally.Game(nil), r.file), 0
	for from := int64(0); from < int64(len(r.states)); {
		var s logRange
		w := get(v, fmt.Sprintf("http://localhost/api/log?from=%d&to=1000000", from))
		if err := json.Unmarshal(w.Body.Bytes(), &s); err != nil || s.From != from || s.To < from || s.To-from >= maxPageSteps {
			t.Fatalf("from %d: %s", from, w.Body)
		}
		for _, row := range s.Rows {
			steps += max(row.Ticks, 1)
		}
		from = s.To + 1
	}
	if steps != len(r.states) {
		t.Errorf("the rows stand for %d steps of %d", steps, len(r.states))
	}
}

func found(t *testing.T, v *Viewer, query string) (steps []int64) {
	t.Helper()
	var batch hits
	for d := json.NewDecoder(get(v, "http://localhost/api/search?"+query).Body); !batch.Done; {
		if err := d.Decode(&batch); err != nil {
			t.Fatalf("%s: %v", query, err)
		}
		for _, p := range batch.Places {
			steps = append(steps, p.Step)
		}
	}
	return steps
}

func TestSearchFindsWhatTheLogShows(t *testing.T) {
	v := eventful(t)
	for query, want := range map[string][]int64{
		"q=REFUSED":             {5},
		"q=refused&as=-2":       nil,
		"q=0x0002&as=0":         nil,
		"q=seat&as=0":           nil,
		"q=player+1+dropped":    {8},
		"q=one++dropped":        {8},
		"q=1+%22one%22+dropped": {8},
		"q=0x0001&as=-2":        {4},
		"q=":                    nil,
	} {
		if got := found(t, v, query); !slices.Equal(got, want) {
			t.Errorf("%s finds %v, want %v", query, got, want)
		}
	}
	long := open(t, tally.Game(nil), idle(t, time.Hour).file)
	if all, one := found(t, long, "q=tick"), found(t, long, "q=tick+1"); len(all) != 3*3600 || !slices.IsSorted(all) || !slices.Equal(one, []int64{1}) {
		t.Errorf("an hour has %d ticks, and tick 1 is at %v", len(all), one)
	}
}

func TestOnlyTheFirstSearchReplaysUnlessTheTextIsTooLong(t *testing.T) {
	r := idle(t, time.Minute)
	for limit, replays := range map[int]bool{maxCachedBytes: false, 1000: true} {
		replayed := 0
		v := open(t, drifting(&replayed), r.file)
		v.texts.limit = limit
		first := found(t, v, "q=tick")
		replayed = 0
		if again := found(t, v, "q=tick"); len(first) != 180 || !slices.Equal(again, first) || (replayed > 0) != replays || v.texts.bytes > limit {
			t.Errorf("with %d bytes of %d kept, %d hits and then %d, in %d steps", v.texts.bytes, limit, len(first), len(again), replayed)
		}
	}
}

func TestASeatThatHasLeftSeesNothingMore(t *testing.T) {
	game := tally.Game(nil)
	game.Web = fstest.MapFS{scriptName: {}}
	v := open(t, game, record(t, []script.Move{{Input: script.Presence(1, framework.Left)}, {Wait: time.Second, Input: tally.Command(-2, tally.OpEnd, 0)}}).file)
	if m := ask(t, v, "step=3&as=1"); m.Text != m.Before || !strings.Contains(m.Text, "has left") || len(m.Frames) > 0 {
		t.Errorf("%+v", m)
	}
	if m := ask(t, v, "step=0&as=1&aheadNs=1000000000"); strings.Contains(m.Text, "has left") || len(m.Frames) != 1 {
		t.Errorf("before leaving: %+v", m)
	}
}
