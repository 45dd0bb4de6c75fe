package protobody_test

import (
	"fmt"

	"github.com/minigame/minigame/examples/lobby/lobbypb"
	"github.com/minigame/minigame/protocol/rpc"
	"github.com/minigame/minigame/protocol/rpc/protobody"
)

func Example() {
	// Hand these options to both rpc.NewServer and rpc.NewClient.
	opts := rpc.Options{Codec: protobody.JSON{}}

	body, err := opts.Codec.Marshal(&lobbypb.Game{GameId: "arena", Pace: lobbypb.Pace_REAL_TIME})
	fmt.Println(string(body), err)
	// Output: {"game_id":"arena","title":"","pace":1} <nil>
}
