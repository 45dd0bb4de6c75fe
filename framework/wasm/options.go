package wasm

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/minigame/minigame/framework"
)

// The ways in which a module or an instance fails, for errors.Is.
var (
	// ErrModule means that the code is no module that can be loaded. A module
	// for a later guest interface also matches [framework.ErrNewerFormat], and one
	// that is too costly to compile [framework.ErrLimit].
	ErrModule = errors.New("bad module")
	// ErrTimeout means that a call ran for longer than Options.CallTimeout.
	ErrTimeout error = &temporaryError{"the guest ran out of time"}
	// ErrMemory means that an instance needed more than Options.MaxMemory.
	ErrMemory = errors.New("the guest ran out of memory")
	// ErrTrap means that an instance trapped, exited or broke the guest interface.
	// A panic in a Go game is a [*framework.PanicError], as it is outside a sandbox.
	ErrTrap = errors.New("the guest trapped")
	// ErrInstances means that Options.MaxInstances are open already.
	ErrInstances error = &temporaryError{"too many instances"}
	// ErrClosed means that the module, the room or the client has been closed.
	ErrClosed = errors.New("closed")
)

// temporaryError is an error that a busy machine can cause. Its method tells a host to try again
// where it would otherwise give up on a room that it is restoring.
type temporaryError struct{ text string }

func (e *temporaryError) Error() string { return e.text }

func (*temporaryError) Temporary() bool { return true }

// Options limits a module's instances. The zero value has the defaults.
type Options struct {
	_ [0]func() // not comparable, so that it can gain any field

	// MaxMemory is the most bytes of memory for one instance, up to 2 GiB - 1.
	// Zero means 64 MiB. A Go game needs about 10 MiB plus twice its live data.
	MaxMemory int
	// CallTimeout is the longest that one call of a room, a client or a printer
	// may run. Making an instance may take ten times as long. Zero means 1 second.
	CallTimeout time.Duration
	// MaxInstances is the most rooms, clients and bots of the module that may be
	// open at once. Zero means 1024.
	MaxInstances int
	// CacheDir, if not empty, is a folder that keeps the machine code of each
	// module, so that it is compiled once. Processes may share it. What it holds
	// runs outside the sandbox: nobody else may be able to write there.
	CacheDir string
	// MaxCacheBytes limits the size of CacheDir, and zero means no limit. After
	// each load, the machine code used least recently is evicted until the rest
	// fits. That of a module which is loaded, in any process, stays.
	MaxCacheBytes int64
	// AllowCostly compiles a module even if its counts of functions, locals and
	// blocks say that this could take minutes or gigabytes. A module whose
	// machine code is in CacheDir loads without it.
	AllowCostly bool
}

const (
	defaultMaxMemory    = 64 << 20
	highestMaxMemory    = 1<<31 - 1
	defaultCallTimeout  = time.Second
	defaultMaxInstances = 1024

	// startTimeoutFactor is how many calls' worth of time an instance has to run its
	// package initializers, and again to make its room or client.
	startTimeoutFactor = 10
)

func (o Options) orDefaults() (Options, error) {
	if o.MaxMemory < 0 || o.MaxMemory > highestMaxMemory || o.CallTimeout < 0 || o.MaxInstances < 0 || o.MaxCacheBytes < 0 {
		return o, fmt.Errorf("%w: sandbox limits must not be negative, and MaxMemory must be under 2 GiB", framework.ErrInvalid)
	}
	o.MaxMemory = cmp.Or(o.MaxMemory, defaultMaxMemory)
	o.CallTimeout = min(cmp.Or(o.CallTimeout, defaultCallTimeout), (1<<63-1)/startTimeoutFactor)
	o.MaxInstances = cmp.Or(o.MaxInstances, defaultMaxInstances)
	return o, nil
}
