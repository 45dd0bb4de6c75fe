// Package wire holds what the code that wiregen writes calls. You need not call
// it yourself: docs/wiregen.md says how to declare types and generate their
// codecs.
//
// Each Append function appends one value to dst and returns the longer slice. A
// [Reader] reads them back, and keeps its first failure.
//
//minigame:deterministic
package wire

import "errors"

const (
	// MaxDepth is how deep values of types that contain themselves may nest. Each
	// level takes several calls in JavaScript, whose stack holds about ten thousand.
	MaxDepth = 256

	// MaxSteps bounds a float that is sent as a whole number of steps. A float64
	// holds every whole number up to it.
	MaxSteps = 1<<53 - 1
)

// ErrUnknownOpcode is matched, beside protocol.ErrMalformed, when a command or an
// event has an opcode that the game does not declare. A client ignores such an
// event, as a later version of the game may have added it.
var ErrUnknownOpcode = errors.New("unknown opcode")
