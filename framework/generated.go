package framework

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/minigame/minigame/framework/internal/dump"
)

// MessageOf encodes m, in a new buffer. wiregen generates both methods for a type
// that has an opcode.
func MessageOf[M interface {
	Opcode() uint16
	Append(dst []byte) []byte
}](m M) Message {
	const usualSize = 32
	return Message{Opcode: m.Opcode(), Payload: m.Append(make([]byte, 0, usualSize))}
}

// FieldsText prints a state or a view for a [Printer]: each value on a line of its
// own, with its path. Unexported fields are printed too, and maps are sorted.
func FieldsText[T any](v T) string { return dump.Text(v) }

// FieldsLine prints a command or an event for a [Printer], on one line: its type's
// name and its fields, or what its String method returns.
func FieldsLine[T any](v T) string {
	if s, ok := any(v).(fmt.Stringer); ok {
		return s.String()
	}
	t := reflect.TypeOf(v)
	if t == nil {
		return "nil"
	}
	fields := strings.ReplaceAll(strings.TrimSuffix(dump.Text(v), "\n"), "\n", ", ")
	return t.Name() + "{" + fields + "}"
}
