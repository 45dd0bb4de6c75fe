//go:build !unix

package disk

import "math"

// MaxDescriptors returns a number that is never reached: this system has no
// such limit.
func MaxDescriptors() int { return math.MaxInt32 }
