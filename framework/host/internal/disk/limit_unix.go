//go:build unix

package disk

import (
	"math"
	"syscall"
)

// MaxDescriptors returns how many files and sockets the process may have open.
func MaxDescriptors() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
}
