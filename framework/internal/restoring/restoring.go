// Package restoring lets a host tell a loader that a game is wanted for a room
// which is being restored, and not for a new match.
package restoring

import "context"

type key struct{}

// Mark returns a context for such a load.
func Mark(ctx context.Context) context.Context { return context.WithValue(ctx, key{}, true) }

// Marked reports whether ctx comes from [Mark].
func Marked(ctx context.Context) bool { return ctx.Value(key{}) != nil }
