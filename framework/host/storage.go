package host

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/maphash"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/minigame/minigame/protocol"
)

// Storage holds what games save. All versions of a game share its keys, which
// are any bytes. Its methods are called from many goroutines at once, and the
// room waits for them. They keep no part of a value that they are given.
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

const valueMagic = "MGKV"

// locate returns a key's file, and the bytes that precede the value in it.
func (f FolderStorage) locate(gameID, key string) (path string, head []byte) {
	w := protocol.NewWriter(appendPreamble(nil, valueMagic))
	w.Text(gameID)
	w.Text(key)
	name := sha256.Sum256(w.Bytes()[preambleSize:])
	return filepath.Join(f.Dir, hex.EncodeToString(name[:])), w.Bytes()
}

// Load reads the key's file.
func (f FolderStorage) Load(_ context.Context, gameID, key string) ([]byte, error) {
	path, head := f.locate(gameID, key)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if err := checkPreamble(data, valueMagic); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	value, ok := bytes.CutPrefix(data, head)
	if !ok {
		return nil, fmt.Errorf("%s: %w: it holds another key", path, protocol.ErrMalformed)
	}
	return value, nil
}

// Save writes a new file, and renames it over the old.
func (f FolderStorage) Save(_ context.Context, gameID, key string, value []byte) error {
	path, head := f.locate(gameID, key)
	if len(value) == 0 {
		if err := os.Remove(path); errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		return syncFolder(f.Dir, f.Sync)
	}
	if err := os.MkdirAll(f.Dir, folderMode); err != nil {
		return err
	}
	file, err := os.CreateTemp(f.Dir, "*.tmp")
	if err != nil {
		return err
	}
	if err = writeAndClose(file, append(head, value...), 0, f.Sync); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return syncFolder(f.Dir, f.Sync)
}

// keyLocks lets one room at a time save a key.
type keyLocks struct {
	seed  maphash.Seed
	slots [256]chan struct{}
}

func newKeyLocks() keyLocks {
	k := keyLocks{seed: maphash.MakeSeed()}
	for i := range k.slots {
		k.slots[i] = make(chan struct{}, 1)
	}
	return k
}

func (k *keyLocks) lock(gameID, key string) (unlock func()) {
	slot := k.slots[maphash.Comparable(k.seed, storageKey{gameID, key})%uint64(len(k.slots))]
	slot <- struct{}{}
	return func() { <-slot }
}
