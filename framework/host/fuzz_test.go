package host_test

import (
	"testing"
	"time"

	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/protocol"
)

// FuzzSession sends any bytes to a host, a second passing after each frame.
func FuzzSession(f *testing.F) {
	script := func(messages ...protocol.Control) (data []byte) {
		for _, m := range messages {
			data = protocol.AppendControl(data, m)
		}
		return data
	}
	hello, throw := protocol.Hello{Version: 1, Name: "ann"}, protocol.Command{Seq: 1, Call: true, GameOpcode: 1, Payload: []byte{1, 1}}
	f.Add(script(protocol.MatchRequest{GameID: "rps", Version: 1}, protocol.Heartbeat{}, protocol.GameInput{GameOpcode: 1, Payload: []byte{1, 2}}))
	f.Add(script(hello, protocol.Join{GameID: "rps", Version: 1}, throw, throw, protocol.Leave{}, protocol.Resume{Token: "x"}))
	f.Add(script(hello, protocol.Join{Mode: protocol.JoinCreate, GameID: "rps", Version: 1, Params: map[string]string{"a": "b"}}, protocol.Begin{}, throw))
	f.Fuzz(func(t *testing.T, data []byte) {
		bubble(t, func(t *testing.T) {
			r := serve(t, host.Options{Limits: host.Limits{BotWait: time.Second, Abandon: time.Second}}, rps.Game())
			p := r.connect()
			p.quiet()
			for rest := data[:min(len(data), 1024)]; len(rest) > 0; pass(time.Second) {
				_, n, err := protocol.DecodeFrame(rest)
				if err != nil {
					n = len(rest)
				}
				p.write(rest[:n])
				rest = rest[n:]
			}
			p.drop()
			pass(3 * time.Second)
			equal(t, "what the host holds", r.Residue()+r.Stats().Connections, 0)
		})
	})
}
