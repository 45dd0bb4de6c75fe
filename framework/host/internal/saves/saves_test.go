package saves

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"
)

// storageFunc does the same for a load as for a save.
type storageFunc func(ctx context.Context, key string) error

func (f storageFunc) Load(ctx context.Context, _, key string) ([]byte, error) {
	return nil, f(ctx, key)
}

func (f storageFunc) Save(ctx context.Context, _, key string, _ []byte) error { return f(ctx, key) }

func TestLockHoldsUpOnlyItsOwnKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		k := NewKeeper(nil)
		for i := range 1000 {
			if err := k.Lock(Key{"game", fmt.Sprint(i)}); err != nil {
				t.Fatal(err)
			}
		}
		if err := k.Lock(Key{"game", "7"}); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatal(err)
		}
		for i := range 1000 {
			k.Unlock(Key{"game", fmt.Sprint(i)})
		}
		if len(k.locks) != 0 {
			t.Fatalf("%d locks are left", len(k.locks))
		}
	})
}

func TestLateSaveGivesWayOnlyToLiveOnes(t *testing.T) {
	var saved string
	k := NewKeeper(storageFunc(func(_ context.Context, key string) error { saved += key; return nil }))
	k.BeginRestore()
	err := errors.Join(k.SaveLate(Key{Name: "a"}, nil), k.SaveLate(Key{Name: "a"}, nil), k.Save(Key{Name: "b"}, nil), k.SaveLate(Key{Name: "b"}, nil))
	if k.EndRestore(); err != nil || saved != "aab" || k.saved != nil {
		t.Fatal(err, saved, k.saved)
	}
}

func TestStuckStorageIsGivenUp(t *testing.T) {
	for _, loadsToo := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			k := NewKeeper(storageFunc(func(context.Context, string) error { time.Sleep(time.Minute); panic("and then it breaks") }))
			defer k.Wait()
			var saveErr, loadErr error
			done := make(chan struct{})
			go func() {
				time.Sleep(time.Hour) // which is no fault of the storage
				saveErr = k.Save(Key{}, nil)
				_, loadErr = k.Load(Key{})
				close(done)
			}()
			k.WaitOrGiveUp(done, time.Second, loadsToo)
			if !errors.Is(saveErr, errStopped) || loadErr == nil || errors.Is(loadErr, errStopped) != loadsToo {
				t.Fatal(saveErr, loadErr)
			}
		})
	}
}
