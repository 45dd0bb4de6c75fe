// Package proptest holds what the project's property and fuzz tests share.
package proptest

import (
	"flag"
	"os"
	"runtime"
	"testing"

	_ "pgregory.net/rapid" // registers the flag that Main sets
)

// Main runs a package's tests with a fixed rapid seed, so that a run repeats.
// The flag -rapid.seed=0 draws a fresh seed instead.
func Main(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// BoundAlloc runs decode and fails t if it allocates more than an input of n
// bytes can account for: slack, and 64 bytes for each byte.
func BoundAlloc(t *testing.T, n int, slack uint64, decode func()) {
	t.Helper()
	limit := slack + 64*uint64(n)
	var used uint64
	// The counter covers the whole process, and a fuzz worker allocates on the side.
	for range 3 {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		decode()
		runtime.ReadMemStats(&after)
		if used = after.TotalAlloc - before.TotalAlloc; used <= limit {
			return
		}
	}
	t.Fatalf("allocated %d bytes for an input of %d", used, n)
}
