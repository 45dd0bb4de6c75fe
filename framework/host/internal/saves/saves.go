// Package saves stands between the rooms and the embedder's storage. It lets one
// room at a time save a key, bounds each call, and stops waiting for a storage
// that is stuck when the host stops.
package saves

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minigame/minigame/framework"
)

const (
	callTimeout = 10 * time.Second
	// maxRemembered bounds the keys that are remembered for [Keeper.SaveLate].
	maxRemembered = 1 << 20
)

var errStopped = errors.New("the host has stopped waiting for the storage")

// Storage is host.Storage.
type Storage interface {
	Load(ctx context.Context, gameID, key string) ([]byte, error)
	Save(ctx context.Context, gameID, key string, value []byte) error
}

// Key is one key of one game.
type Key struct{ Game, Name string }

// Keeper wraps a storage. It is safe for concurrent use.
type Keeper struct {
	storage          Storage
	loadCtx, saveCtx context.Context // cancelled when the host stops waiting for such calls
	cancelLoads      context.CancelCauseFunc
	cancelSaves      context.CancelCauseFunc
	inFlight         atomic.Int64
	successes        atomic.Int64
	calls            sync.WaitGroup
	seed             maphash.Seed

	mu        sync.Mutex
	locks     map[Key]*keyLock
	restoring int                 // rooms that may have saves left from the last host
	saved     map[uint64]struct{} // hashes of the keys that live rooms have saved meanwhile
}

type keyLock struct {
	held chan struct{}
	refs int // who hold it or wait for it
}

// NewKeeper returns a keeper of storage.
func NewKeeper(storage Storage) *Keeper {
	k := &Keeper{storage: storage, seed: maphash.MakeSeed(), locks: map[Key]*keyLock{}}
	k.loadCtx, k.cancelLoads = context.WithCancelCause(context.Background())
	k.saveCtx, k.cancelSaves = context.WithCancelCause(context.Background())
	return k
}

// Load reads a key.
func (k *Keeper) Load(key Key) ([]byte, error) {
	return k.call(k.loadCtx, func(ctx context.Context) ([]byte, error) { return k.storage.Load(ctx, key.Game, key.Name) })
}

// Lock waits for the right to save a key.
//
// A room notes each save before it unlocks the key. If the process dies between
// the two, no other room has written that key since, and applying the save again
// changes nothing.
func (k *Keeper) Lock(key Key) error {
	k.mu.Lock()
	lock := k.locks[key]
	if lock == nil {
		lock = &keyLock{held: make(chan struct{}, 1)}
		k.locks[key] = lock
	}
	lock.refs++
	k.mu.Unlock()
	ctx, cancel := context.WithTimeout(k.saveCtx, callTimeout)
	defer cancel()
	select {
	case lock.held <- struct{}{}:
		return nil
	case <-ctx.Done():
		k.unref(key)
		return fmt.Errorf("waiting for other rooms to save %q: %w", key.Name, context.Cause(ctx))
	}
}

// Unlock ends the right that Lock gave.
func (k *Keeper) Unlock(key Key) { <-k.unref(key).held }

func (k *Keeper) unref(key Key) *keyLock {
	k.mu.Lock()
	defer k.mu.Unlock()
	lock := k.locks[key]
	lock.refs--
	if lock.refs == 0 {
		delete(k.locks, key)
	}
	return lock
}

// Save writes a key that the caller has locked. Nobody may change value
// afterwards, as a call that was given up may still be reading it.
func (k *Keeper) Save(key Key, value []byte) error {
	if err := k.save(key, value); err != nil {
		return err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.restoring > 0 && len(k.saved) < maxRemembered {
		k.saved[maphash.Comparable(k.seed, key)] = struct{}{}
	}
	return nil
}

// SaveLate is Save for a save that the last host left undone. If a live room has
// saved the key since this host started, the older value is not written over it.
func (k *Keeper) SaveLate(key Key, value []byte) error {
	k.mu.Lock()
	_, superseded := k.saved[maphash.Comparable(k.seed, key)]
	k.mu.Unlock()
	if superseded {
		return nil
	}
	return k.save(key, value)
}

// BeginRestore registers a room that may call SaveLate until EndRestore.
func (k *Keeper) BeginRestore() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.restoring++
	if k.saved == nil {
		k.saved = map[uint64]struct{}{}
	}
}

// EndRestore matches one BeginRestore.
func (k *Keeper) EndRestore() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.restoring--
	if k.restoring == 0 {
		k.saved = nil
	}
}

func (k *Keeper) save(key Key, value []byte) error {
	_, err := k.call(k.saveCtx, func(ctx context.Context) ([]byte, error) {
		return nil, k.storage.Save(ctx, key.Game, key.Name, value)
	})
	if err != nil {
		return fmt.Errorf("saving %q: %w", key.Name, err)
	}
	return nil
}

// call runs use on a goroutine of its own, so that it can be given up even if
// it ignores its context.
func (k *Keeper) call(parent context.Context, use func(context.Context) ([]byte, error)) ([]byte, error) {
	if parent.Err() != nil {
		return nil, context.Cause(parent)
	}
	var value []byte
	done := make(chan error, 1)
	k.inFlight.Add(1)
	defer k.inFlight.Add(-1)
	k.calls.Go(func() {
		ctx, cancel := context.WithTimeout(parent, callTimeout)
		defer cancel()
		done <- framework.Guard(func() (err error) { value, err = use(ctx); return err })
	})
	select {
	case err := <-done:
		if err != nil {
			return nil, err
		}
		k.successes.Add(1)
		return value, nil
	case <-parent.Done():
		return nil, context.Cause(parent)
	}
}

// WaitOrGiveUp returns when done is closed. Meanwhile the storage is used for as
// long as it makes progress. Once calls have been under way for patience with
// none succeeding, all saves fail at once and, with loadsToo, all loads.
func (k *Keeper) WaitOrGiveUp(done <-chan struct{}, patience time.Duration, loadsToo bool) {
	const checks = 10
	ticker := time.NewTicker(patience / checks)
	defer ticker.Stop()
	successes := k.successes.Load()
	for stuck := 0; stuck < checks; {
		select {
		case <-done:
			return
		case <-ticker.C:
		}
		if now := k.successes.Load(); now != successes {
			successes, stuck = now, 0
		} else if k.inFlight.Load() > 0 {
			stuck++
		}
	}
	k.cancelSaves(errStopped)
	if loadsToo {
		k.cancelLoads(errStopped)
	}
	<-done
}

// Wait returns when no call of the storage is left, given up or not.
func (k *Keeper) Wait() { k.calls.Wait() }
