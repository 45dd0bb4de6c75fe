package protocol_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/minigame/minigame/protocol"
)

func Example() {
	var w protocol.Writer
	w.Text("slash")
	w.Varint32(-30)
	wire := protocol.AppendFrame(nil, protocol.Frame{Channel: protocol.ChannelGame, Opcode: 0x0102, Payload: w.Bytes()})

	frame, _, err := protocol.DecodeFrame(wire)
	if err != nil {
		log.Fatal(err)
	}
	r := protocol.NewReader(frame.Payload)
	skill, damage := r.Text(), r.Varint32()
	if err := r.Err(); err != nil { // one check covers every read
		log.Fatal(err)
	}
	fmt.Printf("% x\n%s %d\n", wire, skill, damage)
	// Output:
	// 01 02 01 07 05 73 6c 61 73 68 3b
	// slash -30
}

func ExampleDecodeControl() {
	socket := bytes.NewReader(protocol.AppendControl(nil, protocol.MatchRequest{GameID: "rps", Version: 1}))

	frames := protocol.NewFrameReader(socket, 64<<10)
	frame, err := frames.Next()
	if err != nil {
		log.Fatal(err)
	}
	message, err := protocol.DecodeControl(frame)
	if err != nil {
		log.Fatal(err)
	}
	if request, ok := message.(protocol.MatchRequest); ok {
		fmt.Println(request.GameID, request.Version)
	}
	// Output: rps 1
}
