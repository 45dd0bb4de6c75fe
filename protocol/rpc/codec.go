package rpc

import (
	"encoding/json"
	"reflect"

	"github.com/minigame/minigame/protocol/rpc/internal/jsonkeys"
	"github.com/minigame/minigame/protocol/rpc/internal/jsonstatus"
)

// Codec turns messages into bodies and back. A message is a pointer to one of
// the types that a [Method] or [Topic] names. A Codec must be safe for
// concurrent use.
type Codec interface {
	// Marshal encodes a message.
	Marshal(message any) ([]byte, error)
	// Unmarshal decodes body into a zero message, which may keep body.
	Unmarshal(body []byte, message any) error
	// AddStatus makes body, which came from Marshal, a response: where it
	// has no code or msg of its own, it gets these. A nil body stands for a
	// message with no fields.
	AddStatus(body []byte, code int32, msg string) ([]byte, error)
	// Status reads the code and msg of a response of any type.
	Status(body []byte) (code int32, msg string, err error)
}

// StatusCodec writes and reads the code and msg of responses, as the methods of
// these names in [Codec] do.
type StatusCodec interface {
	AddStatus(body []byte, code int32, msg string) ([]byte, error)
	Status(body []byte) (code int32, msg string, err error)
}

// TypedCodec is a [Codec] in which a type of response may keep its code and msg
// in its own way, such as under other field numbers.
type TypedCodec interface {
	Codec
	// StatusOf returns the StatusCodec for responses of the same type as response, which
	// points to a zero value. Nil means the Codec's own methods, which are also used for an
	// unknown proto id.
	StatusOf(response any) StatusCodec
}

// typedStatus returns the StatusCodec for Resp, or nil if the Codec's own methods apply.
func typedStatus[Resp any](codec Codec) StatusCodec {
	if typed, ok := codec.(TypedCodec); ok {
		return typed.StatusOf(new(Resp))
	}
	return nil
}

// JSON is the default [Codec]: encoding/json, for plain Go structs. A response
// must encode as an object. It gains "code" and "msg" if it lacks them, so its
// struct need not declare either.
//
// For generated protobuf messages, use package protobody.
type JSON struct{}

// Marshal implements [Codec].
func (JSON) Marshal(message any) ([]byte, error) { return json.Marshal(message) }

// Unmarshal implements [Codec]. Keys match whatever their letter case and
// inner underscores, and unknown ones are ignored.
func (JSON) Unmarshal(body []byte, message any) error {
	return json.Unmarshal(jsonkeys.Respell(body, jsonkeys.OfType(reflect.TypeOf(message))), message)
}

// AddStatus implements [Codec].
func (JSON) AddStatus(body []byte, code int32, msg string) ([]byte, error) {
	return jsonstatus.Codec{}.AddStatus(body, code, msg)
}

// Status implements [Codec]. A missing code is zero and a quoted one is read as
// its number, as in protobuf's JSON.
func (JSON) Status(body []byte) (code int32, msg string, err error) {
	return jsonstatus.Codec{}.Status(body)
}
