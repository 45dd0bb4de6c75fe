// Package arena is a real-time fight between two teams, and shows how a game
// joins the framework to a behavior.World. Two to ten fighters and mages move
// and cast at 20 ticks a second, until one team is left or time runs out.
//
// The world runs the skills that the JSON files in catalogs/ describe, and the
// game owns movement, health and death. combat.go is where the two meet, and
// [Client] follows it all in a presentation world. docs/arena.md gives the rules
// and every message. A tool watches matches with the types [State], [Command] and
// [Event].
//
//minigame:deterministic
package arena

import (
	"time"

	"github.com/minigame/minigame/framework"
)

const (
	maxPlayers = 10
	tickRate   = 20
	tickLength = time.Second / tickRate
)

// Game returns the arena. Its Assets are the embedded catalogs: whoever replaces
// them replaces ContentHash too.
func Game() framework.Game {
	assets := embeddedCatalogs()
	load := loadOnce(assets)
	return framework.Game{
		ID: "arena", Version: 1, MinPlayers: 2, MaxPlayers: maxPlayers, TickRate: tickRate,
		Assets: assets, ContentHash: contentHash(), ContentStamp: contentStamp, Web: webFiles(),
		ViewOpcode: opView, RefusalOpcode: opRefusal, Unity: framework.UnityBothChannels,
		CheckParams: func(given map[string]string) error {
			_, err := readParams(given)
			return err
		},
		NewRoom: func(env framework.Env) (framework.Room, error) {
			c, err := load(env.Assets)
			if err != nil {
				return nil, err
			}
			return framework.Adapt(rules{c}), nil
		},
		NewClient: func(env framework.Env) (framework.Client, error) {
			c, err := load(env.Assets)
			if err != nil {
				return nil, err
			}
			return newClient(c)
		},
		NewBot: func(framework.Env) (framework.Client, error) { return &bot{}, nil },
		Text:   printer(load),
	}
}

type rules struct{ content *content }

func (r rules) Init(ctx *framework.Context, cfg framework.Config) (State, []Event, error) {
	s, err := newState(r.content, cfg, ctx.Rand().Uint64())
	if err != nil {
		return s, nil, err
	}
	for seat, class := range dealClasses(ctx, cfg.Seats) {
		if err := s.enter(&s.players[seat], class); err != nil {
			return s, nil, err
		}
	}
	s.emitWorld(toSpectators)
	return s, s.outgoing, nil
}

func (rules) Step(ctx *framework.Context, s State, in framework.Input[Command]) (State, []Event, error) {
	s.beginStep()
	var err error
	switch in.Kind {
	case framework.InputCommand:
		err = s.applyCommand(s.playerByID(in.Player), in.Command)
	case framework.InputTick:
		err = s.tick(in.Elapsed)
		s.endIfDecided(ctx, framework.EndFinished)
	case framework.InputPresence:
		err = s.changePresence(s.playerByID(in.Player), in.Presence)
		s.endIfDecided(ctx, framework.EndForfeit)
	}
	s.emitSkills()
	if in.Kind == framework.InputTick && s.world.Now()%spectatorInterval == 0 {
		s.emitWorld(toSpectators)
	}
	return s, s.outgoing, err
}

// tick fights first and moves afterwards, so that blows land on the positions
// that the last view showed.
func (s *State) tick(dt time.Duration) error {
	if err := s.fight(dt); err != nil {
		return err
	}
	if err := s.move(); err != nil {
		return err
	}
	s.updateAreas()
	return s.regenerateAndRespawn()
}

func (s *State) applyCommand(p *player, c Command) error {
	switch c.Kind {
	case opMove:
		p.steer(c.Vector)
	case opCast:
		return s.cast(p, c.Slot, c.Vector)
	case opFollow:
		p.follows = true
		s.emitWorld(p.audience())
	}
	return nil
}

func (s *State) changePresence(p *player, now framework.Presence) error {
	// Whoever plays the seat next has no key held down.
	p.halt()
	switch {
	case now == framework.Left:
		p.left = true
		if !p.body.Dead {
			if err := s.kill(p, nil); err != nil {
				return err
			}
			return s.carryOutRequests()
		}
	case now == framework.Returned && p.follows:
		s.emitWorld(p.audience())
	}
	return nil
}

// endIfDecided ends the match if a team is out, for the reason given, or if time is up.
func (s *State) endIfDecided(ctx *framework.Context, reason framework.EndReason) {
	var score [2]uint32
	for i := range s.players {
		if p := &s.players[i]; !p.body.Dead || s.mayRespawn(p) {
			score[p.body.Team] = 1
		}
	}
	if score == [2]uint32{1, 1} {
		if s.world.Now() < s.timeLimit {
			return
		}
		score, reason = s.teamKills(), framework.EndTimeLimit
	}
	result := framework.Result{Reason: reason}
	for i := range s.players {
		p := &s.players[i]
		outcome := framework.Draw
		if ours, theirs := score[p.body.Team], score[1-p.body.Team]; p.left || ours < theirs {
			outcome = framework.Loss
		} else if ours > theirs {
			outcome = framework.Win
		}
		result.Standings = append(result.Standings,
			framework.Standing{Player: p.id, Outcome: outcome, Score: int64(p.kills), Role: p.class.String()})
	}
	ctx.End(result)
}

func (s *State) teamKills() (kills [2]uint32) {
	for i := range s.players {
		kills[s.players[i].body.Team] += s.players[i].kills
	}
	return kills
}
