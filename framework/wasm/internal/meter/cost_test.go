package meter_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"
)

func times(n int, code ...byte) []byte { return bytes.Repeat(code, n) }

func list(n int, entry ...byte) []byte {
	return append(binary.AppendUvarint(nil, uint64(n)), times(n, entry...)...)
}

func blob(parts ...[]byte) []byte {
	all := slices.Concat(parts...)
	return append(binary.AppendUvarint(nil, uint64(len(all))), all...)
}

// repetitive is a module whose functions are all alike. They take and return
// as many values as wide says.
type repetitive struct {
	functions, locals, globals, wide   int
	types, imports, constants, exports int // beyond those that the functions use
	code                               []byte
}

func (m repetitive) bytes() []byte {
	body := blob([]byte{1}, binary.AppendUvarint(nil, uint64(m.locals)), []byte{0x7f}, m.code, []byte{0x0b})
	return slices.Concat([]byte("\x00asm\x01\x00\x00\x00"),
		[]byte{1}, blob(list(1+m.types, slices.Concat([]byte{0x60}, list(m.wide, 0x7f), list(m.wide, 0x7f))...)),
		[]byte{2}, blob(list(m.imports, 0, 0, 0, 0)),
		[]byte{3}, blob(list(max(m.functions, 1), 0)),
		[]byte{6}, blob(binary.AppendUvarint(nil, uint64(m.globals+m.constants)),
			times(m.globals, 0x7f, 1, 0x41, 0, 0x0b), times(m.constants, 0x7f, 0, 0x41, 0, 0x0b)),
		[]byte{7}, blob(list(m.exports, 0, 0, 0)),
		[]byte{10}, blob(list(max(m.functions, 1), body...)))
}

var (
	anIf     = []byte{0x41, 0, 0x04, 0x40, 0x0b}
	aCall    = []byte{0x10, 0}
	constant = []byte{0x41, 0}
)

// Each case grows in one of the ways that cost the compiler dearly.
func TestCost(t *testing.T) {
	for name, c := range map[string]struct {
		module       func(n int) repetitive
		fine, costly int
		says         string
	}{
		"functions": {func(n int) repetitive { return repetitive{functions: n} }, 200_000, 200_001, "200001 functions"},
		"wide type": {func(n int) repetitive { return repetitive{wide: n} }, 500, 501, "1002 parameters and results"},
		"bytes":     {func(n int) repetitive { return repetitive{code: times(n, 0x01)} }, 2<<20 - 100, 2 << 20, "bytes, limit 2097152"},
		"blocks":    {func(n int) repetitive { return repetitive{code: times(n, anIf...)} }, 3000, 8000, "24004 blocks"},
		"branches":  {func(n int) repetitive { return repetitive{code: times(n, 0x41, 0, 0x0d, 0)} }, 3000, 8000, "24004 blocks"},
		"loops":     {func(n int) repetitive { return repetitive{code: times(n, 0x03, 0x40, 0x0b)} }, 1000, 2000, "2000 loops"},
		"locals":    {func(n int) repetitive { return repetitive{locals: n} }, 5000, 10_000, "10002 locals"},
		"locals in many functions": {func(n int) repetitive { return repetitive{functions: n, locals: 1000} },
			10, 3000, "3000 functions"},
		"types and functions":     {func(n int) repetitive { return repetitive{functions: n, types: n} }, 5000, 15_000, "15001 types"},
		"constants and functions": {func(n int) repetitive { return repetitive{functions: n, constants: n} }, 5000, 15_000, "15000 globals"},
		"imports and functions":   {func(n int) repetitive { return repetitive{functions: n, imports: n} }, 10_000, 30_000, "30000 imports"},
		"exports and functions":   {func(n int) repetitive { return repetitive{functions: n, exports: n} }, 20_000, 80_000, "80000 exports"},
		"conversions in a very large module": {func(n int) repetitive {
			return repetitive{functions: 500, locals: 5000, code: slices.Concat(constant, times(n, 0xb2, 0xa9), times(20_000, 0x01), []byte{0x1a})}
		}, 1000, 10_000, "500 functions"},
		"imports and calls": {func(n int) repetitive { return repetitive{functions: 100, imports: n, code: times(500, aCall...)} },
			5000, 50_000, "50000 imports"},
		"conversions": {func(n int) repetitive {
			return repetitive{code: slices.Concat(constant, times(n, 0xb2, 0xa9), []byte{0x1a})}
		},
			76_000, 77_000, "steps, limit 1000000"},
		"loads": {func(n int) repetitive {
			return repetitive{code: slices.Concat(constant, times(n, 0x28, 0, 0), []byte{0x1a})}
		},
			199_000, 200_000, "steps, limit 1000000"},
		"arithmetic": {func(n int) repetitive { return repetitive{code: slices.Concat(constant, times(n, 0x45), []byte{0x1a})} },
			999_000, 1_000_000, "steps, limit 1000000"},
		"locals and blocks": {func(n int) repetitive { return repetitive{locals: n, code: times(n, anIf...)} },
			300, 600, "605 locals"},
		"locals and a jump table": {func(n int) repetitive {
			return repetitive{locals: n, code: slices.Concat(constant, []byte{0x0e}, list(n, 0), []byte{0})}
		}, 300, 600, "605 blocks"},
		"locals and nested loops": {func(n int) repetitive {
			return repetitive{locals: n, code: slices.Concat(times(n, 0x03, 0x40), times(n, 0x0b))}
		}, 80, 150, "150 loops"},
		"globals and calls": {func(n int) repetitive { return repetitive{globals: n, code: times(n, aCall...)} },
			500, 1000, "1001 calls"},
		"a deep stack and calls": {func(n int) repetitive {
			return repetitive{code: slices.Concat(times(n, constant...), times(n, aCall...), times(n, 0x1a))}
		}, 500, 1000, "1004 locals"},
		"wide calls": {func(n int) repetitive {
			return repetitive{wide: 200, code: slices.Concat(times(200, constant...), times(n, aCall...))}
		}, 20, 200, "402 locals"},
		"locals and blocks in a large module": {func(n int) repetitive {
			return repetitive{locals: n, code: slices.Concat(times(n, anIf...), times(1<<20, 0x01))}
		}, 1100, 1200, "too many locals for its blocks"},
		"a very large module": {func(n int) repetitive {
			return repetitive{functions: n, locals: 5000, code: times(20_000, 0x01)}
		}, 500, 700, "700 functions"},
	} {
		if _, err := metered(c.module(c.fine).bytes()); err != nil {
			t.Errorf("%s at %d: %v", name, c.fine, err)
		}
		if _, err := metered(c.module(c.costly).bytes()); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s at %d: got %v, want %q", name, c.costly, err, c.says)
		}
	}
}
