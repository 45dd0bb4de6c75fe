package rpc

import (
	"context"
	"fmt"
	"reflect"
)

// Topic is the proto id of a push, with the type of its message. Declare it as
// a constant that both sides share:
//
//	const Notice rpc.Topic[NoticePush] = 10003
type Topic[Msg any] uint32

// Handle makes handler receive the topic's pushes. If mux already has the id,
// the error names both handlers. Pushes that have no handler are dropped.
//
// A connection's pushes, of all topics, are handled one at a time in the order
// sent, and a handler may make calls. Pushes that arrived before the connection
// ended are still handled, with ctx done, unless [Conn.Close] was called.
func (t Topic[Msg]) Handle(mux *Mux, handler func(ctx context.Context, c *Conn, msg *Msg)) error {
	return mux.add(uint32(t), route{
		name: routeName[Msg](reflect.ValueOf(handler)),
		push: func(c *Conn, p Packet) error {
			msg, err := unpack[Msg](c.opts, p)
			if err == nil {
				handler(c.ctx, c, msg)
			}
			return err
		},
	})
}

// Send queues msg for the peer, and never waits for it. A nil msg is an empty
// one. If the peer is more than [Options.MaxQueue] behind, Send ends the
// connection with [ErrOverflow] rather than skip a push.
func (t Topic[Msg]) Send(c *Conn, msg *Msg) error {
	data, err := t.seal(c.opts, msg)
	if err != nil {
		return err
	}
	return c.sendNow(data)
}

// Broadcast encodes msg once, and queues it as Send does for every connection
// of s. It fails only if msg cannot be encoded or is too large.
func (t Topic[Msg]) Broadcast(s *Server, msg *Msg) error {
	data, err := t.seal(s.opts, msg)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for c := range s.conns {
		_ = c.sendNow(data) // the end of a connection is reported by its ServeConn
	}
	return nil
}

func (t Topic[Msg]) seal(o *Options, msg *Msg) ([]byte, error) {
	body, err := marshal(o.Codec, msg)
	if err != nil {
		return nil, err
	}
	return o.seal(Packet{Type: Push, ProtoID: uint32(t), Body: body})
}

// deliver runs the handler of a push.
func (c *Conn) deliver(p Packet) {
	handle := c.mux.find(p.ProtoID).push
	if handle == nil || c.abandoned.Load() {
		return
	}
	runHandler(func() error { return handle(c, p) }, func(err error) {
		c.report(fmt.Errorf("rpc: push %d: %w", p.ProtoID, err))
	})
}
