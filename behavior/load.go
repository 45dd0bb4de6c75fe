package behavior

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"time"

	"github.com/minigame/minigame/behavior/internal/jsondoc"
)

// MaxCoordinate bounds every coordinate, radius, distance and speed that a
// catalog or a [World] accepts.
const MaxCoordinate = 1_000_000

// Limits on a catalog, each far above real use.
const (
	maxFileSize   = jsondoc.MaxFileSize
	maxNameLength = jsondoc.MaxName // ids, tags and attributes, in bytes
	maxTextLength = 4096            // animations, prefabs and params, in bytes
	maxSpecs      = 100_000
	maxItems      = 4096 // entries, logic effects or ops of one owner
	maxTags       = 64   // also costs, modifiers, scaling and conditions
	maxVolley     = 1024
	maxStacks     = 1_000_000
	maxSeconds    = jsondoc.MaxSeconds
	maxCharges    = 1000
	maxValue      = 1e12

	// minDelay is the shortest period of anything that repeats. It bounds the
	// work that a catalog can cause in a given span of time.
	minDelay = time.Millisecond
)

const (
	skillSuffix = "_skill.json"
	flySuffix   = "_flyobj.json"
	buffSuffix  = "_buff.json"
)

// LoadCatalog reads the three files of the actor type typ, and keeps no
// reference to them. The fly object and buff files may be empty. Mistakes in
// the files are reported together as a [*LoadError].
func LoadCatalog(typ string, skill, flyObject, buff []byte) (*Catalog, error) {
	if typ == "" || len(typ) > maxNameLength {
		return nil, fmt.Errorf("%w: a catalog's type has 1 to %d bytes", ErrInvalid, maxNameLength)
	}
	l := &loader{catalog: &Catalog{typ: typ}}
	behaviors := readFile(l, skillSuffix, skill, "behaviors", &l.behaviorIDs, l.behavior)
	flyObjects := readFile(l, flySuffix, flyObject, "flyObjects", &l.flyIDs, l.flyObject)
	buffs := readFile(l, buffSuffix, buff, "buffs", &l.buffIDs, l.buff)
	l.flyIDs.resolve("fly object")
	l.buffIDs.resolve("buff")
	l.catalog.link(behaviors, flyObjects, buffs)
	findCycles(l.catalog, &l.report)
	if err := loadError(&l.report); err != nil {
		return nil, err
	}
	l.catalog.fingerprint, l.catalog.extended = fingerprint(l.catalog)
	return l.catalog, nil
}

// LoadCatalogFS is [LoadCatalog] for the files TYP_skill.json, TYP_flyobj.json
// and TYP_buff.json at the root of fsys. The last two may be absent.
func LoadCatalogFS(fsys fs.FS, typ string) (*Catalog, error) {
	var files [3][]byte
	for i, suffix := range []string{skillSuffix, flySuffix, buffSuffix} {
		data, err := readLimited(fsys, typ+suffix)
		if err != nil && (suffix == skillSuffix || !errors.Is(err, fs.ErrNotExist)) {
			return nil, fmt.Errorf("behavior: catalog %q: %w", typ, err)
		}
		files[i] = data
	}
	return LoadCatalog(typ, files[0], files[1], files[2])
}

func readLimited(fsys fs.FS, name string) ([]byte, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	return data, errors.Join(err, f.Close())
}

type loader struct {
	report                       jsondoc.Report
	catalog                      *Catalog
	versionFile                  string // the first file that gave a version
	behaviorIDs, flyIDs, buffIDs scope
}

func readFile[S any](l *loader, suffix string, data []byte, key string, ids *scope, read func(*jsondoc.Object) S) []S {
	name := l.catalog.typ + suffix
	root, ok := jsondoc.Parse(&l.report, name, data)
	ids.unreadable = !ok
	if ok && root.Absent && suffix == skillSuffix {
		l.report.Addf(jsondoc.Location{File: name, Line: 1, Column: 1}, "the file is empty")
	}
	return jsondoc.Fields(func(o *jsondoc.Object) []S {
		l.header(o)
		return objects(o.Get(key), maxSpecs, read)
	})(root)
}

// objects reads a list of at most limit objects.
func objects[S any](v jsondoc.Value, limit int, read func(*jsondoc.Object) S) []S {
	return jsondoc.List(v, limit, jsondoc.Fields(read))
}

func tagList(v jsondoc.Value) []string { return jsondoc.List(v, maxTags, jsondoc.Value.Name) }

func (l *loader) header(o *jsondoc.Object) {
	v := o.Get("type").Required()
	if typ := v.Name(); typ != "" && typ != l.catalog.typ {
		v.Faultf("the type is %q, but %q was asked for", typ, l.catalog.typ)
	}
	v = o.Get("version")
	switch version := v.Integer(-1, 0, math.MaxInt32); {
	case version < 0:
	case l.versionFile == "":
		l.catalog.version, l.versionFile = version, o.Location().File
	case version != l.catalog.version:
		v.Faultf("version %d differs from version %d in %s", version, l.catalog.version, l.versionFile)
	}
}

// scope holds the ids of one kind of thing, and the places that refer to them.
type scope struct {
	ids        []string
	lines      map[string]int
	refs       []jsondoc.Value
	unreadable bool // the ids are unknown, so no reference can be called wrong
}

func (s *scope) define(v jsondoc.Value) string {
	id := v.Name()
	if id == "" {
		return ""
	}
	if line, taken := s.lines[id]; taken {
		v.Faultf("duplicate id %q, first used on line %d", id, line)
		return id
	}
	if s.lines == nil {
		s.lines = map[string]int{}
	}
	s.ids, s.lines[id] = append(s.ids, id), v.Location().Line
	return id
}

func (s *scope) refer(v jsondoc.Value) string {
	id := v.Name()
	if id != "" {
		s.refs = append(s.refs, v)
	}
	return id
}

func (s *scope) resolve(kind string) {
	if s.unreadable {
		return
	}
	for _, v := range s.refs {
		id := v.Unquoted()
		if _, ok := s.lines[id]; !ok {
			v.Faultf("no %s has the id %q%s", kind, id, v.Suggest(s.ids))
		}
	}
}
