// Package vec is not marked, so its faults show where they are used.
package vec

import "game/deep"

type V struct{ X, Y float32 }

func (v V) Add(w V) V           { return V{v.X + w.X, v.Y + w.Y} }
func (v V) Scale(k float32) V   { return V{X: v.X * k, Y: v.Y * k} }
func (v V) Rounded(k float32) V { return V{float32(v.X * k), float32(v.Y * k)} }
func (v V) Dot(w V) float32     { return v.X*w.X + v.Y*w.Y }
func (v *V) Stretch(k float32)  { v.X *= k }
func (v *V) Shift(d float32)    { v.X += d }

func (v V) Stretched(k float32) V {
	v.Stretch(k)
	return v
}

func (v V) Snap() V {
	v.X, v.Y = float32(v.X), float32(v.Y)
	return v
}

func Mul(a, b float32) float32 { return deep.Mul(a, b) }
func Add(a, b float32) float32 { return deep.Add(a, b) }

type Number interface{ ~int | ~float32 | ~float64 }

func Lerp[T Number](a, b, t T) T        { return a + (b-a)*t }
func RoundedLerp[T Number](a, b, t T) T { return a + T((b-a)*t) }
func Times[T Number](a, b T) T          { return a * b }
func Same[T any](v T) T                 { return v }

type Pair[T Number] struct{ A, B T }

func (p Pair[T]) Norm() T { return p.A*p.A + p.B*p.B }
