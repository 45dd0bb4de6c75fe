package poker

import (
	"fmt"
	"log"

	"github.com/minigame/minigame/framework"
)

func Example() {
	m := framework.MessageOf(Raise{Amount: 50}) // what a bot or a Go client sends

	command, err := DecodeCommand(m)
	if err != nil {
		log.Fatal(err)
	}
	switch c := command.(type) { // as Step does with in.Command
	case Raise:
		fmt.Printf("%d %x raises by %d\n", m.Opcode, m.Payload, c.Amount)
	case Say:
		fmt.Println("says", c.Text)
	}
	// Output: 1 64 raises by 50
}
