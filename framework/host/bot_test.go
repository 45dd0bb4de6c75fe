package host_test

import (
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
)

func withBot(seen func(framework.Delivery)) framework.Game {
	game := diaryGame(2)
	game.NewBot = func(framework.Env) (framework.Client, error) { return &greeter{seen: seen}, nil }
	return game
}

func TestSlowBotStallsNobodyAndSkipsToTheCurrentView(t *testing.T) {
	bubble(t, func(t *testing.T) {
		var heard int
		views := make(chan string, 1000)
		r := serve(t, host.Options{}, withBot(func(d framework.Delivery) {
			if heard == 0 {
				time.Sleep(time.Minute)
			}
			if heard += 1 + len(d.Payload); d.Kind == framework.DeliveryView {
				views <- string(d.Payload)
			}
		}))
		p := r.greet("ann")
		p.send(anyDiary)
		p.enter()
		pass(time.Second)
		began := time.Now()
		for range 100 {
			p.call(opShout, "100000")
		}
		p.call(opSay, "news")
		equal(t, "time taken", time.Since(began), 0)
		pass(2 * time.Minute)
		must(t, r.Close())
		if heard > 2<<20 {
			t.Fatalf("%d bytes were kept for the bot", heard)
		}
		var last string
		for len(views) > 0 {
			last = <-views
		}
		contains(t, last, "1 says news;")
	})
}

func TestBotThatPanicsLeavesItsSeat(t *testing.T) {
	bubble(t, func(t *testing.T) {
		r := serve(t, host.Options{}, withBot(func(framework.Delivery) { panic("short circuit") }))
		p := r.greet("ann")
		p.send(anyDiary)
		p.enter()
		pass(time.Second)
		equal(t, "diary", p.diary(), "-1 left;")
		contains(t, r.log.String(), "seat=-1", "short circuit")
	})
}
