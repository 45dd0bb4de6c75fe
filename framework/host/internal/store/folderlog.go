package store

import (
	"errors"
	"io"
	"os"
	"slices"

	"github.com/minigame/minigame/framework/host/internal/disk"
)

// journalSlack is how far a journal may outgrow twice its shortest form before
// it is written anew. Restoring reads all of it, however old the room.
const journalSlack = 16 << 10

// folderLog is the files of one room. Only the recording stays open: the others
// are seldom written, and file descriptors are scarce.
type folderLog struct {
	folder *folder
	id     string
	shelf  string    // the subfolder that holds the recording
	file   disk.File // the recording; nil while closed
	size   int64

	notes       Notes
	journalSize int64
	rewriteAt   int64 // a size of the journal
}

func (l *folderLog) recordingPath() string { return l.folder.path(l.shelf, l.id+recordingExt) }

func (l *folderLog) notesPath(ext string) string { return l.folder.path(notesFolder, l.id+ext) }

func (l *folderLog) Append(records []byte) error {
	if err := disk.Write(l.file, records, l.size, l.folder.Sync); err != nil {
		return err
	}
	l.size += int64(len(records))
	return nil
}

func (l *folderLog) Note(update Update) error {
	entries := appendUpdate(nil, update)
	if l.journalSize+int64(len(entries)) > l.rewriteAt {
		notes := l.notes
		notes.Seats = slices.Clone(notes.Seats)
		notes.Apply(update)
		return l.replaceNotes(notes)
	}
	err := disk.Use(l.folder.Brief, l.notesPath(journalExt), os.O_WRONLY, func(file disk.File) error {
		return disk.Write(file, entries, l.journalSize, l.folder.Sync)
	})
	if err != nil {
		l.rewriteAt = 0 // a shorter entry would not cover what this one has left
		return err
	}
	l.notes.Apply(update)
	l.journalSize += int64(len(entries))
	return nil
}

// replaceNotes swaps the journal for a new one in one piece.
func (l *folderLog) replaceNotes(notes Notes) error {
	f, data, draft := l.folder, encodeJournal(notes), l.notesPath(draftExt)
	l.rewriteAt = 0
	if err := disk.WriteFile(f.Brief, draft, data, f.Sync); err != nil {
		return err
	}
	if err := f.Brief.Rename(draft, l.notesPath(journalExt)); err != nil {
		return err
	}
	if err := f.syncNames(notesFolder); err != nil {
		return err
	}
	l.notes, l.journalSize = notes, int64(len(data))
	l.notes.Seats = slices.Clone(notes.Seats)
	l.rewriteAt = 2*l.journalSize + journalSlack
	return nil
}

func (l *folderLog) Mark(trial Trial) error {
	return disk.Use(l.folder.Brief, l.notesPath(trialExt), os.O_WRONLY|os.O_CREATE, func(file disk.File) error {
		return disk.Write(file, encodeTrial(trial), 0, false)
	})
}

func (l *folderLog) open() (err error) {
	flag := os.O_RDWR
	if l.shelf != runningFolder {
		flag = os.O_RDONLY
	}
	if l.file == nil {
		l.file, err = l.folder.Disk.OpenFile(l.recordingPath(), flag)
	}
	return err
}

func (l *folderLog) Recording() (*io.SectionReader, error) {
	if err := l.open(); err != nil {
		return nil, err
	}
	info, err := l.file.Stat()
	if err != nil {
		return nil, err
	}
	return io.NewSectionReader(l.file, 0, info.Size()), nil
}

func (l *folderLog) Reset(size int64, notes Notes) error {
	if err := l.open(); err != nil {
		return err
	}
	if err := l.file.Truncate(size); err != nil {
		return err
	}
	l.size = size
	// The host that was killed may have written steps that it never waited for, and
	// this one is about to answer for them.
	if l.folder.Sync {
		if err := l.file.Sync(); err != nil {
			return err
		}
	}
	return l.replaceNotes(notes)
}

func shelfFor(outcome Outcome) string {
	if outcome == Failed {
		return failedFolder
	}
	return completeFolder
}

func (l *folderLog) Location(outcome Outcome) string {
	if outcome == Discarded {
		return ""
	}
	return l.folder.path(shelfFor(outcome), l.id+recordingExt)
}

func (l *folderLog) Finish(outcome Outcome) error {
	closeErr := l.Close()
	if outcome == Discarded {
		return errors.Join(closeErr, l.folder.Brief.Remove(l.recordingPath()))
	}
	if err := l.folder.Brief.Rename(l.recordingPath(), l.Location(outcome)); err != nil {
		return errors.Join(closeErr, err)
	}
	l.shelf, l.notes = shelfFor(outcome), Notes{}
	// Were the notes to go and the recording to come back, it would be set aside.
	return errors.Join(closeErr, l.folder.syncNames(l.shelf), l.folder.syncNames(runningFolder))
}

func (l *folderLog) Close() error {
	file := l.file
	if file == nil {
		return nil
	}
	l.file = nil
	return file.Close()
}

// Forget removes the journal last, as the other files are found by it.
func (l *folderLog) Forget() (err error) {
	f := l.folder
	f.mu.RLock()
	defer f.mu.RUnlock()
	if f.closed {
		return nil // the next host forgets the room
	}
	for _, ext := range []string{trialExt, draftExt, journalExt} {
		err = errors.Join(err, disk.RemoveIfThere(f.Brief, l.notesPath(ext)))
	}
	return err
}
