package wasm

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/wasm/internal/abi"
)

const (
	webFolder       = "web" // of a bundle
	maxWebFiles     = 10_000
	maxWebNameBytes = 512
)

// readWeb copies the Web files out of a guest, so that serving them runs none of
// its code. It returns nil if there are none.
func (in *instance) readWeb() (fs.FS, error) {
	in.begin(abi.CallListWeb)
	r, err := in.call()
	if err != nil {
		return nil, err
	}
	count := r.Count(1)
	if count > maxWebFiles {
		return nil, fmt.Errorf("%w: there are %d, limit %d", framework.ErrLimit, count, maxWebFiles)
	}
	files := make([]txtar.File, count)
	for i := range files {
		files[i].Name = r.Text()
	}
	if err := in.end(r); err != nil || count == 0 {
		return nil, err
	}
	room := in.memory.limit
	for i := range files {
		if files[i].Data, err = in.readWebFile(files[i].Name, room); err != nil {
			return nil, fmt.Errorf("%.200q: %w", files[i].Name, err)
		}
		room -= len(files[i].Data)
	}
	return txtar.FS(&txtar.Archive{Files: files})
}

func (in *instance) readWebFile(name string, room int) (data []byte, err error) {
	if len(name) > maxWebNameBytes || !fs.ValidPath(name) || name == "." {
		return nil, fs.ErrInvalid
	}
	for {
		w := in.begin(abi.CallReadWeb)
		w.Text(name)
		w.Varint64(int64(len(data)))
		r, err := in.call()
		if err != nil {
			return nil, err
		}
		part := r.Blob()
		if len(part) > room-len(data) {
			return nil, fmt.Errorf("%w: together they are larger than an instance's memory", framework.ErrLimit)
		}
		data = append(data, part...)
		if err := in.end(r); err != nil || len(part) < abi.WebPartBytes {
			return data, err
		}
	}
}

// withBundleWeb lays the web folder of a bundle, if it has one, over a module's
// own files, which may be nil.
func withBundleWeb(bundle, own fs.FS) fs.FS {
	if info, err := fs.Stat(bundle, webFolder); err != nil || !info.IsDir() {
		return own
	}
	upper, _ := fs.Sub(bundle, webFolder) // fails only for an invalid path
	if own == nil {
		return upper
	}
	return overlay{upper, own}
}

// overlay has the files of upper, and those of lower that upper lacks.
type overlay struct{ upper, lower fs.FS }

func (o overlay) Open(name string) (fs.File, error) {
	f, err := o.upper.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return o.lower.Open(name)
	} else if err != nil {
		return nil, err
	}
	entries, err := fs.ReadDir(o.upper, name)
	if err != nil {
		return f, nil // it is no folder
	}
	below, _ := fs.ReadDir(o.lower, name) // the folder may be upper's alone
	entries = append(entries, below...)
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return &mergedFolder{f, slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() })}, nil
}

type mergedFolder struct {
	fs.File
	unread []fs.DirEntry
}

func (f *mergedFolder) ReadDir(n int) ([]fs.DirEntry, error) {
	if n <= 0 {
		n = len(f.unread)
	} else if n = min(n, len(f.unread)); n == 0 {
		return nil, io.EOF
	}
	next := f.unread[:n:n]
	f.unread = f.unread[n:]
	return next, nil
}
