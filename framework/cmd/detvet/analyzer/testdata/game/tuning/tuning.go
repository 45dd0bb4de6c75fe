// Package tuning is not marked, and imports none that is.
package tuning

import "game/far"

func init() { far.Tide = 1 }

func Tune() {
	far.Gravity = 2
	far.Volume = 2
}
