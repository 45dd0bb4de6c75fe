package bundle

import (
	"context"
	"crypto/md5"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"syscall"
)

// entry is the name, size and hashes that one file must have.
type entry struct {
	name   string
	size   int64
	md5    string // hex in the list's own letter case, since that text is signed
	sha256 string // hex, or empty if the manifest gives none
}

// remoteName is the name under which the file is published.
func (e entry) remoteName() string {
	dot := strings.LastIndexByte(e.name, '.')
	if dot < 0 {
		dot = len(e.name)
	}
	return e.name[:dot] + "_" + e.md5 + e.name[dot:]
}

// entryOf describes data.
func entryOf(name string, data []byte) entry {
	weak, strong := md5.Sum(data), sha256.Sum256(data)
	return entry{name, int64(len(data)), hex.EncodeToString(weak[:]), hex.EncodeToString(strong[:])}
}

// copyAndHash copies r to w, and returns the size and hashes of the bytes.
func copyAndHash(ctx context.Context, name string, w io.Writer, r io.Reader) (entry, error) {
	weak, strong := md5.New(), sha256.New()
	checkContext := writerFunc(func(p []byte) (int, error) { return len(p), ctx.Err() })
	size, err := io.Copy(io.MultiWriter(checkContext, w, weak, strong), r)
	return entry{name, size, hex.EncodeToString(weak.Sum(nil)), hex.EncodeToString(strong.Sum(nil))}, err
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// check reports how got differs from e.
func (e entry) check(got entry) error {
	switch {
	case got.size > e.size:
		return errorOf(ErrCorrupt, "%q is longer than its stated size of %d bytes", e.name, e.size)
	case got.size < e.size:
		return errorOf(ErrCorrupt, "%q is shorter than its stated size of %d bytes: it has %d", e.name, e.size, got.size)
	case !strings.EqualFold(got.md5, e.md5):
		return errorOf(ErrCorrupt, "%q has MD5 %s, but %s says %s", e.name, got.md5, listName, e.md5)
	case e.sha256 != "" && !strings.EqualFold(got.sha256, e.sha256):
		return errorOf(ErrCorrupt, "%q has SHA-256 %s, but %s says %s", e.name, got.sha256, manifestName, e.sha256)
	}
	return nil
}

// copy copies r to w and checks that it is e. It reads at most one byte past
// the stated size.
func (e entry) copy(ctx context.Context, w io.Writer, r io.Reader) error {
	got, err := copyAndHash(ctx, e.name, w, io.LimitReader(r, e.size+1))
	if err != nil {
		return err
	}
	return e.check(got)
}

// verify checks the file of e's name in fsys.
func (e entry) verify(ctx context.Context, fsys fs.FS) error {
	f, err := openRegular(fsys, e.name)
	if err != nil {
		return corruptIfMissing(e, err)
	}
	defer closeRead(f)
	return e.copy(ctx, io.Discard, f)
}

// corruptIfMissing turns the absence of a listed file into a fault of the bundle.
func corruptIfMissing(e entry, err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return errorOf(ErrCorrupt, "%q is listed but missing", e.name)
	}
	return err
}

// openRegular looks before it opens, because opening a pipe would block.
func openRegular(fsys fs.FS, name string) (fs.File, error) {
	info, err := fs.Stat(fsys, name)
	if errors.Is(err, syscall.ENOTDIR) {
		return nil, &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
	} else if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errorOf(ErrCorrupt, "%q is not a regular file", name)
	}
	return fsys.Open(name)
}

// closeRead closes something with no writes pending, where failure loses nothing.
func closeRead(c io.Closer) { _ = c.Close() }

// writeFile creates or replaces a file with what fill writes.
func writeFile(root *os.Root, name string, fill func(io.Writer) error) error {
	if err := clearPath(root, name); err != nil {
		return err
	}
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	if err = fill(f); err == nil {
		err = f.Sync()
	}
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	return err
}

func writeBytes(root *os.Root, name string, data []byte) error {
	return writeFile(root, name, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// clearPath creates the folders above name and removes whatever has that name.
func clearPath(root *os.Root, name string) error {
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return fmt.Errorf("making the folder of %q: %w", name, err)
	}
	return root.RemoveAll(name)
}

// createRoot opens dir, after creating it and its folder for the game.
func createRoot(dir string, r ref) (*os.Root, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	if err := root.MkdirAll(r.game, 0o755); err != nil {
		closeRead(root)
		return nil, err
	}
	return root, nil
}
