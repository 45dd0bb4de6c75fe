package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/replay"
)

// gameList is the games of a program. It may hold several versions of one.
type gameList []framework.Game

var errUnknownGame = errors.New("unknown game")

func (s gameList) validate() error {
	for i, g := range s {
		if err := g.Validate(); err != nil {
			return err
		}
		if slices.ContainsFunc(s[:i], func(h framework.Game) bool { return h.ID == g.ID && h.Version == g.Version }) {
			return fmt.Errorf("the program was given version %d of %q twice", g.Version, g.ID)
		}
	}
	return nil
}

func (s gameList) ids() []string {
	var ids []string
	for _, g := range s {
		if !slices.Contains(ids, g.ID) {
			ids = append(ids, g.ID)
		}
	}
	return ids
}

func (s gameList) names() string { return cmp.Or(strings.Join(s.ids(), ", "), "no games") }

// named returns the latest version of the game that a person typed. A program
// of one game needs no name.
func (s gameList) named(name string) (framework.Game, error) {
	ids := s.ids()
	if name == "" {
		if len(ids) != 1 {
			return framework.Game{}, fmt.Errorf("--game is missing; this program has %s", s.names())
		}
		name = ids[0]
	}
	alike := slices.DeleteFunc(ids, func(id string) bool { return !strings.EqualFold(id, name) })
	if len(alike) == 1 {
		name = alike[0]
	}
	return s.closest(name, 0)
}

// recorded returns the game that made a recording or, failing that, its latest
// version.
func (s gameList) recorded(h replay.Header) (framework.Game, error) {
	return s.closest(h.GameID, h.GameVersion)
}

// exact returns the version that --version names.
func (s gameList) exact(id string, version int32) (framework.Game, error) {
	game, err := s.closest(id, version)
	if err == nil && game.Version != version {
		err = fmt.Errorf("this program has no version %d of %q; its latest is %d", version, game.ID, game.Version)
	}
	return game, err
}

func (s gameList) closest(id string, version int32) (framework.Game, error) {
	var latest framework.Game
	for _, g := range s {
		switch {
		case g.ID == id && g.Version == version:
			return g, nil
		case g.ID == id && g.Version > latest.Version:
			latest = g
		}
	}
	if latest.Version == 0 {
		return latest, fmt.Errorf("%w %.128q; this program has %s", errUnknownGame, id, s.names())
	}
	return latest, nil
}
