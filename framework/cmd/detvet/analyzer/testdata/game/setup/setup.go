// Package setup is not marked, and changes one that is.
package setup

import (
	"flag"

	"game/far"
	"game/globals"
	_ "game/tuning" // want `far.Gravity is written at tuning.go:\d+, and a marked package reads it`
)

func init() { globals.Speed = 1 }

func Configure() {
	globals.Speed = 2                           // want `package variable globals.Speed is written`
	flag.IntVar(&globals.Speed, "speed", 1, "") // want `globals.Speed is written`
	far.Wind = 1                                // want `far.Wind is written at setup.go:\d+, and a marked package reads it`
	far.Level = globals.Speed
}
