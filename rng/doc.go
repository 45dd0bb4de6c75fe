// Package rng is the random stream shared with Unity clients, [SplitMix64], and
// the draws that games make from it or from any other [Source].
//
// Every function's output, and the number of values that it takes from its
// source, is fixed for good, on every CPU and Go release. docs/random.md defines
// each, so that another language can match it. SplitMix64 is predictable from a
// single output: draw hidden things from a match's secret stream.
//
//minigame:deterministic
package rng
