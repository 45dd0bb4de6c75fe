package room

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestRoomsShareSlotsEvenly(t *testing.T) {
	began := time.Now()
	slots := tickSlots{began: began}
	rooms := map[time.Duration]int{} // by their place in a tick of 100 ms
	for range 200 {
		rooms[slots.place(began.Add(1234*time.Microsecond), 10).Sub(began)%(100*time.Millisecond)]++
	}
	for at := time.Duration(0); at < 100*time.Millisecond; at += maxSlot {
		if n := rooms[at]; n < 8 || n > 12 {
			t.Errorf("%d of 200 rooms tick at %v", n, at)
		}
	}
}

// A restored room's epoch can be older than the host.
func TestAnyEpochMovesToASlotWithinOneTick(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		slots := tickSlots{began: time.Now()}
		slots.turns.Store(rapid.Uint64().Draw(t, "turns"))
		rate := rapid.IntRange(1, 1000).Draw(t, "rate")
		epoch := slots.began.Add(time.Duration(rapid.Int64Range(-1e16, 1e16).Draw(t, "epoch")))
		placed := slots.place(epoch, rate)
		if delay := placed.Sub(epoch); delay < 0 || delay > time.Second/time.Duration(rate) {
			t.Fatal("delayed by", delay)
		}
		perSecond := time.Duration(rate * ((200 + rate - 1) / rate))
		inSecond := (placed.Sub(slots.began)%time.Second + time.Second) % time.Second
		if early := divideUp(inSecond*perSecond, time.Second)*time.Second/perSecond - inSecond; early != 0 {
			t.Fatal("misses its slot by", early)
		}
	})
}
