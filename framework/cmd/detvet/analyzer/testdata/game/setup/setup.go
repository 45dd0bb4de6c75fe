// Package setup is not marked, and changes one that is.
package setup

import (
	"game/far"
	"game/globals"
)

func init() { globals.Speed = 1 }

func Configure() {
	globals.Speed = 2 // want `package variable globals.Speed is written`
	far.Level = globals.Speed
}
