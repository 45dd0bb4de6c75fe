package wasm

import (
	"context"
	"fmt"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/bundle"
)

// Loader returns a function for the Load option of a host or a client. Each call
// of it fetches and loads a version into a module of its own, which release
// closes. Until that module is freed, the cache does not evict the version. It is
// safe for concurrent use.
func Loader(cache *bundle.Cache, opts Options) func(ctx context.Context, gameID string, version int32) (game framework.Game, release func(), err error) {
	return func(ctx context.Context, gameID string, version int32) (framework.Game, func(), error) {
		b, err := cache.Fetch(ctx, gameID, version)
		if err != nil {
			return framework.Game{}, nil, err
		}
		m, err := LoadBundle(ctx, b, opts)
		if err != nil {
			b.Release()
			return framework.Game{}, nil, err
		}
		m.program.releases = append(m.program.releases, b.Release)
		// Whoever releases a game is done with it, and could do nothing about an error.
		return m.Game(), func() { _ = m.Close() }, nil
	}
}

// LoadBundle loads the module of b. The game has the bundle's files as its
// assets, and the bundle's version and content hash, so a new version may change
// only assets. Its Web is the bundle's folder "web", over the module's own. The
// module must hold the same game, at that version or an earlier one. The caller
// closes it, and does not release b while it is in use.
func LoadBundle(ctx context.Context, b *bundle.Bundle, opts Options) (*Module, error) {
	code, contentHash, err := b.Module()
	if err != nil {
		return nil, err
	}
	want := b.Manifest()
	m, err := Load(ctx, code, b, opts)
	if err == nil && (m.game.ID != want.GameID || m.game.Version > want.Version) {
		_ = m.Close() // the mismatch matters more
		err = fmt.Errorf("%w: it holds %q version %d", ErrModule, m.game.ID, m.game.Version)
	}
	if err != nil {
		return nil, fmt.Errorf("%s version %d: %s: %w", want.GameID, want.Version, want.Module, err)
	}
	m.game.Version, m.game.ContentHash = want.Version, contentHash
	m.game.Web = withBundleWeb(b, m.game.Web)
	return m, nil
}
