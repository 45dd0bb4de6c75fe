// Package wire is the runtime of the Go code that wiregen generates. Apart from
// [ErrUnknownOpcode] you need not use it yourself: docs/wiregen.md says how to declare
// types and generate their codecs.
//
// Each Append function appends one value to dst and returns the longer slice. A
// [Reader] reads them back, and keeps its first failure.
//
//minigame:deterministic
package wire

import "errors"

const (
	// maxDepth is how deep values of types that contain themselves may nest. Each
	// level takes several calls in JavaScript, whose stack holds about ten thousand.
	maxDepth = 256

	// maxSteps bounds a float that is sent as a whole number of steps. A float64
	// holds every whole number up to it.
	maxSteps = 1<<53 - 1
)

// ErrUnknownOpcode is matched, beside protocol.ErrMalformed, when a command or an
// event has an opcode that the game does not declare. A client ignores such an
// event, as a later version of the game may have added it.
var ErrUnknownOpcode = errors.New("unknown opcode")
