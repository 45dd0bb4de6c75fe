package analyzer

import (
	"go/types"
	"path"
	"slices"
	"strings"
)

// The standard library is judged by lists, in place of its source. A name that
// is on no list is a finding, so a list of sound names spells each of them out.
// TestEveryStandardNameIsJudged names what a new Go release adds.

// A listing gives a verdict to the names of a package that match its patterns.
// The patterns are those of [path.Match], for "F" or "T.M", between spaces. The
// first listing that matches counts.
type listing struct {
	verdict verdict
	names   string
}

// A verdict says which rule a name breaks, if any, and what it changes.
type verdict struct {
	rule    rule
	effects effects
}

var (
	reads = verdict{}                               // changes nothing
	acts  = verdict{effects: effects{Impure: true}} // has an effect that the game cannot see, as logging has
	sorts = verdict{effects: effects{Writes: 1}}

	sortsUnstably   = verdict{ruleSort, effects{Writes: 1}}
	returnsUnstably = verdict{rule: ruleSort}
	mapOrder        = verdict{rule: ruleMapOrder}
	marshals        = verdict{rule: ruleMarshal}
	marshalsTo      = verdict{ruleMarshal, effects{Writes: 1}}
	inexactMath     = verdict{rule: ruleMath}
	localZone       = verdict{rule: ruleZone}
	unicodeTables   = verdict{rule: ruleUnicode}
	paths           = verdict{rule: rulePath}
	platform        = verdict{rule: rulePlatform}
	address         = verdict{rule: ruleAddress}

	clock       = verdict{ruleClock, acts.effects}
	random      = verdict{ruleRandom, acts.effects}
	environment = verdict{ruleEnvironment, acts.effects}
	system      = verdict{ruleIO, acts.effects}
	goroutine   = verdict{ruleGoroutine, acts.effects}
	timing      = verdict{ruleSelect, acts.effects}
	setting     = verdict{ruleGlobal, acts.effects}
	pooled      = verdict{rulePool, acts.effects}
	stampsTime  = verdict{ruleLog, acts.effects}
	release     = verdict{ruleRelease, acts.effects}
	unknown     = verdict{ruleUnknown, acts.effects}
)

// changes is for a sound function that writes through the given inputs, where a
// receiver comes first. Keeping an input to write to it later counts too.
func changes(inputs ...int) (v verdict) {
	for _, i := range inputs {
		v.effects.Writes |= 1 << i
	}
	return v
}

// setsFromFlag is for a function that keeps an input, to write a flag's value through it.
func setsFromFlag(input int) verdict {
	return verdict{ruleEnvironment, effects{Writes: 1 << input, Impure: true}}
}

// appends is for a sound function that appends to one input, and returns that.
func appends(input int) verdict { return verdict{effects: effects{Appends: 1 << input}} }

// constants lists those that are not the same everywhere. All others are sound.
// math.MaxInt is left out, as it mostly stands for "no limit".
var constants = map[string][]listing{
	"math/bits":     {{platform, "UintSize"}},
	"os":            {{platform, "DevNull Path* O_*"}},
	"path/filepath": {{paths, "*"}},
	"runtime":       {{platform, "*"}},
	"strconv":       {{platform, "IntSize"}},
	"unicode":       {{unicodeTables, "Version"}},
}

const (
	// Every generated message calls this module, which builds its tables lazily under locks of its own.
	protobuf = "google.golang.org/protobuf/"
	// This is encoding/json/v2 under another name.
	jsonV2 = "github.com/go-json-experiment/json"
)

var protoText = []listing{
	// These vary their spacing from one binary to the next, on purpose.
	{environment, "Format Marshal MarshalOptions.*"},
	{changes(1), "Unmarshal"}, {changes(2), "UnmarshalOptions.Unmarshal"},
}

// libraries lists packages of other modules whose source would mislead. There, a
// name that matches nothing is sound.
var libraries = map[string][]listing{
	// Following these two would blame even a caller that sorts the result.
	"golang.org/x/exp/maps": {{mapOrder, "Keys Values"}, {changes(0), "Clear Copy DeleteFunc"}},
	// Parsing a tag sorts its extensions, where only duplicates could tie.
	"golang.org/x/text/language": nil,

	protobuf + "proto": {
		{marshals, "Marshal MarshalOptions.Marshal*"}, {mapOrder, "RangeExtensions"},
		{changes(0), "Merge Reset ClearExtension SetExtension"}, {changes(1), "Unmarshal"}, {changes(2), "UnmarshalOptions.Unmarshal"},
	},
	protobuf + "types/known/timestamppb": {{clock, "Now"}},
	protobuf + "encoding/protojson":      protoText,
	protobuf + "encoding/prototext":      protoText,
}

// standardListings returns the listings of a package of the standard library.
func standardListings(pkg string) ([]listing, bool) {
	for _, table := range []map[string][]listing{corePackages, textPackages, dataPackages, systemPackages} {
		if list, ok := table[pkg]; ok {
			return list, true
		}
	}
	for _, l := range wholePackages {
		if slices.Contains(strings.Fields(l.names), pkg) {
			return []listing{{l.verdict, "*"}}, true
		}
	}
	return nil, false
}

// verdictOf returns the verdict on obj, and false if its source is to be read instead.
func (c *checker) verdictOf(obj types.Object) (verdict, bool) {
	if obj.Pkg() == nil { // the Error method of error
		return reads, true
	}
	pkg, fallback := obj.Pkg().Path(), unknown
	list, ok := standardListings(strings.Replace(strings.Replace(pkg, jsonV2+"/jsontext", "encoding/json/jsontext", 1), jsonV2, "encoding/json/v2", 1))
	if !ok {
		list, ok = libraries[pkg]
		if ok || strings.HasPrefix(pkg, protobuf) || strings.HasPrefix(pkg, jsonV2+"/") {
			fallback = acts
		} else if !c.kindOf(obj.Pkg()).Standard {
			return verdict{}, false
		}
	}
	if _, isConstant := obj.(*types.Const); isConstant {
		list, fallback = constants[pkg], reads
	}
	if v, ok := lookUp(list, localName(obj)); ok {
		return v, true
	}
	return fallback, true
}

func lookUp(list []listing, name string) (verdict, bool) {
	for _, l := range list {
		if matches(l.names, name) {
			return l.verdict, true
		}
	}
	return verdict{}, false
}

func matches(patterns, name string) bool {
	for pattern := range strings.FieldsSeq(patterns) {
		if ok, _ := path.Match(pattern, name); ok {
			return true
		}
	}
	return false
}

// These list the functions whose results share memory with their first inputs:
// as a part of one, as a new container of its elements, or as one of those.
var (
	returnsPart = map[string]string{
		"bytes":   "Cut* Trim* Buffer.Bytes Buffer.AvailableBuffer",
		"reflect": "ValueOf Indirect Value.Addr Value.Elem Value.Field* Value.Index Value.Interface Value.Slice*",
		"slices":  "Clip Compact* Delete* Insert Replace",
		"sort":    "Reverse",
	}
	returnsElements = map[string]string{
		"maps":   "All Clone Collect Keys Values",
		"slices": "All Backward Clone Collect Repeat Sorted* Values",
	}
	returnsElement = map[string]string{
		"cmp":            "Or",
		"context":        "Context.Value",
		"container/list": "List.Back List.Front Element.*",
		"slices":         "MaxFunc MinFunc",
		"sync":           "Map.Load*",
		"sync/atomic":    "*.Load *.Swap",
	}
)

// keepsOthers lists the functions that put their other inputs into their first, or
// into a result that is like it.
var keepsOthers = map[string]string{
	"container/list": "List.Insert* List.PushBack List.PushFront",
	"context":        "WithValue",
	"sync":           "Map.CompareAndSwap Map.LoadOrStore Map.Store Map.Swap",
	"sync/atomic":    "*.CompareAndSwap *.Store *.Swap",
}

// listedSharing returns what a listed function with the effects e writes and returns.
func listedSharing(fn *types.Func, e effects) (s sharing) {
	var result []link
	params := inputs(fn.Signature())
	for i, v := range params {
		var ch change
		t, rest := v.Type(), fn.Signature().Variadic() && i == len(params)-1
		if list, ok := t.(*types.Slice); ok && rest {
			t = list.Elem()
		}
		switch empty, _ := types.Unalias(t).(*types.Interface); {
		case e.Appends>>i&1 != 0:
			ch, result = change{Hops: 1, Append: true}, []link{{Input: i + 1, Up: 1, Down: 1}}
		case e.Writes>>i&1 == 0:
		case empty != nil && fn.Pkg().Path() != "sort":
			ch.Hops = maxHops // a decoder fills whatever it finds
		case rest:
			ch.Hops = 2
		default:
			ch.Hops = 1
		}
		s.Writes = append(s.Writes, ch)
	}
	if fn.Pkg() == nil {
		return s
	}
	switch pkg, name := fn.Pkg().Path(), localName(fn); {
	case fullName(fn) == "slices.Clip":
		result = []link{{Input: 1, Up: 1, Down: 1, Capacity: noSpare}}
	case fullName(fn) == "slices.Concat":
		result = []link{{Input: 1, Up: 2, Down: 3}}
	case fullName(fn) == "slices.Chunk", pkg == "bytes" && matches("Fields* Lines Split*", name):
		result = []link{{Input: 1, Up: 2, Down: 1}}
	case matches(returnsPart[pkg], name):
		result = []link{{Input: 1, Up: 1, Down: 1}}
	case matches(returnsElements[pkg], name):
		result = []link{{Input: 1, Up: 2, Down: 2}}
	case matches(returnsElement[pkg], name):
		result = []link{{Input: 1, Up: 1, Down: 2}}
	}
	var kept []link
	switch last := len(params); {
	case matches(keepsOthers[fn.Pkg().Path()], localName(fn)):
		for input := 2; input <= last; input++ {
			kept = append(kept, link{Input: input, Up: 2, Down: 1})
		}
	case matches("maps.Copy maps.Insert slices.AppendSeq slices.Insert slices.Replace", fullName(fn)):
		kept = []link{{Input: last, Up: 2, Down: 2}}
	}
	if fn.Signature().Recv() == nil && fn.Signature().Results().Len() > 0 {
		result = append(result, kept...)
	} else {
		s.Stores = [][]link{kept}
	}
	s.Results = slices.Repeat([][]link{result}, fn.Signature().Results().Len())
	return s
}

// listedFloats covers the two exact math functions that are inlined as a bare
// product or difference.
func listedFloats(obj types.Object) floatFlow {
	if obj.Pkg() == nil || obj.Pkg().Path() != "math" {
		return floatFlow{}
	}
	switch obj.Name() {
	case "Pow10":
		product := leaf(source{Noun: "product", Where: "pow10.go"})
		return floatFlow{Results: (*cell)(nil).with([]string{"0"}, product)}
	case "Dim":
		return floatFlow{Sums: []sum{{Input: "0", Where: "dim.go"}, {Input: "1", Where: "dim.go"}}}
	}
	return floatFlow{}
}
