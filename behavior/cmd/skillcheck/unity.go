package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/internal/jsondoc"
	"github.com/minigame/minigame/behavior/internal/unity"
)

// checkUnity reports what the Unity engine does not know in a catalog that has
// loaded. It reads the files themselves, since a spec does not say which keys
// were written.
func (s source) checkUnity(r *report) {
	for _, suffix := range []string{skillSuffix, flySuffix, buffSuffix} {
		// The loader has just read each file that is there.
		data, _ := os.ReadFile(filepath.Join(s.dir, s.typ+suffix))
		root, _ := jsondoc.Parse(new(jsondoc.Report), s.typ+suffix, data)
		walkUnity(root, unity.File, func(v jsondoc.Value, text string) {
			at := v.Location()
			r.fault(s.dir, behavior.Location{File: at.File, Line: at.Line, Column: at.Column, Path: at.Path}, text)
		})
	}
}

// notes are for people, so an engine loses nothing by not reading them.
var notes = []string{"$schema", "name", "comment"}

func walkUnity(object jsondoc.Value, kind string, unknown func(jsondoc.Value, string)) {
	for name, v := range object.Members() {
		key, known := unity.Find(kind, name)
		switch {
		case v.Absent, slices.Contains(notes, strings.ToLower(name)):
		case !known:
			unknown(v, fmt.Sprintf("the Unity engine does not know the key %q in this %s", name, kind))
		case key.List:
			for _, item := range jsondoc.List(v, math.MaxInt, func(item jsondoc.Value) jsondoc.Value { return item }) {
				walkUnity(item, key.Object, unknown)
			}
		case key.Object != "":
			walkUnity(v, key.Object, unknown)
		case key.Values != nil && !key.Knows(v.Name()):
			unknown(v, fmt.Sprintf("the Unity engine does not know the value %q; it has %s", v.Name(), strings.Join(key.Values, ", ")))
		}
	}
}
