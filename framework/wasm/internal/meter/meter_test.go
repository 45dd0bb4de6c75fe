package meter_test

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"

	"github.com/minigame/minigame/framework/internal/moduletest"
	"github.com/minigame/minigame/framework/wasm/internal/meter"
	"github.com/minigame/minigame/internal/proptest"
)

var (
	i32, i64   = moduletest.I32, moduletest.I64
	errStopped = errors.New("stopped at a checkpoint")
)

func metered(code []byte) ([]byte, error) {
	m, err := meter.Parse(code)
	if err != nil {
		return nil, err
	}
	out, err := m.Metered(0)
	if err == nil {
		err = m.CheckCost(out)
	}
	return out, err
}

// run calls a module with the argument 60, stops it at its first checkpoint, and
// tells how many times it drew.
func run(code []byte) (result []uint64, draws int, err error) {
	ctx := context.Background()
	r := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter().WithMemoryLimitPages(16))
	defer r.Close(ctx)
	_, err = r.NewHostModuleBuilder("minigame_v1").
		NewFunctionBuilder().WithFunc(func() { panic(errStopped) }).Export("checkpoint").
		NewFunctionBuilder().WithFunc(func(uint32) uint64 { draws++; return 0 }).Export("draw").
		NewFunctionBuilder().WithFunc(func(_, _ uint32) uint32 { return 0 }).Export("ask").
		NewFunctionBuilder().WithFunc(func(uint32) {}).Export("answer").Instantiate(ctx)
	if err != nil {
		return nil, 0, err
	}
	m, err := r.Instantiate(ctx, code)
	if err != nil {
		return nil, 0, err
	}
	result, err = m.ExportedFunction("minigame_call").Call(ctx, 60)
	return result, draws, err
}

var draw = slices.Concat(i32(0), []byte{0x10, 1, 0x1a})

func forever(body ...[]byte) []byte {
	return slices.Concat([]byte{0x03, 0x40}, draw, slices.Concat(body...), []byte{0x0c, 0, 0x0b}, i64(0))
}

// ifArgument runs body unless the argument is 0.
func ifArgument(body ...[]byte) []byte {
	return slices.Concat([]byte{0x20, 0, 0x04, 0x40}, slices.Concat(body...), []byte{0x0b}, i64(0))
}

var recurse = slices.Concat([]byte{0x20, 0}, i32(1), []byte{0x6b, 0x10, 5, 0x1a})

var endless = map[string]struct {
	call     []byte
	maxDraws int
}{
	"a loop":               {forever(), 1 << 16},
	"a long loop":          {forever(bytes.Repeat([]byte{0x01}, 64<<10)), 256},
	"a tree of calls":      {ifArgument(draw, recurse, recurse), 1 << 16},
	"filling memory":       {forever(i32(0), i32(0), i32(1<<20), []byte{0xfc, 11, 0}), 16},
	"copying memory":       {forever(i32(0), i32(1), i32(1<<19), []byte{0xfc, 10, 0, 0}), 32},
	"the way out of calls": {ifArgument(recurse, draw, bytes.Repeat([]byte{0x01}, 200<<10)), 20},
}

func TestLongWorkReachesACheckpoint(t *testing.T) {
	for name, c := range endless {
		code, err := metered(moduletest.Handmade{Call: c.call}.Bytes())
		if err != nil {
			t.Fatal(name, err)
		}
		if _, draws, err := run(code); !errors.Is(err, errStopped) || draws == 0 || draws > c.maxDraws {
			t.Errorf("%s: %d turns, want 1 to %d; error %v", name, draws, c.maxDraws, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	sound := moduletest.Handmade{Call: i64(0)}.Bytes()
	for want, code := range map[string][]byte{
		"not a WebAssembly binary": []byte("MZ"),
		"section 11 comes twice":   append(slices.Clone(sound), 11, 1, 0),
		"there is no global 1":     moduletest.Handmade{Call: forever(i32(1000), []byte{0x24, 1})}.Bytes(),
		"instruction 0xfd":         moduletest.Handmade{Call: []byte{0xfd, 12}}.Bytes(),
		"instruction 0x12":         moduletest.Handmade{Call: []byte{0x20, 0, 0x12, 5}}.Bytes(), // a tail call
		"instruction 0xfc 0x0f":    moduletest.Handmade{Call: []byte{0xfc, 15, 0}}.Bytes(),      // table.grow
		"instruction 0xfc 0x0c":    moduletest.Handmade{Call: []byte{0xfc, 12, 0, 0}}.Bytes(),   // table.init
		"block type 0x63":          moduletest.Handmade{Call: []byte{0x02, 0x63, 0x03}}.Bytes(),
		"section 1: ":              []byte("\x00asm\x01\x00\x00\x00\x01\x07\x01\x60\xff\xff\xff\xff\x0f"), // 2^32 parameters
		"tables of more than":      moduletest.Handmade{Call: i64(0), Table: 1 << 26}.Bytes(),
	} {
		if _, err := metered(code); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTableSizeAndElementSegments(t *testing.T) {
	atOne, end := append(i32(1), 0x0b), byte(0x0b)
	const funcref, refFunc, refNull = 0x70, 0xd2, 0xd0
	// Each segment holds minigame_buffer, which returns 0.
	for form, c := range []struct {
		rest  []byte
		fills bool
	}{
		{slices.Concat(atOne, []byte{1, 4}), true},
		{[]byte{0, 1, 4}, false},
		{slices.Concat([]byte{0}, atOne, []byte{0, 1, 4}), true},
		{[]byte{0, 1, 4}, false},
		{slices.Concat(atOne, []byte{2, refFunc, 4, end, refNull, funcref, end}), true},
		{[]byte{funcref, 1, refFunc, 4, end}, false},
		{slices.Concat([]byte{0}, atOne, []byte{funcref, 1, refFunc, 4, end}), true},
		{[]byte{funcref, 1, refFunc, 4, end}, false},
	} {
		call := []byte{0xfc, 13, 0, 0xfc, 16, 0} // elem.drop, table.size
		if c.fills {
			call = slices.Concat(call, i32(0), i32(1), []byte{0x11, 4, 0, 0x6a}) // plus what entry 1 returns
		}
		segment := append([]byte{byte(form)}, c.rest...)
		code, err := metered(moduletest.Handmade{Call: append(call, 0xad), Table: 3, Elements: [][]byte{segment}}.Bytes())
		if err != nil {
			t.Fatalf("form %d: %v", form, err)
		}
		if got, _, err := run(code); err != nil || got[0] != 3 {
			t.Errorf("form %d: %v, %v", form, got, err)
		}
	}
}

// FuzzFunction ends only if every metered function does. Where one ends without
// a checkpoint, it must have done what the original does.
func FuzzFunction(f *testing.F) {
	for _, c := range endless {
		if len(c.call) < 100 {
			f.Add(c.call)
		}
	}
	f.Add(slices.Concat(i32(8), i32(3), i32(8), []byte{0xfc, 11, 0}, i32(9), []byte{0x29, 3, 0}))
	f.Add(slices.Concat([]byte{0x02, 0x7e}, i64(-77), []byte{0x23, 0, 0x0e, 1, 0, 1, 0x0b}))
	f.Fuzz(func(t *testing.T, call []byte) {
		original := moduletest.Handmade{Call: call}.Bytes()
		code, err := metered(original)
		if err != nil {
			return
		}
		got, gotDraws, gotErr := run(code)
		if errors.Is(gotErr, errStopped) {
			return
		}
		want, wantDraws, wantErr := run(original)
		if !slices.Equal(got, want) || gotDraws != wantDraws || (gotErr == nil) != (wantErr == nil) {
			t.Errorf("metered: %v, %d, %v; original: %v, %d, %v", got, gotDraws, gotErr, want, wantDraws, wantErr)
		}
	})
}

func FuzzModule(f *testing.F) {
	f.Add(moduletest.Handmade{Call: forever(), Data: []byte("data"), Elements: [][]byte{{5, 0x70, 1, 0xd2, 4, 0x0b}}}.Bytes())
	f.Fuzz(func(t *testing.T, code []byte) {
		proptest.BoundAlloc(t, 4*len(code), 4<<10, func() { _, _ = metered(code) })
	})
}
