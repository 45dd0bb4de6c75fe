// Package jsonstatus writes and reads the code and msg of a response in JSON.
package jsonstatus

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/minigame/minigame/protocol/rpc/internal/jsonkeys"
)

// Codec is an rpc.StatusCodec.
type Codec struct {
	// Unsigned is for a code that cannot be negative. Such a code travels as the
	// uint32 with the same bits.
	Unsigned bool
}

// AddStatus gives body this code and msg, where it has none of its own.
func (c Codec) AddStatus(body []byte, code int32, msg string) ([]byte, error) {
	if body == nil {
		body = []byte("{}")
	}
	// Status ignores letter case, so the values of untagged Code and Msg fields
	// are repeated under the names that other languages look for.
	ownCode, ownMsg, err := c.Status(body)
	if err != nil {
		return nil, err
	}
	var fields map[string]skipped
	if err := json.Unmarshal(body, &fields); err != nil {
		return nil, err
	}

	var members [][]byte
	if _, ok := fields["code"]; !ok {
		number := int64(cmp.Or(ownCode, code))
		if c.Unsigned {
			number = int64(uint32(number))
		}
		members = append(members, fmt.Appendf(nil, `"code":%d`, number))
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

// Status reads the code and msg of body.
func (c Codec) Status(body []byte) (code int32, msg string, err error) {
	var status *struct {
		Code json.Number `json:"code"`
		Msg  string      `json:"msg"`
	}
	if err := json.Unmarshal(jsonkeys.TrimBOM(body), &status); err != nil {
		return 0, "", fmt.Errorf("a response must be an object whose code is a number and whose msg is a string: %w", err)
	}
	if status == nil {
		return 0, "", errors.New("a response must be an object, not null")
	}
	text := cmp.Or(status.Code.String(), "0")
	if n, err := strconv.ParseUint(text, 10, 32); err == nil && c.Unsigned {
		return int32(n), status.Msg, nil
	}
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return 0, "", fmt.Errorf("a response's code must be a 32-bit integer: %w", err)
	}
	return int32(n), status.Msg, nil
}

// skipped takes any JSON value and keeps nothing.
type skipped struct{}

func (*skipped) UnmarshalJSON([]byte) error { return nil }
