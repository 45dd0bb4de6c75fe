package gametest

import (
	"bytes"
	"maps"
	"slices"
	"testing"

	"github.com/minigame/minigame/framework"
)

// logNotes logs what was not checked, and what is a fault in some games only.
func (c *checker[S]) logNotes(t testing.TB) {
	t.Helper()
	if c.cannotRestore {
		t.Log("The room has no Restore, so saving and restoring were not checked.")
	}
	if len(c.lostFields) > 0 {
		t.Log("Saving and restoring changed these fields, but no match. Make sure that they are only caches: " +
			fieldNames(slices.Collect(maps.Keys(c.lostFields))))
	}
	if c.opts.Scramble == nil {
		return
	}
	if c.opts.Audit == nil {
		t.Log("There is no Options.Audit, so secrets that the rules put into an event or the result were not looked for.")
	}
	if c.refusedBySecret != nil {
		t.Log("A secret decided whether a command was " + c.refusedBySecret.Error() +
			"\nUnless the game is played by trying, set Options.StrictRefusals.")
	}
	if c.dealsFromPublicStream() {
		t.Log("The first state is drawn from Context.Rand alone, which players can predict. Draw what is hidden from Context.Secret.")
	}
}

// dealsFromPublicStream reports whether the seed changes the first state, and the
// secret does not.
func (c *checker[S]) dealsFromPublicStream() (bySeed bool) {
	const tries = 8
	first := c.firstState(c.lastConfig)
	for i := range tries {
		otherSeed, otherSecret := c.lastConfig, c.lastConfig
		otherSeed.Seed += uint64(1 + i)
		otherSecret.Secret[i]++
		if !bytes.Equal(first, c.firstState(otherSecret)) {
			return false
		}
		bySeed = bySeed || !bytes.Equal(first, c.firstState(otherSeed))
	}
	return bySeed
}

// firstState returns nil for a match that does not start.
func (c *checker[S]) firstState(cfg framework.Config) []byte {
	t := &trial[S]{checker: c, storage: c.opts.Stored}
	i, err := t.open(func(g framework.Game, o framework.MatchOptions) (*framework.Match, error) {
		return framework.NewMatch(g, cfg, o)
	})
	if err != nil {
		return nil
	}
	defer i.close()
	for step := range i.Advance(0) {
		if step.Failure != nil {
			return nil
		}
	}
	state, _ := i.roomState() // a scenario has reported any error
	return state
}
