package host_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/protocol"
)

var seeds = flag.Uint64("seeds", 4, "runs of the simulation")

// The seed decides the faults and the players' choices. The order of goroutines
// at one instant is the scheduler's, so each run tries a little more.
func TestSimulation(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { bubble(t, func(t *testing.T) { simulate(t, seed) }) })
	}
}

// network is all that lies between the players and whichever host is up.
type network struct {
	mu    sync.Mutex
	host  *rig
	wires []*wire
}

// wire is a client's end of a connection, with faults.
type wire struct {
	transport.Conn
	deaf, mute, slow atomic.Bool
}

func (w *wire) ReadFrame(limit int) (protocol.Frame, error) {
	for {
		if w.slow.Load() {
			time.Sleep(2 * time.Second)
		}
		if f, err := w.Conn.ReadFrame(limit); err != nil || !w.deaf.Load() {
			return f, err
		}
	}
}

func (w *wire) WriteFrames(frames []byte) error {
	if w.mute.Load() {
		return nil
	}
	return w.Conn.WriteFrames(frames)
}

func (n *network) dial(context.Context) (transport.Conn, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	w := &wire{Conn: n.host.dial()}
	n.wires = append(n.wires, w)
	return w, nil
}

// talker makes calls that can each be told from any other.
type talker struct {
	name   string
	random *rand.Rand
	ctx    *framework.ClientContext
	room   string
	sent   map[uint32]string
	fate   map[string][]bool // accepted or not, for each answer
	exits  int
	exited bool // before the end
}

func (p *talker) OnEnter(ctx *framework.ClientContext) {
	p.ctx, p.sent, p.fate = ctx, map[uint32]string{}, map[string][]bool{}
}

func (p *talker) OnMessage(d framework.Delivery) {
	if d.Kind == framework.DeliveryAnswer {
		p.fate[p.sent[d.Seq]] = append(p.fate[p.sent[d.Seq]], d.Refusal == nil)
	}
}

func (p *talker) OnUpdate(time.Duration) {
	if p.random.IntN(20) > 0 {
		return
	}
	m := framework.Message{Opcode: opSay, Payload: fmt.Appendf(nil, "<%s %d>", p.name, len(p.sent))}
	switch n := p.random.IntN(100); {
	case n < 2:
		m.Opcode = opWin
	case n < 12:
		m.Opcode = opRefuse
	case n == 12 && p.random.IntN(4) == 0:
		p.ctx.Exit()
	}
	if seq, err := p.ctx.Call(m); err == nil && m.Opcode != opWin {
		p.sent[seq] = string(m.Payload)
	}
}

func (p *talker) OnExit(r framework.Result) {
	p.exits, p.exited = p.exits+1, r.Reason == framework.EndExited
}

func simulate(t *testing.T, seed uint64) {
	const players, duration = 8, 90 * time.Second
	game, dir := diaryGame(3), t.TempDir()
	if seed%2 == 1 {
		game.TickRate, game.LateJoin, game.MinPlayers = 2, true, 2
	}
	var started, ended sync.Map
	opts := host.Options{
		DataDir: dir, Limits: host.Limits{BotWait: 3 * time.Second, Grace: 4 * time.Second},
		OnStart: func(room host.RoomInfo) { started.Store(room.ID, true) },
		OnEnd:   func(room host.RoomInfo, _ framework.Result) { ended.Store(room.ID, true) },
	}
	net := &network{host: serve(t, opts, game)}
	end := time.Now().Add(duration)
	var playing sync.WaitGroup
	talkers := make([][]*talker, players)
	for i := range talkers {
		conn, err := client.Dial(t.Context(), net.dial, client.Options{})
		must(t, err)
		playing.Go(func() {
			defer conn.Close()
			talkers[i] = talk(t, conn, fmt.Sprint(i), rand.New(rand.NewPCG(seed, uint64(i))), end)
		})
	}

	var resumes, restored int64
	random := rand.New(rand.NewPCG(seed, players))
	for round := 1; time.Now().Before(end); round++ {
		time.Sleep(time.Duration(random.Int64N(int64(2 * time.Second))))
		net.mu.Lock()
		w := net.wires[len(net.wires)-1-random.IntN(min(len(net.wires), players+2))]
		net.mu.Unlock()
		switch fault := random.IntN(6); {
		case round%25 == 0:
			resumes += net.host.Stats().Resumes
			restart(t, net, opts, game)
			restored += net.host.Stats().RoomsRestored
		case fault == 0:
			w.Close()
		case fault == 1:
			w.deaf.Store(true)
		case fault == 2:
			w.mute.Store(true)
		case fault == 3:
			w.slow.Store(true)
			time.AfterFunc(20*time.Second, func() { w.slow.Store(false) })
		default:
			sendJunk(net.host, random)
		}
	}
	playing.Wait()
	pass(5 * time.Minute)
	equal(t, "what the host holds", net.host.Residue()+net.host.Stats().Connections, 0)
	equal(t, "goroutines", goroutines(), 0)
	equal(t, "files left", len(files(t, dir, "running"))+len(files(t, dir, "rooms"))+len(files(t, dir, "failed")), 0)

	diaries := map[string]string{}
	for id := range started.Range {
		if _, ok := ended.Load(id); !ok {
			t.Errorf("room %s never ended", id)
		}
		diaries[id.(string)] = replayDiary(t, game, dir, id.(string))
	}
	accepted := 0
	for _, matches := range talkers {
		for _, p := range matches {
			accepted += checkCalls(t, p, diaries[p.room])
		}
	}
	t.Logf("%d rooms, %d restored, %d resumes, %d accepted calls", len(diaries), restored, resumes, accepted)
	if restored == 0 || resumes == 0 || accepted < 100 {
		t.Error("too little happened to show anything")
	}
}

func talk(t *testing.T, conn *client.Conn, name string, random *rand.Rand, end time.Time) (talkers []*talker) {
	for time.Now().Before(end) {
		p := &talker{name: fmt.Sprintf("%s.%d", name, len(talkers)), random: random}
		match, err := conn.Join(t.Context(), client.Request{
			Join: anyDiary, NewClient: func(framework.Game, framework.Env) (framework.Client, error) { return p, nil },
		})
		if err == nil {
			p.room, talkers = match.Info().RoomID, append(talkers, p)
			_, err = match.Run(t.Context())
		}
		if err != nil {
			t.Errorf("player %s: %v", p.name, err)
			break
		}
	}
	return talkers
}

// restart loses what is on the wires for a moment before, and tears the files as
// a kill in the middle of a write would.
func restart(t *testing.T, net *network, opts host.Options, game framework.Game) {
	net.mu.Lock()
	old, wires := net.host, net.wires
	net.mu.Unlock()
	for _, w := range wires {
		w.deaf.Store(true)
	}
	time.Sleep(time.Second)
	must(t, old.Close())
	for _, path := range files(t, opts.DataDir, "running") {
		appendTo(t, path, 1, 40, 0)
	}
	time.Sleep(time.Second)
	next := serve(t, opts, game)
	net.mu.Lock()
	net.host = next
	net.mu.Unlock()
}

// sendJunk joins the queue, and sends frames of random bytes and then no frames.
func sendJunk(r *rig, random *rand.Rand) {
	p := r.connect()
	if random.IntN(2) == 0 {
		p.send(protocol.Hello{Version: 1})
	}
	p.send(protocol.MatchRequest{GameID: "diary", Version: 1})
	var junk []byte
	for range random.IntN(300) {
		payload := make([]byte, random.IntN(12))
		for i := range payload {
			payload[i] = byte(random.IntN(256) >> random.IntN(8))
		}
		junk = protocol.AppendFrame(junk, protocol.Frame{Channel: protocol.Channel(random.IntN(2) * 2), Opcode: uint16(random.IntN(22)), Payload: payload})
	}
	time.AfterFunc(time.Duration(random.IntN(5))*time.Second, func() {
		p.write(append(junk, "\xff\xff\xff\xff\xff\xff\xff\xff\xff"...))
		p.drop()
	})
}

func checkCalls(t *testing.T, p *talker, diary string) (accepted int) {
	equal(t, "calls of OnExit", p.exits, 1)
	for _, text := range p.sent {
		applied, answers := strings.Count(diary, text), p.fate[text]
		if applied > 1 || len(answers) > 1 || len(answers) == 1 && answers[0] != (applied == 1) {
			t.Errorf("room %s: %s was applied %d times, with the answers %v", p.room, text, applied, answers)
		}
		if len(answers) == 1 {
			accepted += applied
		} else if applied == 1 && !p.exited {
			t.Errorf("room %s: %s was applied, and never answered", p.room, text)
		}
	}
	return accepted
}

func replayDiary(t *testing.T, game framework.Game, dir, id string) string {
	room := new(diary)
	game.NewRoom = func(framework.Env) (framework.Room, error) { return room, nil }
	verify(t, game, dir+"/recordings/"+id+".mgr")
	return string(room.text)
}
