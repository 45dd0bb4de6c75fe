package store

import (
	"os"

	"github.com/minigame/minigame/framework/host/internal/disk"
)

// rewriteSlack is how far a file of entries may outgrow twice its shortest form before it
// is written anew. Restoring reads all of it, however old the room.
const rewriteSlack = 16 << 10

// entryFile is one of a room's files of entries. It is not kept open: it is seldom
// written, and file descriptors are scarce.
type entryFile struct {
	ext, draftExt string
	size          int64
	rewriteAt     int64 // a size; 0 while what the file holds is not known
}

func (e *entryFile) hasRoomFor(entries []byte) bool { return e.size+int64(len(entries)) <= e.rewriteAt }

func (e *entryFile) append(l *folderLog, entries []byte) error {
	err := disk.Use(l.folder.Brief, l.notesPath(e.ext), os.O_WRONLY, func(file disk.File) error {
		return disk.Write(file, entries, e.size, l.folder.Sync)
	})
	if err != nil {
		e.rewriteAt = 0 // a shorter entry would not cover what this one has left
		return err
	}
	e.size += int64(len(entries))
	return nil
}

// replace swaps the file for a new one in one piece.
func (e *entryFile) replace(l *folderLog, data []byte) error {
	f, draft := l.folder, l.notesPath(e.draftExt)
	e.rewriteAt = 0
	if err := disk.WriteFile(f.Brief, draft, data, f.Sync); err != nil {
		return err
	}
	if err := f.Brief.Rename(draft, l.notesPath(e.ext)); err != nil {
		return err
	}
	if err := f.syncNames(notesFolder); err != nil {
		return err
	}
	e.size = int64(len(data))
	e.rewriteAt = 2*e.size + rewriteSlack
	return nil
}
