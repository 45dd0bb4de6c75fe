package clienttest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/minigame/minigame/protocol"
)

// script is a host that a test plays by hand, to send what no real one would.
type script struct {
	t     testing.TB
	url   string
	links chan *websocket.Conn
	link  *websocket.Conn
	rate  uint32 // the frames a second, and at once, that Welcome allows
}

func newScript(t testing.TB) *script {
	s := &script{t: t, links: make(chan *websocket.Conn, 16)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if link, err := websocket.Accept(w, r, nil); err == nil {
			s.links <- link
		}
	}))
	t.Cleanup(func() { s.hangUp(); server.Close() })
	s.url = "ws" + strings.TrimPrefix(server.URL, "http")
	return s
}

func frames(messages ...protocol.Control) (data []byte) {
	for _, m := range messages {
		data = protocol.AppendControl(data, m)
	}
	return data
}

func event(payload ...byte) []byte {
	return protocol.AppendFrame(nil, protocol.Frame{Channel: protocol.ChannelGame, Opcode: 300, Payload: payload})
}

func (s *script) send(message []byte) {
	_ = s.link.Write(context.Background(), websocket.MessageBinary, message) // the client may have hung up
}

func (s *script) hangUp() {
	if s.link != nil {
		_ = s.link.CloseNow() // it may be closed already
	}
}

// expect skips heartbeats, and wants an opcode.
func (s *script) expect(opcode uint16) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for {
		_, data, err := s.link.Read(ctx)
		must(s.t, err)
		f, _, err := protocol.DecodeFrame(data)
		if must(s.t, err); f.Opcode != protocol.OpHeartbeat {
			equal(s.t, "the client's opcode", f.Opcode, opcode)
			return
		}
	}
}

// welcome takes the client's next connection.
func (s *script) welcome() {
	s.t.Helper()
	select {
	case link := <-s.links:
		s.hangUp()
		s.link = link
	case <-time.After(patience):
		s.t.Fatal("the client does not dial")
	}
	s.expect(protocol.OpHello)
	s.send(frames(protocol.Welcome{Version: 1, MaxPayload: 1 << 16, FrameRate: s.rate, FrameBurst: s.rate}))
}

var entry = frames(protocol.Entered{RoomID: "R", Self: 1, Token: "T", Players: []protocol.Player{{ID: 1}}}, protocol.View{})

func (s *script) seat(p *player, l login) {
	s.t.Helper()
	p.dial(s.url, l)
	s.welcome()
	p.want("online")
	p.join(request{})
	s.expect(protocol.OpJoin)
	s.send(entry)
	p.enters()
}

// badMessage is a message that is wrong, with the reports that it must give.
type badMessage struct {
	message []byte
	reports string
}

var damaged = []badMessage{
	{nil, ""},
	{[]byte{1}, ""},
	{[]byte{1, 1, 0}, ""},
	{[]byte{1, 1, 0, 0x80}, ""},
	{[]byte{1, 1, 0, 2, 9}, ""},
	{[]byte{1, 1, 0, 0xff, 0xff, 0xff, 0xff, 0x0f}, ""},
	{[]byte{1, 1, 0, 0x80, 0x80, 0x80, 0x80, 0x10}, ""},
	{[]byte{1, 1, 0, 0x80, 0x80, 0x80, 0x80, 0x80, 0}, ""},
	{[]byte{1, 1, 0, 0x81, 0x80, 0x80, 0x80, 0, 9}, "event 1 09;"},                                   // a padded length is valid
	{append(event(1), 1, 1), "event 300 01;"},                                                        // a cut frame after a whole one
	{slices.Concat([]byte{0, byte(protocol.OpView), 0, 1, 0x80}, event(2)), "event 300 02;"},         // a cut View in a whole frame
	{slices.Concat([]byte{0, byte(protocol.OpResult), 0, 2, 0, 0x7f}, event(3)), "event 300 03;"},    // a count that nothing backs
	{slices.Concat([]byte{0, 0xe7, 3, 0}, []byte{9, 1, 0, 0}, event(4)), "event 300 04;"},            // an unknown opcode, and channel
	{[]byte{0, byte(protocol.OpView), 0, 7, 0, 0, 5, 1, 0xab, 0xcd, 0xef}, "view ab 5;"},             // fields from a later version
	{frames(protocol.Answer{Seq: 77}, protocol.Leave{}, protocol.Welcome{}, protocol.Waiting{}), ""}, // whole, but out of place
	{frames(protocol.GameInput{GameOpcode: 1}, protocol.Snapshot{}, protocol.RoomEnd{}, protocol.Declined{}), ""},
	{frames(protocol.Heartbeat{ClientTimeMs: -1 << 63}, protocol.View{Tick: -1 << 63, Time: 1<<63 - 1, Seq: 1<<32 - 1}), "view  4294967295;"},
	{frames(protocol.Error{Code: protocol.CodeMalformed}, protocol.Roster{Players: []protocol.Player{{ID: -1, Name: "\xff"}}}), "roster -1,;"},
}

func damagedFrames(t *testing.T, on platform) {
	s, p := newScript(t), newPlayer(t, on)
	s.seat(p, login{})
	must(t, s.link.Write(t.Context(), websocket.MessageText, []byte("\x01\x01\x00\x00")))
	for _, c := range damaged {
		s.send(c.message)
		s.send(event())
		var got string
		for report := p.receive(p.reports); words(report) != "event 300"; report = p.receive(p.reports) {
			got += words(report) + ";"
		}
		equal(t, "the reports", got, c.reports)
	}
	equal(t, "the status", p.status(), "true 0")
}

// FuzzClientsAgree gives every client one message during a match. They must report the same.
func FuzzClientsAgree(f *testing.F) {
	for _, c := range damaged[8:13] {
		f.Add(c.message)
	}
	f.Add(frames(protocol.Dismissed{Reason: 3, Code: 5}, protocol.Result{Reason: 9, Standings: []protocol.Standing{{Player: 2, Outcome: 1, Score: -1}}}))
	f.Add(frames(protocol.Entered{Self: 1, LastSeq: 3}, protocol.Answer{Seq: 3, Refused: true}, protocol.Answer{Seq: 4, Refused: true, Code: 1}))
	f.Add(frames(protocol.View{State: []byte("0123456789")}, protocol.Delta{Seqs: -1, State: []byte{0, 10<<2 | 3, 1, 'a', 2, 'b'}}, protocol.StandIns{Returned: 1}))
	f.Add(frames(protocol.Error{Code: protocol.CodeReplaced}))
	f.Add(frames(protocol.Error{Code: protocol.CodeTooFast}))
	var players []*player
	var names []string
	for _, on := range platforms {
		if slices.Contains([]string{"Go", "Node", "Dotnet"}, on.name) {
			players, names = append(players, newPlayer(f, on)), append(names, on.name)
		}
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		var first string
		for i, p := range players {
			p.t = t
			s := newScript(t)
			s.seat(p, login{reconnect: -1})
			s.send(message)
			s.send(frames(protocol.Result{}))
			var got string
			for kind := ""; kind != "result" && kind != "error"; {
				report := p.receive(p.reports)
				kind, got = report[0], got+words(report)+";"
			}
			s.hangUp()
			p.do("close")
			if i == 0 {
				first = got
			}
			equal(t, "the reports on "+names[i], got, first)
		}
	})
}

func idleOnAFullHost(t *testing.T, on platform) {
	s, p := newScript(t), newPlayer(t, on)
	p.dial(s.url, login{})
	s.welcome()
	p.want("online")
	s.send(frames(protocol.Error{Code: protocol.CodeBusy}))
	_ = s.link.Close(websocket.StatusNormalClosure, "") // not every client answers that
	p.awaitStatus("false")
	time.Sleep(300 * time.Millisecond) // three times its first pause
	equal(t, "dials while it is idle", len(s.links), 0)
	p.join(request{})
	s.welcome()
	s.expect(protocol.OpJoin)
}

func hostThatIsRestoring(t *testing.T, on platform) {
	s, p := newScript(t), newPlayer(t, on)
	s.seat(p, login{})
	s.hangUp()
	for _, code := range []int32{protocol.CodeUnavailable, protocol.CodeBusy, protocol.CodeNoSeat} {
		s.welcome()
		s.expect(protocol.OpResume)
		s.send(frames(protocol.Error{Code: code}))
	}
	p.want("error -110")
}

// The host seats her before it hears that she has cancelled.
func cancelledRequest(t *testing.T, on platform) {
	s, p := newScript(t), newPlayer(t, on)
	p.dial(s.url, login{})
	s.welcome()
	p.want("online")
	p.join(request{})
	s.expect(protocol.OpJoin)
	p.do("leave")
	p.want("error left")
	p.join(request{})
	s.expect(protocol.OpLeave)
	s.expect(protocol.OpJoin)
	s.send(frames(protocol.Entered{RoomID: "cancelled"}, protocol.View{State: []byte("old")}, protocol.Error{Code: protocol.CodeNoRoom}, protocol.Leave{}))
	s.send(entry)
	equal(t, "her view and room", p.enters()+p.room, "R")
}

// The match has ended while she was away, and she may send nothing before she hears so.
func answersOvertakeCalls(t *testing.T, on platform) {
	s, p := newScript(t), newPlayer(t, on)
	s.seat(p, login{})
	p.command("call", opWin, "")
	s.expect(protocol.OpCommand)
	s.hangUp()
	s.rate = 1
	s.welcome()
	s.expect(protocol.OpResume)
	s.send(slices.Concat(entry, frames(protocol.Answer{Seq: 1}, protocol.Result{})))
	p.want("answer 1 ok")
}

// Once it has been hung up on, the client paces itself, and drops sends that have waited too long.
func hostThatDoesNotTellItsLimit(t *testing.T, on platform) {
	s, p := newScript(t), newPlayer(t, on)
	s.seat(p, login{})
	s.send(frames(protocol.Error{Code: protocol.CodeTooFast}))
	s.welcome()
	s.expect(protocol.OpResume)
	s.send(entry)
	p.view()
	eventually(t, "a send is refused", func() bool {
		for range 50 {
			p.command("send", opWrite, "")
		}
		p.status()
		s.send(frames(protocol.Heartbeat{})) // or on a slow machine she would take the link for lost
		time.Sleep(50 * time.Millisecond)
		return len(p.reports) > 0
	})
	equal(t, "the code", p.await("answer")[1], "-102")
}

func whatIsHeldBack(t *testing.T, on platform) {
	s, p := newScript(t), newPlayer(t, on)
	s.rate = 1
	s.seat(p, login{})
	p.command("send", opWrite, "it waits for the pace, and is out of date on the next link")
	p.status()
	s.hangUp()
	s.rate = 0
	s.welcome()
	s.expect(protocol.OpResume)
	s.send(entry)
	p.view()
	p.do("leave")
	s.expect(protocol.OpLeave)
	p.await("result")

	p.do("close")
	s.seat(p, login{})
	const window = 64 // which is below the answers that a host keeps
	for range window + 2 {
		p.command("call", opWrite, "")
	}
	p.status()
	s.send(frames(protocol.Answer{Seq: 1}))
	for range window + 1 {
		s.expect(protocol.OpCommand)
	}
	p.do("leave")
	s.expect(protocol.OpLeave)
}
