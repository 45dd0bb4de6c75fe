package gametest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/rng"
)

// trial runs one scenario in three matches, in lockstep, so that whatever
// they share by mistake shows too.
type trial[S any] struct {
	*checker[S]
	cfg framework.Config

	live        instance // is recorded, and its outputs go to the bots
	secondRun   instance // never saved or restored
	restored    instance // replaced by a restored copy again and again
	lossyCopies []lossyCopy

	events []eventEncoder[S] // of the live match's last step, if there is a Scramble
	counts map[sampleKey]int
	books  books

	storage   map[string][]byte
	rand      *rng.SplitMix64
	recorder  *replay.Recorder
	recording bytes.Buffer
	where     string
}

// instance is a match and its room.
type instance struct {
	*framework.Match
	room framework.Room
}

func (i instance) close() {
	if i.Match != nil {
		_ = i.Close() // it was only a copy to compare with
	}
}

// roomState returns the game's own part of the state.
func (i instance) roomState() (state []byte, err error) {
	if err := framework.Guard(func() error { state = i.room.AppendState(nil); return nil }); err != nil {
		return nil, gameFault(err)
	}
	return state, nil
}

// open makes a match of the game through newMatch, and keeps hold of its room.
func (t *trial[S]) open(newMatch func(framework.Game, framework.MatchOptions) (*framework.Match, error)) (i instance, err error) {
	game := t.game
	game.NewRoom = func(env framework.Env) (framework.Room, error) {
		room, err := t.game.NewRoom(env)
		i.room = room
		return room, err
	}
	m, err := newMatch(game, framework.MatchOptions{Load: func(key string) ([]byte, error) { return t.storage[key], nil }})
	i.Match = m
	return i, err
}

// run returns nil if the game passes the scenario.
func (c *checker[S]) run(sc scenario) *fault {
	t := &trial[S]{checker: c, cfg: sc.cfg, storage: map[string][]byte{}, counts: map[sampleKey]int{}, rand: rng.New(sc.cfg.Seed).Child("trial")}
	t.books.payouts = map[uint64]int64{}
	c.lastConfig = sc.cfg
	maps.Copy(t.storage, c.opts.Stored)
	t.recorder = replay.NewRecorder(&t.recording, replay.RecorderOptions{})
	defer t.close()

	err := t.play(sc)
	if err == nil {
		err = t.verify(1)
	}
	if err == nil {
		return nil
	}
	f, ok := errors.AsType[*fault](err)
	if !ok {
		f = &fault{headline: err.Error()}
	}
	// Map order can trip any check, by chance before the second run has shown it.
	const repeats = 32
	t.finishRecording()
	if !f.unstable {
		if g, ok := errors.AsType[*fault](t.verify(repeats)); ok {
			f = g
		}
	}
	f.where, f.scenario, f.recording = cmp.Or(f.where, t.where), sc.GoString(), t.recording.Bytes()
	return f
}

func (t *trial[S]) close() {
	t.live.close()
	t.secondRun.close()
	t.restored.close()
	for _, s := range t.lossyCopies {
		s.close()
	}
}

func (t *trial[S]) play(sc scenario) (err error) {
	for _, i := range []*instance{&t.live, &t.secondRun, &t.restored} {
		*i, err = t.open(func(g framework.Game, o framework.MatchOptions) (*framework.Match, error) {
			return framework.NewMatch(g, sc.cfg, o)
		})
		if err != nil {
			return err
		}
	}
	needsState := t.opts.Invariant != nil || t.opts.Scramble != nil || t.opts.Audit != nil || t.opts.Ledger != nil || t.opts.ExactSnapshot
	if needsState && framework.StateOf[S](t.live.Match) == nil {
		return fmt.Errorf("the options are for the state type %v, but the game's room does not come from framework.Adapt with that type", reflect.TypeFor[S]())
	}
	t.watchEvents()
	if t.secrets == nil || t.secrets.secret != sc.cfg.Secret {
		if t.secrets, err = newSecretFinder(sc.cfg.Secret, !t.opts.RevealsDraws); err != nil {
			return err
		}
	}
	host := &fakeHost{game: t.game, checked: t, server: fakeServer{reply: t.opts.Reply}, rand: rng.New(sc.cfg.Seed).Child("bots"), bots: map[framework.PlayerID]*framework.ClientDriver{}}
	defer func() { err = cmp.Or(err, host.close()) }()
	switch err := host.play(sc, t.opts.MaxTime); {
	case err != nil || host.over():
		return err
	case t.opts.Endless:
		return host.disturb(disturbance{kind: abort})
	}
	return &fault{
		headline: fmt.Sprintf("Bots alone did not finish the match within %v.", t.opts.MaxTime),
		detail:   "The state:\n" + t.live.StateText(),
		fix: "give every wait a deadline, and let a bot carry on from any view. " +
			"If matches are meant to take longer, set Options.MaxTime or Options.Endless.",
	}
}

// finishRecording ends the recording just after a fault, with a keyframe.
func (t *trial[S]) finishRecording() {
	if t.live.Match == nil {
		return
	}
	if step, err := t.live.Abort("gametest found a fault"); err == nil {
		_ = t.recorder.Record(t.live.Match, step) // at worst the recording is incomplete
	}
}

// verify replays the recording a number of times, and reports a divergence.
func (t *trial[S]) verify(times int) error {
	for range times {
		_, err := replay.Verify(t.game, bytes.NewReader(t.recording.Bytes()))
		if d, ok := errors.AsType[*replay.Divergence](err); ok {
			f := unstableFault(difference("recorded", d.Recorded, "replayed", d.Replayed))
			f.where = "the replay of the recording " + d.Error()
			return f
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *trial[S]) match() *framework.Match { return t.live.Match }

func (t *trial[S]) advance(to time.Duration) (*framework.Step, error) {
	return t.step(func(m *framework.Match) *framework.Step {
		for step := range m.Advance(to) {
			return step
		}
		return nil
	}, nil)
}

func (t *trial[S]) apply(in framework.Input[framework.Message]) (*framework.Step, error) {
	before, err := t.live.roomState()
	if err != nil {
		return nil, err
	}
	return t.step(func(m *framework.Match) (step *framework.Step) {
		// An input that the match does not admit never reaches the game.
		if in.Kind == framework.InputEnd {
			step, _ = m.Abort(in.Cause)
		} else {
			step, _ = m.Apply(in)
		}
		return step
	}, &before)
}

// step has all three matches take a step, and checks it. For an input that may
// be refused, before is the room's state.
func (t *trial[S]) step(take func(*framework.Match) *framework.Step, before *[]byte) (*framework.Step, error) {
	t.events = t.events[:0]
	step := take(t.live.Match)
	if step == nil {
		take(t.secondRun.Match) // moves the clock
		take(t.restored.Match)
		for _, s := range t.lossyCopies {
			take(s.Match)
		}
		return nil, nil
	}
	t.where = fmt.Sprintf("step %d, time %v (%s)", step.Index, step.Time, t.game.InputText(step.Input))
	if err := cmp.Or(step.Failure, step.ObserverFailure, t.recorder.Record(t.live.Match, step)); err != nil {
		return nil, gameFault(err)
	}
	// This must come first, while the second run still has the state before the step.
	if before != nil && step.Refusal != nil {
		if err := t.checkRefusal(step, *before); err != nil {
			return nil, err
		}
	}
	if err := t.checkResultLeak(step, take); err != nil {
		return nil, err
	}
	if diff, same := t.compare(step, "second run", t.secondRun, take); !same {
		return nil, unstableFault(diff)
	}
	if diff, same := t.compare(step, "restored", t.restored, take); !same {
		return nil, snapshotFault(diff + t.fieldDifference("live", t.live, "restored", t.restored))
	}
	for _, s := range t.lossyCopies {
		if diff, same := t.compare(step, "restored", s.instance, take); !same {
			return nil, s.fault(diff)
		}
	}
	for _, save := range step.Saves {
		t.storage[save.Key] = slices.Clone(save.Value)
	}
	if err := cmp.Or(t.checkInvariant(), t.checkLedger(step), t.secrets.check(t.game, step), t.audit(step)); err != nil {
		return nil, err
	}
	return step, t.checkCopies(step)
}

func (t *trial[S]) compare(want *framework.Step, name string, other instance, take func(*framework.Match) *framework.Step) (diff string, same bool) {
	got := take(other.Match)
	if got != nil && got.StateHash == want.StateHash && got.OutputHash == want.OutputHash {
		return "", true
	}
	return difference("live state", t.live.StateText(), name, other.StateText()) +
		difference("live outputs", outputsText(t.game, want), name, outputsText(t.game, got)), false
}

func (t *trial[S]) checkRefusal(step *framework.Step, before []byte) error {
	after, err := t.live.roomState()
	if err != nil || bytes.Equal(before, after) {
		return err
	}
	return &fault{
		headline: "A refused input changed the state.",
		detail:   fmt.Sprintf("It was %v\n%s", step.Refusal, difference("before", t.secondRun.StateText(), "after", t.live.StateText())),
		fix:      "make every check before the first change. A refusal takes back draws, timers and outputs, but not what a step changed in place.",
	}
}

func (t *trial[S]) checkInvariant() error {
	if t.opts.Invariant == nil {
		return nil
	}
	err := framework.Guard(func() error { return t.opts.Invariant(*framework.StateOf[S](t.live.Match)) })
	if err == nil {
		return nil
	}
	return &fault{
		headline: "The invariant does not hold: " + err.Error(),
		detail:   stackOf(err) + "The state:\n" + t.live.StateText(),
		fix:      "it held before this step, so look at how the rules take this input.",
	}
}
