package bundle

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// node is a file or folder as a Bundle shows it. It is its own fs.FileInfo.
type node struct {
	entry    entry         // of a folder, only the name
	children []fs.DirEntry // sorted by name; nil for a file, as no folder is empty
	verified atomic.Pointer[fs.FileInfo]
}

// newTree returns the files and the folders that they imply, by path.
func newTree(entries []entry) map[string]*node {
	nodes := map[string]*node{".": {entry: entry{name: "."}}}
	for _, e := range entries {
		n := &node{entry: e}
		for known := false; !known; {
			nodes[n.entry.name] = n
			dir := path.Dir(n.entry.name)
			var parent *node
			if parent, known = nodes[dir]; !known {
				parent = &node{entry: entry{name: dir}}
			}
			parent.children = append(parent.children, fs.FileInfoToDirEntry(n))
			n = parent
		}
	}
	for _, n := range nodes {
		slices.SortFunc(n.children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	}
	return nodes
}

// verify hashes f, unless it is the unchanged file that passed last time.
func (n *node) verify(ctx context.Context, f fs.File) error {
	now, err := f.Stat()
	if err != nil {
		return err
	}
	if p := n.verified.Load(); p != nil {
		if then := *p; os.SameFile(then, now) && then.Size() == now.Size() && then.ModTime().Equal(now.ModTime()) {
			return nil
		}
	}
	if err := n.entry.copy(ctx, io.Discard, f); err != nil {
		return err
	}
	n.verified.Store(&now)
	return nil
}

func (n *node) Name() string       { return path.Base(n.entry.name) }
func (n *node) Size() int64        { return n.entry.size }
func (n *node) ModTime() time.Time { return time.Time{} }
func (n *node) IsDir() bool        { return n.children != nil }
func (n *node) Sys() any           { return nil }

func (n *node) Mode() fs.FileMode {
	if n.IsDir() {
		return fs.ModeDir | 0o555
	}
	return 0o444
}

type openFile struct {
	*io.SectionReader
	io.Closer
	node *node
}

func (f *openFile) Stat() (fs.FileInfo, error) { return f.node, nil }

type openDir struct {
	node   *node
	unread []fs.DirEntry
}

func (d *openDir) Stat() (fs.FileInfo, error) { return d.node, nil }
func (d *openDir) Close() error               { return nil }

func (d *openDir) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: d.node.entry.name, Err: fs.ErrInvalid}
}

func (d *openDir) ReadDir(count int) ([]fs.DirEntry, error) {
	if count > 0 && len(d.unread) == 0 {
		return nil, io.EOF
	}
	if count <= 0 || count > len(d.unread) {
		count = len(d.unread)
	}
	next := slices.Clone(d.unread[:count])
	d.unread = d.unread[count:]
	return next, nil
}
