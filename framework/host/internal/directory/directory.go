// Package directory knows where each room, code, token and user's seat is.
package directory

import (
	"crypto/rand"
	"maps"
	"slices"
	"sync"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
)

const (
	// codeLetters has none that is mistaken for another when read out or typed.
	codeLetters = "ABCDEFGHJKLMNPQRSTUVWXYZ23456789"
	codeLength  = 6
	idLength    = 16
)

// Listing is what a code or a room's id leads to.
type Listing struct {
	Game message.Game
	Room message.Room // nil for a private room that has not begun
}

// Seat is what a token or a user leads to.
type Seat struct {
	Room   message.Room
	Player framework.PlayerID
	User   string
}

// Reservation names the seat that the embedder keeps for a user.
type Reservation struct {
	User string
	Game message.Game
}

// Directory is safe for concurrent use. Its zero value is empty.
type Directory struct {
	Rooms    Table[string, Listing] // running, by id
	Codes    Table[string, Listing]
	Tokens   Table[message.TokenHash, Seat] // also of rooms that have lately ended
	Reserved Table[Reservation, Seat]
	Users    Users
}

// NewRoomID returns an id that is too long to guess or to repeat.
func NewRoomID() string { return randomName(idLength) }

// RandomCode returns a room code, which may be in use.
func RandomCode() string { return randomName(codeLength) }

// ListCode lists a private room of game under code, or under a new unused one if that is empty.
// It returns the code.
func (d *Directory) ListCode(game message.Game, code string) string {
	if code != "" {
		d.Codes.Put(code, Listing{Game: game})
		return code
	}
	for {
		if code := RandomCode(); d.Codes.putIfAbsent(code, Listing{Game: game}) {
			return code
		}
	}
}

// Len returns the number of all entries.
func (d *Directory) Len() int {
	return d.Rooms.len() + d.Codes.len() + d.Tokens.len() + d.Reserved.len() + d.Users.len()
}

func randomName(length int) string {
	name := make([]byte, length)
	_, _ = rand.Read(name) // it never fails
	for i, b := range name {
		name[i] = codeLetters[int(b)%len(codeLetters)]
	}
	return string(name)
}

// Table is a map with a lock.
type Table[K, V comparable] struct {
	mu      sync.Mutex
	entries map[K]V
}

// Get returns the entry for key.
func (t *Table[K, V]) Get(key K) (V, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	value, ok := t.entries[key]
	return value, ok
}

// Values returns all entries, in no order.
func (t *Table[K, V]) Values() []V {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Collect(maps.Values(t.entries))
}

// Put adds or replaces the entry for key.
func (t *Table[K, V]) Put(key K, value V) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.put(key, value)
}

// Delete deletes the entry for a key that is never used again.
func (t *Table[K, V]) Delete(key K) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.entries, key)
}

// Remove deletes the entry for key, unless another value has replaced it.
func (t *Table[K, V]) Remove(key K, value V) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.entries[key] == value {
		delete(t.entries, key)
	}
}

func (t *Table[K, V]) putIfAbsent(key K, value V) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, taken := t.entries[key]
	if !taken {
		t.put(key, value)
	}
	return !taken
}

func (t *Table[K, V]) put(key K, value V) {
	if t.entries == nil {
		t.entries = map[K]V{}
	}
	t.entries[key] = value
}

func (t *Table[K, V]) len() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.entries)
}
