package bundle

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/sync/errgroup"
)

const (
	parallelFiles = 4
	maxDonors     = 3
)

// download fills one staging folder.
type download struct {
	src     source
	cache   fs.FS
	staging *os.Root
	donors  []string // folders of the cache that may hold some of the files
	meter   *meter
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
	home, err := fs.Sub(root.FS(), r.dir())
	if err != nil {
		return nil, err
	}
	inPlace := func(e entry) bool { return how == repair && e.verify(ctx, home) == nil }

	d := download{src, root.FS(), into, donors(root.FS(), r), newMeter(c.Progress, r, x.size())}
	d.meter.add(0)
	var staged []string
	group, running := errgroup.WithContext(ctx)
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
		group.Go(func() error { return d.file(running, e) })
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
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

// file stages e from the cheapest place that has it.
func (d *download) file(ctx context.Context, e entry) error {
	if e.verify(ctx, d.staging.FS()) == nil {
		d.meter.add(e.size)
		return nil
	}
	for _, donor := range d.donors {
		name := path.Join(donor, e.name)
		if info, err := fs.Stat(d.cache, name); err != nil || info.Size() != e.size {
			continue
		}
		if (folder{d.cache}).read(ctx, name, func(r io.Reader) error { return d.save(ctx, e, r) }) == nil {
			d.meter.add(e.size)
			return nil
		}
	}
	var reported int64 // the furthest that any attempt has come
	return missing(e, d.src.read(ctx, e.remoteName(), func(r io.Reader) error {
		var arrived int64
		return d.save(ctx, e, io.TeeReader(r, writerFunc(func(p []byte) (int, error) {
			if arrived = min(arrived+int64(len(p)), e.size); arrived > reported {
				d.meter.add(arrived - reported)
				reported = arrived
			}
			return len(p), nil
		})))
	}))
}

func (d *download) save(ctx context.Context, e entry, r io.Reader) error {
	return writeFile(d.staging, e.name, func(w io.Writer) error { return e.copy(ctx, w, r) })
}

// donors returns the folders of the cached versions nearest to r.
func donors(cache fs.FS, r ref) []string {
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
	for _, v := range versions[:min(len(versions), maxDonors)] {
		dirs = append(dirs, ref{r.game, v}.dir())
	}
	return dirs
}

// meter adds up the progress of several transfers.
type meter struct {
	mu     sync.Mutex
	report func(Progress)
	state  Progress
}

func newMeter(report func(Progress), r ref, total int64) *meter {
	return &meter{report: report, state: Progress{GameID: r.game, Version: r.version, Total: total}}
}

func (m *meter) add(n int64) {
	if m.report == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.state.Done += n
	m.report(m.state)
}
