package bundle

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
)

// source gives the files of one folder of a base.
type source interface {
	// fill completes a transfer. A file that is not there is fs.ErrNotExist.
	fill(ctx context.Context, t *transfer) error
	// authentic reports whether every answer is known to be the base's own.
	authentic() bool
}

// source returns the folder dir of the base.
func (c *Cache) source(dir string) (source, error) {
	if c.Base == "" {
		return nil, errors.New("no base URL or folder is given")
	}
	if !strings.Contains(c.Base, "://") {
		if info, err := os.Stat(c.Base); err != nil || !info.IsDir() {
			return nil, errorOf(errUnavailable, "%q is neither a folder nor an http or https URL", c.Base)
		}
		return folder{os.DirFS(filepath.Join(c.Base, dir))}, nil
	}
	base, err := url.Parse(c.Base)
	if err != nil {
		return nil, fmt.Errorf("base URL: %w", withoutURL(err))
	}
	if base.Scheme != "http" && base.Scheme != "https" || base.Host == "" {
		return nil, errors.New("the base must be an http or https URL with a host, or the path of a folder")
	}
	return &server{client: cmp.Or(c.HTTPClient, http.DefaultClient), base: base, dir: dir}, nil
}

// folder is a source on a file system.
type folder struct{ fsys fs.FS }

func (folder) authentic() bool { return true }

func (s folder) fill(ctx context.Context, t *transfer) error {
	return s.read(ctx, t.name, func(r io.Reader) error {
		if err := t.truncate(0); err != nil {
			return err
		}
		return t.append(ctx, r)
	})
}

func (s folder) read(ctx context.Context, name string, use func(io.Reader) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	f, err := openRegular(s.fsys, name)
	if err != nil {
		return err
	}
	defer closeRead(f)
	return use(f)
}
