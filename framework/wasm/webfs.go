package wasm

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"
)

// memoryFS is files and their folders, by path.
type memoryFS map[string]*memoryNode

// memoryNode is a file or a folder. It is its own fs.FileInfo.
type memoryNode struct {
	name     string
	data     []byte
	children map[string]fs.DirEntry // nil for a file
}

func newMemoryFS() memoryFS { return memoryFS{".": {name: ".", children: map[string]fs.DirEntry{}}} }

// add puts n at a valid path, and makes the folders above it.
func (m memoryFS) add(name string, n *memoryNode) error {
	dir := path.Dir(name)
	if m[dir] == nil {
		if err := m.add(dir, &memoryNode{children: map[string]fs.DirEntry{}}); err != nil {
			return err
		}
	}
	if m[name] != nil || !m[dir].IsDir() {
		return fs.ErrExist
	}
	n.name = path.Base(name)
	m[name], m[dir].children[n.name] = n, fs.FileInfoToDirEntry(n)
	return nil
}

func (m memoryFS) Open(name string) (fs.File, error) {
	n := m[name]
	if n == nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	f := memoryFile{bytes.NewReader(n.data), n}
	if n.IsDir() {
		return newFolder(f, slices.Collect(maps.Values(n.children))), nil
	}
	return f, nil
}

func (n *memoryNode) Name() string       { return n.name }
func (n *memoryNode) Size() int64        { return int64(len(n.data)) }
func (n *memoryNode) ModTime() time.Time { return time.Time{} }
func (n *memoryNode) IsDir() bool        { return n.children != nil }
func (n *memoryNode) Sys() any           { return nil }

func (n *memoryNode) Mode() fs.FileMode {
	if n.IsDir() {
		return fs.ModeDir | 0o555
	}
	return 0o444
}

type memoryFile struct {
	*bytes.Reader
	node *memoryNode
}

func (f memoryFile) Stat() (fs.FileInfo, error) { return f.node, nil }
func (memoryFile) Close() error                 { return nil }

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
	return newFolder(f, append(entries, below...)), nil
}

// openFolder is a file that lists entries.
type openFolder struct {
	fs.File
	unread []fs.DirEntry
}

// newFolder sorts entries, and keeps the first of each name.
func newFolder(f fs.File, entries []fs.DirEntry) *openFolder {
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return &openFolder{f, slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() })}
}

func (f *openFolder) ReadDir(n int) ([]fs.DirEntry, error) {
	if n <= 0 {
		n = len(f.unread)
	} else if len(f.unread) == 0 {
		return nil, io.EOF
	}
	n = min(n, len(f.unread))
	next := f.unread[:n:n]
	f.unread = f.unread[n:]
	return next, nil
}
