package cli

import (
	"context"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/bundle"
	"github.com/minigame/minigame/framework/internal/pages"
)

// useBundles has the server load games from a base, serve their pages, and follow
// its record of current versions at each interval, if that is not 0.
func (s *server) useBundles(b *bundleSetup, base string, interval time.Duration) {
	b.progress = logProgress(s.opts.Logger)
	s.opts.Load = withPages(b.loader(base), s.pages)
	if interval > 0 {
		s.follower = &bundle.Follower{Cache: b.cache(base), Loader: s.opts.Load, Games: s.opts.Games, Interval: interval, Logger: s.opts.Logger}
		s.opts.Load = s.follower.Load
	}
}

// withPages registers the pages of each game that load returns, until it is released.
func withPages(load gameLoader, pages *pages.Registry) gameLoader {
	return func(ctx context.Context, id string, version int32) (framework.Game, func(), error) {
		game, release, err := load(ctx, id, version)
		if err != nil || game.Web == nil {
			return game, release, err
		}
		remove := pages.Add(game)
		return game, func() { remove(); release() }, nil
	}
}

// follow runs the follower, if there is one, until stop is called.
func (s *server) follow(ctx context.Context, h bundle.Host) (stop func()) {
	if s.follower == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		s.follower.Run(ctx, pagedHost{h, s.pages})
	}()
	return func() {
		cancel()
		select {
		case <-done:
		case <-time.After(followerStopTimeout):
		}
	}
}

// followerStopTimeout keeps a module that is being compiled from holding up Ctrl-C.
const followerStopTimeout = 250 * time.Millisecond

// pagedHost tells the registry of pages which version the follower has made current.
type pagedHost struct {
	bundle.Host
	pages *pages.Registry
}

func (h pagedHost) AddGame(game framework.Game, release func()) error {
	h.pages.SetCurrent(game.ID, game.Version)
	return h.Host.AddGame(game, release)
}
