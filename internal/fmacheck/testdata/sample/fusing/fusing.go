//minigame:deterministic
package fusing

import "sample/lib"

func Sum(a, b, c float32) float32        { return a*b + c }
func Difference(a, b, c float64) float64 { return c - a*b }
func Reversed(a, b, c float32) float32   { return a*b - c }
func Negated(a, b, c float64) float64    { return -(a * b) - c }
func Inlined(a, b, c float32) float32    { return lib.Add(a*b, c) }
func Generic(a, b, t float64) float64    { return lib.Lerp(a, b, t) }
