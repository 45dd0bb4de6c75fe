package host_test

import (
	"io"
	"sync"
	"testing"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/protocol"
)

// sink is a client that asks for a match, and then only counts messages.
type sink struct {
	asked   bool
	written *sync.WaitGroup
	closed  chan struct{}
	once    sync.Once
}

func (s *sink) ReadFrame(int) (protocol.Frame, error) {
	if s.asked {
		<-s.closed
		return protocol.Frame{}, io.EOF
	}
	s.asked = true
	return protocol.Frame{Opcode: protocol.OpMatchRequest, Payload: protocol.MatchRequest{GameID: "diary", Version: 1}.Append(nil)}, nil
}

func (s *sink) WriteFrames(frames []byte) error {
	if frames[0] == byte(protocol.ChannelGame) {
		s.written.Done()
	}
	return nil
}

func (s *sink) Close() error {
	s.once.Do(func() { close(s.closed) })
	return nil
}

// BenchmarkBroadcast is the host's own cost of a step that sends 100 bytes to
// each of 10 clients, with no socket under it.
func BenchmarkBroadcast(b *testing.B) {
	const clients = 10
	game := diaryGame(clients)
	game.Views = framework.ViewsOnRequest
	started := make(chan string, 1)
	h, err := host.New(b.Context(), host.Options{Games: []framework.Game{game}, OnStart: func(room host.RoomInfo) { started <- room.ID }})
	if err != nil {
		b.Fatal(err)
	}
	defer h.Close()
	var written sync.WaitGroup
	for range clients {
		h.ServeConn(&sink{written: &written, closed: make(chan struct{})})
	}
	room, shout := <-started, framework.Message{Opcode: opShout, Payload: []byte("100")}
	b.ReportAllocs()
	for b.Loop() {
		written.Add(clients)
		if err := h.Signal(b.Context(), room, shout); err != nil {
			b.Fatal(err)
		}
		written.Wait()
	}
}
