// Package replay records matches, and plays recordings back bit for bit.
//
// A [Recorder] writes the steps of a match as they happen. [Verify] runs them
// through a game again and names the first that differs. A [Playback] does that
// one step at a time, seeks, and watches as any seat. [TypedSteps] yields the steps
// in the game's own types, and [Examine] tells what a change to the game would do.
// A [Reader] reads a recording without its game.
//
// Everything streams, so memory does not grow with the length of a recording.
// A recording holds the match's secret: do not hand one out while its match
// runs. docs/recordings.md gives the format.
//
//minigame:deterministic
package replay
