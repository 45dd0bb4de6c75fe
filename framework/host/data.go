package host

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gofrs/flock"

	"github.com/minigame/minigame/framework/replay"
)

// What a data folder holds. Recordings have the secret, so only the owner reads.
const (
	runningFolder  = "running"    // recordings of matches under way
	finishedFolder = "recordings" // complete ones
	failedFolder   = "failed"     // those that could not be restored or completed
	journalFolder  = "rooms"
	storageFolder  = "storage"
	lockFile       = "lock"

	recordingExt = ".mgr"
	journalExt   = ".room"
	folderMode   = 0o700
	fileMode     = 0o600
)

type dataDir struct {
	root string
	sync bool
	lock *flock.Flock
	// wrap lets a test put a faulty disk under new recordings.
	wrap func(io.WriterAt) io.WriterAt
}

func openDataDir(root string, sync bool) (*dataDir, error) {
	d := &dataDir{root: root, sync: sync, lock: flock.New(filepath.Join(root, lockFile))}
	for _, name := range []string{runningFolder, finishedFolder, failedFolder, journalFolder} {
		if err := os.MkdirAll(d.folder(name), folderMode); err != nil {
			return nil, err
		}
	}
	locked, err := d.lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, fmt.Errorf("%w: another host is using %s", ErrBusy, root)
	}
	return d, nil
}

func (d *dataDir) close() error { return d.lock.Unlock() }

func (d *dataDir) folder(name string) string { return filepath.Join(d.root, name) }

func (d *dataDir) recording(folder, id string) string {
	return filepath.Join(d.root, folder, id+recordingExt)
}

func (d *dataDir) journal(id string) string {
	return filepath.Join(d.root, journalFolder, id+journalExt)
}

func (d *dataDir) removeJournal(id string, log *slog.Logger) {
	if err := os.Remove(d.journal(id)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		log.Warn("removing a room's file failed", "error", err)
	}
}

// roomFiles is the recording and the journal of one room.
type roomFiles struct {
	dir         *dataDir
	id          string
	file        *os.File
	recorder    *replay.Recorder
	journalSize int64
	torn        bool // the recording lacks a step
	filed       bool // it has left the running folder
}

func (d *dataDir) create(r *room) (*roomFiles, error) {
	f := &roomFiles{dir: d, id: r.id}
	err := f.note(newJournal(r))
	if err == nil {
		err = syncFolder(d.folder(journalFolder), d.sync)
	}
	if err == nil {
		f.file, err = os.OpenFile(d.recording(runningFolder, r.id), os.O_WRONLY|os.O_CREATE|os.O_EXCL, fileMode)
	}
	if err == nil {
		if err = syncFolder(d.folder(runningFolder), d.sync); err != nil {
			err = errors.Join(err, f.file.Close(), os.Remove(f.file.Name()))
		}
	}
	if err != nil {
		d.removeJournal(r.id, r.log)
		return nil, err
	}
	f.recorder = replay.NewRecorder(f.writer(r, 0), replay.RecorderOptions{})
	return f, nil
}

// note adds entries to the journal, which is opened only for that: it is seldom
// written, and descriptors are scarce. Trying again overwrites a torn entry.
func (f *roomFiles) note(entries []byte) error {
	file, err := os.OpenFile(f.dir.journal(f.id), os.O_WRONLY|os.O_CREATE, fileMode)
	if err != nil {
		return err
	}
	if err := writeAndClose(file, entries, f.journalSize, f.dir.sync); err != nil {
		return err
	}
	f.journalSize += int64(len(entries))
	return nil
}

func (f *roomFiles) writer(r *room, offset int64) io.Writer {
	w := &recordingWriter{room: r, files: f, out: f.file, offset: offset}
	if f.dir.wrap != nil {
		w.out = f.dir.wrap(f.file)
	}
	return w
}

// recordingWriter waits out a full disk. It writes at an offset, so that trying
// again overwrites what a failed write left.
type recordingWriter struct {
	room   *room
	files  *roomFiles
	out    io.WriterAt
	offset int64
}

func (w *recordingWriter) Write(p []byte) (int, error) {
	written := w.room.persist(func() error {
		if _, err := w.out.WriteAt(p, w.offset); err != nil || !w.files.dir.sync {
			return err
		}
		return w.files.file.Sync()
	})
	if !written {
		return 0, w.room.fault
	}
	w.offset += int64(len(p))
	return len(p), nil
}

func (f *roomFiles) destination() string {
	if f.torn {
		return f.dir.recording(failedFolder, f.id)
	}
	return f.dir.recording(finishedFolder, f.id)
}

// close files the recording of a match that has a result, and leaves any other
// for the next host.
func (f *roomFiles) close(r *room) {
	err := f.file.Close()
	if r.result != nil {
		moveErr := os.Rename(f.file.Name(), f.destination())
		f.filed, err = moveErr == nil, errors.Join(err, moveErr)
	}
	if f.file, f.recorder = nil, nil; err != nil {
		r.host.counts.diskErrors.Add(1)
		r.log.Error("filing the recording failed", "error", err)
	}
}

func writeAndClose(file *os.File, data []byte, offset int64, sync bool) error {
	_, err := file.WriteAt(data, offset)
	if err == nil && sync {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// syncFolder makes new names in a folder last. Windows has no such call.
func syncFolder(path string, sync bool) error {
	if !sync || runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
