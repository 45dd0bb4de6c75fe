package link

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/protocol"
)

func TestMain(m *testing.M) { proptest.Main(m) }

type note struct{ Text string }

// echo answers each call with its own message, and passes on all that it hears.
type echo chan string

func (e echo) Message(m *note, answer func(*note)) {
	e <- m.Text
	if m.Text != "no answer" {
		answer(m)
	}
}

func (e echo) Frame(number uint64, f protocol.Frame) { e <- fmt.Sprint(number, " ", string(f.Payload)) }

func (echo) Flush() {}

func run(conn net.Conn, silence time.Duration) (_ *Link[note], heard echo, ended chan error) {
	l, heard, ended := New[note](conn, 1, silence), make(echo, 1000), make(chan error, 1)
	go func() { ended <- l.Run(heard) }()
	return l, heard, ended
}

func TestAllArrivesWholeAndInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		near, far := net.Pipe()
		l, _, _ := run(near, 0)
		defer l.Close(ErrClosed)
		_, heard, _ := run(far, 0)
		var want []string
		for _, data := range rapid.SliceOf(rapid.SliceOf(rapid.Byte())).Draw(t, "entries") {
			text := string(data)
			switch number := rapid.Uint64().Draw(t, "number"); number {
			case 0:
				l.Send(&note{text})
			case 1:
				if answer, err := l.StartCall(&note{text})(t.Context()); err != nil || answer.Text != text {
					t.Fatal(answer, err)
				}
			default:
				l.SendFrame(number, func(dst []byte) []byte { return protocol.AppendFrame(dst, protocol.Frame{Payload: data}) })
				text = fmt.Sprint(number, " ", text)
			}
			want = append(want, text)
		}
		for _, text := range want {
			if got := <-heard; got != text {
				t.Fatalf("got %q, want %q", got, text)
			}
		}
	})
}

func TestACallerLearnsWhetherItsCallMayHaveArrived(t *testing.T) {
	near, far := net.Pipe()
	l, _, _ := run(near, 0)
	other, heard, _ := run(far, 0)
	await := l.StartCall(&note{"no answer"})
	<-heard
	other.Close(ErrClosed)
	_, sent := await(t.Context())
	if _, unsent := l.StartCall(new(note))(t.Context()); !errors.Is(sent, ErrInterrupted) || !errors.Is(unsent, ErrClosed) {
		t.Error(sent, unsent)
	}
}

func TestAnIdleLinkLastsAndASilentOneEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		idle, _, _ := run(near, time.Second)
		defer idle.Close(ErrClosed)
		run(far, time.Second)
		near, _ = net.Pipe()
		silent, _, ended := run(near, time.Second)
		if time.Sleep(time.Second / 2); silent.Responsive() || len(ended) > 0 {
			t.Error("half way, it should be open and avoided")
		}
		if time.Sleep(time.Minute); !idle.Responsive() || !errors.Is(<-ended, os.ErrDeadlineExceeded) {
			t.Error("the wrong one has ended")
		}
	})
}

func TestALinkThatIsFarBehindIsClosed(t *testing.T) {
	near, _ := net.Pipe()
	l := New[note](near, 1, 0)
	l.out = make([]byte, maxQueuedBytes, maxQueuedBytes+100)
	if l.Send(new(note)) || !errors.Is(l.cause, errBehind) {
		t.Error(l.cause)
	}
}

func TestEachEndChecksTheOthersKey(t *testing.T) {
	var ids [3]*Identity
	for i := range ids {
		ids[i], _ = NewIdentity()
	}
	server, member, stranger := ids[0], ids[1], ids[2]
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		for raw, err := listener.Accept(); err == nil; raw, err = listener.Accept() {
			if conn, err := server.Accept(t.Context(), raw, func(_ context.Context, key ed25519.PublicKey) bool { return key.Equal(member.Key) }); err == nil {
				conn.Close()
			}
		}
	}()
	for _, c := range []struct {
		dialer, expected *Identity
		linked           bool
	}{{member, server, true}, {stranger, server, false}, {member, stranger, false}} {
		conn, err := c.dialer.Dial(t.Context(), listener.Addr().String(), c.expected.Key)
		if err == nil {
			conn.Close()
		}
		if (err == nil) != c.linked {
			t.Errorf("want linked %t: %v", c.linked, err)
		}
	}
}

// recorded is a connection that has only some bytes to read.
type recorded struct {
	net.Conn
	data *bytes.Reader
}

func (r recorded) Read(p []byte) (int, error) { return r.data.Read(p) }

type deaf struct{}

func (deaf) Message(*note, func(*note))   {}
func (deaf) Frame(uint64, protocol.Frame) {}
func (deaf) Flush()                       {}

func FuzzRead(f *testing.F) {
	l := New[note](nil, 1, 0)
	l.StartCall(&note{"hello"})
	l.SendFrame(7, func(dst []byte) []byte { return protocol.AppendControl(dst, protocol.Begin{}) })
	binary.LittleEndian.PutUint32(l.out, uint32(len(l.out)-lengthSize))
	f.Add(l.out)
	f.Fuzz(func(t *testing.T, data []byte) {
		if New[note](recorded{data: bytes.NewReader(data)}, 1, 0).read(deaf{}) == nil {
			t.Error("it has ended without a cause")
		}
	})
}
