package spatial_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/behavior/internal/spatial"
	"github.com/minigame/minigame/internal/proptest"
)

func TestMain(m *testing.M) { proptest.Main(m) }

type item struct{ is, was spatial.Disc }

func (i *item) Locate() spatial.Disc {
	i.was = i.is
	return i.is
}

func TestNearFindsEachItemInReachOnce(t *testing.T) {
	coordinate := rapid.Map(rapid.IntRange(-40, 40), func(n int) float32 { return float32(n) / 2 })
	size := rapid.SampledFrom([]float32{0.5, 0, 1, 3, 2.4e6})
	disc := rapid.Custom(func(t *rapid.T) spatial.Disc {
		return spatial.Disc{X: coordinate.Draw(t, "x"), Z: coordinate.Draw(t, "z"), Radius: size.Draw(t, "radius")}
	})
	rapid.Check(t, func(t *rapid.T) {
		var index spatial.Index[*item]
		var items []*item
		for range 50 {
			items = append(items, &item{is: disc.Draw(t, "item")})
		}
		for i := range 100 {
			if moved := items[i%len(items)]; i%3 == 0 { // it grows too
				moved.is.X, moved.is.Radius = moved.is.X+0.5, moved.is.Radius+0.5
				index.Move(moved.was, moved.is)
			}
			index.Tune(items)
			at, reach := geom.Vec3{X: coordinate.Draw(t, "x"), Z: coordinate.Draw(t, "z")}, float32(i%3)
			found := index.Near(items, at, at, reach)
			for _, it := range items {
				first := slices.Index(found, it)
				if first < 0 && geom.InCircle(at, reach+it.is.Radius, geom.Vec3{X: it.is.X, Z: it.is.Z}) || slices.Contains(found[first+1:], it) {
					t.Fatalf("%v is missed or found twice from %v", it.is, at)
				}
			}
		}
	})
}
