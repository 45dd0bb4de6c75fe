package fusion

import (
	"math"
	"time"

	"game/vec"
)

const gravity = 9.8

func SoundRounded(a, b, c float32) float32         { return float32(a*b) + c }
func SoundNamed(a, b, c Meters) Meters             { return c - Meters(a*b) }
func SoundAlias(a, b, c float64) float64           { return Alias(a*b) + c }
func SoundWidened(a, b float32, c float64) float64 { return float64(a*b) + c }
func SoundIntegers(a, b, c int) int                { return a*b + c }
func SoundDuration(d time.Duration) time.Duration  { return d*2 + time.Second }
func SoundConstants(c float32) float32             { return gravity*0.5 + c }
func SoundProduct(a, b, c float32) float32         { return a * b * c }
func SoundSumFirst(a, b, c float32) float32        { return (a + b) * c }
func SoundCompared(a, b, c float32) bool           { return a*b < c+1 }
func SoundThird(a, c float32) float32              { return a/3 + c }
func SoundProductByThree(a, b, c float32) float32  { return a*b/3 + c }
func SoundSqrt(a, b, c float64) float64            { return math.Sqrt(a*b) + math.Abs(a*c) }
func SoundMin(a, b, c float32) float32             { return min(a*b, 1) + c }
func SoundAssign(b *Body, dt float32)              { b.Pos.X -= float32(b.Vel.X * dt) }
func SoundMethods(p, v vec.V, dt float32) vec.V    { return p.Add(v.Rounded(dt)) }
func SoundSnapped(p, v vec.V, dt float32) vec.V    { return p.Add(v.Scale(dt).Snap()) }
func SoundRoundedResult(a, b, c float32) float32   { return float32(vec.Mul(a, b)) + c }
func SoundGeneric(a, b, t float32) float32         { return vec.RoundedLerp(a, b, t) }
func SoundGenericInt(a, b, t int) int {
	return vec.Lerp(a, b, t) + vec.Times(a, b) + vec.Pair[int]{A: a}.Norm()
}

func SoundRoundedLater(a, b, c float32) float32 {
	x := a * b
	x = float32(x)
	return x + c
}

func SoundOtherField(b *Body, k float32) {
	b.Vel.X *= k
	b.Pos.X += b.Vel.Y
}

func SoundCopy(v vec.V, k float32) float32 {
	w := v.Stretched(k)
	return v.X + w.Y
}

func SoundOtherBranch(b *Body, op int, k float32) {
	switch op {
	case 0:
		b.X *= k
	case 1:
		b.X += k
	}
}

func SoundEarlyReturn(a, b float32) float32 {
	if a > b {
		a *= b
		return a
	}
	return a + b
}

func SoundNextRound(x, k float32, n int) float32 {
	for range n {
		x += k
		x *= k
	}
	return x
}

func SoundMap(m map[int]float32, a, b float32) float32 {
	m[0] = a * b
	return m[0] + a
}

//go:noinline
func product(a, b float32) float32 { return a * b }

func SoundNotInlined(a, b, c float32) float32 { return product(a, b) + c }

type state func() state

func SoundStateMachine(s state) {
	for s != nil {
		s = s()
	}
}

func SoundRecursive(b *Body) float32 {
	if b == nil {
		return 0
	}
	return b.X + SoundRecursive(b.Next)
}
