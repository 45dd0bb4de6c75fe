package gametest

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/rng"
)

// RoundTrip checks a codec on drawn values: encode appends to dst and always
// gives the same bytes, decode gives the value back, and decoding damaged bytes
// does not panic. Values are compared with their unexported fields. Nil and
// empty count as equal, as do two NaNs.
func RoundTrip[T any](t testing.TB, values *rapid.Generator[T], encode func(dst []byte, v T) []byte, decode func(data []byte) (T, error)) {
	t.Helper()
	equal := cmp.Options{cmp.Exporter(func(reflect.Type) bool { return true }), cmpopts.EquateEmpty(), cmpopts.EquateNaNs()}
	checkProperty(t, func(t *rapid.T) {
		v := values.Draw(t, "value")
		data := slices.Clone(encode(nil, v))
		const prefix = "prefix"
		if got := encode([]byte(prefix), v); !bytes.Equal(got, append([]byte(prefix), data...)) {
			t.Fatalf("Encoding gave %x, and then %x after %x.\nFix: append to dst, and write a map in sorted order.", data, got, prefix)
		}
		back, err := decode(slices.Clone(data))
		if err != nil {
			t.Fatalf("Decoding its own bytes %x failed: %v", data, err)
		}
		if diff := cmp.Diff(v, back, equal); diff != "" {
			t.Fatalf("The value changed on its way through %x (- encoded, + decoded):\n%s", data, diff)
		}
		r := rng.New(rapid.Uint64().Draw(t, "damage"))
		for range 8 {
			damaged := damage(data, r)
			err := framework.Guard(func() error { _, err := decode(slices.Clone(damaged)); return err })
			if _, panicked := errors.AsType[*framework.PanicError](err); panicked {
				t.Fatal(damageFault("The decoder", data, damaged, err))
			}
		}
	})
}
