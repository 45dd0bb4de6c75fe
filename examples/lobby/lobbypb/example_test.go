package lobbypb_test

import (
	"fmt"

	"github.com/minigame/minigame/examples/lobby/lobbypb"
)

// A constant of the table is an id whose type names the call's request and response.
func Example() {
	fmt.Println(uint32(lobbypb.SubmitScoreMethod), uint32(lobbypb.LeaderboardTopic))
	// Output: 10002 10003
}
