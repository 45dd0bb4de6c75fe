// Package pellets is a game in which 50 cells swim about and eat 500 pellets, written as an author would.
// colyseus/pellets.mjs has the same.
package pellets

import (
	"math"
	"slices"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/rng"
)

//go:generate go tool wiregen

// The size of the game.
const (
	Seats    = 50
	TickRate = 20

	pellets   = 500
	fieldSize = 4000
	speed     = 10
	reach     = 30
)

// Cell is a player's body.
type Cell struct {
	X, Y, Mass uint16
	Heading    uint8
}

// Pellet is food. One that is eaten makes way for another.
type Pellet struct {
	ID   uint32
	X, Y uint16
}

// View is the same for everyone.
//
//minigame:wire view
type View struct {
	Cells   []Cell
	Pellets []Pellet
}

//minigame:wire state
type state struct {
	field  View
	nextID uint32
}

// Steer is the one command. A heading counts 256 to a turn.
//
//minigame:wire command opcode=2
type Steer struct{ Heading uint8 }

// Eaten is never sent, but rules have an event.
//
//minigame:wire event opcode=3
type Eaten struct{ ID uint32 }

func (s state) viewFor(framework.Viewer) View { return s.field }

func (state) eventFor(e Eaten, _ framework.Viewer) (Eaten, bool) { return e, true }

// Game returns the game.
func Game() framework.Game {
	return framework.Game{
		ID: "pellets", Version: 1, MinPlayers: Seats, MaxPlayers: Seats, TickRate: TickRate, Views: framework.ViewsShared,
		NewRoom: func(framework.Env) (framework.Room, error) { return framework.Adapt(rules{}), nil },
	}
}

type rules struct{ wireRules }

func anywhere(ctx *framework.Context) uint16 { return rng.Between[uint16](ctx.Rand(), 0, fieldSize) }

func (s *state) drop(ctx *framework.Context) {
	for len(s.field.Pellets) < pellets {
		s.nextID++
		s.field.Pellets = append(s.field.Pellets, Pellet{s.nextID, anywhere(ctx), anywhere(ctx)})
	}
}

func (rules) Init(ctx *framework.Context, _ framework.Config) (s state, _ []Eaten, _ error) {
	for range Seats {
		s.field.Cells = append(s.field.Cells, Cell{X: anywhere(ctx), Y: anywhere(ctx), Mass: 10})
	}
	s.drop(ctx)
	return s, nil, nil
}

func (rules) Step(ctx *framework.Context, s state, in framework.Input[Steer]) (state, []Eaten, error) {
	if in.Kind == framework.InputCommand {
		s.field.Cells[max(in.Player, -in.Player)-1].Heading = in.Command.Heading // bots count down
	}
	if in.Kind != framework.InputTick {
		return s, nil, nil
	}
	for i := range s.field.Cells {
		c := &s.field.Cells[i]
		sin, cos := math.Sincos(float64(c.Heading) * math.Pi / 128)
		x, y := min(max(int(c.X)+int(math.Round(speed*cos)), 0), fieldSize), min(max(int(c.Y)+int(math.Round(speed*sin)), 0), fieldSize)
		c.X, c.Y = uint16(x), uint16(y)
		for j := len(s.field.Pellets) - 1; j >= 0; j-- {
			if dx, dy := int(s.field.Pellets[j].X)-x, int(s.field.Pellets[j].Y)-y; dx*dx+dy*dy < reach*reach {
				s.field.Pellets = slices.Delete(s.field.Pellets, j, j+1)
				c.Mass++
			}
		}
	}
	s.drop(ctx)
	return s, nil, nil
}
