package host_test

import (
	"testing"
	"time"

	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/internal/proptest"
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

func FuzzJournal(f *testing.F) {
	f.Add([]byte("MGRM\x01\x00\x01\x00\x02\x00\x01\x00\x02\x00\x04\x02\x01u\x00\x00\x03\x00\x02\x04\x01\x00\x04\x00\x01\x01"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var size int64
		var err error
		proptest.BoundAlloc(t, len(data), 8<<10, func() { size, err = host.ParseJournal(data) })
		if err != nil {
			return
		}
		if again, err := host.ParseJournal(data[:size]); err != nil || again != size {
			t.Fatalf("cut to its %d whole bytes, it reads %d: %v", size, again, err)
		}
	})
}
