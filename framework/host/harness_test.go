package host_test

import (
	"bytes"
	"cmp"
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/host/internal/disk/disktest"
	"github.com/minigame/minigame/framework/replay"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/protocol"
)

// patience is how long, on the fake clock, a test waits for a frame.
const patience = 10 * time.Minute

func bubble(t *testing.T, test func(t *testing.T)) { t.Helper(); synctest.Test(t, test) }

// pass lets time go by, and everything that it sets off settle.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

type rig struct {
	*host.Host
	t        *testing.T
	log      *logBuffer
	disk     *disktest.Disk
	patience time.Duration // of its peers, if not the usual
}

// serve starts a host, of a diary with two seats unless it is given games.
func serve(t *testing.T, opts host.Options, games ...framework.Game) *rig {
	t.Helper()
	return serveOn(t, new(disktest.Disk), opts, games...)
}

func serveOn(t *testing.T, files *disktest.Disk, opts host.Options, games ...framework.Game) *rig {
	t.Helper()
	if opts.Games = games; games == nil && opts.Load == nil {
		opts.Games = []framework.Game{diaryGame(2)}
	}
	log := new(logBuffer)
	opts.Logger = slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	h, err := host.NewOn(t.Context(), opts, files)
	must(t, err)
	t.Cleanup(func() {
		if must(t, h.Close()); t.Failed() {
			text := log.String()
			t.Log(text[max(len(text)-8000, 0):])
		}
	})
	return &rig{h, t, log, files, 0}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from %q", part, text)
		}
	}
}

func (r *rig) dial() transport.Conn {
	near, far := transport.Pipe()
	r.ServeConn(far)
	return near
}

// peer is a client that sends exactly what a test tells it to, and heartbeats.
type peer struct {
	t      *testing.T
	conn   transport.Conn
	frames chan protocol.Frame // closed with the connection
	quiet  func()              // stops the heartbeats
	deaf   chan struct{}       // close it to stop reading
	turn   chan struct{}       // to write
	seq    uint32
	wait   time.Duration // for a frame
	protocol.Entered
}

const keepAlive = -1 // the time in the harness's own heartbeats

func newPeer(t *testing.T, conn transport.Conn) *peer {
	beating, quiet := context.WithCancel(t.Context())
	p := &peer{t: t, conn: conn, frames: make(chan protocol.Frame, 1<<13), quiet: quiet, deaf: make(chan struct{}), turn: make(chan struct{}, 1), wait: patience}
	t.Cleanup(p.drop)
	ended := t.Context().Done()
	go func() {
		defer close(p.frames)
		for {
			select {
			case <-p.deaf:
				<-ended
			default:
			}
			f, err := conn.ReadFrame(1 << 24)
			if err != nil {
				return
			}
			if m, _ := protocol.DecodeControl(f); f.Opcode != protocol.OpHeartbeat || m != (protocol.Heartbeat{ClientTimeMs: keepAlive}) {
				f.Payload = bytes.Clone(f.Payload)
				p.frames <- f
			}
		}
	}()
	go func() {
		for {
			select {
			case <-time.After(7 * time.Second):
				p.send(protocol.Heartbeat{ClientTimeMs: keepAlive})
			case <-beating.Done():
				return
			}
		}
	}()
	return p
}

func (r *rig) connect() *peer {
	p := newPeer(r.t, r.dial())
	p.wait = cmp.Or(r.patience, patience)
	return p
}

func (r *rig) greet(name string) *peer {
	r.t.Helper()
	p := r.connect()
	p.send(protocol.Hello{Version: 1, Name: name})
	next[protocol.Welcome](p)
	return p
}

// userByName is an Authenticate that believes everyone.
func userByName(_ context.Context, login *host.Login) error {
	login.User = login.Name
	return nil
}

var anyDiary = protocol.Join{GameID: "diary", Version: 1}

// pair returns players 1 and 2 of a new match, who have had their first views.
func (r *rig) pair() (a, b *peer) {
	r.t.Helper()
	return r.pairFor(anyDiary)
}

func (r *rig) pairFor(join protocol.Join) (a, b *peer) {
	r.t.Helper()
	return pairAcross(r, r, join)
}

// pairAcross starts a match with a player on each of two hosts.
func pairAcross(first, second *rig, join protocol.Join) (a, b *peer) {
	first.t.Helper()
	a, b = first.greet("ann"), second.greet("bob")
	a.send(join)
	next[protocol.Waiting](a)
	b.send(join)
	a.enter()
	b.enter()
	return a, b
}

// resume takes old's seat on a new connection, and returns its first view.
func (r *rig) resume(old *peer) (*peer, string) {
	r.t.Helper()
	p := r.greet("again")
	p.send(protocol.Resume{Token: old.Token})
	p.Entered = next[protocol.Entered](p)
	p.seq = p.LastSeq
	return p, string(next[protocol.View](p).State)
}

func (p *peer) write(frames []byte) {
	p.turn <- struct{}{}
	_ = p.conn.WriteFrames(frames) // a test learns of a closed connection by reading
	<-p.turn
}

func (p *peer) send(m protocol.Control) { p.write(protocol.AppendControl(nil, m)) }

func (p *peer) drop() {
	p.quiet()
	p.conn.Close()
}

func (p *peer) enter() string {
	p.t.Helper()
	p.Entered, p.seq = await[protocol.Entered](p), 0
	return string(await[protocol.View](p).State)
}

func (p *peer) command(call bool, opcode uint16, payload string) {
	p.seq++
	p.send(protocol.Command{Seq: p.seq, Call: call, GameOpcode: opcode, Payload: []byte(payload)})
}

func (p *peer) call(opcode uint16, payload string) protocol.Answer {
	p.t.Helper()
	p.command(true, opcode, payload)
	answer := await[protocol.Answer](p)
	equal(p.t, "the answer's number", answer.Seq, p.seq)
	return answer
}

// diary makes a call that writes nothing, and returns the view that follows.
func (p *peer) diary() string {
	p.t.Helper()
	p.call(opStall, "0s")
	return string(await[protocol.View](p).State)
}

func (p *peer) frame() protocol.Frame {
	p.t.Helper()
	select {
	case f, open := <-p.frames:
		if !open {
			p.t.Fatal("the connection was closed")
		}
		return f
	case <-time.After(p.wait):
		p.t.Fatal("no frame came")
		return protocol.Frame{}
	}
}

// next returns the next frame, which must be an M.
func next[M protocol.Control](p *peer) M {
	p.t.Helper()
	f := p.frame()
	decoded, _ := protocol.DecodeControl(f)
	m, ok := decoded.(M)
	if !ok {
		p.t.Fatalf("got %v, want a %T", f, m)
	}
	return m
}

// await skips to the next M, but not past an Error.
func await[M protocol.Control](p *peer) M {
	p.t.Helper()
	for {
		f := p.frame()
		decoded, _ := protocol.DecodeControl(f)
		m, ok := decoded.(M)
		if ok {
			return m
		}
		if _, failed := decoded.(protocol.Error); failed {
			p.t.Fatalf("got %v, want a %T", f, m)
		}
	}
}

func (p *peer) refused(code int32) string {
	p.t.Helper()
	m := await[protocol.Error](p)
	equal(p.t, "the code of "+m.Message, m.Code, code)
	return m.Message
}

// rest returns the frames that have come, and whether the connection is open.
func (p *peer) rest() (frames []protocol.Frame, open bool) {
	synctest.Wait()
	for {
		select {
		case f, open := <-p.frames:
			if !open {
				return frames, false
			}
			frames = append(frames, f)
		default:
			return frames, true
		}
	}
}

func (p *peer) open() bool {
	_, open := p.rest()
	return open
}

func (p *peer) hearsNothing() {
	p.t.Helper()
	if frames, open := p.rest(); len(frames) > 0 || !open {
		p.t.Fatalf("got %v, and open is %t", frames, open)
	}
}

func files(t *testing.T, dir, folder string) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, folder, "*"))
	must(t, err)
	return paths
}

func verify(t *testing.T, game framework.Game, path string) framework.Result {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	summary, err := replay.Verify(game, bytes.NewReader(data))
	must(t, err)
	return *summary.Result
}

// goroutines counts those that run the host's own code.
func goroutines() int {
	synctest.Wait()
	stacks := make([]byte, 1<<20)
	n := 0
	for stack := range strings.SplitSeq(string(stacks[:runtime.Stack(stacks, true)]), "\n\n") {
		if strings.Contains(stack, "framework/host.") || strings.Contains(stack, "framework/host/internal/") {
			n++
		}
	}
	return n
}
