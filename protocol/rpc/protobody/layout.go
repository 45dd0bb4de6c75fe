package protobody

import (
	"fmt"
	"math"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// layout is where a response keeps its status in the binary format.
type layout struct {
	code, msg protowire.Number
	kind      protoreflect.Kind // of the code
}

var usualLayout = layout{code: 1, msg: 2, kind: protoreflect.Sint32Kind}

// wireTypes has the kinds that a code may be of.
var wireTypes = map[protoreflect.Kind]protowire.Type{
	protoreflect.Int32Kind: protowire.VarintType, protoreflect.Int64Kind: protowire.VarintType,
	protoreflect.Sint32Kind: protowire.VarintType, protoreflect.Sint64Kind: protowire.VarintType,
	protoreflect.Uint32Kind: protowire.VarintType, protoreflect.Uint64Kind: protowire.VarintType,
	protoreflect.Fixed32Kind: protowire.Fixed32Type, protoreflect.Sfixed32Kind: protowire.Fixed32Type,
	protoreflect.Fixed64Kind: protowire.Fixed64Type, protoreflect.Sfixed64Kind: protowire.Fixed64Type,
}

// layoutOf returns the usual layout for a message that lacks either field.
func layoutOf(response any) layout {
	m, ok := response.(proto.Message)
	if !ok {
		return usualLayout
	}
	fields := m.ProtoReflect().Descriptor().Fields()
	code, msg := fields.ByName("code"), fields.ByName("msg")
	if code == nil || msg == nil || code.IsList() || msg.IsList() || msg.Kind() != protoreflect.StringKind {
		return usualLayout
	}
	if _, integer := wireTypes[code.Kind()]; !integer {
		return usualLayout
	}
	return layout{code.Number(), msg.Number(), code.Kind()}
}

func (l layout) unsigned() bool {
	return l.kind == protoreflect.Uint32Kind || l.kind == protoreflect.Uint64Kind ||
		l.kind == protoreflect.Fixed32Kind || l.kind == protoreflect.Fixed64Kind
}

// AddStatus implements rpc.StatusCodec.
func (l layout) AddStatus(body []byte, code int32, msg string) ([]byte, error) {
	var status []byte
	if code != 0 {
		status = l.appendCode(status, code)
	}
	if msg != "" {
		// A proto3 parser refuses the whole message for one bad byte in a string.
		status = protowire.AppendTag(status, l.msg, protowire.BytesType)
		status = protowire.AppendString(status, strings.ToValidUTF8(msg, "\uFFFD"))
	}
	if status == nil {
		return body, nil
	}
	// The last value of a field wins, so the body's own go second.
	return append(status, body...), nil
}

func (l layout) appendCode(dst []byte, code int32) []byte {
	bits := uint64(code)
	if l.unsigned() {
		bits = uint64(uint32(code))
	} else if l.kind == protoreflect.Sint32Kind || l.kind == protoreflect.Sint64Kind {
		bits = protowire.EncodeZigZag(int64(code))
	}
	dst = protowire.AppendTag(dst, l.code, wireTypes[l.kind])
	switch wireTypes[l.kind] {
	case protowire.Fixed32Type:
		return protowire.AppendFixed32(dst, uint32(bits))
	case protowire.Fixed64Type:
		return protowire.AppendFixed64(dst, bits)
	}
	return protowire.AppendVarint(dst, bits)
}

// Status implements rpc.StatusCodec.
func (l layout) Status(body []byte) (code int32, msg string, err error) {
	var bits uint64
	for len(body) > 0 {
		field, wireType, n := protowire.ConsumeField(body)
		if n < 0 {
			return 0, "", protowire.ParseError(n)
		}
		_, _, tagSize := protowire.ConsumeTag(body)
		value := body[tagSize:n]
		body = body[n:]
		switch {
		case field == l.code && wireType == wireTypes[l.kind]:
			bits = readBits(wireType, value)
		case field == l.msg && wireType == protowire.BytesType:
			msg, _ = protowire.ConsumeString(value)
		case field == l.code || field == l.msg:
			return 0, "", fmt.Errorf("the response must have %v code = %d and string msg = %d, but field %d has wire type %d",
				l.kind, l.code, l.msg, field, wireType)
		}
	}
	code, err = l.codeOf(bits)
	return code, msg, err
}

func readBits(wireType protowire.Type, value []byte) (bits uint64) {
	switch wireType {
	case protowire.Fixed32Type:
		low, _ := protowire.ConsumeFixed32(value)
		bits = uint64(low)
	case protowire.Fixed64Type:
		bits, _ = protowire.ConsumeFixed64(value)
	default:
		bits, _ = protowire.ConsumeVarint(value)
	}
	return bits
}

// codeOf refuses a 64-bit code that does not fit, which could be cut down to 0.
func (l layout) codeOf(bits uint64) (int32, error) {
	n := int64(bits)
	switch l.kind {
	case protoreflect.Sint32Kind:
		n = protowire.DecodeZigZag(uint64(uint32(bits)))
	case protoreflect.Sint64Kind:
		n = protowire.DecodeZigZag(bits)
	case protoreflect.Int64Kind, protoreflect.Sfixed64Kind:
	case protoreflect.Uint64Kind, protoreflect.Fixed64Kind:
		if bits > math.MaxUint32 {
			return 0, fmt.Errorf("a response's code must be a 32-bit integer, not %d", bits)
		}
		n = int64(int32(bits))
	default:
		n = int64(int32(bits))
	}
	if n != int64(int32(n)) {
		return 0, fmt.Errorf("a response's code must be a 32-bit integer, not %d", n)
	}
	return int32(n), nil
}
