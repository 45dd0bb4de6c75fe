package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	"github.com/coder/websocket"

	"github.com/minigame/minigame/internal/bench/board"
	"github.com/minigame/minigame/protocol"
)

// link is a seat at one of the servers. receive returns the next board, which is
// valid until the next call.
type link struct {
	send    func(input []byte) error
	receive func() ([]byte, error)
	close   func() error
}

func dialTCP(ctx context.Context, addr string) (link, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
	if err != nil {
		return link{}, err
	}
	buf := make([]byte, board.Size)
	return link{
		send:    func(input []byte) error { _, err := conn.Write(input); return err },
		receive: func() ([]byte, error) { _, err := io.ReadFull(conn, buf); return buf, err },
		close:   conn.Close,
	}, nil
}

// socket is a WebSocket client, the same for both servers.
type socket struct {
	*websocket.Conn
	buf bytes.Buffer
}

func dialSocket(ctx context.Context, url string) (*socket, error) {
	conn, _, err := websocket.Dial(ctx, url, nil) //nolint:bodyclose // the library closes it
	return &socket{Conn: conn}, err
}

func (s *socket) write(message []byte) error {
	return s.Write(context.Background(), websocket.MessageBinary, message)
}

func (s *socket) read() ([]byte, error) {
	_, message, err := s.Reader(context.Background())
	if err != nil {
		return nil, err
	}
	s.buf.Reset()
	_, err = s.buf.ReadFrom(message)
	return s.buf.Bytes(), err
}

// hostSeat is a socket to our host.
type hostSeat struct {
	*socket
	seq     uint32
	out, in []byte
}

func joinHost(ctx context.Context, addr string, takes protocol.Extras, game string) (*hostSeat, error) {
	s, err := dialSocket(ctx, "ws://"+addr)
	if err != nil {
		return nil, err
	}
	hello := protocol.AppendControl(nil, protocol.Hello{Version: protocol.SessionVersion, Takes: takes})
	return &hostSeat{socket: s}, s.write(protocol.AppendControl(hello, protocol.Join{GameID: game, Version: 1}))
}

func (s *hostSeat) command(input []byte) error {
	s.seq++
	s.out = protocol.AppendControl(s.out[:0], protocol.Command{Seq: s.seq, GameOpcode: board.OpInput, Payload: input})
	return s.write(s.out)
}

// frame returns the next one. An Error or a refusal is an error.
func (s *hostSeat) frame() (_ protocol.Frame, err error) {
	if len(s.in) == 0 {
		if s.in, err = s.read(); err != nil {
			return protocol.Frame{}, err
		}
	}
	f, n, err := protocol.DecodeFrame(s.in)
	if s.in = s.in[n:]; err == nil && f.Channel == protocol.ChannelFramework && (f.Opcode == protocol.OpError || f.Opcode == protocol.OpAnswer) {
		err = errors.New(f.String())
	}
	return f, err
}

func dialHost(ctx context.Context, addr string) (link, error) {
	s, err := joinHost(ctx, addr, 0, "board")
	if err != nil {
		return link{}, err
	}
	return link{
		send: s.command,
		receive: func() ([]byte, error) {
			for {
				if f, err := s.frame(); err != nil || f.Channel == protocol.ChannelGame {
					return f.Payload, err
				}
			}
		},
		close: s.CloseNow,
	}, nil
}

// The first bytes of Colyseus's messages.
const (
	colyseusJoinRoom  = 10
	colyseusPatch     = 15
	colyseusRoomBytes = 17
)

func joinColyseus(ctx context.Context, addr, room string) (*socket, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+addr+"/matchmake/joinOrCreate/"+room, strings.NewReader("{}"))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	var seat struct{ ProcessID, RoomID, SessionID string }
	if err := errors.Join(json.NewDecoder(resp.Body).Decode(&seat), resp.Body.Close()); err != nil || seat.SessionID == "" {
		return nil, errors.Join(err, fmt.Errorf("matchmaking answered %s, with no seat", resp.Status))
	}
	s, err := dialSocket(ctx, fmt.Sprintf("ws://%s/%s/%s?sessionId=%s", addr, seat.ProcessID, seat.RoomID, seat.SessionID))
	if err != nil {
		return nil, err
	}
	if m, err := s.read(); err != nil || !bytes.HasPrefix(m, []byte{colyseusJoinRoom}) {
		return nil, errors.Join(err, fmt.Errorf("the room answered %q", m), s.CloseNow())
	}
	return s, s.write([]byte{colyseusJoinRoom})
}

// readAfter skips to a message that has a prefix, and returns the rest of it.
func (s *socket) readAfter(prefix []byte) ([]byte, error) {
	for {
		m, err := s.read()
		if rest, ok := bytes.CutPrefix(m, prefix); ok || err != nil {
			return rest, err
		}
	}
}

func dialColyseus(ctx context.Context, addr string) (link, error) {
	s, err := joinColyseus(ctx, addr, "board")
	if err != nil {
		return link{}, err
	}
	out := []byte{colyseusRoomBytes, board.OpInput}
	return link{
		send: func(input []byte) error {
			out = append(out[:2], input...)
			return s.write(out)
		},
		receive: func() ([]byte, error) { return s.readAfter([]byte{colyseusRoomBytes, board.OpBoard}) },
		close:   s.CloseNow,
	}, nil
}
