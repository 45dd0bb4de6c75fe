package host

import (
	"context"
	"slices"
	"sync"

	"github.com/minigame/minigame/framework/host/internal/disk"
	"github.com/minigame/minigame/framework/host/internal/store"
)

// Storage holds what games save. All versions of a game share its keys, which
// are any bytes. Its methods are called from many goroutines at once. A room waits
// for a Load, and its players for a Save. They keep no part of a value that they are given.
type Storage interface {
	// Load returns nil for a key that is missing.
	Load(ctx context.Context, gameID, key string) ([]byte, error)
	// Save replaces a value in one piece. An empty value deletes the key.
	Save(ctx context.Context, gameID, key string, value []byte) error
}

type storageKey struct{ game, key string }

// MemoryStorage is a [Storage] that lasts as long as the process. The zero value
// is empty.
type MemoryStorage struct {
	mu     sync.Mutex
	values map[storageKey][]byte
}

// Load returns a copy of the value.
func (m *MemoryStorage) Load(_ context.Context, gameID, key string) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.values[storageKey{gameID, key}]), nil
}

// Save keeps a copy of value.
func (m *MemoryStorage) Save(_ context.Context, gameID, key string, value []byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(value) == 0 {
		delete(m.values, storageKey{gameID, key})
		return nil
	}
	if m.values == nil {
		m.values = map[storageKey][]byte{}
	}
	m.values[storageKey{gameID, key}] = slices.Clone(value)
	return nil
}

// FolderStorage is a [Storage] with one file for each key, named by a hash, so
// that no key is ever a path.
type FolderStorage struct {
	_ [0]func() // not comparable, so that it can gain any field

	Dir  string // made at the first save
	Sync bool   // wait for the disk at each save
}

func (f FolderStorage) valuesOn(d disk.Disk) store.Values {
	return store.Values{Dir: f.Dir, Sync: f.Sync, Disk: d}
}

// Load reads the key's file.
func (f FolderStorage) Load(ctx context.Context, gameID, key string) ([]byte, error) {
	return f.valuesOn(disk.OS{}).Load(ctx, gameID, key)
}

// Save writes a new file, and renames it over the old.
func (f FolderStorage) Save(ctx context.Context, gameID, key string, value []byte) error {
	return f.valuesOn(disk.OS{}).Save(ctx, gameID, key, value)
}
