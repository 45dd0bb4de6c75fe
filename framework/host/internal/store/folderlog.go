package store

import (
	"errors"
	"io"
	"os"
	"slices"

	"github.com/minigame/minigame/framework/host/internal/disk"
)

// folderLog is the files of one room. Only the recording stays open.
type folderLog struct {
	folder    *folder
	id        string
	subfolder string    // the subfolder that holds the recording
	file      disk.File // the recording; nil while closed
	size      int64

	notes            Notes
	journal, notices entryFile
}

func (f *folder) newLog(id string) *folderLog {
	return &folderLog{
		folder: f, id: id, subfolder: runningFolder,
		journal: entryFile{ext: journalExt, draftExt: draftExt}, notices: entryFile{ext: noticesExt, draftExt: noticesDraftExt},
	}
}

func (l *folderLog) recordingPath() string { return l.folder.path(l.subfolder, l.id+recordingExt) }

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
	if !l.journal.hasRoomFor(entries) {
		notes := l.notes
		notes.Seats = slices.Clone(notes.Seats)
		notes.Apply(update)
		return l.replaceNotes(notes)
	}
	if err := l.journal.append(l, entries); err != nil {
		return err
	}
	l.notes.Apply(update)
	return nil
}

func (l *folderLog) replaceNotes(notes Notes) error {
	if err := l.journal.replace(l, encodeJournal(notes)); err != nil {
		return err
	}
	l.notes = notes
	l.notes.Seats = slices.Clone(notes.Seats)
	return nil
}

func (l *folderLog) Mark(trial Trial) error {
	return disk.Use(l.folder.Brief, l.notesPath(trialExt), os.O_WRONLY|os.O_CREATE, func(file disk.File) error {
		return disk.Write(file, encodeTrial(trial), 0, false)
	})
}

func (l *folderLog) open() (err error) {
	flag := os.O_RDWR
	if l.subfolder != runningFolder {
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

func subfolderFor(outcome Outcome) string {
	if outcome == Failed {
		return failedFolder
	}
	return completeFolder
}

func (l *folderLog) Location(outcome Outcome) string {
	if outcome == Discarded {
		return ""
	}
	return l.folder.path(subfolderFor(outcome), l.id+recordingExt)
}

func (l *folderLog) Finish(outcome Outcome) error {
	closeErr := l.Close()
	if outcome == Discarded {
		return errors.Join(closeErr, l.folder.Brief.Remove(l.recordingPath()))
	}
	if err := l.folder.Brief.Rename(l.recordingPath(), l.Location(outcome)); err != nil {
		return errors.Join(closeErr, err)
	}
	l.subfolder, l.notes = subfolderFor(outcome), Notes{}
	// Were the notes to go and the recording to come back, it would be set aside.
	return errors.Join(closeErr, l.folder.syncNames(l.subfolder), l.folder.syncNames(runningFolder))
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
func (l *folderLog) Forget() error { return l.remove(trialExt, draftExt, journalExt) }

// remove leaves the files to the next host once the folder is closed.
func (l *folderLog) remove(exts ...string) (err error) {
	_ = l.folder.whileOpen(func() error {
		for _, ext := range exts {
			err = errors.Join(err, disk.RemoveIfThere(l.folder.Brief, l.notesPath(ext)))
		}
		return nil
	})
	return err
}
