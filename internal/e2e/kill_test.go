package e2e

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/framework/transport/ws"
	"github.com/minigame/minigame/protocol"
)

var (
	tables = flag.Int("tables", 4, "Dou Dizhu tables that play while the server is killed")
	kills  = flag.Int("kills", 3, "how often it is killed")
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

// paced keeps a player that never thinks under the host's limit of frames.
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
	ctx, cancel := context.WithTimeout(t.Context(), 8*time.Minute)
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

	restored := 0
	for range *kills {
		for target := progress.Load() + int64(*tables*(5+rand.N(25))); progress.Load() < target && ctx.Err() == nil; {
			time.Sleep(time.Millisecond)
		}
		time.Sleep(rand.N(20 * time.Millisecond))
		current.Load().kill()
		current.Store(serve(t, "--data", dir, "--bot-wait", "1s"))
		restored += current.Load().RoomsRestored
	}
	enough.Store(true)
	playing.Wait()
	current.Load().interrupt(t)

	for _, p := range players {
		// A lost or repeated move would leave a later one out of turn, and refused.
		recorded := recordedMoves(t, filepath.Join(dir, "recordings", p.room+".mgr"), p.ctx.Self())
		if !slices.Equal(p.answered, recorded) || len(p.sent) != len(recorded) || slices.ContainsFunc(recorded, func(m move) bool { return m.refused }) {
			t.Errorf("room %s, seat %d: sent %d\nanswered %v\nrecorded %v", p.room, p.ctx.Self(), len(p.sent), p.answered, recorded)
		}
	}
	if failed, _ := os.ReadDir(filepath.Join(dir, "failed")); len(failed) > 0 || restored == 0 {
		t.Errorf("%d rooms were set aside, and %d restored", len(failed), restored)
	}
	verifyAll(t, dir)
	t.Logf("%d kills, %d rooms restored, %d seats played to the end, %d moves", *kills, restored, len(players), progress.Load())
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
