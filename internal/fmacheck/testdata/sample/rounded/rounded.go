//minigame:deterministic
package rounded

import "sample/lib"

func Sum(a, b, c float32) float32 { return lib.Add(float32(a*b), c) }
func Integers(a, b, c int) int    { return a*b + c }
