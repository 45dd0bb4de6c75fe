// Package lib only speaks of //minigame:deterministic.
package lib

func Add(a, b float32) float32 { return a + b }

//go:noinline
func Lerp[T ~float32 | ~float64](a, b, t T) T { return a + (b-a)*t }

func Unused(a, b, c float32) float32 { return a*b + c }
