package rpc

import (
	"context"
	"errors"
	"fmt"
	"reflect"
)

// Method is the proto id of a call, with the types of its request and response.
// Declare it as a constant that both sides share:
//
//	const Login rpc.Method[LoginRequest, LoginResponse] = 10001
type Method[Req, Resp any] uint32

// Handle makes handler answer the method's requests. If mux already has the id,
// the error names both handlers.
//
// Each request runs in a goroutine of its own, and ctx ends with the
// connection. To fail with a code, return a [*Error]. Any other error, and a
// panic, goes to [Options.OnError], and the caller learns only [CodeInternal].
// A nil response is an empty one.
func (m Method[Req, Resp]) Handle(mux *Mux, handler func(ctx context.Context, c *Conn, req *Req) (*Resp, error)) error {
	return mux.add(uint32(m), route{
		name:   routeName[Req](reflect.ValueOf(handler)),
		status: typedStatus[Resp],
		request: func(c *Conn, p Packet) ([]byte, error) {
			req, err := unpack[Req](c.opts, p)
			if errors.Is(err, ErrTooLarge) {
				return nil, &Error{Code: CodeTooLarge, Msg: err.Error()}
			} else if err != nil {
				return nil, &Error{Code: CodeBadRequest, Msg: err.Error()}
			}
			resp, err := handler(c.ctx, c, req)
			if err != nil {
				return nil, err
			}
			return marshal(c.opts.Codec, resp)
		},
	})
}

// Call sends req and waits for the response. A nil req is an empty one. Any
// number of calls may be under way on one connection.
//
// A response whose code is not zero is returned as a [*Error]. Other errors
// match the error of ctx, [ErrClosed], [ErrTooLarge] or, for a response that
// cannot be read, protocol.ErrMalformed. A request may still run after ctx has
// ended: its response is dropped.
func (m Method[Req, Resp]) Call(ctx context.Context, c *Conn, req *Req) (*Resp, error) {
	body, err := marshal(c.opts.Codec, req)
	if err != nil {
		return nil, err
	}
	if body, err = c.roundTrip(ctx, uint32(m), body); err != nil {
		return nil, err
	}
	code, msg, err := m.readStatus(c.opts.Codec, body)
	if err != nil {
		return nil, badBody(err)
	}
	if code != 0 {
		return nil, &Error{Code: code, Msg: msg}
	}
	return unmarshal[Resp](c.opts.Codec, body)
}

func (m Method[Req, Resp]) readStatus(codec Codec, body []byte) (code int32, msg string, err error) {
	code, msg, err = codec.Status(body)
	own := typedStatus[Resp](codec)
	// A server that lacks the id cannot know the type, and answers in the codec's
	// usual way. Read as a Resp, that could pass for a success.
	if own == nil || err == nil && code == CodeUnknownID && msg == unknownID(uint32(m)).Msg {
		return code, msg, err
	}
	return own.Status(body)
}

func unknownID(id uint32) *Error {
	return &Error{Code: CodeUnknownID, Msg: fmt.Sprintf("unknown proto id %d", id)}
}

// roundTrip sends a request, and returns the plain body of its response.
func (c *Conn) roundTrip(ctx context.Context, id uint32, body []byte) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	seq, answer := c.calls.begin()
	defer c.calls.end(seq)
	data, err := c.opts.seal(Packet{Type: Request, Seq: seq, ProtoID: id, Body: body})
	if err != nil {
		return nil, err
	}
	if err := c.sendWaiting(ctx, data); err != nil {
		return nil, err
	}
	var p Packet
	select {
	case p = <-answer:
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-c.Done():
		// A response that arrived before the end still counts.
		if len(answer) == 0 {
			return nil, c.Err()
		}
		p = <-answer
	}
	if p.ProtoID != id {
		return nil, malformed("the response to proto id %d has proto id %d", id, p.ProtoID)
	}
	return c.opts.open(p)
}

// answer runs the handler of a request, and responds exactly once.
func (c *Conn) answer(req Packet) {
	if c.ctx.Err() != nil {
		return
	}
	handle := c.mux.find(req.ProtoID).request
	if handle == nil {
		c.refuse(req, unknownID(req.ProtoID))
		return
	}
	runHandler(func() error {
		body, err := handle(c, req)
		if err == nil {
			return c.respond(req, body, 0, "")
		}
		if coded, ok := errors.AsType[*Error](err); ok && coded != nil && coded.Code != 0 {
			return c.respond(req, nil, coded.Code, coded.Msg)
		}
		if c.ctx.Err() != nil && (errors.Is(err, c.ctx.Err()) || errors.Is(err, ErrClosed)) {
			return nil // the handler gave up because its caller has gone
		}
		return err
	}, func(err error) {
		failure := &Error{Code: CodeInternal, Msg: "internal error"}
		if errors.Is(err, errUnsendable) {
			failure = &Error{Code: CodeTooLarge, Msg: err.Error()}
		}
		c.report(fmt.Errorf("rpc: request %d: %w", req.ProtoID, err))
		c.refuse(req, failure)
	})
}

// errUnsendable tells a response that does not fit from a handler's own
// ErrTooLarge, whose text is not for the peer.
var errUnsendable = errors.New("the response does not fit")

// respond fails only if it has sent nothing.
func (c *Conn) respond(req Packet, body []byte, code int32, msg string) error {
	var status StatusCodec = c.opts.Codec
	if find := c.mux.find(req.ProtoID).status; find != nil {
		if own := find(c.opts.Codec); own != nil {
			status = own
		}
	}
	body, err := status.AddStatus(body, code, msg)
	if err != nil {
		return err
	}
	data, err := c.opts.seal(Packet{Type: Response, Seq: req.Seq, ProtoID: req.ProtoID, Body: body})
	if errors.Is(err, ErrTooLarge) {
		return fmt.Errorf("%w: %w", errUnsendable, err)
	} else if err != nil {
		return err
	}
	_ = c.sendWaiting(c.ctx, data) // fails only when nobody is left to answer
	return nil
}

// refuse responds with one of this package's own failures. If even that cannot
// be encoded, ending the connection is the only way to release the caller.
func (c *Conn) refuse(req Packet, failure *Error) {
	runHandler(func() error { return c.respond(req, nil, failure.Code, failure.Msg) }, c.cancel)
}
