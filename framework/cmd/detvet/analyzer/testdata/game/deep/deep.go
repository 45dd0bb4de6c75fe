// Package deep is two packages away from the fusion samples.
package deep

func Mul(a, b float32) float32 { return a * b }
func Add(a, b float32) float32 { return a + b }

//go:noinline
func MulAdd(a, b, c float32) float32 { return a*b + c }
