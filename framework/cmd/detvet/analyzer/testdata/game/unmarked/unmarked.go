// Package unmarked only speaks of the //minigame:deterministic marker:
//
//	//minigame:deterministic
package unmarked

import "time"

const text = `
//minigame:deterministic
`

var Started = time.Now()

/* want `marks nothing` */ // minigame:deterministic
/* want `marks nothing` */ //Minigame:Deterministic
/* want `marks nothing` */ //minigame:deterministic please
/* want `unknown directive "determinstic"` */ //minigame:determinstic
