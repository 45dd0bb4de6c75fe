package rpc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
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

// JSON is the default [Codec]: encoding/json, for plain Go structs. A response
// must encode as an object. It gains "code" and "msg" if it lacks them, so its
// struct need not declare either.
//
// For generated protobuf messages, use package protobody.
type JSON struct{}

// Marshal implements [Codec].
func (JSON) Marshal(message any) ([]byte, error) { return json.Marshal(message) }

// Unmarshal implements [Codec]. Unknown fields are ignored.
func (JSON) Unmarshal(body []byte, message any) error { return json.Unmarshal(body, message) }

// AddStatus implements [Codec].
func (j JSON) AddStatus(body []byte, code int32, msg string) ([]byte, error) {
	if body == nil {
		body = []byte("{}")
	}
	// Status ignores letter case, so the values of untagged Code and Msg fields
	// are repeated under the names that other languages look for.
	ownCode, ownMsg, err := j.Status(body)
	if err != nil {
		return nil, err
	}
	var fields map[string]skipped
	if err := json.Unmarshal(body, &fields); err != nil {
		return nil, err
	}

	var members [][]byte
	if _, ok := fields["code"]; !ok {
		members = append(members, fmt.Appendf(nil, `"code":%d`, cmp.Or(ownCode, code)))
	}
	if _, ok := fields["msg"]; !ok {
		quoted, err := json.Marshal(cmp.Or(ownMsg, msg))
		if err != nil {
			return nil, err
		}
		members = append(members, append([]byte(`"msg":`), quoted...))
	}
	if len(fields) > 0 {
		body = bytes.TrimSpace(body)
		members = append(members, body[1:len(body)-1])
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(","))), nil
}

// Status implements [Codec]. A missing code is zero and a quoted one is read as
// its number, as in protobuf's JSON.
func (JSON) Status(body []byte) (code int32, msg string, err error) {
	var status *struct {
		Code json.Number `json:"code"`
		Msg  string      `json:"msg"`
	}
	if err := json.Unmarshal(body, &status); err != nil {
		return 0, "", fmt.Errorf("a response must be an object whose code is a number and whose msg is a string: %w", err)
	}
	if status == nil {
		return 0, "", errors.New("a response must be an object, not null")
	}
	n, err := strconv.ParseInt(cmp.Or(status.Code.String(), "0"), 10, 32)
	if err != nil {
		return 0, "", fmt.Errorf("a response's code must be a 32-bit integer: %w", err)
	}
	return int32(n), status.Msg, nil
}

// skipped takes any JSON value and keeps nothing.
type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }
