// Package registry is what the hosts of a cluster need of their database: who is in the
// cluster, where each room, code and token is, and a store that fences its writers.
package registry

import (
	"context"
	"crypto/ed25519"
	"log/slog"
	"slices"
	"time"

	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/store"
)

// Database is the one that a cluster shares.
type Database interface {
	// Join adds a host under a new id.
	Join(ctx context.Context, c JoinConfig) (Member, error)
	// Close is called after every member has been closed.
	Close()
}

// JoinConfig describes a host that is about to join.
type JoinConfig struct {
	Addr  string
	Key   ed25519.PublicKey
	Lease time.Duration
	// Status is asked a few times a second, and must not block.
	Status func() Status
	Log    *slog.Logger
}

// Status is what a host tells the others of itself.
type Status struct {
	Gateway, Draining bool
	Rooms, MaxRooms   int
	Games             []message.Game // that it has now
	Loads             bool           // it has Options.Load
	Retired           []message.Game // that it has or loads only for rooms that exist
}

// Accepts reports whether the host would run a new room of a game, if it had space.
func (s *Status) Accepts(game message.Game) bool {
	return !s.Gateway && !s.Draining && (s.Loads || s.Has(game)) && !slices.Contains(s.Retired, game)
}

// Has reports whether the host has a game without loading it.
func (s *Status) Has(game message.Game) bool { return slices.Contains(s.Games, game) }

// HasSpace reports whether the host would run another room.
func (s *Status) HasSpace() bool { return !s.Gateway && !s.Draining && s.Rooms < s.MaxRooms }

// Host is a member of the cluster.
type Host struct {
	ID   int64
	Addr string
	Key  ed25519.PublicKey
	Status
}

// Member is one host's membership of the cluster, under one id. Its logs are store.SharedLog,
// and List returns the rooms that no host has. Close ends it, and leaves its rooms to the
// others. It is safe for concurrent use.
type Member interface {
	store.Store
	Directory
	// Load and Save are the games' storage. They ignore ctx, and wait for a database that is
	// down.
	Load(ctx context.Context, gameID, key string) ([]byte, error)
	Save(ctx context.Context, gameID, key string, value []byte) error

	ID() int64
	// Lost is closed when the member finds that the others have taken its rooms. Its
	// writes then wait for Close.
	Lost() <-chan struct{}
	// SinceLastWrite returns the time since the database last confirmed a write of this member.
	SinceLastWrite() time.Duration
	// Publish stores the status now. The channel is closed when it is stored, or never will be.
	Publish() <-chan struct{}
	// Survey removes the hosts whose leases have ended, and returns the state of the cluster.
	Survey(ctx context.Context) (Survey, error)
	// Holds reports whether a room is this member's.
	Holds(roomID string) bool
}

// Survey is the cluster at one moment.
type Survey struct {
	Hosts   []Host
	Orphans []Room // that no host has
	Removed int    // hosts that this survey has removed
}

// Room is where a room is.
type Room struct {
	ID       string
	Game     message.Game
	Host     int64 // 0 if no host has it
	Finished bool
	Notes    store.Notes // only from Describe and DescribeAll
}

// Code is a room code under which people may gather.
type Code struct {
	message.Rematch
	// Round rises each time that the code is opened. It is 0 for one that is not open.
	Round  int64
	Played bool // a match has been played under it
}

// Directory finds things in the cluster. What is not there is returned as the zero value.
type Directory interface {
	// Locate returns those of the rooms that exist.
	Locate(ctx context.Context, ids []string) ([]Room, error)
	// RoomOfToken returns the id of the room in which a token has had a seat.
	RoomOfToken(ctx context.Context, token message.TokenHash) (string, error)
	// RoomsOfUser returns the running rooms in which a user has had a seat, or one is
	// reserved for her, the latest last.
	RoomsOfUser(ctx context.Context, user string, onlyReserved bool) ([]Room, error)
	// Describe returns a running room with its notes. DescribeAll returns all but those in
	// except.
	Describe(ctx context.Context, id string) (Room, error)
	DescribeAll(ctx context.Context, except []string) ([]Room, error)

	// FindCode returns an open code, or else the id of the running room that has it.
	FindCode(ctx context.Context, code string) (_ Code, roomID string, _ error)
	// ReserveCode reserves a code for keep, and reports false if it is in use. With open, people
	// may gather under it, and it gets a round. Starting a room under a code closes the code.
	ReserveCode(ctx context.Context, c message.Rematch, open bool, keep time.Duration) (round int64, ok bool, _ error)
	// ReopenCode does not wait. It is stored no later than this member's next write.
	ReopenCode(c message.Rematch, keep time.Duration)
	// CloseCode does not wait either.
	CloseCode(code string)
	// KeepCodes extends the life of codes to keep from now, and deletes others that have
	// expired.
	KeepCodes(ctx context.Context, codes []string, keep time.Duration) error

	// LobbyOwner returns the host that has a game's lobby, if that host still accepts the game.
	LobbyOwner(ctx context.Context, game message.Game) (int64, error)
	// TakeLobby makes this member the owner of a game's lobby, unless another host is.
	TakeLobby(ctx context.Context, game message.Game) (ok bool, _ error)
}
