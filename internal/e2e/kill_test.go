package e2e

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minigame/minigame/examples/arena"
	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/framework/transport/ws"
	"github.com/minigame/minigame/protocol"
)

var (
	tables = flag.Int("tables", 4, "Dou Dizhu tables that play while servers are killed")
	kills  = flag.Int("kills", 6, "how often it is killed")
)

// move is a call, and how it was answered.
type move struct {
	seq     uint32
	payload string
	refused bool
}

// player moves at once, so that most kills find a move under way.
type player struct {
	ctx      *framework.ClientContext
	progress *atomic.Int64
	room     string
	last     doudizhu.View
	sent     map[uint32]string
	answered []move
}

func (p *player) OnEnter(ctx *framework.ClientContext) { p.ctx, p.sent = ctx, map[uint32]string{} }

func (p *player) OnMessage(d framework.Delivery) {
	switch d.Kind {
	case framework.DeliveryAnswer:
		p.answered = append(p.answered, move{d.Seq, p.sent[d.Seq], d.Refusal != nil})
		p.progress.Add(1)
	case framework.DeliveryView:
		v, err := doudizhu.DecodeView(d.Payload)
		if err != nil {
			panic(err)
		}
		if v.Round < p.last.Round || v.Round == p.last.Round && v.Move < p.last.Move {
			panic("the match went back")
		}
		if (v.Round != p.last.Round || v.Move != p.last.Move) && v.MyTurn() {
			m := doudizhu.Suggest(v).Message()
			seq, err := p.ctx.Call(m)
			if err != nil {
				panic(err)
			}
			p.sent[seq] = string(m.Payload)
		}
		p.last = v
	}
}

func (*player) OnUpdate(time.Duration) {}

func (*player) OnExit(framework.Result) {}

// paced slows a player that never thinks, so that its match lasts for several kills.
type paced struct{ transport.Conn }

func (c paced) WriteFrames(frames []byte) error {
	time.Sleep(10*time.Millisecond + rand.N(10*time.Millisecond))
	return c.Conn.WriteFrames(frames)
}

func TestKilledServerLosesNoMove(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var current atomic.Pointer[server]
	current.Store(serve(t, "--data", dir, "--bot-wait", "1s"))
	dial := func(ctx context.Context) (transport.Conn, error) {
		conn, err := ws.Dialer(current.Load().WebSocket, ws.DialOptions{})(ctx)
		return paced{conn}, err
	}

	var progress atomic.Int64
	var enough atomic.Bool
	var mu sync.Mutex
	var players []*player
	var playing sync.WaitGroup
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Minute)
	defer playing.Wait()
	defer cancel()
	for range 3 * *tables {
		conn, err := client.Dial(ctx, dial, client.Options{})
		must(t, err)
		playing.Go(func() {
			defer conn.Close()
			for !enough.Load() {
				p := &player{progress: &progress}
				if err := play(ctx, conn, p); err != nil {
					t.Error(err)
					cancel()
					return
				}
				mu.Lock()
				players = append(players, p)
				mu.Unlock()
			}
		})
	}

	restored, whileRestoring := 0, 0
	for killed := 0; killed < *kills; {
		for target := progress.Load() + int64(*tables*(5+rand.N(25))); progress.Load() < target && ctx.Err() == nil; {
			time.Sleep(time.Millisecond)
		}
		time.Sleep(rand.N(20 * time.Millisecond))
		current.Load().kill()
		for killed++; killed < *kills && rand.N(2) == 0; killed++ {
			if killWhileRestoring(t, dir, rand.N(*tables)) {
				whileRestoring++
			}
		}
		current.Store(serve(t, "--data", dir, "--bot-wait", "1s"))
		restored += current.Load().RoomsRestored
	}
	enough.Store(true)
	playing.Wait()
	current.Load().interrupt(t)

	checkMoves(t, filepath.Join(dir, "recordings"), players)
	if failed, _ := os.ReadDir(filepath.Join(dir, "failed")); len(failed) > 0 || restored == 0 {
		t.Errorf("%d rooms were set aside, and %d restored", len(failed), restored)
	}
	verifyAll(t, dir)
	t.Logf("%d kills, %d of them while restoring, %d rooms restored, %d seats played to the end, %d moves",
		*kills, whileRestoring, restored, len(players), progress.Load())
}

func checkMoves(t *testing.T, dir string, players []*player) {
	for _, p := range players {
		// A lost or repeated move would leave a later one out of turn, and refused.
		recorded := recordedMoves(t, filepath.Join(dir, p.room+".mgr"), p.ctx.Self())
		if !slices.Equal(p.answered, recorded) || len(p.sent) != len(recorded) || slices.ContainsFunc(recorded, func(m move) bool { return m.refused }) {
			t.Errorf("room %s, seat %d: sent %d\nanswered %v\nrecorded %v", p.room, p.ctx.Self(), len(p.sent), p.answered, recorded)
		}
	}
}

// killWhileRestoring starts a server, and kills it once it has restored more than
// so many rooms. It reports whether that was before it was listening.
func killWhileRestoring(t *testing.T, dir string, rooms int) bool {
	out, in, err := os.Pipe()
	must(t, err)
	defer out.Close()
	s := &server{cmd: serveCommand(t, "--data", dir, "--log", "info")}
	s.cmd.Stdout, s.cmd.Stderr = in, in
	must(t, errors.Join(s.cmd.Start(), in.Close()))
	defer s.kill()
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if strings.Contains(lines.Text(), "room restored") {
			rooms--
		}
		if listening := strings.Contains(lines.Text(), `"websocket"`); rooms < 0 || listening {
			s.kill()
			rest, _ := io.ReadAll(out)
			return !listening && !bytes.Contains(rest, []byte(`"websocket"`))
		}
	}
	t.Fatal("the server ended by itself")
	return false
}

func TestArenasOutliveKillsDuringTheirRestore(t *testing.T) {
	t.Parallel()
	const rooms = 20
	dir := t.TempDir()
	h, err := host.New(t.Context(), host.Options{Games: []framework.Game{arena.Game()}, DataDir: dir})
	must(t, err)
	for range rooms {
		bot := host.Seat{Player: framework.Player{IsAI: true}}
		_, err := h.StartRoom(t.Context(), host.RoomConfig{GameID: "arena", Version: 1, Seats: []host.Seat{bot, bot, bot, bot}})
		must(t, err)
	}
	for h.Stats().Ticks < 20*rooms {
		time.Sleep(10 * time.Millisecond)
	}
	must(t, h.Close())
	for range 10 {
		killWhileRestoring(t, dir, rand.N(rooms/2))
	}
	s := serve(t, "--data", dir, "--drain", "0s")
	s.interrupt(t)
	if failed, _ := os.ReadDir(filepath.Join(dir, "failed")); len(failed) > 0 || s.RoomsRestored != rooms {
		t.Errorf("%d rooms were set aside, and %d restored", len(failed), s.RoomsRestored)
	}
	verifyAll(t, dir)
}

func play(ctx context.Context, conn *client.Conn, p *player) error {
	match, err := conn.Join(ctx, client.Request{
		Join:      protocol.Join{GameID: "doudizhu", Version: 1},
		NewClient: func(framework.Game, framework.Env) (framework.Client, error) { return p, nil },
	})
	if err != nil {
		return err
	}
	p.room = match.Info().RoomID
	result, err := match.Run(ctx)
	if err != nil || result.Reason != framework.EndFinished {
		return fmt.Errorf("room %s: %v: %w", p.room, result.Reason, err)
	}
	return nil
}

func recordedMoves(t *testing.T, path string, id framework.PlayerID) (moves []move) {
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	reader, err := replay.NewReader(file)
	must(t, err)
	for record, err := range reader.Records() {
		must(t, err)
		if in := record.Input; in.Kind == framework.InputCommand && in.Player == id && !in.ByBot {
			moves = append(moves, move{in.Seq, string(in.Command.Payload), record.Refusal != nil})
		}
	}
	return moves
}
