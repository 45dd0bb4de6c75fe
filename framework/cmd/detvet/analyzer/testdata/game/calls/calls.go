//minigame:deterministic
package calls

import (
	"context"
	crand "crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash/crc32"
	"hash/maphash"
	"io/fs"
	"log/slog"
	"math"
	oldrand "math/rand"
	"math/rand/v2"
	"net"
	"os"
	"runtime"
	"sync"
	. "time"

	"game/far"
	"game/near"
)

var now = Now // want `time.Now uses the wall clock; use the match time`

func direct(ctx context.Context, r *rand.Rand, wg *sync.WaitGroup, ch chan int) {
	Since(Time{})                      // want `time.Since uses the wall clock`
	Sleep(1)                           // want `wall clock`
	_, _ = context.WithTimeout(ctx, 1) // want `wall clock`
	rand.IntN(6)                       // want `rand.IntN uses randomness`
	rand.N[int8](6)                    // want `rand.N uses randomness`
	oldrand.Shuffle(0, nil)            // want `randomness`
	_ = crand.Reader                   // want `randomness`
	maphash.MakeSeed()                 // want `randomness`
	os.Getenv("A")                     // want `os.Getenv depends on the environment`
	_ = os.Args                        // want `environment`
	_ = Local                          // want `time zone`
	runtime.NumCPU()                   // want `environment`
	os.Open("a")                       // want `os.Open uses files`
	_ = net.Dial                       // want `network`
	fmt.Scan()                         // want `files`
	go direct(ctx, r, wg, ch)          // want `go starts a goroutine`
	wg.Go(nil)                         // want `sync.WaitGroup.Go starts a goroutine`
	math.Pow(1, 2)                     // want `math.Pow is not exact`
	r.NormFloat64()                    // want `not exact`
	select {                           // want `select depends on timing`
	case <-ch:
	default:
	}
}

func twoPackagesAway() {
	near.Clock()              // want `^near.Clock -> near.clock -> far.Clock \(far.go:\d+\): time.Now uses the wall clock; use`
	near.Seed()               // want `near.Seed -> far.Seed -> far.seed .*wall clock`
	near.Random()             // want `far.Random .*randomness`
	near.Environment()        // want `far.Environment .*environment`
	near.File()               // want `far.File .*files`
	near.Goroutine()          // want `far.Goroutine .*goroutine`
	near.Select()             // want `far.Select .*select`
	near.Global()             // want `far.Global .*package variable far.count is written`
	near.MapOrder()           // want `far.MapOrder .*range over a map`
	near.Math()               // want `far.Math .*not exact`
	near.Sort()               // want `far.Sort .*unstable`
	near.Ping(1)              // want `near.Ping -> near.pong -> far.Clock`
	near.Timer{}.Now()        // want `wall clock`
	new(near.Box[int]).Roll() // want `near.Box.Roll -> far.Random`
	near.Hook()               // want `near.Hook -> far.Clock`
	_ = far.Started           // want `far.Started .*wall clock`
}

func sound(assets fs.FS, clock interface{ Now() }, conn net.Conn, log *slog.Logger) error {
	// The cause has its own finding.
	twoPackagesAway()
	near.Sound()
	clock.Now()
	conn.Close() // want `net.Conn.Close uses files`
	rand.New(rand.NewChaCha8([32]byte{})).IntN(6)
	oldrand.New(oldrand.NewSource(1)).Float64()
	sha256.Sum256(nil)
	crc32.Checksum(nil, crc32.MakeTable(crc32.Castagnoli))
	log.Info("step", "at", Second.Seconds())
	fmt.Fprintln(os.Stderr, math.Floor(math.Sqrt(2)), math.Float32bits(1), math.Pi)
	net.ParseIP("::1")
	_, err := fs.ReadFile(assets, "a")
	if errors.Is(err, os.ErrNotExist) || os.IsNotExist(err) {
		return nil
	}
	return fmt.Errorf("load: %w", err)
}
