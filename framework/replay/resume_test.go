package replay_test

import (
	"bytes"
	"errors"
	"io"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/internal/testfixtures/tally"
	"github.com/minigame/minigame/internal/testfixtures/tally/script"
)

// A host applies all the commands that it has before it looks at the clock again.
func TestInputBeforeATimerThatIsDueAtTheSameInstant(t *testing.T) {
	var file bytes.Buffer
	m := must(framework.NewMatch(tally.Game(nil), tally.Config(1), framework.MatchOptions{}))
	recorder := replay.NewRecorder(&file, replay.RecorderOptions{})
	advance := func() {
		for step := range m.Advance(time.Second) {
			must(0, recorder.Record(m, step))
		}
	}
	advance()
	must(0, recorder.Record(m, must(m.Apply(tally.Command(1, tally.OpTimer, 0)))))
	if due, _ := m.NextWake(); due != m.Now() {
		t.Fatalf("the timer is due at %v", due)
	}
	must(0, recorder.Record(m, must(m.Apply(tally.Command(1, tally.OpAdd, 1)))))
	advance()
	must(0, recorder.Record(m, must(m.Abort("done"))))
	if _, err := replay.Verify(tally.Game(nil), &file); err != nil {
		t.Fatal(err)
	}
}

func TestMatchCarriesOnFromAKnownKeyframe(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var file bytes.Buffer
		var offset, keyframe int64
		storage, opts := script.Storage{}, replay.RecorderOptions{KeyframeEvery: 1}
		m := must(framework.NewMatch(tally.Game(nil), tally.Config(1), framework.MatchOptions{Load: storage.Load}))
		recorder, wanted := replay.NewRecorder(&file, opts), rapid.Int64Range(0, 20).Draw(t, "step")
		var cut int
		storage.Play(m, script.Moves().Draw(t, "moves"), func(s *framework.Step) {
			must(0, recorder.Record(m, s))
			if s.Index <= wanted && s.Result == nil {
				offset, keyframe, cut = recorder.LastKeyframe(), s.Index, file.Len()
			}
		})
		running := bytes.NewBuffer(file.Bytes()[:cut:cut])
		p := open(running.Bytes())
		if err := p.SeekKeyframe(offset + 1); err == nil {
			t.Fatal("a wrong offset was taken")
		}
		if err := p.SeekKeyframe(0); err == nil {
			t.Fatal("the preamble was taken for a keyframe")
		}
		if err := p.SeekKeyframe(offset); err != nil || p.Index() != keyframe {
			t.Fatalf("reached step %d, want %d: %v", p.Index(), keyframe, err)
		}
		for range p.Steps() {
			continue // to where it is cut off
		}
		m, recorder, err := p.Resume(running, nil, opts)
		must(0, err)
		must(0, recorder.Record(m, must(m.Abort("done"))))
		must(replay.Verify(tally.Game(nil), bytes.NewReader(running.Bytes())))
		if p = open(running.Bytes()); p.SeekKeyframe(recorder.LastKeyframe()) != nil || p.Index() != keyframe+1 {
			t.Fatal("a resumed recorder gives a wrong offset")
		}

		stream := must(replay.NewPlayback(tally.Game(nil), io.MultiReader(running), replay.PlaybackOptions{}))
		if err := stream.SeekKeyframe(offset); !errors.Is(err, errors.ErrUnsupported) {
			t.Fatal(err)
		}
	})
}
