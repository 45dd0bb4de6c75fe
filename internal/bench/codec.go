package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/tinylib/msgp/msgp"
	"google.golang.org/protobuf/proto"

	"github.com/minigame/minigame/protocol"
)

// codecNames is the order of the codecs in a [message].
var codecNames = [...]string{"minigame", "msgp", "vtprotobuf", "protobuf-go"}

// message is one value in each codec's own type.
type message struct {
	name   string
	codecs [len(codecNames)]codec
	err    error
}

// codec has the same shape for every side, so each pays the same for being called.
type codec struct {
	encode func(dst []byte) []byte
	// decode zeroes the value that decoded returns, and reads into it.
	decode  func(data []byte) error
	decoded func() ([]byte, error) // as JSON
	framed  func(dst []byte) []byte
}

type (
	ourMessage[M any] interface {
		*M
		protocol.Control
		Decode([]byte) error
	}
	tupleMessage[M any] interface {
		*M
		msgp.Marshaler
		msgp.Unmarshaler
	}
	protoMessage[M any] interface {
		*M
		proto.Message
		SizeVT() int
		MarshalToSizedBufferVT([]byte) (int, error)
		UnmarshalVT([]byte) error
	}
)

// sample copies m to the msgp type T and the protobuf type P, field by field, and
// checks that every codec gives all of it back.
func sample[T, P, M any, PT tupleMessage[T], PP protoMessage[P], PM ourMessage[M]](m M) message {
	var tuple, freshTuple T
	var pb, freshPB P
	var fresh M
	want, err := json.Marshal(m)
	err = errors.Join(err, json.Unmarshal(want, &tuple), json.Unmarshal(want, &pb))

	ours := codec{
		encode:  func(dst []byte) []byte { return PM(&m).Append(dst) },
		framed:  func(dst []byte) []byte { return protocol.AppendControl(dst, PM(&m)) },
		decode:  func(data []byte) error { fresh = *new(M); return PM(&fresh).Decode(data) },
		decoded: func() ([]byte, error) { return json.Marshal(fresh) },
	}
	if hasBytes(reflect.TypeFor[M]()) {
		// Our byte fields alias the input and the peers' do not, so we pay for a copy.
		ours.decode = func(data []byte) error {
			own := make([]byte, len(data))
			copy(own, data)
			fresh = *new(M)
			return PM(&fresh).Decode(own)
		}
	}
	msg := message{name: reflect.TypeFor[M]().Name(), codecs: [...]codec{ours, {
		encode: func(dst []byte) []byte {
			dst, err := PT(&tuple).MarshalMsg(dst)
			must(err)
			return dst
		},
		decode: func(data []byte) error {
			freshTuple = *new(T)
			_, err := PT(&freshTuple).UnmarshalMsg(data)
			return err
		},
		decoded: func() ([]byte, error) { return json.Marshal(&freshTuple) },
	}, {
		encode: func(dst []byte) []byte {
			end := len(dst) + PP(&pb).SizeVT()
			_, err := PP(&pb).MarshalToSizedBufferVT(dst[len(dst):end])
			must(err)
			return dst[:end]
		},
		decode:  func(data []byte) error { freshPB = *new(P); return PP(&freshPB).UnmarshalVT(data) },
		decoded: func() ([]byte, error) { return json.Marshal(&freshPB) },
	}, {
		encode: func(dst []byte) []byte {
			dst, err := proto.MarshalOptions{}.MarshalAppend(dst, PP(&pb))
			must(err)
			return dst
		},
		decode:  func(data []byte) error { return proto.Unmarshal(data, PP(&freshPB)) },
		decoded: func() ([]byte, error) { return json.Marshal(&freshPB) },
	}}}

	for i := range msg.codecs {
		c := &msg.codecs[i]
		if c.framed == nil {
			c.framed = inFrame(PM(&m).Opcode(), c.encode)
		}
		if fault := checkRoundTrip[M](c, want); fault != nil {
			err = errors.Join(err, fmt.Errorf("%s in %s: %w", msg.name, codecNames[i], fault))
		}
	}
	msg.err = err
	return msg
}

func hasBytes(t reflect.Type) bool {
	for field := range t.Fields() {
		if field.Type == reflect.TypeFor[[]byte]() {
			return true
		}
	}
	return false
}

// inFrame gives a peer our frame, written in place as ours is.
//
// Inlined into a generic function, its Writer would be allocated.
//
//go:noinline
func inFrame(opcode uint16, encode func([]byte) []byte) func([]byte) []byte {
	return func(dst []byte) []byte {
		w := protocol.NewWriter(append(dst, byte(protocol.ChannelFramework), byte(opcode), byte(opcode>>8)))
		w.BlobFunc(encode)
		return w.Bytes()
	}
}

// newBuffer has room for any sample, which vtprotobuf needs.
func newBuffer() []byte { return make([]byte, 0, 32<<10) }

func checkRoundTrip[M any](c *codec, want []byte) error {
	frame, _, err := protocol.DecodeFrame(c.framed(newBuffer()))
	if err != nil {
		return err
	}
	for _, data := range [][]byte{c.encode(newBuffer()), frame.Payload} {
		if err := c.decode(data); err != nil {
			return err
		}
		var back M
		text, err := c.decoded()
		err = errors.Join(err, json.Unmarshal(text, &back))
		got, fault := json.Marshal(back)
		if err = errors.Join(err, fault); err != nil {
			return err
		}
		if !bytes.Equal(got, want) {
			return fmt.Errorf("it gives back %s, not %s", got, want)
		}
	}
	return nil
}
