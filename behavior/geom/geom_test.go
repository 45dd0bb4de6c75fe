package geom_test

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/internal/proptest"
	"github.com/minigame/minigame/rng"
)

func TestMain(m *testing.M) { proptest.Main(m) }

var plusX = geom.Vec3{X: 1}

func Example() {
	// One 50 ms step at 4 units a second, a quarter turn from +X.
	velocity := geom.Vec3{X: 4}.Rotate(90)
	position := geom.Vec3{X: 1}.Add(velocity.Scale(0.05))
	fmt.Println(position, geom.InSector(geom.Vec3{}, geom.Vec3{X: 1}, 2, 90, position))
	// Output: {1 0 0.2} true
}

func TestTrigIsExactOnAxesAndDiagonals(t *testing.T) {
	want := [4][2]float64{{0, 1}, {1, 0}, {0, -1}, {-1, 0}}
	for k := -12; k <= 12; k++ {
		sin, cos := geom.SinCos(float64(90 * k))
		w := want[(k+12)%4]
		if math.Float64bits(sin) != math.Float64bits(w[0]) || math.Float64bits(cos) != math.Float64bits(w[1]) {
			t.Errorf("SinCos(%d) = %v, %v", 90*k, sin, cos)
		}
		if sin, cos := geom.SinCos(float64(90*k + 45)); math.Abs(sin) != math.Abs(cos) {
			t.Errorf("SinCos(%d) = %v, %v", 90*k+45, sin, cos)
		}
	}
	for _, c := range [][3]float64{{0, 0, 0}, {0, 2, 0}, {2, 2, 45}, {2, 0, 90}, {2, -2, 135}, {0, -2, 180}, {-2, -2, -135}, {-2, 0, -90}} {
		if got := geom.Atan2(c[0], c[1]); got != c[2] {
			t.Errorf("Atan2(%v, %v) = %v, want %v", c[0], c[1], got, c[2])
		}
	}
}

func TestTrigIsAccurate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		degrees := rapid.Float64Range(-179.999, 179.999).Draw(t, "degrees")
		sin, cos := geom.SinCos(degrees)
		wantSin, wantCos := math.Sincos(degrees * math.Pi / 180)
		if math.Abs(sin-wantSin) > 1e-15 || math.Abs(cos-wantCos) > 1e-15 {
			t.Fatalf("SinCos = %v, %v, want %v, %v", sin, cos, wantSin, wantCos)
		}
		if back := geom.Atan2(sin, cos); math.Abs(back-degrees) > 1e-13 {
			t.Fatalf("Atan2 gives back %v", back)
		}
	})
}

func TestDiagonalIsInsideRightAngledSector(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		k := rapid.Float32Range(1e-6, 1000).Draw(t, "k")
		for _, p := range []geom.Vec3{{X: k, Z: k}, {X: k, Z: -k}} {
			if !geom.InSector(geom.Vec3{}, plusX, 2000, 90, p) {
				t.Fatalf("%v is outside", p)
			}
		}
		if geom.InSector(geom.Vec3{}, plusX, 2000, 90, geom.Vec3{X: k, Z: math.Nextafter32(k, 2000)}) {
			t.Fatal("a point just past the edge is inside")
		}
	})
}

func TestShapes(t *testing.T) {
	var o geom.Vec3
	at := func(x, z float32) geom.Vec3 { return geom.Vec3{X: x, Y: 9, Z: z} }
	for name, c := range map[string][2]bool{
		"circle edge":          {geom.InCircle(o, 5, at(3, 4)), true},
		"ring hole":            {geom.InRing(o, 2, 3, at(1, 0)), false},
		"ring inner edge":      {geom.InRing(o, 2, 3, at(0, 2)), true},
		"sector origin":        {geom.InSector(o, plusX, 1, 10, o), true},
		"zero angle behind":    {geom.InSector(o, plusX, 2, 0, at(-1, 0)), false},
		"half disc side":       {geom.InSector(o, plusX, 2, 180, at(0, 1)), true},
		"half disc behind":     {geom.InSector(o, plusX, 2, 180, at(-1, 0)), false},
		"wide sector corner":   {geom.InSector(o, plusX, 2, 270, at(-1, 1)), true},
		"wide sector behind":   {geom.InSector(o, plusX, 2, 270, at(-1, 0)), false},
		"full sector behind":   {geom.InSector(o, plusX, 2, 360, at(-1, 0)), true},
		"body over the edge":   {geom.SectorTouches(o, plusX, 2, 180, at(-0.5, 1), 0.5), true},
		"body clear of edge":   {geom.SectorTouches(o, plusX, 2, 180, at(-0.6, 1), 0.5), false},
		"body over the arc":    {geom.SectorTouches(o, plusX, 2, 90, at(2.5, 0), 0.5), true},
		"segment cap":          {geom.NearSegment(o, at(0, 7), 2, 0.5, at(0, 2.5)), true},
		"beside the segment":   {geom.NearSegment(o, at(0, 7), 2, 0.5, at(0.6, 1)), false},
		"NaN is not finite":    {geom.Vec3{Y: float32(math.NaN())}.Finite(), false},
		"Inf is not finite":    {geom.Vec3{Z: float32(math.Inf(-1))}.Finite(), false},
		"the largest is":       {geom.Vec3{X: math.MaxFloat32}.Finite(), true},
		"tiny vectors unitise": {geom.Vec3{X: 1e-40}.Unit() == plusX, true},
	} {
		if c[0] != c[1] {
			t.Errorf("%s: got %v", name, c[0])
		}
	}
	if enter, exit, ok := geom.Sweep(o, geom.Vec3{X: 2}, at(5, 0), 1); !ok || enter != 2 || exit != 3 {
		t.Errorf("Sweep = %v, %v, %v, want 2, 3, true", enter, exit, ok)
	}
	if _, _, ok := geom.Sweep(o, geom.Vec3{X: 2}, at(5, 1.5), 1); ok {
		t.Error("Sweep hits a circle beside the path")
	}
}

// TestGoldenBits pins every function over many inputs. It must pass unchanged
// on each CPU.
func TestGoldenBits(t *testing.T) {
	r := rng.New(1)
	number := func() float32 { return geom.Mul(rng.Float32(r)-0.5, 20) }
	size := func() float32 { return geom.Mul(rng.Float32(r), 10) }
	vec := func() geom.Vec3 { return geom.Vec3{X: number(), Y: number(), Z: number()} }
	h := sha256.New()
	for range 20000 {
		a, b, c, angle := vec(), vec(), vec(), geom.Mul(number(), 72)
		sin, cos := geom.SinCos(float64(angle))
		enter, exit, hit := geom.Sweep(a, b, c, size())
		err := binary.Write(h, binary.LittleEndian, struct {
			Vectors [5]geom.Vec3
			Singles [6]float32
			Doubles [5]float64
			Tests   [6]bool
		}{
			[5]geom.Vec3{a.Add(b.Scale(number())), a.Sub(b.Scale(number())), a.Unit(), a.Rotate(angle), a.Flat()},
			[6]float32{a.Dot(b), a.Len(), a.Dist(b), a.Heading(), c.X - geom.Mul(a.X, b.X), geom.Div(a.Y, 2) + c.Y},
			[5]float64{sin, cos, geom.Atan2(float64(a.X), float64(b.Z)), enter, exit},
			[6]bool{
				hit, geom.InCircle(a, size(), b), geom.InRing(a, size(), size(), b),
				geom.InSector(a, b, size(), geom.Mul(size(), 36), c),
				geom.SectorTouches(a, b, size(), geom.Mul(size(), 36), c, size()),
				geom.NearSegment(a, b, size(), size(), c),
			},
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	const want = "5edb393771c4b99d93bef7a4f1f3f962d11bc79139a4a3237134ffd85e5f2c1f"
	if got := fmt.Sprintf("%x", h.Sum(nil)); got != want {
		t.Errorf("hash is %s, want %s", got, want)
	}
}
