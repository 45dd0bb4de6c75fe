package e2e

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"testing"
	"time"
)

// unity is a client with its own WebSocket and its own codec, from the standard
// library alone. It knows opcodes 1 to 7, and fails the test on any other.
type unity struct {
	t    *testing.T
	conn net.Conn
	in   *bufio.Reader
}

func dialUnity(t *testing.T, address string) *unity {
	u, err := url.Parse(address)
	must(t, err)
	conn, err := net.Dial("tcp", u.Host)
	must(t, err)
	t.Cleanup(func() { conn.Close() })
	must(t, conn.SetDeadline(time.Now().Add(3*time.Minute)))
	fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: %s\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"+
		"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n", u.Path, u.Host)
	c := &unity{t, conn, bufio.NewReader(conn)}
	for line := ""; line != "\r\n"; {
		line, err = c.in.ReadString('\n')
		must(t, err)
	}
	return c
}

const (
	wsBinary = 0x82
	wsPing   = 0x89
	wsPong   = 0x8a
)

// message sends fewer than 126 bytes, under a mask of zeros.
func (c *unity) message(kind byte, data []byte) {
	_, err := c.conn.Write(append([]byte{kind, 0x80 | byte(len(data)), 0, 0, 0, 0}, data...))
	must(c.t, err)
}

func (c *unity) send(channel, opcode byte, payload ...byte) {
	c.message(wsBinary, append([]byte{channel, opcode, 0, byte(len(payload))}, payload...))
}

func (c *unity) read(n int) []byte {
	data := make([]byte, n)
	_, err := io.ReadFull(c.in, data)
	must(c.t, err)
	return data
}

func (c *unity) receive() (channel byte, opcode uint16, payload []byte) {
	head := c.read(2)
	size := int(head[1])
	if size == 126 {
		size = int(binary.BigEndian.Uint16(c.read(2)))
	}
	data := c.read(size)
	if head[0] == wsPing {
		c.message(wsPong, data)
		return c.receive()
	}
	if head[0] != wsBinary || len(data) < 4 {
		c.t.Fatalf("a message of kind %#x: % x", head[0], data)
	}
	channel, opcode = data[0], binary.LittleEndian.Uint16(data[1:])
	length, n := binary.Uvarint(data[3:])
	if payload = data[3+n:]; uint64(len(payload)) != length || channel > 1 || channel == 0 && opcode > 7 {
		c.t.Fatalf("not exactly one known frame: % x", data)
	}
	return channel, opcode, payload
}

func (c *unity) expectOn(wantChannel byte, want uint16) []byte {
	c.t.Helper()
	channel, opcode, payload := c.receive()
	if channel != wantChannel || opcode != want {
		c.t.Fatalf("got opcode %d on channel %d (%q), want %d on %d", opcode, channel, payload, want, wantChannel)
	}
	return payload
}

func (c *unity) expect(want uint16) []byte { c.t.Helper(); return c.expectOn(0, want) }

// The opcodes on channel 1 under which the example games give Unity's loader these.
const viewOpcode, refusalOpcode = 32, 33

func (c *unity) expectForGame(want uint16) []byte { c.t.Helper(); return c.expectOn(1, want) }

// expectView wants one view, as a Snapshot and then for the game.
func (c *unity) expectView() {
	c.t.Helper()
	const snapshot = 5
	if whole, view := c.expect(snapshot), c.expectForGame(viewOpcode); len(view) == 0 || !strings.HasSuffix(string(whole), string(view)) {
		c.t.Fatalf("the Snapshot is % x, and the game's view % x", whole, view)
	}
}

func TestUnityClientQuitsOneGameForAnother(t *testing.T) {
	t.Parallel()
	const matchRequest, matchFound, roomEnd = 2, 3, 6
	s := serve(t, "--bot-wait", "0")
	c := dialUnity(t, s.WebSocket)
	for _, game := range []string{"rps", "arena", "arena", "rps"} {
		c.send(0, matchRequest, append(append([]byte{byte(len(game))}, game...), 2)...)
		for channel, opcode, _ := c.receive(); channel != 0 || opcode != matchFound; channel, opcode, _ = c.receive() {
			if channel == 0 && opcode >= roomEnd {
				t.Fatalf("%s: got opcode %d", game, opcode)
			}
		}
		for channel, opcode, _ := c.receive(); channel != 1 || opcode != viewOpcode; {
			channel, opcode, _ = c.receive()
		}
	}
	s.interrupt(t)
}

func TestUnityClientPlaysTwoMatches(t *testing.T) {
	t.Parallel()
	const heartbeat, matchRequest, matchFound, gameInput, snapshot, roomEnd, failure = 1, 2, 3, 4, 5, 6, 7
	const throw, reveal, rock, paper = 1, 2, 1, 2
	s := serve(t, "--bot-wait", "1h")
	a, b := dialUnity(t, s.WebSocket), dialUnity(t, strings.TrimSuffix(s.WebSocket, "ws")) // the loader has no path
	a.send(0, matchRequest, 3, 'r', 'p', 's', 9*2)
	a.expect(failure)
	a.expect(roomEnd)

	rooms := map[string]bool{}
	for range 2 {
		a.send(0, matchRequest, 3, 'r', 'p', 's', 2)
		a.send(1, throw, 1, rock) // too early: were it kept, the throw below would be refused
		a.send(0, heartbeat, 0x54)
		if echo := a.expect(heartbeat); string(echo) != "\x54" {
			t.Fatalf("echo % x", echo)
		}
		b.send(0, matchRequest, 3, 'r', 'p', 's', 2)
		found := a.expect(matchFound)
		b.expect(matchFound)
		room, self := string(found[1:1+found[0]]), found[1+found[0]+1]
		rooms[room] = true
		a.expectView()
		a.send(1, throw, 2, rock)
		if refusal := a.expect(failure); string(a.expectForGame(refusalOpcode)) != string(refusal) {
			t.Fatal("the game and the client got different refusals")
		}

		for round := byte(1); round <= 2; round++ {
			a.send(1, throw, round, paper)
			b.send(0, gameInput, throw, 0, 2, round, rock)
			for _, c := range []*unity{a, b} {
				for channel, opcode, payload := c.receive(); channel != 1 || opcode != reveal; channel, opcode, payload = c.receive() {
					if opcode != snapshot && opcode != viewOpcode {
						t.Fatalf("opcode %d in round %d: %q", opcode, round, payload)
					}
				}
			}
		}
		for _, c := range []*unity{a, b} {
			c.expectView()
			if winner := c.expect(roomEnd)[0]; winner != self {
				t.Fatalf("paper is player %d, and %d won", self/2, winner/2)
			}
		}
	}
	if len(rooms) != 2 {
		t.Fatalf("rooms: %v", rooms)
	}
	s.interrupt(t)
}
