package transport_test

import (
	"fmt"
	"log"

	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/protocol"
)

func Example() {
	near, far := transport.Pipe()
	defer near.Close()
	go func() {
		if err := far.WriteFrames(protocol.AppendControl(nil, protocol.Heartbeat{ClientTimeMs: 42})); err != nil {
			log.Print(err)
		}
	}()
	fmt.Println(near.ReadFrame(1024))
	// Output: Heartbeat time=42ms <nil>
}
