// Package protobody has the [rpc.Codec] values for generated protobuf messages:
// [JSON] and [Binary]. It stands apart from package rpc so that only its users
// import protobuf.
//
// Every response must start with "sint32 code = 1" and "string msg = 2", which
// protolint checks. Both codecs ignore unknown fields, so messages can grow.
package protobody

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/minigame/minigame/protocol/rpc"
)

const (
	codeField protowire.Number = 1
	msgField  protowire.Number = 2
)

// JSON is protobuf's JSON. It writes the field names of the .proto file, enums
// as numbers, and zero values too. It reads those names or lowerCamelCase, and
// enums as numbers or names. As the mapping requires, 64-bit integers are
// written as strings, and read either way.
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

// AddStatus implements [rpc.Codec].
func (Binary) AddStatus(body []byte, code int32, msg string) ([]byte, error) {
	var status []byte
	if code != 0 {
		status = protowire.AppendTag(status, codeField, protowire.VarintType)
		status = protowire.AppendVarint(status, protowire.EncodeZigZag(int64(code)))
	}
	if msg != "" {
		// A proto3 parser refuses the whole message for one bad byte in a string.
		status = protowire.AppendTag(status, msgField, protowire.BytesType)
		status = protowire.AppendString(status, strings.ToValidUTF8(msg, "\uFFFD"))
	}
	if status == nil {
		return body, nil
	}
	// The last value of a field wins, so the body's own go second.
	return append(status, body...), nil
}

// Status implements [rpc.Codec].
func (Binary) Status(body []byte) (code int32, msg string, err error) {
	for len(body) > 0 {
		field, kind, n := protowire.ConsumeField(body)
		if n < 0 {
			return 0, "", protowire.ParseError(n)
		}
		_, _, tagSize := protowire.ConsumeTag(body)
		value := body[tagSize:n]
		body = body[n:]
		switch {
		case field == codeField && kind == protowire.VarintType:
			v, _ := protowire.ConsumeVarint(value)
			code = int32(protowire.DecodeZigZag(uint64(uint32(v))))
		case field == msgField && kind == protowire.BytesType:
			msg, _ = protowire.ConsumeString(value)
		case field == codeField || field == msgField:
			return 0, "", fmt.Errorf("a response must start with sint32 code = 1 and string msg = 2, but field %d has wire type %d", field, kind)
		}
	}
	return code, msg, nil
}

func generated(message any) (proto.Message, error) {
	m, ok := message.(proto.Message)
	if !ok {
		return nil, fmt.Errorf("%T is not a generated protobuf message", message)
	}
	return m, nil
}
