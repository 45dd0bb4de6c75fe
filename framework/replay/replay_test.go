package replay_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/internal/testfixtures/tally"
	"github.com/minigame/minigame/internal/testfixtures/tally/script"
)

func TestMain(m *testing.M) { proptest.Main(m) }

type input = framework.Input[framework.Message]

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// taken is what a test keeps of a live step.
type taken struct {
	time  time.Duration
	state string // the whole match
	end   int    // the recording's size after it
}

func record(game framework.Game, moves []script.Move, keyframeEvery int) (file []byte, steps []taken) {
	var buf bytes.Buffer
	storage := script.Storage{}
	m := must(framework.NewMatch(game, tally.Config(1), framework.MatchOptions{Load: storage.Load}))
	recorder := replay.NewRecorder(&buf, replay.RecorderOptions{KeyframeEvery: keyframeEvery})
	storage.Play(m, moves, func(s *framework.Step) {
		must(0, recorder.Record(m, s))
		steps = append(steps, taken{s.Time, string(must(m.AppendState(nil))), buf.Len()})
	})
	return buf.Bytes(), steps
}

func open(file []byte) *replay.Playback {
	return must(replay.NewPlayback(tally.Game(nil), bytes.NewReader(file), replay.PlaybackOptions{}))
}

func stateOf(p *replay.Playback) string { return string(must(p.Match().AppendState(nil))) }

func TestEveryStepIsReproduced(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file, steps := record(tally.Game(nil), script.Moves().Draw(t, "moves"), rapid.IntRange(1, 9).Draw(t, "keyframes"))
		p := must(replay.NewPlayback(tally.Game(nil), iotest.OneByteReader(bytes.NewReader(file)), replay.PlaybackOptions{}))
		for step, err := range p.Steps() {
			if err != nil || stateOf(p) != steps[step.Index].state {
				t.Fatalf("after step %d: %v", p.Index(), err)
			}
		}
		if int(p.Index()) != len(steps)-1 {
			t.Fatalf("stopped at step %d of %d", p.Index(), len(steps))
		}
	})
}

func TestSeeksInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file, steps := record(tally.Game(nil), script.Moves().Draw(t, "moves"), rapid.IntRange(1, 9).Draw(t, "keyframes"))
		p := open(file)
		for range 12 {
			want := rapid.IntRange(0, len(steps)-1).Draw(t, "step")
			var err error
			if rapid.Bool().Draw(t, "by time") {
				at := steps[want].time + time.Duration(rapid.IntRange(0, 1).Draw(t, "later"))
				for want+1 < len(steps) && steps[want+1].time <= at {
					want++
				}
				err = p.SeekTime(at)
			} else {
				err = p.SeekStep(int64(want))
			}
			if err != nil || int(p.Index()) != want || stateOf(p) != steps[want].state {
				t.Fatalf("seeking step %d reached %d: %v", want, p.Index(), err)
			}
		}
		for _, err := range p.Steps() {
			if err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestSeekTakesFewStepsInALongRecording(t *testing.T) {
	// More keyframes than the index holds.
	file, steps := record(tally.Game(nil), []script.Move{{Wait: time.Hour, Input: tally.Command(1, tally.OpEnd, 0)}}, 4)
	handled := 0
	counting := tally.Game(func(*framework.Context, input, *uint64) { handled++ })
	p := must(replay.NewPlayback(counting, bytes.NewReader(file), replay.PlaybackOptions{}))
	for _, want := range []int{len(steps) - 2, 5, 7001, 7000} {
		handled = 0
		if err := p.SeekStep(int64(want)); err != nil || stateOf(p) != steps[want].state || handled > 3 {
			t.Errorf("seeking step %d took %d steps: %v", want, handled, err)
		}
	}
}

func TestSeekWithoutRestoreOrSeeker(t *testing.T) {
	game := tally.Game(nil)
	game.NewRoom = func(framework.Env) (framework.Room, error) { return framework.Callbacks{}.Room(), nil }
	file, steps := record(game, append(script.Everything(), script.Move{Input: input{Kind: framework.InputEnd}}), 2)
	p := must(replay.NewPlayback(game, bytes.NewReader(file), replay.PlaybackOptions{}))
	if err := errors.Join(p.SeekStep(9), p.SeekStep(4)); err != nil || stateOf(p) != steps[4].state {
		t.Errorf("a room without Restore: %v", err)
	}
	p = must(replay.NewPlayback(game, bytes.NewBuffer(file), replay.PlaybackOptions{}))
	if forward, back := p.SeekStep(9), p.SeekStep(4); forward != nil || !errors.Is(back, errors.ErrUnsupported) {
		t.Errorf("a stream: forward %v, back %v", forward, back)
	}
}

func TestEveryCutIsIncomplete(t *testing.T) {
	file, steps := record(tally.Game(nil), script.Everything(), 8)
	for size := range file {
		s, err := replay.Verify(tally.Game(nil), bytes.NewReader(file[:size]))
		whole := slices.IndexFunc(steps, func(s taken) bool { return s.end > size })
		if !errors.Is(err, replay.ErrIncomplete) || errors.Is(err, replay.ErrCorrupt) || int(s.Steps) < whole {
			t.Fatalf("cut at %d, after %d steps: read %d, %v", size, whole, s.Steps, err)
		}
	}
}

func TestEveryFlippedBitIsCorrupt(t *testing.T) {
	file, _ := record(tally.Game(nil), script.Everything(), 16)
	wantCorrupt := func(what string, file []byte) {
		if _, err := replay.Verify(tally.Game(nil), bytes.NewReader(file)); !errors.Is(err, replay.ErrCorrupt) || errors.Is(err, replay.ErrIncomplete) {
			t.Fatalf("%s: %v", what, err)
		}
	}
	for bit := range 8 * len(file) {
		file[bit/8] ^= 1 << (bit % 8)
		wantCorrupt(fmt.Sprint("bit ", bit), file)
		file[bit/8] ^= 1 << (bit % 8)
	}
	wantCorrupt("a byte added", append(file, 0))
	wantCorrupt("line endings changed", bytes.ReplaceAll(file, []byte("\r\n"), []byte("\n")))
}

func TestChangedRuleIsFoundAtItsFirstStep(t *testing.T) {
	file, steps := record(tally.Game(nil), script.Everything(), 8)
	when := func(is func(input) bool, do func(*framework.Context, *uint64)) framework.Game {
		return tally.Game(func(ctx *framework.Context, in input, sum *uint64) {
			if is(in) {
				do(ctx, sum)
			}
		})
	}
	secondTick := func(in input) bool { return in.Tick >= 2 }
	last := func(in input) bool { return in.Kind == framework.InputEnd }
	slower := tally.Game(nil)
	slower.TickRate = 2
	for name, c := range map[string]struct {
		game  framework.Game
		kind  replay.DivergenceKind
		index int
		text  string
	}{
		"state":         {when(secondTick, func(_ *framework.Context, sum *uint64) { *sum++ }), replay.DivergedState, 15, "step 15, time 666.666666ms (tick 2)"},
		"a draw":        {when(secondTick, func(ctx *framework.Context, _ *uint64) { ctx.Secret().Uint64() }), replay.DivergedState, 15, "the state differs"},
		"outputs alone": {when(secondTick, func(ctx *framework.Context, _ *uint64) { ctx.Send(0, framework.Message{}) }), replay.DivergedOutputs, 15, "the outputs differ"},
		"a save alone":  {when(secondTick, func(ctx *framework.Context, _ *uint64) { ctx.Save("x", nil) }), replay.DivergedOutputs, 15, "the outputs differ"},
		"a load":        {when(secondTick, func(ctx *framework.Context, _ *uint64) { _, _ = ctx.Load("x") }), replay.DivergedInput, 15, "loads other keys"},
		"a panic":       {when(secondTick, func(*framework.Context, *uint64) { panic("new") }), replay.DivergedState, 15, "fails in the replay"},
		"last step":     {when(last, func(_ *framework.Context, sum *uint64) { *sum++ }), replay.DivergedState, len(steps) - 1, "player 1: 0x0005 [01]"},
		"tick rate":     {slower, replay.DivergedInput, 7, "does not come due"},
	} {
		_, err := replay.Verify(c.game, bytes.NewReader(file))
		d, ok := errors.AsType[*replay.Divergence](err)
		switch {
		case !ok || d.Kind != c.kind || int(d.Index) != c.index || d.Time != steps[c.index].time || !strings.Contains(d.Error(), c.text):
			t.Errorf("%s: %v", name, err)
		case name == "tick rate": // the recorded clock does not fit it
			if d.Unreadable == nil || d.Recorded != "" || d.Replayed != "" {
				t.Errorf("%s: %+v", name, d)
			}
		case d.Recorded == "" || d.KeyframeIndex < d.Index || d.Kind == replay.DivergedState && d.Recorded == d.Replayed:
			t.Errorf("%s: at step %d, the states are\n%s\n%s", name, d.KeyframeIndex, d.Recorded, d.Replayed)
		}
	}
}

func TestResumeAfterACutAnywhere(t *testing.T) {
	file, _ := record(tally.Game(nil), script.Everything(), 4)
	for size := 200; size < len(file); size += 7 {
		p := open(file[:size])
		for _, err := range p.Steps() {
			if err != nil && !errors.Is(err, replay.ErrIncomplete) {
				t.Fatal(err)
			}
		}
		rest := bytes.NewBuffer(slices.Clone(file[:p.Size()]))
		storage := script.Storage{}
		m, recorder, err := p.Resume(rest, storage.Load, replay.RecorderOptions{})
		if err != nil {
			t.Fatalf("cut at %d: %v", size, err)
		}
		moves := []script.Move{{Wait: time.Second, Input: tally.Command(-2, tally.OpStore, 0)}, {Input: tally.Command(-2, tally.OpEnd, 0)}}
		storage.Play(m, moves, func(s *framework.Step) { must(0, recorder.Record(m, s)) })
		if _, err := replay.Verify(tally.Game(nil), rest); err != nil {
			t.Fatalf("cut at %d and resumed: %v", size, err)
		}
	}
}

func TestWatchShowsOneSeat(t *testing.T) {
	file, _ := record(tally.Game(nil), script.Everything(), 4)
	var kinds []string
	for d, err := range open(file).Watch(3) {
		if kinds = append(kinds, d.Kind.String()); err != nil || d.Kind == framework.DeliveryView && d.Payload[1] != 3 {
			t.Fatalf("%+v, %v", d, err)
		}
	}
	if got, want := strings.Join(kinds, " "), "roster view answer view view view"; got != want {
		t.Errorf("the late joiner saw %q, want %q", got, want)
	}
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

const preambleSize = 14

// reseal gives each entry of a file the checksums that it ought to have.
func reseal(file []byte) []byte {
	file = slices.Clone(file)
	if len(file) < preambleSize {
		return file
	}
	binary.LittleEndian.PutUint32(file[10:], crc32.Checksum(file[:10], castagnoli))
	for rest := file[preambleSize:]; len(rest) >= 7; {
		binary.LittleEndian.PutUint16(rest[5:], uint16(crc32.Checksum(rest[:5], castagnoli)))
		size := uint64(binary.LittleEndian.Uint32(rest[1:]))
		if 7+size+4 > uint64(len(rest)) {
			break
		}
		binary.LittleEndian.PutUint32(rest[7+size:], crc32.Checksum(rest[7:7+size], castagnoli))
		rest = rest[7+size+4:]
	}
	return file
}

func TestNewerAndForeignRecordings(t *testing.T) {
	file, _ := record(tally.Game(nil), script.Everything(), 8)
	for want, at := range map[string]int{"format 3": 8, "engine 3": preambleSize + 7} {
		newer := slices.Clone(file)
		newer[at] = 3
		if _, err := replay.Verify(tally.Game(nil), bytes.NewReader(reseal(newer))); !errors.Is(err, framework.ErrNewerFormat) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", want, err)
		}
	}
	other := tally.Game(nil)
	other.ID = "other"
	if _, err := replay.Verify(other, bytes.NewReader(file)); !errors.Is(err, framework.ErrInvalid) {
		t.Errorf("another game: %v", err)
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestRecorderErrors(t *testing.T) {
	for name, c := range map[string]struct {
		w    io.Writer
		opts framework.MatchOptions
		skip int64
		want error
	}{
		"full disk":     {fullDisk{}, framework.MatchOptions{}, -1, io.ErrShortWrite},
		"no hashes":     {io.Discard, framework.MatchOptions{SkipHashes: true}, -1, framework.ErrInvalid},
		"a step missed": {io.Discard, framework.MatchOptions{}, 1, framework.ErrInvalid},
	} {
		m, recorder := must(framework.NewMatch(tally.Game(nil), tally.Config(1), c.opts)), replay.NewRecorder(c.w, replay.RecorderOptions{})
		var err error
		for step := range m.Advance(time.Second) {
			if step.Index != c.skip {
				err = recorder.Record(m, step)
			}
		}
		if !errors.Is(err, c.want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestVerifyMemoryDoesNotGrowWithLength(t *testing.T) {
	allocated := func(length time.Duration) uint64 {
		file, _ := record(tally.Game(nil), []script.Move{{Wait: length, Input: tally.Command(1, tally.OpEnd, 0)}}, 0)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		must(replay.Verify(tally.Game(nil), bytes.NewReader(file)))
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if short, long := allocated(time.Minute), allocated(time.Hour); long > 2*short {
		t.Errorf("a minute allocates %d bytes, and an hour %d", short, long)
	}
}

func FuzzRecording(f *testing.F) {
	file, _ := record(tally.Game(nil), script.Everything(), 8)
	f.Add(file, uint8(9))
	file, _ = record(tally.Game(nil), []script.Move{{Input: tally.Command(1, tally.OpPanic, 0)}}, 8)
	f.Add(file[:300], uint8(0))
	f.Fuzz(func(t *testing.T, data []byte, step uint8) {
		data = reseal(data)
		var readErr error
		proptest.BoundAlloc(t, len(data), 128<<10, func() {
			var r *replay.Reader
			if r, readErr = replay.NewReader(bytes.NewReader(data)); readErr == nil {
				for _, readErr = range r.Records() {
				}
			}
		})
		if _, err := replay.Verify(tally.Game(nil), bytes.NewReader(data)); err == nil && readErr != nil {
			t.Errorf("it verifies, but reads with %v", readErr)
		}
		old, compare := tally.Game(nil), replay.Comparison(step%4)
		if _, err := replay.Examine(old, bytes.NewReader(data), replay.ExamineOptions{Compare: compare, Old: &old}); err == nil && readErr != nil {
			t.Errorf("it is examined, but reads with %v", readErr)
		}
		if p, err := replay.NewPlayback(tally.Game(nil), bytes.NewReader(data), replay.PlaybackOptions{Compare: compare}); err == nil {
			_ = p.SeekTime(time.Hour)
			_ = p.SeekStep(int64(step))
		}
	})
}
