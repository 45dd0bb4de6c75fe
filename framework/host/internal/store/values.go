package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"sync"

	"github.com/minigame/minigame/framework/host/internal/disk"
	"github.com/minigame/minigame/protocol"
)

var valueFormat = fileFormat("MGKV")

// Values keeps what games save, in one file for each key. A file is named by a
// hash, so that no key is ever a path.
type Values struct {
	Dir  string
	Sync bool
	Disk disk.Disk
}

// fileLocks keep a value's file from being replaced while it is open, which
// Windows refuses. They belong to the process, as any number of Values may name
// one folder. The first byte of a file's hash picks its lock.
var fileLocks [256]sync.RWMutex

// HashKey returns the hash under which a value is stored, in a folder or a database.
func HashKey(gameID, key string) []byte {
	var w protocol.Writer
	w.Text(gameID)
	w.Text(key)
	hash := sha256.Sum256(w.Bytes())
	return hash[:]
}

// locate returns a key's file, its lock, and the bytes that precede the value.
func (v Values) locate(gameID, key string) (path string, lock *sync.RWMutex, head []byte) {
	w := protocol.NewWriter(valueFormat.Append(nil, valueFormat.Latest))
	w.Text(gameID)
	w.Text(key)
	name := HashKey(gameID, key)
	return filepath.Join(v.Dir, hex.EncodeToString(name)), &fileLocks[name[0]], w.Bytes()
}

// Load returns nil for a key that is missing.
func (v Values) Load(_ context.Context, gameID, key string) ([]byte, error) {
	path, lock, head := v.locate(gameID, key)
	lock.RLock()
	data, err := disk.ReadFile(v.Disk, path)
	lock.RUnlock()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	if _, _, err := valueFormat.Read(data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	value, ok := bytes.CutPrefix(data, head)
	if !ok {
		return nil, fmt.Errorf("%s: %w: it holds another key", path, protocol.ErrMalformed)
	}
	return value, nil
}

// Save writes a new file, and renames it over the old. An empty value deletes.
func (v Values) Save(_ context.Context, gameID, key string, value []byte) error {
	path, lock, head := v.locate(gameID, key)
	if len(value) == 0 {
		lock.Lock()
		err := v.Disk.Remove(path)
		lock.Unlock()
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		return disk.SyncFolder(v.Disk, v.Dir, v.Sync)
	}
	if err := v.Disk.MkdirAll(v.Dir); err != nil {
		return err
	}
	draft := filepath.Join(v.Dir, rand.Text()+draftExt)
	err := disk.WriteFile(v.Disk, draft, append(head, value...), v.Sync)
	if err == nil {
		lock.Lock()
		err = v.Disk.Rename(draft, path)
		lock.Unlock()
	}
	if err != nil {
		return errors.Join(err, disk.RemoveIfThere(v.Disk, draft))
	}
	return disk.SyncFolder(v.Disk, v.Dir, v.Sync)
}
