package lagtest

import (
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/predict"
	"github.com/minigame/minigame/rng"
)

// Runner is the state, and the view, of a game on a line from 0 to 255. A command is one byte: the
// steps that she takes in a tick. Past the end she starts again, which the prediction does not know.
type Runner struct{ X, Speed int }

// RunnerTrial returns a minute of that game, in which she changes her speed twice a second.
func RunnerTrial(rtt, jitter time.Duration) Trial[Runner] {
	game := framework.Game{ID: "runner", Version: 1, MinPlayers: 1, MaxPlayers: 1, TickRate: 30, NewRoom: func(framework.Env) (framework.Room, error) {
		var s Runner
		return framework.Callbacks{
			OnMessage: func(_ *framework.Context, _ framework.PlayerID, m framework.Message) error {
				s.Speed = int(m.Payload[0])
				return nil
			},
			OnTick:     func(*framework.Context, time.Duration) error { s.X = (s.X + s.Speed) % 256; return nil },
			AppendView: func(dst []byte, _ framework.Viewer) []byte { return append(dst, byte(s.X), byte(s.Speed)) },
		}.Room(), nil
	}}
	return Trial[Runner]{
		Game: game, Config: framework.Config{Seats: []framework.Seat{{Player: framework.Player{ID: Player}}}},
		Length: time.Minute, RTT: rtt, Jitter: jitter,
		Rules: predict.Rules[Runner]{
			TickRate: game.TickRate, Leap: 100,
			View:     func(view []byte, _ Runner) (Runner, error) { return Runner{int(view[0]), int(view[1])}, nil },
			Command:  func(s Runner, m framework.Message) Runner { return Runner{s.X, int(m.Payload[0])} },
			Tick:     func(s Runner) Runner { return Runner{s.X + s.Speed, s.Speed} },
			Position: func(s Runner) predict.Point { return predict.Point{X: float64(s.X)} },
		},
		Play: func(r rng.Source) []framework.Message {
			if rng.Between(r, 1, 30) > 1 {
				return nil
			}
			return []framework.Message{{Opcode: 1, Payload: []byte{rng.Between[byte](r, 0, 2)}}}
		},
	}
}
