package bundle

import (
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

const (
	parallelFiles     = 4
	maxNearbyVersions = 3
	// One file that fails does not stop the others. This many failures point to the network or the
	// base, and stop the download.
	maxFailedFiles = parallelFiles

	// inflatingFolder is inside the staging folder. No file of a bundle can have this name.
	inflatingFolder = "=inflating"
)

// download fills one staging folder.
type download struct {
	src        source
	cache      fs.FS
	staging    *os.Root
	nearbyDirs []string // folders of the cache that may hold some of the files
	meter      *progressCounter
}

// stage puts into the staging folder what the plan needs, and returns the names.
func (c *Cache) stage(ctx context.Context, src source, x *index, root *os.Root, staging string, how plan) ([]string, error) {
	if err := root.MkdirAll(staging, 0o755); err != nil {
		return nil, err
	}
	into, err := root.OpenRoot(staging)
	if err != nil {
		return nil, err
	}
	defer closeRead(into)
	r := x.manifest.ref()
	versionDir, err := fs.Sub(root.FS(), r.dir())
	if err != nil {
		return nil, err
	}
	inPlace := func(e entry) bool { return how == repair && e.verify(ctx, versionDir) == nil }

	d := download{src, root.FS(), into, nearbyVersionDirs(root.FS(), r), newProgressCounter(c.Progress, r, x.size())}
	d.meter.add(0)
	var staged []string
	var group errgroup.Group
	var failed atomic.Int32
	running, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	group.SetLimit(parallelFiles)
	for _, e := range x.entries {
		if running.Err() != nil {
			break
		}
		if inPlace(e) {
			d.meter.add(e.size)
			continue
		}
		staged = append(staged, e.name)
		group.Go(func() error {
			err := d.stageFile(running, e)
			if err != nil && failed.Add(1) == maxFailedFiles {
				stop(err)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), context.Cause(running), err)
	}
	if err := into.RemoveAll(inflatingFolder); err != nil {
		return nil, err
	}
	for _, name := range []string{manifestName, signatureName, listName} {
		if data, ok := x.raw[name]; ok && !inPlace(entryOf(name, data)) {
			if err := writeBytes(into, name, data); err != nil {
				return nil, err
			}
			staged = append(staged, name)
		}
	}
	return staged, nil
}

// stageFile stages e from the cheapest place that has it.
func (d *download) stageFile(ctx context.Context, e entry) error {
	var reported int64 // the furthest that any attempt has come
	advance := func(have int64) {
		have = min(have, e.size)
		if have > reported {
			d.meter.add(have - reported)
			reported = have
		}
	}
	if e.verify(ctx, d.staging.FS()) != nil && !d.copyFromNearby(ctx, e) {
		if err := d.fetch(ctx, e, advance); err != nil {
			return corruptIfMissing(e, err)
		}
	}
	advance(e.size)
	return nil
}

// copyFromNearby copies e from another version, if one has it.
func (d *download) copyFromNearby(ctx context.Context, e entry) bool {
	return slices.ContainsFunc(d.nearbyDirs, func(dir string) bool {
		theirs := e
		theirs.name = path.Join(dir, e.name)
		// It is checked first, so that a wrong one does not overwrite a started download.
		if info, err := fs.Stat(d.cache, theirs.name); err != nil || info.Size() != e.size || theirs.verify(ctx, d.cache) != nil {
			return false
		}
		return folder{d.cache}.read(ctx, theirs.name, func(r io.Reader) error {
			return writeFile(d.staging, e.name, func(w io.Writer) error { return e.copy(ctx, w, r) })
		}) == nil
	})
}

// fetch downloads e, resuming any earlier attempt.
func (d *download) fetch(ctx context.Context, e entry, advance func(have int64)) error {
	for retried, refuseGzip := false, false; ; retried = true {
		t := &transfer{name: e.remoteName(), want: &e, onProgress: advance, refuseGzip: refuseGzip}
		if err := d.runTransfer(ctx, t); err != nil {
			return err
		}
		err := e.verify(ctx, d.staging.FS())
		if errors.Is(err, ErrCorrupt) && t.gzipped {
			err = d.inflate(ctx, e)
		}
		if !errors.Is(err, ErrCorrupt) {
			return err
		}
		if err := d.staging.Remove(e.name); err != nil {
			return err
		}
		// A resumed file gets one fresh try, as only its earlier part may have been wrong.
		if retried || !t.resumed {
			return err
		}
		// A proxy that compresses each part by itself gives parts that do not join.
		refuseGzip = t.gzipped
	}
}

// runTransfer runs a transfer into the staging folder.
func (d *download) runTransfer(ctx context.Context, t *transfer) error {
	name := t.want.name
	if info, err := d.staging.Lstat(name); err == nil && info.Mode().IsRegular() && info.Size() < t.want.size {
		t.have = info.Size()
	} else if err := clearPath(d.staging, name); err != nil {
		return err
	}
	f, err := d.staging.OpenFile(name, os.O_RDWR|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	t.into, t.foundGzip = f, startsAsGzip(f)
	t.onProgress(t.have)
	if err = d.src.fill(ctx, t); err == nil {
		err = f.Sync()
	}
	return cmp.Or(err, f.Close())
}

func startsAsGzip(f io.ReaderAt) bool {
	var magic [2]byte
	_, err := f.ReadAt(magic[:], 0)
	return err == nil && magic == [2]byte{0x1f, 0x8b}
}

// inflate replaces the staged file with its decompressed content, if that matches e.
func (d *download) inflate(ctx context.Context, e entry) error {
	temporary := path.Join(inflatingFolder, e.name)
	err := folder{d.staging.FS()}.read(ctx, e.name, func(r io.Reader) error {
		inflated, err := gzip.NewReader(r)
		if err != nil {
			return err
		}
		return writeFile(d.staging, temporary, func(w io.Writer) error { return e.copy(ctx, w, inflated) })
	})
	_, isDiskError := errors.AsType[*fs.PathError](err)
	switch {
	case err == nil:
		return d.staging.Rename(temporary, e.name)
	case isDiskError || ctx.Err() != nil || errors.Is(err, ErrCorrupt):
		return err
	}
	return errorOf(ErrCorrupt, "%q is wrong as it was sent, and does not inflate: %v", e.name, err)
}

// nearbyVersionDirs returns the folders of the cached versions nearest to r.
func nearbyVersionDirs(cache fs.FS, r ref) []string {
	// They only save traffic, so a folder that cannot be read is no error.
	found, _ := fs.ReadDir(cache, r.game)
	var versions []int32
	for _, f := range found {
		if v, err := strconv.ParseInt(f.Name(), 10, 32); err == nil && v > 0 {
			versions = append(versions, int32(v))
		}
	}
	distance := func(v int32) int32 { return max(v-r.version, r.version-v) }
	slices.SortFunc(versions, func(a, b int32) int { return cmp.Compare(distance(a), distance(b)) })
	var dirs []string
	for _, v := range versions[:min(len(versions), maxNearbyVersions)] {
		dirs = append(dirs, ref{r.game, v}.dir())
	}
	return dirs
}
