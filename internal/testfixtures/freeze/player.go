package main

import (
	"fmt"

	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/protocol"
)

// player speaks in bare frames, so that it can choose the numbers of its calls.
type player struct{ conn transport.Conn }

func resume(h *host.Host, token string) (player, error) {
	near, far := transport.Pipe()
	h.ServeConn(far)
	p := player{near}
	if _, err := exchange[protocol.Welcome](p, protocol.Hello{Version: 1}); err != nil {
		return p, err
	}
	_, err := exchange[protocol.Entered](p, protocol.Resume{Token: token})
	return p, err
}

func (p player) call(seq uint32, opcode uint16, value byte) error {
	answer, err := exchange[protocol.Answer](p, protocol.Command{Seq: seq, Call: true, GameOpcode: opcode, Payload: []byte{value}})
	if err == nil && (answer.Refused || answer.Seq != seq) {
		err = fmt.Errorf("call %d was answered with %+v", seq, answer)
	}
	return err
}

// exchange sends m, and reads up to the next message of type R.
func exchange[R protocol.Control](p player, m protocol.Control) (reply R, err error) {
	if err := p.conn.WriteFrames(protocol.AppendControl(nil, m)); err != nil {
		return reply, err
	}
	for {
		f, err := p.conn.ReadFrame(1 << 16)
		if err != nil {
			return reply, err
		}
		switch got, _ := protocol.DecodeControl(f); got := got.(type) {
		case protocol.Error:
			return reply, fmt.Errorf("the host answered %v", f)
		case R:
			return got, nil
		}
	}
}
