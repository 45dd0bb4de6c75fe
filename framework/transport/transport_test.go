package transport_test

import (
	"errors"
	"io"
	"net"
	"testing"

	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/protocol"
)

func TestHowAStreamOfFramesEnds(t *testing.T) {
	for name, c := range map[string]struct {
		tail string
		errs []error
	}{
		"between frames":      {"", []error{io.EOF}},
		"inside a frame":      {"\x01\x01\x00\x02x", []error{io.ErrUnexpectedEOF}},
		"too large":           {"\x01\x01\x00\x05abcde\x01\x01\x00\x00", []error{protocol.ErrFrameTooLarge, io.ErrUnexpectedEOF}},
		"a length that wraps": {"\x01\x01\x00\xff\xff\xff\xff\x7f", []error{protocol.ErrFrameTooLarge, io.ErrUnexpectedEOF}},
	} {
		t.Run(name, func(t *testing.T) {
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				t.Fatal(err)
			}
			defer listener.Close()
			conn, err := transport.TCP(listener.Addr().String())(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			defer conn.Close()
			far, err := listener.Accept()
			if err != nil {
				t.Fatal(err)
			}
			_, err = io.WriteString(far, "\x01\x01\x00\x04abcd"+c.tail)
			if err := errors.Join(err, far.Close()); err != nil {
				t.Fatal(err)
			}
			if f, err := conn.ReadFrame(4); err != nil || string(f.Payload) != "abcd" {
				t.Fatal(f, err)
			}
			for _, want := range c.errs {
				if _, err = conn.ReadFrame(4); !errors.Is(err, want) {
					t.Fatalf("got %v, want %v", err, want)
				}
			}
			if errors.Is(err, protocol.ErrMalformed) {
				t.Fatalf("a reader would go on after %v", err)
			}
		})
	}
}
