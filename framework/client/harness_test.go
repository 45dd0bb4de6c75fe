package client_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/protocol"
)

func must(t *testing.T, err error) {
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

func is(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

func refused(t *testing.T, err error, code int32) {
	t.Helper()
	if r, ok := errors.AsType[*framework.Refusal](err); !ok || r.Code != code {
		t.Fatalf("got %v, want a refusal with code %d", err, code)
	}
}

// stage is a host that a test plays by hand. By itself it only answers Hello and
// heartbeats.
type stage struct {
	t         *testing.T
	conn      *client.Conn
	links     chan *line
	dials     atomic.Int32
	down      atomic.Bool
	refuse    atomic.Int32 // the code with which Hello is answered
	tellsRate atomic.Bool
	*line
}

type line struct {
	far    transport.Conn
	out    chan []byte
	frames chan protocol.Frame
	silent atomic.Bool
}

const latency = 30 * time.Millisecond

func dial(t *testing.T, opts client.Options) *stage {
	s := &stage{t: t, links: make(chan *line, 1000)}
	var err error
	s.conn, err = client.Dial(t.Context(), s.dial, opts)
	must(t, err)
	t.Cleanup(func() { s.conn.Close(); time.Sleep(latency) })
	s.line = <-s.links
	return s
}

func (s *stage) dial(context.Context) (transport.Conn, error) {
	if s.dials.Add(1); s.down.Load() {
		return nil, errors.New("the host is down")
	}
	near, far := transport.Pipe()
	l := &line{far: far, out: make(chan []byte, 1000), frames: make(chan protocol.Frame, 2000)}
	done := make(chan struct{})
	go func() {
		for {
			select {
			case frames := <-l.out:
				_ = far.WriteFrames(frames) // the test sees what the client made of it
			case <-done:
				return
			}
		}
	}()
	go func() {
		defer close(done)
		for f, err := far.ReadFrame(1 << 20); err == nil; f, err = far.ReadFrame(1 << 20) {
			switch code := s.refuse.Load(); {
			case f.Opcode == protocol.OpHello && code != 0:
				l.send(protocol.Error{Code: code})
			case f.Opcode == protocol.OpHello:
				welcome := protocol.Welcome{Version: 1, SilenceMs: 30_000, MaxPayload: 100}
				if s.tellsRate.Load() {
					welcome.FrameRate, welcome.FrameBurst = 120, 240
				}
				l.send(welcome)
				s.links <- l
			case f.Opcode != protocol.OpHeartbeat:
				f.Payload = bytes.Clone(f.Payload)
				l.frames <- f
			case !l.silent.Load():
				echo := protocol.AppendFrame(nil, f)
				time.AfterFunc(latency, func() { l.out <- echo })
			}
		}
	}()
	return near, nil
}

func (l *line) send(messages ...protocol.Control) {
	for _, m := range messages {
		l.out <- protocol.AppendControl(nil, m)
	}
}

// heard returns what the client has sent since the last call.
func (l *line) heard() string {
	synctest.Wait()
	var all []string
	for len(l.frames) > 0 {
		f := <-l.frames
		switch m, _ := protocol.DecodeControl(f); m := m.(type) {
		case protocol.Command:
			all = append(all, fmt.Sprintf("%d:%s", m.Seq, m.Payload))
		case protocol.Resume:
			all = append(all, "resume "+m.Token)
		case protocol.Join:
			all = append(all, fmt.Sprintf("join %d %s", m.Mode, m.Code))
		default:
			all = append(all, f.String())
		}
	}
	return strings.Join(all, ", ")
}

// cut drops the connection, and waits for the next.
func (s *stage) cut() {
	s.far.Close()
	s.line = <-s.links
}

var entered = protocol.Entered{RoomID: "R", GameID: "g", Version: 1, Self: 1, Token: "T", Players: []protocol.Player{{ID: 1}}}

// spy is a game that writes down its callbacks.
type spy struct {
	ctx   *framework.ClientContext
	calls []string
}

func (p *spy) OnEnter(ctx *framework.ClientContext) { p.ctx, p.calls = ctx, append(p.calls, "enter") }

func (p *spy) OnMessage(d framework.Delivery) {
	text := fmt.Sprintf("%v %d", d.Kind, d.Seq)
	if d.Refusal != nil {
		text += fmt.Sprint(" code ", d.Refusal.Code)
	}
	if p.calls = append(p.calls, text); string(d.Payload) == "panic" {
		panic("bad frame of mind")
	}
}

func (p *spy) OnUpdate(dt time.Duration) {
	if dt > 0 {
		p.calls = append(p.calls, "update "+dt.String())
	}
}

func (p *spy) OnExit(r framework.Result) { p.calls = append(p.calls, "exit "+r.Reason.String()) }

func (p *spy) new(framework.Game, framework.Env) (framework.Client, error) { return p, nil }

func (p *spy) saw() string {
	calls := strings.Join(p.calls, ", ")
	p.calls = nil
	return calls
}

func (p *spy) call(text string) { _, _ = p.ctx.Call(framework.Message{Payload: []byte(text)}) }

func (p *spy) send(text string) { _, _ = p.ctx.Send(framework.Message{Payload: []byte(text)}) }

// enter joins a match, and pumps it once.
func (s *stage) enter(e protocol.Entered) (*client.Match, *spy) {
	s.t.Helper()
	p := new(spy)
	go func(l *line) { <-l.frames; l.send(e, protocol.View{}) }(s.line)
	match, err := s.conn.Join(s.t.Context(), client.Request{NewClient: p.new})
	must(s.t, err)
	must(s.t, pump(match))
	equal(s.t, "callbacks", p.saw(), "enter, view 0")
	return match, p
}

func pump(m *client.Match) error {
	synctest.Wait()
	return m.Pump(0)
}
