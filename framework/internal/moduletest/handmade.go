package moduletest

import (
	"cmp"
	"slices"

	"github.com/minigame/minigame/protocol"
)

// Handmade is a tiny module with the imports and exports of a guest, for doing
// what no Go program would. Its functions are numbered: checkpoint 0, draw 1,
// ask 2, answer 3, minigame_buffer 4 and minigame_call 5. Calls arrive at address
// 0, and global 0 is an i32 that can change.
type Handmade struct {
	Call     []byte   // the instructions of minigame_call, without the last "end"
	Data     []byte   // at DataAt
	Host     string   // the module that it imports from; "minigame_v1" if empty
	Pages    uint32   // of memory at the start; 16 if zero
	Table    uint32   // entries
	Locals   uint32   // of minigame_call, each an i32
	Elements [][]byte // segments
}

// DataAt is the address of a [Handmade] module's data.
const DataAt = 1 << 19

// I32 returns the instruction that pushes v.
func I32(v int32) []byte { return appendSigned([]byte{0x41}, int64(v)) }

// I64 returns the instruction that pushes v.
func I64(v int64) []byte { return appendSigned([]byte{0x42}, v) }

func appendSigned(dst []byte, v int64) []byte {
	for ; v < -64 || v > 63; v >>= 7 {
		dst = append(dst, byte(v)|0x80)
	}
	return append(dst, byte(v)&0x7f)
}

// Bytes returns the module.
func (h Handmade) Bytes() []byte {
	const i32, i64, end = 0x7f, 0x7e, 0x0b
	blob := func(parts ...[]byte) []byte {
		var w protocol.Writer
		w.Blob(slices.Concat(parts...))
		return w.Bytes()
	}
	number := func(n uint32) []byte { return appendSigned(nil, int64(n)) }
	name := func(s string) []byte { return blob([]byte(s)) }
	host := name(cmp.Or(h.Host, "minigame_v1"))
	return slices.Concat(
		[]byte("\x00asm\x01\x00\x00\x00"),
		[]byte{1}, blob([]byte{5, 0x60, 0, 0, 0x60, 1, i32, 1, i64, 0x60, 2, i32, i32, 1, i32, 0x60, 1, i32, 0, 0x60, 1, i32, 1, i32}),
		[]byte{2}, blob([]byte{4},
			host, name("checkpoint"), []byte{0, 0}, host, name("draw"), []byte{0, 1},
			host, name("ask"), []byte{0, 2}, host, name("answer"), []byte{0, 3}),
		[]byte{3}, blob([]byte{2, 4, 1}),
		[]byte{4}, blob([]byte{1, 0x70, 0}, number(h.Table)),
		[]byte{5}, blob([]byte{1, 0}, number(cmp.Or(h.Pages, 16))),
		[]byte{6}, blob([]byte{1, i32, 1}, I32(0), []byte{end}),
		[]byte{7}, blob([]byte{3}, name("memory"), []byte{2, 0}, name("minigame_buffer"), []byte{0, 4}, name("minigame_call"), []byte{0, 5}),
		[]byte{9}, blob(number(uint32(len(h.Elements))), slices.Concat(h.Elements...)),
		[]byte{10}, blob([]byte{2}, blob([]byte{0}, I32(0), []byte{end}), blob([]byte{1}, number(h.Locals), []byte{i32}, h.Call, []byte{end})),
		[]byte{11}, blob([]byte{1, 0}, I32(DataAt), []byte{end}, blob(h.Data)),
	)
}
