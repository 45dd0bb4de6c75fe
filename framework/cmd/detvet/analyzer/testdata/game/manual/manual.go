// Package arena is a game.
//
//minigame:deterministic
package arena

import (
	"log/slog"
	"maps"
	"slices"
	"time"
)

func fall(y, speed, dt float32) float32 {
	step := speed * dt // want `product`
	return y - step
}

func move(x, speed, dt float32) float32 {
	return x + float32(speed*dt)
}

func each(scores map[string]int, announce func(string, int)) {
	for _, name := range slices.Sorted(maps.Keys(scores)) {
		announce(name, scores[name])
	}
}

func trace(log *slog.Logger) {
	log.Debug("step", "at", time.Now()) //minigame:allow only the log sees it
}
