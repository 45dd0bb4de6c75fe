package host_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/host/internal/disk"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/store"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/framework/transport"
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

// BenchmarkRestore is New on a folder with one arena of ten bots, of two ages.
func BenchmarkRestore(b *testing.B) {
	for _, age := range []time.Duration{time.Minute, time.Hour} {
		b.Run(age.String(), func(b *testing.B) {
			left := os.DirFS(killedArena(b, age))
			opts := host.Options{Games: []framework.Game{arena.Game()}, DataDir: b.TempDir()}
			for b.Loop() {
				b.StopTimer()
				must(b, errors.Join(os.RemoveAll(opts.DataDir), os.CopyFS(opts.DataDir, left)))
				b.StartTimer()
				h, err := host.New(b.Context(), opts)
				b.StopTimer()
				must(b, err)
				if must(b, h.Close()); h.Stats().RoomsRestored != 1 {
					b.Fatal("the room was not restored")
				}
				b.StartTimer()
			}
		})
	}
}

type logWriter struct{ store.Log }

func (w logWriter) Write(records []byte) (int, error) { return len(records), w.Append(records) }

// killedArena returns a folder as a host leaves it that is killed halfway between
// two keyframes. The match is played without a clock, which a host cannot do.
func killedArena(b *testing.B, age time.Duration) string {
	dir, game := b.TempDir(), arena.Game()
	folder, err := store.OpenFolder(store.FolderOptions{Dir: dir, Disk: disk.OS{}, Brief: disk.OS{}})
	must(b, err)
	defer folder.Close()
	log, err := folder.Create("ROOM", store.Notes{Game: message.Game{ID: game.ID, Version: game.Version}})
	must(b, err)
	defer log.Close()
	recorder, killed := replay.NewRecorder(logWriter{log}, replay.RecorderOptions{}), errors.New("killed")
	_, err = framework.Play(game, framework.PlayOptions{
		Players: 10, Params: map[string]string{"time": "2h", "respawn": "3s"}, MaxTime: 2 * time.Hour,
		OnStep: func(m *framework.Match, s *framework.Step) error {
			before := recorder.LastKeyframe()
			switch err := recorder.Record(m, s); {
			case err != nil:
				return err
			case recorder.LastKeyframe() != before:
				return log.Note(store.Update{Checkpoint: &store.Checkpoint{Offset: recorder.LastKeyframe(), Step: s.Index, ContentHash: game.ContentHash}})
			case s.Time >= age && s.Index%256 == 128:
				return killed
			}
			return nil
		},
	})
	if !errors.Is(err, killed) {
		b.Fatal(err)
	}
	return dir
}

// BenchmarkVisit is a join, a call and a leave, in a recorded room that forgets its
// leavers and has had so many before.
func BenchmarkVisit(b *testing.B) {
	for _, before := range []int{100, 100_000} {
		b.Run(fmt.Sprint(before), func(b *testing.B) {
			game, cfg, limits := endlessRoom()
			h, err := host.New(b.Context(), host.Options{Games: []framework.Game{game}, DataDir: b.TempDir(), Limits: limits})
			must(b, err)
			defer h.Close()
			room, err := h.StartRoom(b.Context(), cfg)
			must(b, err)
			conn, far := transport.Pipe()
			defer conn.Close()
			h.ServeConn(far)
			exchange := func(m protocol.Control, until uint16) (bytes int) {
				must(b, conn.WriteFrames(protocol.AppendControl(nil, m)))
				for f := (protocol.Frame{}); f.Opcode != until; bytes += len(f.Payload) {
					f, err = conn.ReadFrame(1 << 20)
					if must(b, err); f.Opcode == protocol.OpError {
						b.Fatal(f)
					}
				}
				return bytes
			}
			visit := func() int {
				return exchange(protocol.Join{Mode: protocol.JoinCode, Code: room.Code}, protocol.OpView) +
					exchange(protocol.Command{Seq: 1, Call: true}, protocol.OpView) + exchange(protocol.Leave{}, protocol.OpLeave)
			}
			exchange(protocol.Hello{Version: 1}, protocol.OpWelcome)
			for range before {
				visit()
			}
			b.ReportAllocs()
			var received int
			for b.Loop() {
				received = visit()
			}
			b.ReportMetric(float64(received), "received-B/op")
		})
	}
}
