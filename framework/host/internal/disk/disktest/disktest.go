// Package disktest is a disk that fails in the ways that real ones do. It keeps
// its files on the real disk.
package disktest

import (
	"errors"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"syscall"

	"github.com/minigame/minigame/framework/host/internal/disk"
)

var (
	// ErrDead is what every call fails with after [Disk.Kill].
	ErrDead = errors.New("the process is dead")
	// ErrSharing is Windows's refusal to move or replace a file that is open.
	ErrSharing = errors.New("sharing violation")
)

// Hook sees each call before it happens, and may block or fail it. Op is "open",
// "create", "read", "write", "sync", "truncate", "rename" or "remove". A write that
// fails has written half of its bytes.
type Hook func(op, path string) error

// Disk is a disk.Disk with the file sharing of Windows. Its zero value works.
type Disk struct {
	mu          sync.Mutex
	hook        Hook
	dead        bool
	open        map[string]int
	descriptors int
	limit       int              // of descriptors; 0 for none
	synced      map[string]int64 // of the files with bytes that a power cut would take
}

// SetHook replaces the hook, which may be nil.
func (d *Disk) SetHook(hook Hook) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.hook = hook
}

// UseUpDescriptors leaves just as many descriptors as are open.
func (d *Disk) UseUpDescriptors() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.limit = d.descriptors
}

// Kill makes every later call fail, and change nothing.
func (d *Disk) Kill() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.dead = true
}

// Restart returns a working disk that holds what d holds, synced or not.
func (d *Disk) Restart() *Disk {
	d.Kill()
	return &Disk{synced: d.synced}
}

// Unsynced returns the files with bytes that a power cut would take.
func (d *Disk) Unsynced() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Collect(maps.Keys(d.synced))
}

// CutPower kills the disk, and tears the bytes that were not synced: some are
// kept, and the rest are cut off or turn to zeros.
func (d *Disk) CutPower(random *rand.Rand) (err error) {
	d.Kill()
	for path, synced := range d.synced {
		info, statErr := os.Stat(path)
		if statErr != nil || info.Size() <= synced {
			continue
		}
		err = errors.Join(err, os.Truncate(path, synced+random.Int64N(info.Size()-synced)))
		if random.IntN(2) == 0 {
			err = errors.Join(err, os.Truncate(path, info.Size()))
		}
	}
	d.synced = nil
	return err
}

// do runs a call under the lock, unless the disk is dead. The call gets the hook's error.
func (d *Disk) do(op, path string, call func(hookErr error) error) (err error) {
	d.mu.Lock()
	hook, dead := d.hook, d.dead
	d.mu.Unlock()
	if hook != nil && !dead {
		err = hook(op, path)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.dead {
		return ErrDead
	}
	if d.open == nil {
		d.open = map[string]int{}
	}
	if d.synced == nil {
		d.synced = map[string]int64{}
	}
	if err != nil && op != "write" {
		return &fs.PathError{Op: op, Path: path, Err: err}
	}
	return call(err)
}

// OpenFile opens a file on the real disk.
func (d *Disk) OpenFile(path string, flag int) (opened disk.File, err error) {
	op := "open"
	if flag&os.O_CREATE != 0 {
		op = "create"
	}
	err = d.do(op, path, func(error) error {
		if d.limit > 0 && d.descriptors >= d.limit {
			return syscall.EMFILE
		}
		inner, err := disk.OS{}.OpenFile(path, flag)
		if err == nil {
			d.open[path]++
			d.descriptors++
			opened = &file{inner, d, path}
		}
		return err
	})
	return opened, err
}

// Rename fails if either file is open.
func (d *Disk) Rename(from, to string) error {
	return d.do("rename", to, func(error) error {
		if d.open[from]+d.open[to] > 0 {
			return ErrSharing
		}
		delete(d.synced, to)
		if size, unsynced := d.synced[from]; unsynced {
			d.synced[to] = size
			delete(d.synced, from)
		}
		return os.Rename(from, to)
	})
}

// Remove fails if the file is open.
func (d *Disk) Remove(path string) error {
	return d.do("remove", path, func(error) error {
		if d.open[path] > 0 {
			return ErrSharing
		}
		delete(d.synced, path)
		return os.Remove(path)
	})
}

// MkdirAll makes folders on the real disk.
func (*Disk) MkdirAll(path string) error { return disk.OS{}.MkdirAll(path) }

type file struct {
	disk.File
	disk *Disk
	path string
}

func (f *file) ReadAt(p []byte, offset int64) (n int, err error) {
	err = f.disk.do("read", f.path, func(error) (err error) { n, err = f.File.ReadAt(p, offset); return err })
	return n, err
}

func (f *file) WriteAt(p []byte, offset int64) (n int, err error) {
	err = f.disk.do("write", f.path, func(hookErr error) (err error) {
		if hookErr != nil {
			p = p[:len(p)/2]
		}
		if synced, unsynced := f.disk.synced[f.path]; len(p) > 0 && (!unsynced || offset < synced) {
			f.disk.synced[f.path] = offset
		}
		n, err = f.File.WriteAt(p, offset)
		return errors.Join(hookErr, err)
	})
	return n, err
}

func (f *file) Truncate(size int64) error {
	return f.disk.do("truncate", f.path, func(error) error { return f.File.Truncate(size) })
}

// Sync only takes note, which keeps tests quick.
func (f *file) Sync() error {
	return f.disk.do("sync", f.path, func(error) error {
		delete(f.disk.synced, f.path)
		return nil
	})
}

func (f *file) Close() error {
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	f.disk.open[f.path]--
	f.disk.descriptors--
	return f.File.Close()
}
