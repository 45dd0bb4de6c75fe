package lag

import (
	"io"
	"net"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// oneConn is a listener with a single connection, in memory.
type oneConn struct {
	net.Listener
	conn net.Conn
}

func (l oneConn) Accept() (net.Conn, error) { return l.conn, nil }

// The bubble also fails if a goroutine is left.
func TestRoundTripsVaryAndStayInOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, socket := net.Pipe()
		server, _ := Network{100 * time.Millisecond, 20 * time.Millisecond}.Listen(oneConn{conn: socket}).Accept()
		go func() {
			_, _ = io.CopyN(server, server, 400)
			server.Close()
		}()
		var trips []time.Duration
		for range 200 {
			began := time.Now()
			_, _ = client.Write([]byte{0})
			_, _ = client.Read(make([]byte, 1))
			trips = append(trips, time.Since(began).Round(time.Millisecond)/time.Millisecond)
		}
		if least, most := slices.Min(trips), slices.Max(trips); least < 80 || least > 90 || most < 110 || most > 120 {
			t.Errorf("round trips from %d to %d ms", least, most)
		}
		var sent []byte
		for i := range byte(200) {
			sent = append(sent, i)
			_, _ = client.Write([]byte{i})
		}
		if echoed, _ := io.ReadAll(client); !slices.Equal(echoed, sent) {
			t.Errorf("got %v", echoed)
		}
		time.Sleep(time.Second)
	})
}
