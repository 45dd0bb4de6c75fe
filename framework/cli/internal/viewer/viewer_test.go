package viewer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/internal/testfixtures/tally"
	"github.com/minigame/minigame/internal/testfixtures/tally/script"
)

func TestMain(m *testing.M) { proptest.Main(m) }

// recording is a match of tally, with its time and state after each step.
type recording struct {
	file   []byte
	times  []time.Duration
	states []string
}

func record(t rapid.TB, moves []script.Move) (r recording) {
	t.Helper()
	storage := script.Storage{}
	m, err := framework.NewMatch(tally.Game(nil), tally.Config(1), framework.MatchOptions{Load: storage.Load})
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	recorder := replay.NewRecorder(&file, replay.RecorderOptions{KeyframeEvery: 50})
	storage.Play(m, moves, func(s *framework.Step) {
		err = errors.Join(err, recorder.Record(m, s))
		r.times, r.states = append(r.times, s.Time), append(r.states, m.StateText())
	})
	if err != nil {
		t.Fatal(err)
	}
	r.file = file.Bytes()
	return r
}

// idle is a match in which only the clock moves, three ticks a second.
func idle(t rapid.TB, length time.Duration) recording {
	return record(t, []script.Move{{Wait: length, Input: tally.Command(1, tally.OpEnd, 0)}})
}

func at(step int64, t time.Duration) place { return place{Step: step, Time: t} }

func section(file []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file)))
}

func open(t rapid.TB, game framework.Game, file []byte) *Viewer {
	t.Helper()
	v, err := Open(context.Background(), section(file), Options{Name: "t.mgr", Game: game})
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func get(v *Viewer, url string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	v.Handler("").ServeHTTP(w, httptest.NewRequest(http.MethodGet, url, nil))
	return w
}

func ask(t rapid.TB, v *Viewer, format string, args ...any) (m moment) {
	t.Helper()
	w := get(v, "http://localhost/api/moment?"+fmt.Sprintf(format, args...))
	if err := json.Unmarshal(w.Body.Bytes(), &m); err != nil {
		t.Fatalf("status %d: %s", w.Code, w.Body)
	}
	return m
}

func TestMomentsAreThoseOfTheLiveMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		wait := script.Move{Wait: time.Duration(rapid.IntRange(0, 100).Draw(t, "seconds")) * time.Second}
		r := record(t, append([]script.Move{wait}, script.Moves().Draw(t, "moves")...))
		v := open(t, tally.Game(nil), r.file)
		last := len(r.states) - 1
		for range 5 {
			step := rapid.IntRange(-1, last+1).Draw(t, "step")
			query := fmt.Sprintf("step=%d", step)
			step = min(max(step, 0), last)
			if rapid.Bool().Draw(t, "by time") {
				query = fmt.Sprintf("timeNs=%d", r.times[step])
				for step < last && r.times[step+1] == r.times[step] {
					step++
				}
			}
			m := ask(t, v, "%s", query)
			if m.place != at(int64(step), r.times[step]) || m.Text != r.states[step] || m.Before != r.states[max(step-1, 0)] {
				t.Fatalf("%s gives %+v, want step %d:\n%s", query, m, step, r.states[step])
			}
			if len(m.Log.Rows) > 2*logRows+1 || !slices.ContainsFunc(m.Log.Rows, func(r row) bool { return r.place == m.place }) {
				t.Fatalf("%s has the log %+v", query, m.Log)
			}
		}
	})
}

func TestFramesReachAheadWithinBounds(t *testing.T) {
	game := tally.Game(nil)
	file := idle(t, time.Hour).file
	if m := ask(t, open(t, game, file), "step=3&aheadNs=%d", time.Second); m.Frames != nil {
		t.Errorf("a game without a script is sent %v", m.Frames)
	}
	game.Web = fstest.MapFS{scriptName: {}}
	v := open(t, game, file)
	for ahead, want := range map[time.Duration]int{0: 1, time.Second: 3, 64 * time.Second: maxFrames, time.Hour: 12} {
		if frames := ask(t, v, "step=3&as=1&aheadNs=%d", ahead).Frames; len(frames) != want || frames[0].Time != time.Second || frames[0].View[1] != 1 {
			t.Errorf("%v ahead gives %d frames, want %d: %v", ahead, len(frames), want, frames)
		}
	}
}

func TestOpeningAndSeekingReplayLittle(t *testing.T) {
	replayed := 0
	game := tally.Game(func(*framework.Context, framework.Input[framework.Message], *uint64) { replayed++ })
	v := open(t, game, idle(t, time.Hour).file)
	if o := v.currentOutline(); replayed != 0 || !o.Checking || o.Last != at(3*3600+1, time.Hour) {
		t.Errorf("opening replayed %d steps, and found %+v", replayed, o)
	}
	if m := ask(t, v, "timeNs=%d", 59*time.Minute); replayed > 4*logSteps || m.Step != 3*59*60 {
		t.Errorf("a seek replayed %d steps, to step %d", replayed, m.Step)
	}
	if v.Check(t.Context()); v.currentOutline().Checking || v.currentOutline().Checked != 3*3600+2 {
		t.Errorf("%+v", v.currentOutline())
	}
}

// drifting differs from tally in its state from tick 510 on, and so in its views.
func drifting(count *int) framework.Game {
	return tally.Game(func(_ *framework.Context, in framework.Input[framework.Message], sum *uint64) {
		if *count++; in.Tick == 510 {
			*sum++
		}
	})
}

func TestPastADivergenceThePageShowsTheReplay(t *testing.T) {
	r, replayed := idle(t, 10*time.Minute), 0
	v := open(t, drifting(&replayed), r.file)
	if m := ask(t, v, "step=510"); m.Step != 510 || m.Before != r.states[509] || m.Text == r.states[510] {
		t.Errorf("before the check, the bad step is %+v", m)
	}
	v = open(t, drifting(&replayed), r.file)
	v.Check(t.Context())
	if o := v.currentOutline(); !o.Diverged || *o.Findings[0].At != at(510, 170*time.Second) {
		t.Fatalf("%+v", o)
	}
	// A keyframe of the recording would bring back the recorded state.
	late := ask(t, v, "step=1500")
	if late.Step != 1500 || late.Text == r.states[1500] {
		t.Errorf("step 1500 is %+v", late)
	}
	replayed = 0
	if m := ask(t, v, "timeNs=%d", late.Time); m.Text != late.Text || replayed > 1000 {
		t.Errorf("a second seek replayed %d steps, to %+v", replayed, m)
	}
}

func TestAReplayThatEndsEarlyEndsThePage(t *testing.T) {
	game := tally.Game(func(ctx *framework.Context, in framework.Input[framework.Message], _ *uint64) {
		if in.Tick == 7 {
			ctx.End(framework.Result{})
		}
	})
	game.Version = 2
	v := open(t, game, idle(t, 10*time.Minute).file)
	if m := ask(t, v, "step=1000"); m.Step != 7 {
		t.Errorf("before the check, the end is %+v", m)
	}
	if v.Check(t.Context()); v.currentOutline().Last.Step != 7 {
		t.Errorf("%+v", v.currentOutline())
	}
}

func TestAnAbandonedSeekStops(t *testing.T) {
	ctx, abandon := context.WithCancel(t.Context())
	replayed := 0
	game := tally.Game(func(*framework.Context, framework.Input[framework.Message], *uint64) { replayed++; abandon() })
	game.Version = 2
	r := idle(t, time.Hour)
	v := open(t, game, r.file)
	if _, err := v.moment(ctx, request{place: at(10_000, 0)}); !errors.Is(err, context.Canceled) || replayed > 2000 {
		t.Errorf("%v after %d steps", err, replayed)
	}
	if m := ask(t, v, "step=10000"); m.Text != r.states[10_000] {
		t.Errorf("the next seek gives %+v", m)
	}
}

func TestOnlyOwnNamesAreAnswered(t *testing.T) {
	handler := open(t, tally.Game(nil), idle(t, 0).file).Handler("devbox")
	for host, allowed := range map[string]bool{
		"127.0.0.1:9": true, "[::1]:9": true, "LocalHost": true, "devbox:9": true, "192.0.2.1:9": true, "[::]:9": true,
		"192.0.2.2:9": false, "example.com:9": false, "localhost.example.com": false, "127.0.0.1.example.com:9": false, "": false,
	} {
		for _, path := range []string{"/", "/main.js", "/minigame/wire.js", "/api/outline", "/api/moment", "/api/pulse", "/api/log", "/api/search"} {
			ctx := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1)})
			w, r := httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, http.MethodGet, path, nil)
			r.Host = host
			handler.ServeHTTP(w, r)
			if allowed && (w.Code != http.StatusOK || w.Header().Get("Content-Security-Policy") != policy) || !allowed && w.Code != http.StatusForbidden {
				t.Errorf("%q %s: status %d, headers %v", host, path, w.Code, w.Header())
			}
		}
	}
}

// FuzzViewer opens a damaged recording and asks anything of it. If it opens, only
// a malformed question may go unanswered.
func FuzzViewer(f *testing.F) {
	file := record(f, append([]script.Move{{Wait: time.Minute}}, script.Everything()...)).file
	for _, query := range []string{"", "step=x", "from=9223372036854775807&to=-1&q=player+1", "step=9223372036854775807&as=3", "timeNs=-1&as=4294967296", "timeNs=30000000000&aheadNs=9223372036854775807"} {
		f.Add(uint16(len(file)), uint16(0), byte(0), query)
		f.Add(uint16(len(file)/2), uint16(0), byte(0), query)
		f.Add(uint16(len(file)), uint16(len(file)/2), byte(1), query)
	}
	game := tally.Game(nil)
	game.Web = fstest.MapFS{scriptName: {}}
	f.Fuzz(func(t *testing.T, size, at uint16, flip byte, query string) {
		damaged := slices.Clone(file)
		damaged[int(at)%len(file)] ^= flip
		damaged = damaged[:min(int(size), len(file))]
		v, err := Open(t.Context(), section(damaged), Options{Game: game})
		if err != nil {
			return
		}
		if sound := bytes.Equal(damaged, file); sound != (v.currentOutline().Damage == "") {
			t.Errorf("damage %q", v.currentOutline().Damage)
		}
		for _, what := range []string{"moment", "log", "search"} {
			w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "http://localhost/api/"+what, nil)
			r.URL.RawQuery = query
			v.Handler("").ServeHTTP(w, r)
			if w.Code != http.StatusOK && w.Code != http.StatusBadRequest {
				t.Errorf("%s: status %d: %s", what, w.Code, w.Body)
			}
		}
	})
}

func TestOutcomesSkipForgottenPlayers(t *testing.T) {
	o := outline{Players: []player{{ID: 1}, {ID: 2}, {ID: 3}}}
	o.add(&replay.Record{Kind: replay.RecordResult, Result: &framework.Result{Standings: []framework.Standing{
		{Player: 2, Outcome: framework.Win}, {Player: 3, Outcome: framework.Loss},
	}}})
	want := []player{{ID: 1}, {ID: 2, Outcome: "win"}, {ID: 3, Outcome: "loss"}}
	if !slices.Equal(o.Players, want) {
		t.Errorf("the players are %v, want %v", o.Players, want)
	}
}
