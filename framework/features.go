package framework

import "fmt"

// Features is a set of capabilities that a game opts into. A game with
// any of them runs on engine 2, whose state and hashes differ, so raise its Version
// when you change the set.
type Features uint32

// The features.
const (
	// FeatureAsk lets a game call [Context.Ask].
	FeatureAsk Features = 1 << 0
	// FeatureFreeSeats lets a game call [Context.FreeSeat].
	FeatureFreeSeats Features = 1 << 1
	// FeatureForgetLeavers removes a player from the match's list at the end of the step in which
	// they leave. If asks about them are open, it waits for the last reply. The match can then take
	// any number of visitors. It needs LateJoin.
	FeatureForgetLeavers Features = 1 << 2
	// FeatureBotsYield lets a host remove a bot from a full match to seat a person, and add bots
	// when fewer than MinPlayers are left. It needs LateJoin.
	FeatureBotsYield Features = 1 << 3
	// FeatureDrain sends the game InputDrain when its host is about to stop.
	FeatureDrain Features = 1 << 4

	knownFeatures = FeatureDrain<<1 - 1
)

// Has reports whether f includes all of want.
func (f Features) Has(want Features) bool { return f&want == want }

// Engine returns the engine version of g's matches: [EngineVersion] without
// Features, and [LatestEngineVersion] with any.
func (g Game) Engine() int {
	if g.Features != 0 {
		return LatestEngineVersion
	}
	return EngineVersion
}

// requireFeature panics unless the game has declared the feature that a method belongs to.
func (c *Context) requireFeature(feature Features, name string) {
	if !c.features.Has(feature) {
		panic(fmt.Errorf("%w: the game's Features lack %s", ErrInvalid, name))
	}
}
