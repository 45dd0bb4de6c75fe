package host_test

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/host/internal/disk/disktest"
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

// talker makes calls that can each be told from any other.
type talker struct {
	name   string
	random *rand.Rand
	ctx    *framework.ClientContext
	room   string
	sent   map[uint32]string
	fate   map[string][]bool // accepted or not, for each answer
	stores []string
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
	if p.random.IntN(8) > 0 {
		return
	}
	m := framework.Message{Opcode: opSay, Payload: fmt.Appendf(nil, "<%s %d>", p.name, len(p.sent))}
	switch n := p.random.IntN(100); {
	case n < 1:
		m.Opcode = opWin
	case n < 12:
		m.Opcode = opRefuse
	case n > 60:
		m.Opcode = opStore
	case n == 12 && p.random.IntN(4) == 0:
		p.ctx.Exit()
	}
	if seq, err := p.ctx.Call(m); err == nil && m.Opcode != opWin {
		p.sent[seq] = string(m.Payload)
		if m.Opcode == opStore {
			p.stores = append(p.stores, string(m.Payload))
		}
	}
}

func (p *talker) OnExit(r framework.Result) {
	p.exits, p.exited = p.exits+1, r.Reason == framework.EndExited
}

// machine runs one host after another on a folder and a storage.
type machine struct {
	t         *testing.T
	random    *rand.Rand
	opts      host.Options
	game      framework.Game
	net       network
	storage   outage
	host      *rig
	whileDown func() // optional; it may ruin a room

	resumes, restored, killedRestoring int64
}

// mortal is a host's way to the storage, which ends with its process.
type mortal struct {
	*outage
	dead *atomic.Bool
}

func (s mortal) Save(ctx context.Context, game, key string, value []byte) error {
	if s.dead.Load() {
		return disktest.ErrDead
	}
	return s.outage.Save(ctx, game, key, value)
}

// killAt returns a hook that kills the process at its nth call to the disk. If that
// is a write, half of it happens.
func (m *machine) killAt(n int32, files *disktest.Disk, dead *atomic.Bool) disktest.Hook {
	var calls atomic.Int32
	return func(op, _ string) error {
		call := calls.Add(1)
		if call < n {
			return nil
		}
		dead.Store(true)
		m.net.switchTo(nil)
		if call > n || op != "write" {
			files.Kill()
		}
		return disktest.ErrDead
	}
}

// start starts a host on what the last one left, and may kill it while it restores.
func (m *machine) start(files *disktest.Disk) (dead *atomic.Bool) {
	for {
		dead = new(atomic.Bool)
		if m.random.IntN(2) == 0 {
			files.SetHook(m.killAt(int32(30+m.random.IntN(120)), files, dead))
		}
		opts := m.opts
		opts.Storage, opts.Games = mortal{&m.storage, dead}, []framework.Game{m.game}
		if hook, dead := opts.OnNotice, dead; hook != nil {
			opts.OnNotice = func(ctx context.Context, n host.Notice) (framework.Message, error) {
				if dead.Load() {
					return framework.Message{}, disktest.ErrDead
				}
				return hook(ctx, n)
			}
		}
		log := new(logBuffer)
		opts.Logger = slog.New(slog.NewTextHandler(log, nil))
		h, err := host.NewOn(m.t.Context(), opts, files)
		synctest.Wait()
		files.SetHook(nil)
		if err != nil && !dead.Load() {
			m.t.Fatal(err)
		}
		if err != nil {
			files = files.Restart()
			continue
		}
		m.host = &rig{h, m.t, log, files, 0}
		if !dead.Load() {
			m.net.switchTo(m.host)
			return dead
		}
		m.killedRestoring++
		files = m.bury()
	}
}

// bury ends a host that has been killed, with the power or without, and returns
// what is on its disk.
func (m *machine) bury() *disktest.Disk {
	r := m.host
	if m.opts.Sync && m.random.IntN(2) == 0 {
		must(m.t, r.disk.CutPower(m.random))
	}
	r.kill()
	stats := r.Stats()
	m.resumes, m.restored = m.resumes+stats.Resumes, m.restored+stats.RoomsRestored
	if stats.RoomsSetAside > 0 && m.whileDown == nil {
		m.t.Fatal(r.log.String())
	}
	return r.disk.Restart()
}

// restart loses what is on the wires for a moment, and then closes the host, or
// kills it in the middle of something.
func (m *machine) restart(dead *atomic.Bool) *atomic.Bool {
	m.net.mu.Lock()
	for _, w := range m.net.wires {
		w.deaf.Store(true)
	}
	m.net.mu.Unlock()
	if m.random.IntN(4) == 0 {
		time.Sleep(time.Second)
		must(m.t, m.host.Close())
	} else {
		m.host.disk.SetHook(m.killAt(int32(1+m.random.IntN(40)), m.host.disk, dead))
		pass(time.Second)
	}
	dead.Store(true)
	m.net.switchTo(nil)
	files := m.bury()
	if time.Sleep(time.Second); m.whileDown != nil {
		m.whileDown()
	}
	return m.start(files)
}

// harm does something to one of the latest wires, or to the storage.
func (m *machine) harm(players int) {
	m.net.mu.Lock()
	w := m.net.wires[len(m.net.wires)-1-m.random.IntN(min(len(m.net.wires), players+2))]
	m.net.mu.Unlock()
	aWhile := time.Duration(1+m.random.IntN(8)) * time.Second
	switch m.random.IntN(8) {
	case 0:
		w.Close()
	case 1:
		w.deaf.Store(true)
	case 2:
		w.mute.Store(true)
	case 3:
		w.slow.Store(true)
		time.AfterFunc(20*time.Second, func() { w.slow.Store(false) })
	case 4:
		w.stalledUntil.Store(time.Now().Add(aWhile).UnixNano())
	case 5:
		m.storage.down.Store(true)
		time.AfterFunc(aWhile/2, func() { m.storage.down.Store(false) })
	default:
		sendJunk(m.host, m.random)
	}
}

func simulate(t *testing.T, seed uint64) {
	const players, duration = 8, 90 * time.Second
	game, dir := diaryGame(3), t.TempDir()
	if seed%2 == 1 {
		game.TickRate, game.LateJoin, game.MinPlayers = 8, true, 2
	}
	var started, ended sync.Map
	m := &machine{t: t, random: rand.New(rand.NewPCG(seed, players)), game: game, opts: host.Options{
		DataDir: dir, Sync: seed%4 >= 2, Limits: host.Limits{BotWait: 3 * time.Second, Grace: 4 * time.Second},
		OnStart: func(room host.RoomInfo) { started.Store(room.ID, true) },
		OnEnd:   func(room host.RoomInfo, _ framework.Result) { ended.Store(room.ID, room.Recording != "") },
	}}
	dead := m.start(new(disktest.Disk))
	defer func() { m.host.Close() }()
	end := time.Now().Add(duration)
	var playing sync.WaitGroup
	talkers := make([][]*talker, players)
	for i := range talkers {
		conn, err := client.Dial(t.Context(), m.net.dial, client.Options{})
		must(t, err)
		playing.Go(func() {
			defer conn.Close()
			talkers[i] = talk(t, conn, fmt.Sprint(i), rand.New(rand.NewPCG(seed, uint64(i))), end)
		})
	}
	for round := 1; time.Now().Before(end); round++ {
		time.Sleep(time.Duration(m.random.Int64N(int64(2 * time.Second))))
		if round%15 == 0 {
			dead = m.restart(dead)
		} else {
			m.harm(players)
		}
	}
	playing.Wait()
	pass(5 * time.Minute)
	equal(t, "what the host holds", m.host.Residue()+m.host.Stats().Connections, 0)
	equal(t, "goroutines", goroutines(), 0)
	equal(t, "files left", fmt.Sprint(files(t, dir, "running"), files(t, dir, "rooms"), files(t, dir, "failed")), "[] [] []")

	diaries := map[string]string{}
	for id := range started.Range {
		if recorded, ok := ended.Load(id); !ok {
			t.Errorf("room %s never ended", id)
		} else if recorded.(bool) {
			diaries[id.(string)] = replayDiary(t, game, dir, id.(string))
		}
	}
	accepted := 0
	for _, matches := range talkers {
		for _, p := range matches {
			accepted += checkCalls(t, p, diaries[p.room])
			checkSaves(t, p, diaries[p.room], &m.storage)
		}
	}
	t.Logf("%d rooms, %d restored, %d kills while restoring, %d resumes, %d accepted calls", len(diaries), m.restored, m.killedRestoring, m.resumes, accepted)
	if m.restored == 0 || m.resumes == 0 || accepted < 100 {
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

// checkSaves wants each save that the recording has stored once, and in order.
func checkSaves(t *testing.T, p *talker, diary string, storage *outage) {
	applied := slices.DeleteFunc(p.stores, func(text string) bool { return !strings.Contains(diary, text) })
	if got, want := storage.value(t, "<"+p.name), strings.Join(applied, ""); got != want {
		t.Errorf("room %s: the storage holds %s, want %s", p.room, got, want)
	}
}

func replayDiary(t *testing.T, game framework.Game, dir, id string) string {
	room := new(diary)
	game.NewRoom = func(framework.Env) (framework.Room, error) { return room, nil }
	verify(t, game, dir+"/recordings/"+id+".mgr")
	return string(room.text)
}
