package guest

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/minigame/minigame/framework/wasm/internal/abi"
)

// assets is the bundle's files, over those that were compiled into the game. A
// file is read whole when it is opened, so the host keeps nothing open for it.
type assets struct{ own fs.FS }

func (a assets) Stat(name string) (fs.FileInfo, error) {
	r, err := askAbout(abi.AskStat, name)
	switch {
	case err == nil:
		return fileInfo{name: path.Base(name), dir: r.Bool(), size: r.Varint64()}, nil
	case errors.Is(err, fs.ErrNotExist) && a.own != nil:
		return fs.Stat(a.own, name)
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: err}
}

func (a assets) Open(name string) (fs.File, error) {
	info, err := a.Stat(name)
	if err != nil {
		return nil, err
	}
	if _, inBundle := info.(fileInfo); !inBundle {
		return a.own.Open(name)
	}
	if info.IsDir() {
		entries, err := a.list(name)
		if err != nil {
			return nil, &fs.PathError{Op: "open", Path: name, Err: err}
		}
		return &folder{handle{info}, entries}, nil
	}
	r, err := askAbout(abi.AskReadFile, name)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return file{handle{info}, bytes.NewReader(r.Blob())}, nil
}

func (a assets) list(name string) (entries []fs.DirEntry, err error) {
	r, err := askAbout(abi.AskReadDir, name)
	if err != nil {
		return nil, err
	}
	for range r.Count(3) {
		entries = append(entries, fs.FileInfoToDirEntry(fileInfo{name: r.Text(), dir: r.Bool(), size: r.Varint64()}))
	}
	if a.own != nil {
		own, _ := fs.ReadDir(a.own, name) // the folder may be the bundle's alone
		entries = append(entries, own...)
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() }), nil
}

type handle struct{ info fs.FileInfo }

func (h handle) Stat() (fs.FileInfo, error) { return h.info, nil }
func (handle) Close() error                 { return nil }

type file struct {
	handle
	*bytes.Reader
}

type folder struct {
	handle
	unread []fs.DirEntry
}

func (f *folder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.info.Name(), Err: errors.New("is a directory")}
}

func (f *folder) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.unread) {
		n = len(f.unread)
	}
	entries := f.unread[:n:n]
	f.unread = f.unread[n:]
	return entries, nil
}

type fileInfo struct {
	name string
	dir  bool
	size int64
}

func (i fileInfo) Name() string     { return i.name }
func (i fileInfo) Size() int64      { return i.size }
func (i fileInfo) IsDir() bool      { return i.dir }
func (fileInfo) ModTime() time.Time { return time.Time{} }
func (fileInfo) Sys() any           { return nil }

func (i fileInfo) Mode() fs.FileMode {
	if i.dir {
		return fs.ModeDir | 0o555
	}
	return 0o444
}
