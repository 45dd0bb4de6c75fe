package predict_test

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/predict"
)

// walker is what a game on a line predicts. Its view is a place and a speed, and its command a speed.
type walker struct{ x, speed int }

func Example() {
	predictor := predict.New(predict.Rules[walker]{
		TickRate: 10,
		View:     func(view []byte, _ walker) (walker, error) { return walker{int(view[0]), int(view[1])}, nil },
		Command:  func(w walker, m framework.Message) walker { return walker{w.x, int(m.Payload[0])} },
		Tick:     func(w walker) walker { return walker{w.x + w.speed, w.speed} },
		Position: func(w walker) predict.Point { return predict.Point{X: float64(w.x)} },
	})
	var others predict.Timeline[[]byte]
	now, rtt := time.Duration(0), 150*time.Millisecond
	view := framework.Delivery{Kind: framework.DeliveryView, Message: framework.Message{Payload: []byte{20, 0}}}
	seq, command := uint32(1), framework.Message{Opcode: 1, Payload: []byte{10}}

	// For each view:
	predictor.SetRTT(rtt)
	if _, err := predictor.View(now, view); err != nil {
		panic(err)
	}
	others.Add(now, view.Time, slices.Clone(view.Payload))

	// After each ctx.Send, with the number that it returned:
	predictor.Sent(now, seq, command)

	for ; now <= 40*time.Millisecond; now += 20 * time.Millisecond {
		// In each frame:
		_, own, _ := predictor.At(now)
		moment, _ := others.At(now)
		fmt.Printf("she is at %.0f, and the last view has her at %d\n", own.X, moment.To[0])
	}
	// Output:
	// she is at 20, and the last view has her at 20
	// she is at 22, and the last view has her at 20
	// she is at 24, and the last view has her at 20
}

const (
	tickRate  = 20
	maxRewind = 6 // ticks; a laggard, or a cheat, gains at most so much
)

// trail is a player's places at the latest ticks. It is part of the game's state.
type trail [maxRewind + 1]int32

// record is called at the end of each tick, and for every tick of the ring at a spawn.
func (t *trail) record(tick int64, x int32) { t[tick%int64(len(t))] = x }

// asSeen returns where the player was in the tick that a command claims to have seen.
func (t *trail) asSeen(tick, claimed int64) int32 {
	return t[min(max(claimed, tick-maxRewind, 0), tick)%int64(len(t))]
}

// seenTick is what a client puts into a shot.
func seenTick(shown time.Duration) int64 { return int64(math.Round(shown.Seconds() * tickRate)) }

func Example_lagCompensation() {
	var target trail
	const now = 100
	for tick := range int64(now + 1) {
		target.record(tick, int32(10*tick))
	}
	for _, claimed := range []int64{seenTick(4840 * time.Millisecond), 3, math.MinInt64, math.MaxInt64} {
		fmt.Println(target.asSeen(now, claimed))
	}
	// Output:
	// 970
	// 940
	// 940
	// 1000
}
