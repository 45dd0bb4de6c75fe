// Package protobody has the [rpc.Codec] values for generated protobuf messages:
// [JSON] and [Binary]. It stands apart from package rpc so that only its users
// import protobuf.
//
// Every response must have an integer "code" and a string "msg", which protolint
// checks. Both codecs ignore unknown fields, so messages can grow.
package protobody

import (
	"bytes"
	"encoding/json"
	"fmt"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/minigame/minigame/protocol/rpc"
	"github.com/minigame/minigame/protocol/rpc/internal/jsonkeys"
	"github.com/minigame/minigame/protocol/rpc/internal/jsonstatus"
)

// JSON is protobuf's JSON. It writes the field names of the .proto file, enums
// as numbers, and zero values too. It reads names whatever their letter case and
// inner underscores, and enums as numbers or names. As the mapping requires, 64-bit
// integers are written as strings, and read either way.
type JSON struct{}

// Marshal implements [rpc.Codec].
func (JSON) Marshal(message any) ([]byte, error) {
	m, err := generated(message)
	if err != nil {
		return nil, err
	}
	body, err := protojson.MarshalOptions{UseProtoNames: true, UseEnumNumbers: true, EmitUnpopulated: true}.Marshal(m)
	if err != nil {
		return nil, err
	}
	// protojson varies its spaces from one build to the next, on purpose.
	var compact bytes.Buffer
	if err := json.Compact(&compact, body); err != nil {
		return nil, err
	}
	return compact.Bytes(), nil
}

// Unmarshal implements [rpc.Codec].
func (JSON) Unmarshal(body []byte, message any) error {
	m, err := generated(message)
	if err != nil {
		return err
	}
	body = jsonkeys.Respell(body, shapeOf(m.ProtoReflect().Descriptor()))
	return protojson.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(body, m)
}

// AddStatus implements [rpc.Codec].
func (JSON) AddStatus(body []byte, code int32, msg string) ([]byte, error) {
	return rpc.JSON{}.AddStatus(body, code, msg)
}

// Status implements [rpc.Codec].
func (JSON) Status(body []byte) (code int32, msg string, err error) {
	return rpc.JSON{}.Status(body)
}

// StatusOf implements [rpc.TypedCodec]. In an unsigned field, a negative code is
// the uint32 with the same bits.
func (JSON) StatusOf(response any) rpc.StatusCodec {
	if layoutOf(response).unsigned() {
		return jsonstatus.Codec{Unsigned: true}
	}
	return nil
}

// Binary is protobuf's binary format. As usual there, a zero code and an empty
// msg take no bytes.
type Binary struct{}

// Marshal implements [rpc.Codec].
func (Binary) Marshal(message any) ([]byte, error) {
	m, err := generated(message)
	if err != nil {
		return nil, err
	}
	return proto.MarshalOptions{Deterministic: true}.Marshal(m)
}

// Unmarshal implements [rpc.Codec].
func (Binary) Unmarshal(body []byte, message any) error {
	m, err := generated(message)
	if err != nil {
		return err
	}
	return proto.Unmarshal(body, m)
}

// AddStatus implements [rpc.Codec], for "sint32 code = 1" and "string msg = 2".
func (Binary) AddStatus(body []byte, code int32, msg string) ([]byte, error) {
	return usualLayout.AddStatus(body, code, msg)
}

// Status implements [rpc.Codec], for "sint32 code = 1" and "string msg = 2".
func (Binary) Status(body []byte) (code int32, msg string, err error) {
	return usualLayout.Status(body)
}

// StatusOf implements [rpc.TypedCodec], with the response's own field numbers
// and type of code. In an unsigned field, a negative code is the uint32 with the
// same bits.
func (Binary) StatusOf(response any) rpc.StatusCodec {
	if own := layoutOf(response); own != usualLayout {
		return own
	}
	return nil
}

func generated(message any) (proto.Message, error) {
	m, ok := message.(proto.Message)
	if !ok {
		return nil, fmt.Errorf("%T is not a generated protobuf message", message)
	}
	return m, nil
}
