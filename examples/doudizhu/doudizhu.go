// Package doudizhu is Dou Dizhu, the card game in which a landlord plays against
// two peasants. It shows a game with turns, deadlines and hidden hands on the
// framework. docs/doudizhu.md has its rules, parameters and messages.
//
// A client reads what it is sent with [DecodeView] and [DecodeEvent], and sends
// [Command.Message]. A tool watches matches through framework.Observe, with the
// types [State], [Command] and [Event].
//
//minigame:deterministic
package doudizhu

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/minigame/minigame/framework"
)

// Game returns Dou Dizhu. Its parameters are "rounds", from 1 to 100 and by
// default 1, and "turn_seconds", from 1 to 3600 and by default 30.
func Game() framework.Game {
	return framework.Game{
		ID: "doudizhu", Version: 1, MinPlayers: seats, MaxPlayers: seats,
		NewRoom: func(framework.Env) (framework.Room, error) { return framework.Adapt(rules{}), nil },
		NewBot:  func(framework.Env) (framework.Client, error) { return &bot{choose: Suggest}, nil },
		CheckParams: func(params map[string]string) error {
			_, err := readSettings(params)
			return err
		},
		ViewOpcode: opView, RefusalOpcode: opRefusal, Unity: framework.UnityStandings,
		Text: printer(), Web: webFiles(),
	}
}

// Commands and events have their kind as their opcode. These two are for clients
// that know only the opcodes 1 to 7.
const (
	opView    = 32
	opRefusal = 33
)

const (
	maxRounds      = 100
	maxTurnSeconds = 3600
)

// settings are the parameters of a match.
type settings struct {
	rounds   uint16
	turnTime time.Duration
}

func readSettings(params map[string]string) (settings, error) {
	s := settings{rounds: 1, turnTime: 30 * time.Second}
	for _, name := range slices.Sorted(maps.Keys(params)) {
		n, err := strconv.Atoi(params[name])
		var most int
		switch name {
		case "rounds":
			s.rounds, most = uint16(n), maxRounds
		case "turn_seconds":
			s.turnTime, most = time.Duration(n)*time.Second, maxTurnSeconds
		default:
			return settings{}, fmt.Errorf("parameter %q is neither rounds nor turn_seconds", name)
		}
		if err != nil || n < 1 || n > most {
			return settings{}, fmt.Errorf("%s must be a whole number from 1 to %d, not %q", name, most, params[name])
		}
	}
	return s, nil
}
