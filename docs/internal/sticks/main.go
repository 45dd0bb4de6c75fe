// Command sticks is the README's game and its server.
package main

import (
	"context"
	"log"
	"net/http"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/rng"
)

//go:generate go tool wiregen

// Pile is the whole state of a match.
//
//minigame:wire state view
type Pile struct {
	Sticks     uint8
	Turn, Next framework.PlayerID
}

// Take is a move. Whoever takes the last stick wins.
//
//minigame:wire command event opcode=1
type Take struct{ Sticks uint8 }

// Nothing is secret here: everyone sees the whole pile, and every move.
func (p Pile) viewFor(framework.Viewer) Pile                  { return p }
func (Pile) eventFor(t Take, _ framework.Viewer) (Take, bool) { return t, true }

type rules struct{ wireRules }

func (rules) Init(ctx *framework.Context, cfg framework.Config) (Pile, []Take, error) {
	return Pile{rng.Between[uint8](ctx.Rand(), 15, 25), cfg.Seats[0].ID, cfg.Seats[1].ID}, nil, nil
}

func (rules) Step(ctx *framework.Context, p Pile, in framework.Input[Take]) (Pile, []Take, error) {
	n := in.Command.Sticks
	switch {
	case in.Kind != framework.InputCommand:
		return p, nil, nil
	case in.Player != p.Turn || n < 1 || n > min(3, p.Sticks):
		return p, nil, framework.Refuse(1, "take 1 to 3 sticks, in your turn")
	case n == p.Sticks:
		ctx.End(framework.Result{Standings: []framework.Standing{{Player: p.Turn, Outcome: framework.Win}}})
	}
	return Pile{p.Sticks - n, p.Next, p.Turn}, []Take{in.Command}, nil
}

var game = framework.Game{
	ID: "sticks", Version: 1, MinPlayers: 2, MaxPlayers: 2,
	NewRoom: func(framework.Env) (framework.Room, error) { return framework.Adapt(rules{}), nil },
}

func main() {
	rooms, err := host.New(context.Background(), host.Options{Games: []framework.Game{game}, DataDir: "data"})
	if err != nil {
		log.Fatal(err)
	}
	log.Fatal(http.ListenAndServe("localhost:8080", rooms))
}
