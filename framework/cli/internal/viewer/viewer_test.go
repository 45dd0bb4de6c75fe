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
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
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

func section(file []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file)))
}

func open(t rapid.TB, game framework.Game, file []byte) *Viewer {
	t.Helper()
	v, err := Open(context.Background(), "t.mgr", game, section(file))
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
			if m.place != (place{int64(step), r.times[step]}) || m.Text != r.states[step] || m.Before != r.states[max(step-1, 0)] {
				t.Fatalf("%s gives %+v, want step %d:\n%s", query, m, step, r.states[step])
			}
			if len(m.Log) > 2*logRows+1 || !slices.ContainsFunc(m.Log, func(r row) bool { return r.place == m.place }) {
				t.Fatalf("%s has the log %+v", query, m.Log)
			}
		}
	})
}

func TestLogTellsWhatEachSeatWasSent(t *testing.T) {
	game := tally.Game(nil)
	v := open(t, game, record(t, []script.Move{
		{Wait: time.Second, Input: tally.Command(1, tally.OpAdd, 7)},
		{Input: tally.Command(1, tally.OpRefuse, 0)},
		{Input: script.Presence(3, framework.Joined)},
		{Input: tally.Command(3, tally.OpPanic, 0)},
	}).file)
	log := ask(t, v, "step=0").Log
	fault := &log[len(log)-1].Fault
	if !strings.Contains(*fault, "as asked") || !strings.Contains(*fault, "tally.go") {
		t.Errorf("the failure reads %q", *fault)
	}
	*fault = ""
	want := []row{
		{place: place{0, 0}, Input: "start"},
		{place: place{3, time.Second}, Input: "tick 3", Ticks: 3},
		{place: place{4, time.Second}, Input: "player 1: 0x0001 [07]", Events: []event{{Text: "0x0001 [07]"}}},
		{place: place{5, time.Second}, Input: "player 1: 0x0002 [00]", Refusal: "refused (2): no"},
		{place: place{6, time.Second}, Input: "player 3 joined"},
		{place: place{7, time.Second}, Input: "player 3: 0x0006 [00]", Events: []event{{Text: "result: aborted"}}},
	}
	if diff := cmp.Diff(want, log, cmp.AllowUnexported(row{})); diff != "" {
		t.Error(diff)
	}
	if m := ask(t, v, "step=4&as=3"); !strings.Contains(m.Text, "player 3") || slices.ContainsFunc(m.Log[:4], func(r row) bool { return r.Events != nil }) {
		t.Errorf("a player who has yet to join sees %+v", m)
	}
	if players := v.known().Players; len(players) != 3 || players[2] != (player{ID: 3, Name: "late", Outcome: "undecided"}) {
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
	match := open(t, game, idle(t, 0).file).playback.Match()
	logged := func(q question) row {
		w := window{question: q, game: game}
		w.log(step, match)
		return w.result.Log[0]
	}
	if r := logged(question{place: place{Step: 1}, whole: true}); len(r.Events) != 8 || !slices.Equal(r.Events[0].To, []framework.PlayerID{1, -2}) || r.Events[7].Text != string(long.Payload) {
		t.Errorf("the present step shows %+v", r)
	}
	if r := logged(question{viewer: 1}); len(r.Events) != otherEvents || r.More != 2 || r.Events[0].Text != strings.Repeat("é", otherRunes)+"…" {
		t.Errorf("another step shows %+v", r)
	}
	if r := logged(question{viewer: -2}); len(r.Events) != 1 {
		t.Errorf("the other seat is shown %+v", r)
	}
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
	if o := v.known(); replayed != 0 || !o.Checking || o.Last != (place{3*3600 + 1, time.Hour}) {
		t.Errorf("opening replayed %d steps, and found %+v", replayed, o)
	}
	if m := ask(t, v, "timeNs=%d", 59*time.Minute); replayed > 4*logSteps || m.Step != 3*59*60 {
		t.Errorf("a seek replayed %d steps, to step %d", replayed, m.Step)
	}
	if err := v.Check(t.Context()); err != nil || v.known().Checking || v.known().Checked != 3*3600+2 {
		t.Errorf("%v: %+v", err, v.known())
	}
}

func TestDivergenceBeforeAndAfterTheCheck(t *testing.T) {
	r := idle(t, 10*time.Minute)
	v := open(t, tally.Game(func(_ *framework.Context, in framework.Input[framework.Message], sum *uint64) {
		if in.Tick == 510 {
			*sum++
		}
	}), r.file)
	wantBadStep := func(query string) {
		t.Helper()
		m := ask(t, v, "%s", query)
		if d := m.Divergence; m.Step != 510 || m.Text != r.states[509] || d == nil || d.Recorded != r.states[d.Keyframe] || d.Replayed == d.Recorded {
			t.Errorf("%s gives %+v", query, m)
		}
	}
	for _, query := range []string{"step=510", "step=511", "step=635", "timeNs=171000000000"} {
		wantBadStep(query)
	}
	if m := ask(t, v, "step=505"); m.Divergence != nil || m.Text != r.states[505] || m.Log[len(m.Log)-1].Fault == "" {
		t.Errorf("just before it: %+v", m)
	}
	if err := v.Check(t.Context()); err != nil || v.known().Divergence.Step != 510 {
		t.Fatalf("%v: %+v", err, v.known())
	}
	wantBadStep("step=1500")
	wantBadStep("timeNs=500000000000")
}

func TestOnlyOwnNamesAreAnswered(t *testing.T) {
	handler := open(t, tally.Game(nil), idle(t, 0).file).Handler("devbox")
	for host, allowed := range map[string]bool{
		"127.0.0.1:9": true, "[::1]:9": true, "LocalHost": true, "devbox:9": true, "192.0.2.1:9": true, "[::]:9": true,
		"192.0.2.2:9": false, "example.com:9": false, "localhost.example.com": false, "127.0.0.1.example.com:9": false, "": false,
	} {
		for _, path := range []string{"/", "/main.js", "/minigame/wire.js", "/api/outline", "/api/moment"} {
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
	for _, query := range []string{"", "step=x", "step=9223372036854775807&as=3", "timeNs=-1&as=4294967296", "timeNs=30000000000&aheadNs=9223372036854775807"} {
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
		v, err := Open(t.Context(), "t.mgr", game, section(damaged))
		if err != nil {
			return
		}
		if sound := bytes.Equal(damaged, file); sound != (v.known().Damage == "") {
			t.Errorf("damage %q", v.known().Damage)
		}
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "http://localhost/api/moment", nil)
		r.URL.RawQuery = query
		v.Handler("").ServeHTTP(w, r)
		if w.Code != http.StatusOK && w.Code != http.StatusBadRequest {
			t.Errorf("status %d: %s", w.Code, w.Body)
		}
	})
}
