package replay

import (
	"bytes"

	"github.com/minigame/minigame/framework"
)

// This file runs the old version beside the game that is examined. The old one
// must reproduce the recording, so whatever it shows is what was recorded.

func (e *examiner) startOld(game framework.Game) {
	old, err := newRunner(game, e.Header, nil)
	e.OldFailure = err
	if err == nil {
		e.old = &old
	}
}

func (e *examiner) dropOld() {
	if e.old != nil {
		_ = e.old.match.Close() // it was only looked at
	}
	e.old, e.oldStep = nil, nil
}

func (e *examiner) stepOld(rec *Record) {
	if e.old == nil {
		return
	}
	try := e.old.follow(rec)
	e.oldStep = try.step
	if d := e.old.compare(CompareAll, rec, try); d != nil {
		e.OldFailure = d
		e.dropOld()
	} else if rec.Index == 0 && e.stamps.keyframe == nil && e.game.ContentStamp != nil {
		e.stamps.keyframe, _ = e.old.match.AppendState(nil) // on failure it stays nil
	}
}

// addOldSide gives d the old version's step, and both states after it.
func (e *examiner) addOldSide(d *Divergence) {
	if e.old != nil {
		d.OldStep, d.KeyframeIndex = cloneStep(e.oldStep), d.Index
		d.Recorded, d.Replayed = e.old.match.StateText(), e.match.StateText()
	}
}

// compareStateTexts compares the two states as text, once their hashes have differed.
func (e *examiner) compareStateTexts(rec *Record, try attempt) {
	if e.old == nil || e.firstMismatch == nil || e.firstTextDiff != nil || try.step == nil || !try.done {
		return
	}
	// The next keyframe has shown that the states are comparable, so the hashes are enough.
	if e.Incomparable == nil && len(e.awaitingKeyframe) == 0 {
		return
	}
	// Printing is slow, and pointless while the same bytes differ as at the last comparison.
	differing := differingBytes(e.old.match, e.match)
	if differing != nil && bytes.Equal(differing, e.lastDiffBytes) {
		return
	}
	e.lastDiffBytes = differing
	if e.old.match.StateText() != e.match.StateText() {
		e.firstTextDiff = e.diverge(DivergedState, rec, try.step, "the two versions print other states")
		e.addOldSide(e.firstTextDiff)
		if e.Incomparable != nil {
			e.State = e.firstTextDiff
		}
	}
}

// differingBytes returns the pairs of bytes in which two saved matches differ, and
// then the rest of the longer. It returns nil if either cannot be saved.
func differingBytes(old, next *framework.Match) []byte {
	a, errA := old.AppendState(nil)
	b, errB := next.AppendState(nil)
	if errA != nil || errB != nil {
		return nil
	}
	a, b = a[:len(a)-checksumSize], b[:len(b)-checksumSize]
	differing, common := []byte{}, min(len(a), len(b))
	for i := range common {
		if a[i] != b[i] {
			differing = append(differing, a[i], b[i])
		}
	}
	return append(append(differing, a[common:]...), b[common:]...)
}
