package rpc

import (
	"crypto/cipher"
	"time"
)

const (
	defaultMaxInflated = 4 << 20
	defaultMaxCalls    = 64
	defaultMaxQueue    = 4 << 20
	defaultHeartbeat   = 10 * time.Second

	// missedBeats is how many heartbeat intervals of silence mean a dead peer.
	missedBeats = 3
	// maxGrace bounds two short waits: for room in a full inbox, and for the
	// peer to take what is queued when a connection closes.
	maxGrace = time.Second
	// packetOverhead is what a queued packet counts beyond its bytes, so that
	// a flood of empty ones is bounded too.
	packetOverhead = 64
)

// Options configures one side of a connection. The zero value is plain JSON
// with the default limits, and a number that is not positive takes its default.
// Both sides must agree on Codec, Compressor and Cipher, which are used from
// many goroutines at once.
type Options struct {
	// Codec turns messages into bodies. Nil means [JSON].
	Codec Codec

	// Compressor, such as [Gzip], is applied to bodies of 256 bytes or more
	// that it makes shorter. Without one, compressed bodies are refused.
	Compressor Compressor

	// MaxInflated is the longest body before compression, sent or received,
	// in bytes. The default is 4 MiB.
	MaxInflated int

	// Cipher encrypts every body, and plain ones are then refused. It does
	// not hide headers or stop replays: prefer TLS.
	Cipher cipher.AEAD

	// MaxCalls is how many request handlers run at once for one connection.
	// Further requests wait in order. The default is 64.
	MaxCalls int

	// MaxQueue bounds each of a connection's three queues, in bytes. When the
	// queue of waiting requests is full and does not move, new ones get
	// [CodeBusy]. When a queue of pushes, outgoing or incoming, overflows, the
	// connection ends with [ErrOverflow]. An empty queue takes any one packet.
	// The default is 4 MiB.
	MaxQueue int

	// Heartbeat is the time between a client's heartbeats, which a server
	// echoes. Either side ends the connection with [ErrTimeout] after three
	// times this without a packet, or with one Write unfinished. The default
	// is 10 s.
	Heartbeat time.Duration

	// OnConnect, if set, is called with each new connection before anything
	// is read from it. It may send pushes, but must not wait for a call.
	OnConnect func(c *Conn)

	// OnError, if set, is told of faults that have no caller to return to: a
	// handler's panic or error without a code, a response that could not be
	// sent, a push that could not be read, and a fault that ended a connection
	// of [Server.Serve]. It is called from many goroutines at once.
	OnError func(c *Conn, err error)

	_ struct{}
}

func (o Options) withDefaults() *Options {
	if o.Codec == nil {
		o.Codec = JSON{}
	}
	o.MaxInflated = positiveOr(o.MaxInflated, defaultMaxInflated)
	o.MaxCalls = positiveOr(o.MaxCalls, defaultMaxCalls)
	o.MaxQueue = positiveOr(o.MaxQueue, defaultMaxQueue)
	o.Heartbeat = positiveOr(o.Heartbeat, defaultHeartbeat)
	return &o
}

// timeout saturates, since a huge Heartbeat is how a caller says "never".
func (o *Options) timeout() time.Duration {
	const longest = time.Duration(1<<63-1) / missedBeats
	return missedBeats * min(o.Heartbeat, longest)
}

func (o *Options) grace() time.Duration { return min(o.Heartbeat, maxGrace) }

func positiveOr[T int | time.Duration](v, otherwise T) T {
	if v > 0 {
		return v
	}
	return otherwise
}
