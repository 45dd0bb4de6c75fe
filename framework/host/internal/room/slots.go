package room

import (
	"math/bits"
	"sync/atomic"
	"time"
)

// maxSlot is the longest that a slot lasts, and so about the longest that a tick waits
// for those of other rooms.
const maxSlot = 5 * time.Millisecond

// tickSlots decides when rooms tick. Were all to tick at once, the last would be late. Were
// each to tick at a time of its own, the process would sleep and wake for every tick, which
// costs a twentieth of a host's CPU. So a tick's period is cut into slots, and rooms share them.
type tickSlots struct {
	began time.Time // slots are counted from here
	turns atomic.Uint64
}

// place delays a room's epoch by less than one tick, so that its ticks fall at the start of a slot.
// Rooms that are placed together get different slots.
func (s *tickSlots) place(epoch time.Time, tickRate int) time.Time {
	const golden = 0x9E3779B97F4A7C15 // its multiples spread evenly however many there are
	rate := time.Duration(tickRate)
	perTick := divideUp(time.Second, rate*maxSlot)
	skipped, _ := bits.Mul64(s.turns.Add(golden), uint64(perTick))
	// A slot need not last whole nanoseconds, but a second holds whole slots.
	perSecond := rate * perTick
	inSecond := epoch.Sub(s.began) % time.Second
	if inSecond < 0 {
		inSecond += time.Second
	}
	slot := divideUp(inSecond*perSecond, time.Second) + time.Duration(skipped)
	return epoch.Add(slot*time.Second/perSecond - inSecond)
}

func divideUp(a, b time.Duration) time.Duration { return (a + b - 1) / b }
