package gametest

import (
	"fmt"
	"math"
	"slices"

	"github.com/minigame/minigame/framework"
)

// A lossyCopy is a restored match whose fields differed from the live one's.
// What it lost may be a cache, or may matter a hundred steps later. So it is
// never replaced, and plays on beside the live match.
type lossyCopy struct {
	instance
	step   int64   // after which it was restored
	fields []field // that differed then
}

const (
	// maxLossyCopies bounds the cost for a game whose caches always differ.
	maxLossyCopies = 3
	// A state is compared with its decoded copy after this many inputs at first,
	// and this many ticks, and then ever more rarely.
	alwaysCheckedInputs, alwaysCheckedTicks = 1024, 64
)

func (s lossyCopy) fault(detail string) error {
	return snapshotFault(fmt.Sprintf("It was restored after step %d, with a difference in %s.\n%s", s.step, fieldNames(s.fields), detail))
}

// wantsFieldCheck chooses the steps after which to compare fields. Ticks are
// counted apart, so that they do not crowd out the moves.
func (t *trial[S]) wantsFieldCheck(step *framework.Step) bool {
	switch {
	case framework.StateOf[S](t.live.Match) == nil:
		return false
	case step.Input.Kind == framework.InputTick:
		return t.sample(sampleKey{kind: onTick}, alwaysCheckedTicks)
	}
	return t.sample(sampleKey{kind: onInput}, alwaysCheckedInputs)
}

// checkFields looks for what decoded, just made from saved, has lost.
func (t *trial[S]) checkFields(step *framework.Step, decoded instance, saved []byte) error {
	live := framework.StateOf[S](t.live.Match)
	if live == nil {
		return nil
	}
	fields := differingFields(live, framework.StateOf[S](decoded.Match))
	if len(fields) == 0 {
		return nil
	}
	if t.opts.ExactSnapshot {
		return &fault{
			headline: fmt.Sprintf("A state that was encoded and decoded differs in %s.", fieldNames(fields)),
			detail:   t.fieldDifference("live", t.live, "decoded", decoded),
			fix:      "AppendState must write the field, or DecodeState must work it out. If it is only a cache, leave Options.ExactSnapshot off.",
		}
	}
	// A cache differs after every step, and a lost counter perhaps after few. The
	// rarer a difference is, the likelier its copy is kept.
	for _, f := range fields {
		t.lostFields[f] = true
		t.counts[sampleKey{kind: onLostField, field: f}]++
	}
	if step.Result != nil || t.rand.IntN(t.lowestLossCount(fields)) > 0 {
		return nil
	}
	restored, err := t.restore(saved)
	if err != nil {
		return err
	}
	t.lossyCopies = append(t.lossyCopies, lossyCopy{restored, step.Index, fields})
	t.trimLossyCopies()
	return nil
}

// lowestLossCount returns how often the least often lost of the fields has been lost.
func (t *trial[S]) lowestLossCount(fields []field) int {
	least := math.MaxInt
	for _, f := range fields {
		least = min(least, t.counts[sampleKey{kind: onLostField, field: f}])
	}
	return least
}

// trimLossyCopies keeps to maxLossyCopies. It drops the copy whose lost fields are the most common.
func (t *trial[S]) trimLossyCopies() {
	if len(t.lossyCopies) <= maxLossyCopies {
		return
	}
	worst, most := 0, 0
	for i, s := range t.lossyCopies {
		rarest := t.lowestLossCount(s.fields)
		// On a tie the second is dropped, which keeps the oldest and the newest.
		if rarest > most || rarest == most && i == 1 {
			worst, most = i, rarest
		}
	}
	t.lossyCopies[worst].close()
	t.lossyCopies = slices.Delete(t.lossyCopies, worst, worst+1)
}
