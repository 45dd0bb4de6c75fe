package replay

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/minigame/minigame/framework"
)

// maxExtraSteps bounds the ticks and timers in a row that a game takes and its
// recording does not have. It is 83 minutes at 20 ticks a second.
const maxExtraSteps = 100_000

// These bound the extra steps of a whole replay, so that its time grows with the file and not
// with the times that are written in it.
const spareSteps, stepsPerRecord = 1_000_000, 100

// runner feeds the records of a recording to one match. What came from outside is
// given at its recorded time. Ticks and timers come when the game has them due.
type runner struct {
	game       framework.Game
	header     Header
	logger     *slog.Logger
	match      *framework.Match
	storage    *recordedStorage
	stamps     stamps
	steps      int64 // how many the match has taken
	extraSteps int   // steps taken since the last record was consumed
}

func newRunner(game framework.Game, h Header, logger *slog.Logger) (r runner, err error) {
	switch {
	case h.EngineVersion > framework.LatestEngineVersion:
		return r, fmt.Errorf("recording %w: engine %d, but this library has %d", framework.ErrNewerFormat, h.EngineVersion, framework.LatestEngineVersion)
	case h.GameID != game.ID:
		return r, fmt.Errorf("%w: the recording is of %.128q, not %q", framework.ErrInvalid, h.GameID, game.ID)
	}
	r = runner{game: game, header: h, logger: logger, storage: &recordedStorage{}}
	r.match, err = framework.NewMatch(game, h.Config, r.matchOptions())
	return r, err
}

func (r *runner) matchOptions() framework.MatchOptions {
	return framework.MatchOptions{Load: r.storage.load, Logger: r.logger}
}

// attempt is the outcome of one try at replaying a record: its step, a step that comes before
// it, or no step.
type attempt struct {
	step     *framework.Step
	notTaken error // why there is no step
	done     bool  // false if the record is still to come
}

// follow takes at most one step toward doing what the record says happened.
func (r *runner) follow(rec *Record) attempt {
	r.storage.beginStep(rec.Loads)
	step, err := r.take(rec)
	if step != nil {
		r.steps++
	}
	if step != nil && !isStepOf(step, rec) && !isEquivalentStep(step, rec) {
		r.extraSteps++
		return attempt{step: step}
	}
	r.extraSteps = 0
	return attempt{step: step, notTaken: err, done: true}
}

func (r *runner) take(rec *Record) (*framework.Step, error) {
	kind := rec.Input.Kind
	if isClockInput(kind) {
		if wake, due := r.match.NextWake(); due && (wake < rec.Time || wake == rec.Time && !r.isRemovedTimer(rec)) {
			return r.takeDueStep(), nil
		}
		if r.isOver() {
			return nil, framework.ErrOver
		}
		return nil, errors.New("it does not come due")
	}
	// At the same instant, an input may have come before a timer that was due.
	if rec.Time > r.match.Now() || r.extraSteps > 0 {
		for step := range r.match.Advance(rec.Time) {
			return step, nil
		}
	}
	if kind == framework.InputEnd {
		return r.match.Abort(rec.Input.Cause)
	}
	return r.match.Apply(rec.Input)
}

func isClockInput(kind framework.InputKind) bool {
	return kind == framework.InputStart || kind == framework.InputTick || kind == framework.InputTimer
}

// isRemovedTimer reports whether a record is of a timer that sent nothing, and that the
// game does not have. What else is due at that instant belongs to a later record.
func (r *runner) isRemovedTimer(rec *Record) bool {
	if rec.Input.Kind != framework.InputTimer || rec.OutputHash != emptyOutputHash {
		return false
	}
	due, ok := r.match.Timer(rec.Input.Timer)
	return !ok || due != rec.Time
}

// isEquivalentStep reports whether another tick or timer, such as one that was renamed, has the
// same outputs and time as the record.
func isEquivalentStep(got *framework.Step, rec *Record) bool {
	return isClockInput(rec.Input.Kind) && got.Time == rec.Time && got.OutputHash == rec.OutputHash && rec.OutputHash != emptyOutputHash
}

func isStepOf(got *framework.Step, rec *Record) bool {
	a, b := &got.Input, &rec.Input
	return got.Time == rec.Time && a.Kind == b.Kind && a.Tick == b.Tick && a.Timer == b.Timer
}

// takeDueStep takes the next step that the match has due.
func (r *runner) takeDueStep() *framework.Step {
	at, _ := r.match.NextWake()
	for step := range r.match.Advance(at) {
		return step
	}
	return nil
}

func (r *runner) isOver() bool {
	_, over := r.match.Result()
	return over
}

// checkStepLimits keeps a jump in the records' times from causing an unbounded number of steps.
func (r *runner) checkStepLimits(rec *Record) error {
	switch {
	case r.extraSteps > maxExtraSteps:
		return fmt.Errorf("%w: the game takes more than %d ticks and timers in a row that the recording does not have", framework.ErrLimit, maxExtraSteps)
	case r.steps > spareSteps+stepsPerRecord*rec.Index:
		return fmt.Errorf("%w: the game has taken %d steps where the recording has %d", framework.ErrLimit, r.steps, rec.Index)
	}
	return nil
}

// canRunOn reports whether a match that has outlasted its recording has a tick or
// a timer to take, with nobody playing.
func (r *runner) canRunOn() bool {
	_, due := r.match.NextWake()
	return due && r.extraSteps < maxExtraSteps
}

func (r *runner) runOn() *framework.Step {
	r.storage.beginStep(nil)
	r.steps++
	r.extraSteps++
	return r.takeDueStep()
}
