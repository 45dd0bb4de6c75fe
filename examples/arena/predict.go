package arena

import (
	"errors"
	"slices"
	"time"

	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/predict"
)

// Walker is what a client predicts of its own player: the result of walking. Dashes, knockbacks and
// the bodies of others are left to corrections.
type Walker struct {
	_        struct{}
	Position geom.Vec3
	Heading  geom.Vec3

	speed    float32 // before the slows; 0 for the dead
	slows    []Buff
	castLeft time.Duration
}

// slowFactor returns the factor by which a buff of the embedded catalogs multiplies speed.
func slowFactor(id string) float32 {
	switch id {
	case "slow_01":
		return 0.8
	case "chill":
		return 0.65
	case "stun":
		return 0
	}
	return 1
}

// Prediction returns the rules by which a client predicts its player. web/walker.js has the same.
func Prediction() predict.Rules[Walker] {
	return predict.Rules[Walker]{
		TickRate: tickRate, View: walkerOf, Command: Walker.applyCommand, Tick: Walker.tick, Leap: 5,
		Position: func(w Walker) predict.Point { return predict.Point{X: float64(w.Position.X), Z: float64(w.Position.Z)} },
	}
}

func walkerOf(data []byte, expected Walker) (Walker, error) {
	var v View
	if err := v.Decode(data); err != nil {
		return Walker{}, err
	} else if v.Seat < 0 {
		return Walker{}, errors.New("a spectator has nobody to predict")
	}
	own := v.Actors[v.Seat]
	w := Walker{Position: own.Position, Heading: v.Heading, castLeft: own.CastLeft}
	w.slows = slices.DeleteFunc(v.Buffs, func(b Buff) bool { return b.Seat != v.Seat })
	if own.Alive {
		w.speed = own.Class.speed()
	}
	if expected.Heading.Sub(v.Heading).Len() < 0.01 {
		w.Heading = expected.Heading // which the view has rounded
	}
	return w, nil
}

func (w Walker) applyCommand(m framework.Message) Walker {
	if c, err := (rules{}).DecodeCommand(m); err == nil && c.Kind == CommandMove {
		var p player
		p.steer(c.Vector)
		w.Heading = p.heading
	}
	return w
}

func (w Walker) tick() Walker {
	speed, slows := w.speed, w.slows
	w.slows, w.castLeft = nil, max(w.castLeft-tickLength, 0)
	for _, b := range slows {
		if b.Left != tickLength {
			b.Left = max(b.Left-tickLength, 0)
			speed, w.slows = geom.Mul(speed, slowFactor(b.ID)), append(w.slows, b)
		}
	}
	if w.castLeft > 0 {
		speed = geom.Mul(speed, castingPace)
	}
	w.Position = onFloor(w.Position.Add(w.Heading.Scale(geom.Div(speed, tickRate))))
	return w
}
