package gametest_test

import (
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/gametest"
	"github.com/minigame/minigame/internal/testfixtures/cashtable"
	"github.com/minigame/minigame/protocol"
)

func TestCheckStandsInForTheServer(t *testing.T) {
	seen, askedAt := map[string]bool{}, map[framework.PlayerID]time.Duration{}
	game := framework.Observe(cashtable.Game(), func(step framework.Transition[cashtable.State, uint16, framework.Message]) {
		switch in := step.Input; {
		case in.Kind == framework.InputDrain:
			seen["a drain"] = true
		case in.Kind == framework.InputStart:
			clear(askedAt)
		case in.Presence == framework.Left:
			askedAt[in.Player] = step.Time
		case in.Reply == nil:
		case in.Reply.Refusal != nil && in.Reply.Refusal.Code == protocol.CodeBusy:
			askedAt[in.Player] = step.Time
			seen["a refusal"] = true
		case askedAt[in.Player] > 0 && step.Time-askedAt[in.Player] > time.Second/2:
			seen["a late reply"] = true
		case in.Reply.Ask.Opcode == cashtable.OpCashOut:
			seen["a cash-out"] = true
		}
	})
	gametest.Check(t, game, gametest.Options[cashtable.State]{
		Endless: true, MaxTime: 5 * time.Second,
		Reply: func(ask framework.Ask) (framework.Message, error) { return ask.Message, nil },
	})
	if len(seen) != 4 {
		t.Errorf("the game met only %v", seen)
	}
}
