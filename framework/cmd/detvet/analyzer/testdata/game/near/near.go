// Package near stands between a marked package and package far.
package near

import "game/far"

func Clock()       { clock() }
func clock()       { far.Clock() }
func Seed()        { far.Seed() }
func Random()      { far.Random() }
func Environment() { far.Environment() }
func File()        { far.File() }
func Goroutine()   { far.Goroutine() }
func Select()      { far.Select() }
func Global()      { far.Global() }
func MapOrder()    { far.MapOrder(nil) }
func Math()        { far.Math(1) }
func Sort()        { far.Sort(nil) }
func Sound()       { far.Sound(nil) }

func Ping(n int) {
	if n > 0 {
		pong(n - 1)
	}
}

func pong(n int) {
	Ping(n)
	far.Clock()
}

type hidden struct{}

func (hidden) Now() { far.Clock() }

type Timer struct{ hidden }

type Box[T any] struct{}

func (*Box[T]) Roll() { far.Random() }

var Hook = far.Clock

type Counter struct{ n int }

func (c *Counter) Next()     { c.bump() }
func (c *Counter) bump()     { c.n++ }
func (c *Counter) Peek() int { return c.n }
