package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/minigame/minigame/framework/host/internal/disk"
)

// readNotices returns nil for a room without any. Damage does not keep it from
// returning notices, and any other error does.
func (l *folderLog) readNotices() (n *Notices, damage, err error) {
	path := l.notesPath(noticesExt)
	data, err := disk.ReadFile(l.folder.Brief, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	if n, damage = decodeNotices(data); damage != nil {
		damage = fmt.Errorf("%s: %w", path, damage)
	}
	return n, damage, nil
}

func (l *folderLog) SaveNotices(n *Notices) error {
	return l.folder.whileOpen(func() error {
		if entry := appendNotices(nil, n); l.notices.hasRoomFor(entry) {
			return l.notices.append(l, entry)
		}
		return l.notices.replace(l, encodeNotices(n))
	})
}

func (l *folderLog) NoteGiven(number uint64) error {
	entry := appendGiven(nil, number)
	if !l.notices.hasRoomFor(entry) {
		return ErrSaveNotices
	}
	return l.folder.whileOpen(func() error { return l.notices.append(l, entry) })
}

func (l *folderLog) DropNotices() error {
	l.notices.rewriteAt = 0
	return l.remove(noticesDraftExt, noticesExt)
}

func (l *folderLog) OpenComplete() (io.ReadCloser, string, error) {
	path := l.Location(Complete)
	file, err := l.folder.Disk.OpenFile(path, os.O_RDONLY)
	if err != nil {
		return nil, "", err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, "", errors.Join(err, file.Close())
	}
	return struct {
		*io.SectionReader
		io.Closer
	}{io.NewSectionReader(file, 0, info.Size()), file}, path, nil
}
