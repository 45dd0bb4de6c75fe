package replay

import (
	"cmp"
	"errors"
	"io"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/codec"
)

// ExamineOptions tunes [Examine]. The zero value compares all that it can.
type ExamineOptions struct {
	_       struct{}
	Compare Comparison
	// Old, if set, is the version that made the recording. It runs beside the game
	// until play differs, so that a divergence shows both versions of the step that differs.
	Old *framework.Game
	// OnStep sees each step of the replay, and an error from it ends the examination.
	OnStep func(m *framework.Match, s *framework.Step) error
}

// Report is what [Examine] found, as far as it got.
type Report struct {
	_ struct{}
	// Summary covers the steps before the [Report.Divergence], or all of them.
	Summary

	// Compared is what was asked for, or CompareOutputs in place of CompareAll if the
	// states are Incomparable.
	Compared Comparison
	// Incomparable says why the states could not be compared. It is set only if the game has
	// another version or content than the recording, and cannot read the recorded state or saves it
	// in other bytes.
	Incomparable error
	// Restamped is set if some messages differ in the game's ContentStamp alone,
	// which does not count as play.
	Restamped bool

	// State is the first step that fails [CompareAll]. It is never after Play. If the states are
	// Incomparable, it is the first step before Play at which the two versions print different
	// states.
	State *Divergence
	// Play is the first step at which play differs, as [CompareOutputs] sees it.
	// Under [CompareResult] it is only ever the result.
	Play *Divergence

	// Recorded and Replayed are the two results. Either is nil if its match has no end.
	Recorded, Replayed *framework.Result
	// Outlasted is set if the replay was not over when the recording was.
	Outlasted bool
	// Failure is the game's error, if that aborted the replay at a step that did not fail
	// when recorded. It may come long after Play.
	Failure error

	// OldFailure says why the old version was not used: it could not start, or does
	// not reproduce the recording either.
	OldFailure error
}

// Divergence returns the first difference in what was compared, or nil.
func (r Report) Divergence() *Divergence {
	if r.Compared == CompareAll && r.State != nil {
		return r.State
	}
	return r.Play
}

// ResultChanged reports whether the two results were compared, and differ in any way.
func (r Report) ResultChanged() bool {
	return r.Compared != CompareNothing && r.Recorded != nil && (r.Replayed == nil || !codec.SameResult(r.Recorded, r.Replayed))
}

// Examine tells what a change to a game would do to one recorded match: where the
// state first differs, where play does, and how the match would end. It reads src
// once, to its end, and goes on past any difference as [CompareResult] describes.
//
// A difference is no error. The error is that of a recording which is incomplete or
// corrupt, of a game that cannot start, or of an observer; the report then covers
// the steps before it.
func Examine(game framework.Game, src io.Reader, opts ExamineOptions) (Report, error) {
	if err := opts.Compare.validate(); err != nil {
		return Report{}, err
	}
	if game.ContentStamp == nil && opts.Old != nil {
		game.ContentStamp = opts.Old.ContentStamp
	}
	var keyframe []byte
	if opts.Compare < CompareResult {
		keyframe, src = readAhead(game, src)
	}
	reader, err := NewReader(src)
	if err != nil {
		return Report{}, err
	}
	e := &examiner{reader: reader, opts: opts}
	e.Header, e.Compared = reader.header, opts.Compare
	if e.runner, err = newRunner(game, reader.header, nil); err != nil {
		return e.Report, err
	}
	e.stamps.keyframe = keyframe
	if opts.Old != nil && opts.Compare < CompareResult {
		e.startOld(*opts.Old)
	}
	err = e.readAll()
	e.dropOld()
	e.Restamped = e.stamps.used
	if len(e.awaitingKeyframe) > 0 && e.awaitingKeyframe[0] == e.firstMismatch {
		e.decideComparable(errNoKeyframe)
	}
	if d := e.Divergence(); d != nil && d == e.State {
		e.Summary = e.beforeMismatch
	}
	return e.Report, joinIfAny(err, e.match.Close())
}

// examiner is one call of Examine.
type examiner struct {
	Report
	runner
	reader *Reader
	opts   ExamineOptions

	// firstMismatch is the first step that fails CompareAll. Only the next keyframe shows whether
	// the states are comparable, and so whether it counts.
	firstMismatch    *Divergence
	beforeMismatch   Summary
	awaitingKeyframe []*Divergence // to be given the states at the next keyframe

	old           *runner         // nil once play has differed, or the old version has failed
	oldStep       *framework.Step // of the present record
	firstTextDiff *Divergence     // the first step after which the two versions print different states
	lastDiffBytes []byte          // the differingBytes of the last comparison of texts
}

func (e *examiner) readAll() error {
	for rec, err := range e.reader.Records() {
		switch {
		case err != nil:
		case rec.Kind == RecordStep:
			err = e.step(rec)
		case rec.Kind == RecordKeyframe:
			e.keyframe(rec)
		case rec.Kind == RecordResult:
			err = e.end(rec)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e *examiner) step(rec *Record) error {
	e.stepOld(rec)
	for {
		try := e.follow(rec)
		e.findDifferences(rec, try)
		if try.step != nil && (!try.done || rec.Failure == "") {
			e.Failure = try.step.Failure
		}
		if err := cmp.Or(e.recordStep(try.step), e.checkStepLimits(rec)); err != nil || try.done {
			return err
		}
	}
}

// findDifferences records an attempt that is the first to differ in state, or in play.
func (e *examiner) findDifferences(rec *Record, try attempt) {
	if e.Play != nil {
		return
	}
	play := e.compare(max(e.Compared, CompareOutputs), rec, try)
	if e.opts.Compare == CompareAll && e.firstMismatch == nil {
		e.firstMismatch = e.compare(CompareAll, rec, try)
		if e.firstMismatch != nil {
			e.State, e.beforeMismatch = e.firstMismatch, e.Summary
			e.awaitingKeyframe = append(e.awaitingKeyframe, e.firstMismatch)
			e.addOldSide(e.firstMismatch)
		}
	}
	if play == nil {
		e.compareStateTexts(rec, try)
		return
	}
	e.Play = play
	e.awaitingKeyframe = append(e.awaitingKeyframe, play)
	e.addOldSide(play)
	e.dropOld()
}

func (e *examiner) recordStep(step *framework.Step) error {
	if step == nil {
		return nil
	}
	if e.Play == nil {
		e.add(step)
	}
	if step.Result != nil {
		e.Replayed = step.Result
	}
	if step.ObserverFailure != nil || e.opts.OnStep == nil {
		return step.ObserverFailure
	}
	return e.opts.OnStep(e.match, step)
}

func (e *examiner) keyframe(rec *Record) {
	for _, d := range e.awaitingKeyframe {
		if d.OldStep == nil {
			e.addStates(d, rec)
		}
		if d == e.firstMismatch {
			_, err := e.readKeyframe(rec)
			e.decideComparable(err)
		}
	}
	e.awaitingKeyframe = nil
}

var errNoKeyframe = errors.New("no keyframe follows the first step at which their hashes differ")

// decideComparable decides whether the first mismatch counts, given the error from reading the next
// keyframe, or nil.
func (e *examiner) decideComparable(unreadable error) {
	var temporary interface{ Temporary() bool }
	untried := errors.Is(unreadable, errNoKeyframe) || errors.Is(unreadable, errors.ErrUnsupported)
	switch {
	case unreadable == nil, e.firstMismatch.Kind == DivergedOutputs:
	case e.versionHint() == "": // a game that claims to be the recorded one must give its hashes
	case errors.As(unreadable, &temporary) && temporary.Temporary(): // a busy sandbox says nothing of the state
	case untried && e.firstMismatch.Index > 0: // the hashes have agreed so far, and nothing speaks against them
	default:
		e.Compared, e.Incomparable, e.State = CompareOutputs, unreadable, e.firstTextDiff
	}
}

func (e *examiner) end(rec *Record) error {
	e.Recorded, e.Outlasted = rec.Result, !e.isOver()
	for e.canRunOn() {
		step := e.runOn()
		e.Failure = step.Failure
		if err := e.recordStep(step); err != nil {
			return err
		}
	}
	if e.Play != nil || e.Compared == CompareNothing {
		return nil
	}
	d := e.compareResult(rec)
	if d != nil && e.Compared == CompareAll && e.firstMismatch == nil {
		return errWrongResult(e.reader)
	}
	e.Play = d
	return nil
}
