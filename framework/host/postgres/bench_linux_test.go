package postgres_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/host/postgres"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/framework/transport/ws"
	"github.com/minigame/minigame/internal/pgtest"
	"github.com/minigame/minigame/protocol"
)

const (
	tickRate  = 20
	viewBytes = 100
	// warmUp is long enough for batches to be turned into chunks.
	warmUp = 6 * time.Second
)

// counter is a game that costs next to nothing, and whose view changes with each tick.
type counter struct{ steps uint64 }

func (*counter) Start(*framework.Context, framework.Config) error { return nil }

func (c *counter) Handle(*framework.Context, framework.Input[framework.Message]) error {
	c.steps++
	return nil
}

func (c *counter) AppendView(dst []byte, _ framework.Viewer) []byte {
	return append(c.AppendState(dst), make([]byte, viewBytes-8)...)
}

func (c *counter) AppendState(dst []byte) []byte {
	return binary.LittleEndian.AppendUint64(dst, c.steps)
}

func (c *counter) Restore(_ framework.Config, data []byte) error {
	c.steps = binary.LittleEndian.Uint64(data)
	return nil
}

// BenchmarkRooms runs rooms of 20 Hz with one client each, which makes a call every second or
// so. One iteration is a second. The CPU of this process includes the clients'.
func BenchmarkRooms(b *testing.B) {
	for _, size := range []struct {
		name    string
		rooms   int
		sockets bool
	}{{"500 on WebSocket", 500, true}, {"5000 on pipes", 5000, false}} {
		for _, place := range []string{"folder", "folder with sync", "database", "database and gateway"} {
			if place == "folder with sync" && !size.sockets {
				continue // it falls seconds behind
			}
			b.Run(size.name+"/"+place, func(b *testing.B) {
				runner, front, db := startHosts(b, place)
				server := httptest.NewServer(front)
				defer server.Close()
				var c clients
				defer c.running.Wait()
				defer c.stop.Store(true)
				for range size.rooms {
					conn, far := transport.Pipe()
					if size.sockets {
						conn = must(ws.Dialer(server.URL, ws.DialOptions{})(b.Context()))
					} else {
						front.ServeConn(far)
					}
					c.running.Go(func() { c.play(b, conn) })
				}
				awaitRooms(b, runner, size.rooms)
				c.measure(b, runner, db)
			})
		}
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// BenchmarkHandOver gives the longest that any client waits for a view while all rooms move.
func BenchmarkHandOver(b *testing.B) {
	const rooms = 2000
	for _, how := range []string{"Drain", "Close"} {
		b.Run(how, func(b *testing.B) {
			runner, front, db := startHosts(b, "database and gateway")
			var c clients
			defer c.running.Wait()
			defer c.stop.Store(true)
			for range rooms {
				conn, far := transport.Pipe()
				front.ServeConn(far)
				c.running.Go(func() { c.play(b, conn) })
			}
			awaitRooms(b, runner, rooms)
			c.longestGap.Store(0)
			for b.Loop() {
				heir := startHost(b, host.Options{Cluster: postgres.Cluster(postgres.Options{URL: db.URL()})})
				if how == "Drain" {
					runner.Drain(0)
				} else {
					must(0, runner.Close())
				}
				awaitRooms(b, heir, rooms)
				runner = heir
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(time.Duration(c.longestGap.Load()).Seconds()*1e3, "longest-ms")
		})
	}
}

func awaitRooms(b *testing.B, runner *host.Host, rooms int) {
	for runner.Stats().Rooms < rooms && !b.Failed() {
		time.Sleep(100 * time.Millisecond)
	}
	time.Sleep(warmUp)
}

func startHost(b *testing.B, opts host.Options) *host.Host {
	opts.Games = []framework.Game{{
		ID: "counter", Version: 1, MinPlayers: 1, MaxPlayers: 1, TickRate: tickRate,
		NewRoom: func(framework.Env) (framework.Room, error) { return new(counter), nil },
	}}
	opts.Limits.Silence = time.Hour // the clients send no heartbeats
	h := must(host.New(b.Context(), opts))
	b.Cleanup(func() { must(0, h.Close()) })
	return h
}

func startHosts(b *testing.B, place string) (runner, front *host.Host, db *pgtest.Server) {
	if strings.HasPrefix(place, "folder") {
		runner = startHost(b, host.Options{DataDir: b.TempDir(), Sync: place != "folder"})
		return runner, runner, nil
	}
	db = pgtest.Start(b)
	runner = startHost(b, host.Options{Cluster: postgres.Cluster(postgres.Options{URL: db.URL()})})
	if place == "database" {
		return runner, runner, db
	}
	return runner, startHost(b, host.Options{Cluster: postgres.Cluster(postgres.Options{URL: db.URL(), Gateway: true})}), db
}

type clients struct {
	running    sync.WaitGroup
	stop       atomic.Bool
	longestGap atomic.Int64 // between two views of one client

	mu        sync.Mutex
	latencies []time.Duration
}

// play calls from a timer of its own, so that its calls fall anywhere between ticks.
func (c *clients) play(b *testing.B, conn transport.Conn) {
	defer conn.Close()
	send := func(m protocol.Control) { _ = conn.WriteFrames(protocol.AppendControl(nil, m)) } // reading fails too
	send(protocol.Hello{Version: 1})
	send(protocol.Join{GameID: "counter", Version: 1})
	var sentAt atomic.Pointer[time.Time]
	callSoon := func(seq uint32) {
		time.AfterFunc(rand.N(2*time.Second), func() {
			sentAt.Store(new(time.Now()))
			send(protocol.Command{Seq: seq, Call: true, Payload: make([]byte, 8)})
		})
	}
	var lastView time.Time
	for seq := uint32(1); !c.stop.Load(); {
		switch f, err := conn.ReadFrame(1 << 16); {
		case err != nil || f.Opcode == protocol.OpError:
			b.Error(f, err)
			return
		case f.Opcode == protocol.OpView:
			c.noteGap(&lastView)
		case f.Opcode == protocol.OpEntered:
			callSoon(seq)
		case f.Opcode == protocol.OpAnswer:
			c.mu.Lock()
			c.latencies = append(c.latencies, time.Since(*sentAt.Load()))
			c.mu.Unlock()
			seq++
			callSoon(seq)
		}
	}
}

func (c *clients) noteGap(last *time.Time) {
	now := time.Now()
	if gap := int64(now.Sub(*last)); !last.IsZero() && gap > c.longestGap.Load() {
		c.mu.Lock()
		c.longestGap.Store(max(gap, c.longestGap.Load()))
		c.mu.Unlock()
	}
	*last = now
}

func (c *clients) takeLatencies() []time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	taken := c.latencies
	c.latencies = nil
	return taken
}

func (c *clients) measure(b *testing.B, runner *host.Host, db *pgtest.Server) {
	c.takeLatencies()
	ticks, own, database := runner.Stats().Ticks, ownCPU(), databaseCPU(db)
	for b.Loop() {
		time.Sleep(time.Second)
	}
	latencies := c.takeLatencies()
	steps := float64(runner.Stats().Ticks-ticks) + float64(len(latencies))
	own, database = ownCPU()-own, databaseCPU(db)-database
	if slices.Sort(latencies); len(latencies) == 0 {
		b.Fatal("no call was answered")
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(steps/b.Elapsed().Seconds(), "steps/s")
	b.ReportMetric(own.Seconds()*1e6/steps, "µs/step")
	b.ReportMetric(database.Seconds()*1e6/steps, "db-µs/step")
	b.ReportMetric(latencies[len(latencies)/2].Seconds()*1e3, "p50-ms")
	b.ReportMetric(latencies[len(latencies)*99/100].Seconds()*1e3, "p99-ms")
}

func ownCPU() time.Duration {
	var usage syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// databaseCPU adds up the server's processes, with those that have ended.
func databaseCPU(db *pgtest.Server) (total time.Duration) {
	const parent, firstTime, lastTime, clockTick = 1, 11, 14, 10 * time.Millisecond // fields after the name
	if db == nil {
		return 0
	}
	pid := fmt.Sprint(db.PID())
	for _, path := range must(filepath.Glob("/proc/[0-9]*/stat")) {
		stat, _ := os.ReadFile(path) // the process may have ended
		fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		if len(fields) > lastTime && (fields[parent] == pid || path == "/proc/"+pid+"/stat") {
			for _, field := range fields[firstTime : lastTime+1] {
				total += time.Duration(must(strconv.Atoi(field))) * clockTick
			}
		}
	}
	return total
}
