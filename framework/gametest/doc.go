// Package gametest checks anyone's game from go test, with rapid.
//
// [Check] plays many matches between the game's bots, disturbs them as real
// players and networks would, and finds what would otherwise show up in
// production as a desync, a crash or a leaked hand. [Golden] keeps recordings
// that the rules must go on reproducing, and [RoundTrip] checks any codec.
//
// rapid's flags apply: -rapid.checks sets the number of matches, and
// -rapid.seed repeats a run.
package gametest
