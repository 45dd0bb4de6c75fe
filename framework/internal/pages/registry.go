package pages

import (
	"cmp"
	"slices"
	"sync"

	"github.com/minigame/minigame/framework"
)

// Registry holds the games whose files are served, as versions come and go. It is safe
// for concurrent use.
type Registry struct {
	mu          sync.Mutex
	games       []*framework.Game
	lastRemoved map[string]framework.Game // by id: the one that was removed last
	current     map[string]int32
}

// NewRegistry returns a registry that always has these games.
func NewRegistry(games ...framework.Game) *Registry {
	s := &Registry{lastRemoved: map[string]framework.Game{}, current: map[string]int32{}}
	for _, game := range games {
		s.Add(game)
	}
	return s
}

// Add registers a game until remove is called. Even then it is served
// while no other version is, since the next player needs a page to join from.
func (s *Registry) Add(game framework.Game) (remove func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.games = append(s.games, &game)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.games = slices.DeleteFunc(s.games, func(g *framework.Game) bool { return g == &game })
		s.lastRemoved[game.ID] = game
	}
}

// SetCurrent selects the version of a game to serve, even if later ones are registered.
func (s *Registry) SetCurrent(id string, version int32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current[id] = version
}

// served returns, of each game, the current version or else the latest.
func (s *Registry) served() map[string]framework.Game {
	s.mu.Lock()
	defer s.mu.Unlock()
	byID := map[string]framework.Game{}
	for _, g := range s.games {
		chosen, current := byID[g.ID].Version, s.current[g.ID]
		if g.Version == current || g.Version > chosen && (current == 0 || chosen != current) {
			byID[g.ID] = *g
		}
	}
	for id, g := range s.lastRemoved {
		if _, ok := byID[id]; !ok {
			byID[id] = g
		}
	}
	return byID
}

// versions returns, by id, the version that each game's page should ask the host
// for. That is the current one, even if the page comes from another.
func (s *Registry) versions() map[string]int32 {
	served := s.served()
	s.mu.Lock()
	defer s.mu.Unlock()
	byID := map[string]int32{}
	for id, g := range served {
		if g.Web != nil {
			byID[id] = cmp.Or(s.current[id], g.Version)
		}
	}
	return byID
}
