// Package fusion is compared with what the compiler makes of it. The first word
// of a function's name says what is expected.
//
//minigame:deterministic
package fusion

import (
	"math"

	"game/deep"
	"game/vec"
)

type (
	Meters float32
	Alias  = float64
	Twin   vec.V
	Body   struct {
		vec.V
		Pos, Vel vec.V
		Trail    []float32
		Next     *Body
	}
)

func FusedSum(a, b, c float32) float32             { return a*b + c }                   // want `^float product can fuse into the sum at fused.go:\d+, on some CPUs only; round it`
func FusedDifference(a, b, c float64) float64      { return c - a*b }                   // want `product`
func FusedNegated(a, b, c float32) float32         { return -(a * b) + c }              // want `product`
func FusedParens(a, b, c float32) float32          { return (a * b) + c }               // want `product`
func FusedHalf(a, c float32) float32               { return a/2 + c }                   // want `quotient`
func FusedNamed(a, b, c Meters) Meters             { return a*b + c }                   // want `product`
func FusedAlias(a, b, c Alias) Alias               { return a*b - c }                   // want `product`
func FusedOuterCast(a, b, c float32) float32       { return float32(a*b + c) }          // want `product`
func FusedOperandCast(a, b int, c float32) float32 { return float32(a)*float32(b) + c } // want `product`
func FusedComplex(a, b complex128) complex128      { return a * b }                     // want `complex`
func FusedPow10(n int) float64                     { return math.Pow10(n&15) + 1 }      // want `math.Pow10`
func FusedDim(a, b, c float64) float64             { return math.Dim(a*b, c) }          // want `sum in math.Dim`

func FusedAddAssign(b *Body, dt float32)     { b.Pos.X += b.Vel.X * dt } // want `product`
func FusedSubAssign(hp *Meters, a, b Meters) { *hp -= a * b }            // want `product`

func FusedMulAssign(a, b, c float32) float32 {
	a *= b // want `product`
	return a + c
}

func FusedIncrement(a, b float32) float32 {
	x := a * b // want `product`
	x++
	return x
}

func FusedTemporaries(a, b, c float32) float32 {
	var x = a * b // want `product`
	y, z := c, x
	return y + z
}

func FusedInBranch(a, b, c float32) float32 {
	x := a * b // want `product`
	switch {
	case c > 1:
		x = float32(x)
	case c > 0:
		return x + c
	}
	return 0
}

func FusedInLoop(xs []float32, k float32) (total float32) {
	for _, x := range xs {
		total += x * k // want `product`
	}
	return total
}

func FusedField(b *Body, k float32) {
	b.Vel.X *= k // want `product`
	b.Pos.X += b.Vel.X
}

func FusedEmbedded(b *Body, k float32) float32 {
	b.X *= k // want `product`
	return b.V.X + k
}

func FusedPointer(b *Body, k float32) float32 {
	p := &b.Vel
	p.X *= k // want `product`
	return b.Vel.X + k
}

func FusedElement(xs []float32, i int, k float32) float32 {
	xs[i] *= k // want `product`
	return xs[i] + k
}

func FusedLiteral(a, b, c float32) float32 {
	v := vec.V{Y: a * b} // want `product`
	return v.Y + c
}

func FusedArray(a, b, c float32) float32 {
	v := [1]float32{a * b} // want `product`
	return v[0] + c
}

func FusedStructCast(a, b, c float32) float32 {
	return Twin(vec.V{X: a * b}).X + c // want `product`
}

func FusedClosure(a, b, c float32) float32 {
	mul := func(x, y float32) float32 { return x * y } // want `product`
	return mul(a, b) + c
}

func FusedCapture(a, b, c float32) float32 {
	x := a * b // want `product`
	func() { c += x }()
	return c
}

func FusedFunctionValue(a, b, c float32) float32 {
	mul := deep.Mul
	return mul(a, b) + c // want `deep.Mul`
}

func both(a, b float32) (low, high float32) {
	high = a * b // want `product`
	return
}

func FusedSecondResult(a, b, c float32) float32 {
	_, high := both(a, b)
	return high + c
}

func first(xs ...float32) float32 { return xs[0] + 1 }

func FusedVariadic(a, b float32) float32 { return first(a * b) } // want `product`

func FusedMethods(p, v vec.V, dt float32) vec.V {
	return p.Add(v.Scale(dt)) // want `^vec.V.Scale \(vec.go:\d+\): float product can fuse into the sum in vec.V.Add at vec.go`
}

func FusedWithinMethod(v vec.V) float32 { return v.Dot(v) } // want `vec.V.Dot`

func FusedPointerMethods(b *Body, k float32) {
	b.Stretch(k) // want `vec.V.Stretch`
	b.Shift(k)
}

func FusedCopyMethod(v vec.V, k float32) float32 { return v.Stretched(k).X + k } // want `vec.V.Stretched`

func FusedFarProduct(a, b, c float32) float32 { return vec.Mul(a, b) + c } // want `^vec.Mul -> deep.Mul \(deep.go:4\)`
func FusedFarSum(a, b, c float32) float32     { return vec.Add(a*b, c) }   // want `sum in vec.Add -> deep.Add at deep.go:5`

func FusedGeneric(a, b, t Meters) Meters             { return vec.Lerp(a, b, t) }   // want `vec.Lerp`
func FusedGenericResult(a, b, c float64) float64     { return vec.Times(a, b) + c } // want `vec.Times`
func FusedGenericIdentity(a, b, c float32) float32   { return vec.Same(a*b) + c }   // want `product`
func FusedGenericMethod(p vec.Pair[float32]) float32 { return p.Norm() }            // want `vec.Pair.Norm`

func axpy[T ~float32 | ~float64](a, x, y T) T { return a*x + y } // want `product`

func FusedOwnGeneric(a, x, y float32) float32 { return axpy(a, x, y) }

// Today's compiler leaves the rest unfused, but would not after a little inlining.

func CautiousQuotient(a, b, c float32) float32 { return a/b + c } // want `quotient`

func CautiousBranch(a, b, c float32, hit bool) float32 {
	if hit {
		a *= b // want `product`
	}
	return c - a
}

// The instruction is in the other package.
func CautiousCall(a, b, c float32) float32 { return deep.MulAdd(a, b, c) } // want `deep.MulAdd`

// The compiler doubles p as p + p and fuses that, which always rounds to 2p.
func FusedHarmlessly(a, b float32) float32 { return a * b * 2 }
