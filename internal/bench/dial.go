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
	buf := make([]byte, boardSize)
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

func dialHost(ctx context.Context, addr string) (link, error) {
	s, err := dialSocket(ctx, "ws://"+addr)
	if err != nil {
		return link{}, err
	}
	var seq uint32
	var out, in []byte
	hello := protocol.AppendControl(nil, protocol.Hello{Version: protocol.SessionVersion})
	return link{
		send: func(input []byte) error {
			seq++
			out = protocol.AppendControl(out[:0], protocol.Command{Seq: seq, GameOpcode: opInput, Payload: input})
			return s.write(out)
		},
		receive: func() (_ []byte, err error) {
			for {
				if len(in) == 0 {
					if in, err = s.read(); err != nil {
						return nil, err
					}
				}
				f, n, err := protocol.DecodeFrame(in)
				if in = in[n:]; err != nil || f.Channel == protocol.ChannelGame {
					return f.Payload, err
				}
				if f.Opcode == protocol.OpError {
					return nil, errors.New(f.String())
				}
			}
		},
		close: s.CloseNow,
	}, s.write(protocol.AppendControl(hello, protocol.Join{GameID: "board", Version: 1}))
}

// The first bytes of Colyseus's messages.
const (
	colyseusJoinRoom  = 10
	colyseusRoomBytes = 17
)

func dialColyseus(ctx context.Context, addr string) (link, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+addr+"/matchmake/joinOrCreate/board", strings.NewReader("{}"))
	if err != nil {
		return link{}, err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return link{}, err
	}
	var seat struct{ ProcessID, RoomID, SessionID string }
	if err := errors.Join(json.NewDecoder(resp.Body).Decode(&seat), resp.Body.Close()); err != nil || seat.SessionID == "" {
		return link{}, errors.Join(err, fmt.Errorf("matchmaking answered %s, with no seat", resp.Status))
	}
	s, err := dialSocket(ctx, fmt.Sprintf("ws://%s/%s/%s?sessionId=%s", addr, seat.ProcessID, seat.RoomID, seat.SessionID))
	if err != nil {
		return link{}, err
	}
	if m, err := s.read(); err != nil || !bytes.HasPrefix(m, []byte{colyseusJoinRoom}) {
		return link{}, errors.Join(err, fmt.Errorf("the room answered %q", m), s.CloseNow())
	}
	out := []byte{colyseusRoomBytes, opInput}
	return link{
		send: func(input []byte) error {
			out = append(out[:2], input...)
			return s.write(out)
		},
		receive: func() ([]byte, error) {
			for {
				m, err := s.read()
				if b, ok := bytes.CutPrefix(m, []byte{colyseusRoomBytes, opBoard}); ok || err != nil {
					return b, err
				}
			}
		},
		close: s.CloseNow,
	}, s.write([]byte{colyseusJoinRoom})
}
