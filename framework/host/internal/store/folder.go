package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/gofrs/flock"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/disk"
	"github.com/minigame/minigame/framework/host/internal/message"
)

// What a data folder holds.
const (
	runningFolder  = "running"    // recordings of matches under way
	completeFolder = "recordings" // those that have their result
	failedFolder   = "failed"     // those that could not be restored or completed
	notesFolder    = "rooms"
	// ValuesFolder is the place for a [Values] within a data folder.
	ValuesFolder = "storage"
	lockFile     = "lock"

	recordingExt    = ".mgr"
	journalExt      = ".room"
	trialExt        = ".try"
	draftExt        = ".tmp"
	noticesExt      = ".notices"
	noticesDraftExt = ".next"
)

// FolderOptions says where a folder is, and how it is written.
type FolderOptions struct {
	Dir  string
	Sync bool // wait for the disk at each write
	// Disk opens the recordings, which stay open, and Brief every other file.
	Disk, Brief disk.Disk
}

// folder is a [Store] in a data folder.
type folder struct {
	FolderOptions
	lock *flock.Flock

	archived map[string]archived // as Prune last saw them

	// mu keeps a late write out of a folder that another host may have by now.
	mu     sync.RWMutex
	closed bool
}

// OpenFolder makes a data folder if need be, and locks it. If another host has
// it, the error matches message.ErrBusy.
func OpenFolder(opts FolderOptions) (Store, error) {
	f := &folder{FolderOptions: opts, lock: flock.New(filepath.Join(opts.Dir, lockFile))}
	names := []string{runningFolder, completeFolder, failedFolder, notesFolder}
	for _, name := range names {
		if err := f.Disk.MkdirAll(f.path(name, "")); err != nil {
			return nil, err
		}
	}
	locked, err := f.lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, fmt.Errorf("%w: another host is using %s", message.ErrBusy, opts.Dir)
	}
	for _, name := range append(names, ValuesFolder) {
		if err := f.checkWritable(name); err != nil {
			return nil, errors.Join(err, f.Close())
		}
	}
	return f, nil
}

// checkWritable lets a full disk pass, since space may be freed while rooms wait, and
// a folder that is yet to be made.
func (f *folder) checkWritable(name string) error {
	probe := f.path(name, "probe"+draftExt)
	err := disk.WriteFile(f.Brief, probe, nil, false)
	switch {
	case err == nil:
		return f.Brief.Remove(probe)
	case errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, fs.ErrNotExist):
		return nil
	}
	return fmt.Errorf("it cannot be written to: %w", err)
}

func (f *folder) path(subfolder, name string) string { return filepath.Join(f.Dir, subfolder, name) }

func (f *folder) syncNames(subfolder string) error {
	return disk.SyncFolder(f.Brief, f.path(subfolder, ""), f.Sync)
}

var errClosed = errors.New("the data folder has been closed")

// whileOpen keeps the folder from being closed during use.
func (f *folder) whileOpen(use func() error) error {
	f.mu.RLock()
	defer f.mu.RUnlock()
	if f.closed {
		return errClosed
	}
	return use()
}

func (f *folder) Close() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	return f.lock.Unlock()
}

// Create writes the journal first, so that no recording lacks its users.
func (f *folder) Create(id string, notes Notes) (Log, error) {
	l := f.newLog(id)
	if err := l.replaceNotes(notes); err != nil {
		return nil, errors.Join(err, l.Forget())
	}
	var err error
	if l.file, err = f.Disk.OpenFile(l.recordingPath(), os.O_RDWR|os.O_CREATE|os.O_EXCL); err != nil {
		return nil, errors.Join(err, l.Forget())
	}
	if err := f.syncNames(runningFolder); err != nil {
		return nil, errors.Join(err, l.Finish(Discarded), l.Forget())
	}
	return l, nil
}

// List returns the ids in order.
func (f *folder) List() ([]string, error) {
	// A kill in the middle of Create may have left only a draft.
	noted, err := f.idsIn(notesFolder, journalExt, draftExt, noticesExt)
	if err != nil {
		return nil, err
	}
	running, err := f.idsIn(runningFolder, recordingExt)
	if err != nil {
		return nil, err
	}
	ids := slices.Concat(noted, running)
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// idsIn returns the names of a subfolder's files that have one of these extensions, without it.
func (f *folder) idsIn(subfolder string, exts ...string) (ids []string, err error) {
	err = disk.Use(f.Brief, f.path(subfolder, ""), os.O_RDONLY, func(dir disk.File) error {
		names, err := dir.Readdirnames(0)
		for _, name := range names {
			if ext := filepath.Ext(name); slices.Contains(exts, ext) {
				ids = append(ids, strings.TrimSuffix(name, ext))
			}
		}
		return err
	})
	return ids, err
}

func (f *folder) Claim(id string) (Log, Found, error) {
	l := f.newLog(id)
	data, err := disk.ReadFile(f.Brief, l.notesPath(journalExt))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, Found{}, err
	}
	found, damage := decodeJournal(data)
	switch {
	case err != nil:
		found.Damage = err
	case errors.Is(damage, framework.ErrNewerFormat):
		return nil, Found{}, fmt.Errorf("%s: %w", l.notesPath(journalExt), damage)
	case damage != nil:
		found.Damage = fmt.Errorf("%s: %w", l.notesPath(journalExt), damage)
	}
	if found.Notices, damage, err = l.readNotices(); err != nil || errors.Is(damage, framework.ErrNewerFormat) {
		return nil, Found{}, cmp.Or(err, damage)
	}
	found.Damage = cmp.Or(found.Damage, damage)
	if data, err := disk.ReadFile(f.Brief, l.notesPath(trialExt)); err == nil {
		found.Trial = decodeTrial(data)
	}
	err = disk.Use(f.Brief, l.recordingPath(), os.O_RDONLY, func(disk.File) error { return nil })
	if errors.Is(err, fs.ErrNotExist) {
		l.subfolder, found.Finished = completeFolder, true
	} else if err != nil {
		return nil, Found{}, err
	}
	return l, found, nil
}
