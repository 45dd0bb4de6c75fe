package directives

import (
	"time"

	"game/near"
	"game/vec"
)

func allow(m map[int]int, a, b float32) float32 {
	time.Now() //minigame:allow for a log only
	time.Now() // want `wall clock`

	//minigame:allow for a log only
	near.Clock()
	near.Clock() // want `wall clock`

	for k := range m { //minigame:allow any key will do
		time.Sleep(time.Duration(k)) // want `wall clock`
	}

	time.Now() /* want `wall clock` `silences nothing` */ //minigame:allow
	time.Now() /* want `wall clock` `silences nothing` */ // minigame:allow with a space

	x := a * b //minigame:allow for display
	y := vec.Mul(a, b)
	y += x //minigame:allow for display
	return x + y
}

//minigame:wire command opcode=1
type wiregens struct{}
