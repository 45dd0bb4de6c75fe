package analyzer

import (
	"go/types"
	"path"
	"strings"
)

// A listing gives a rule to the names of a package that match its patterns.
// The patterns are those of [path.Match], for "F" or "T.M", between spaces.
type listing struct {
	rule  rule
	names string
}

var (
	randListings = []listing{
		{ruleMath, "Rand.NormFloat64 Rand.ExpFloat64 Zipf.Uint64"},
		{ruleNone, "New* *.*"},
		{ruleRandom, "*"},
	}
	systemListings = []listing{{ruleNone, "*.Error *.String *.Unwrap *.Is Err* NsecTo* Time*.*"}, {ruleIO, "*"}}
	keyListings    = []listing{{ruleRandom, "GenerateKey* *.Encapsulate"}}
	textListings   = []listing{{ruleEnvironment, "Format Marshal MarshalOptions.*"}}
	parseListings  = []listing{{ruleIO, "ParseFiles ParseGlob *.ParseFiles *.ParseGlob"}}
)

// Two modules are listed as a whole, like the standard library.
const (
	// Every generated message calls this one, which builds its tables lazily under locks of its own.
	protobuf = "google.golang.org/protobuf/"
	// This is encoding/json/v2 under another name.
	jsonV2 = "github.com/go-json-experiment/json/"
)

// listings judges packages in place of their source. The first match counts,
// and a name that matches nothing is sound.
var listings = map[string][]listing{
	"time": {
		{ruleClock, "Now Since Until Sleep After AfterFunc Tick NewTimer NewTicker Timer.Reset Ticker.Reset"},
		{ruleEnvironment, "Local LoadLocation Time.Local"},
	},
	"context": {{ruleClock, "WithTimeout* WithDeadline*"}, {ruleGoroutine, "AfterFunc"}},

	"math/rand":      randListings,
	"math/rand/v2":   randListings,
	"crypto/rand":    {{ruleRandom, "*"}},
	"crypto/ecdsa":   keyListings,
	"crypto/ed25519": keyListings,
	"crypto/mlkem":   keyListings,
	"crypto/rsa":     keyListings,
	"hash/maphash":   {{ruleRandom, "MakeSeed Hash.Sum*"}},

	"os": {
		// Printing and exiting bring nothing into the game.
		{ruleNone, "Err* Is* Stdout Stderr File.Write* File.Name SameFile Exit Expand NewSyscallError *Error.*"},
		{ruleEnvironment, "Args Environ ExpandEnv LookupEnv Get* Setenv Unsetenv Clearenv Hostname Executable TempDir User*"},
		{ruleIO, "*"},
	},
	"os/user":       {{ruleEnvironment, "Current Lookup*"}},
	"flag":          {{ruleEnvironment, "Parse Arg Args NArg Bool* Duration* Float64* Int* String* Uint* Lookup"}},
	"runtime":       {{ruleEnvironment, "NumCPU NumGoroutine GOMAXPROCS GOROOT Version ReadMemStats"}, {ruleGoroutine, "SetFinalizer AddCleanup"}},
	"runtime/debug": {{ruleEnvironment, "ReadBuildInfo ReadGCStats"}},
	"weak":          {{ruleEnvironment, "Pointer.Value"}},

	"os/exec":       systemListings,
	"os/signal":     systemListings,
	"plugin":        systemListings,
	"syscall":       systemListings,
	"syscall/js":    systemListings,
	"net/rpc":       systemListings,
	"net/smtp":      systemListings,
	"database/sql":  {{ruleIO, "Open* DB.* Conn.* Stmt.* Tx.*"}},
	"fmt":           {{ruleIO, "Scan Scanf Scanln"}},
	"io/ioutil":     {{ruleIO, "ReadDir ReadFile WriteFile Temp*"}},
	"path/filepath": {{ruleIO, "Abs EvalSymlinks Glob Walk*"}},
	"archive/zip":   {{ruleIO, "OpenReader"}},
	"text/template": parseListings,
	"html/template": parseListings,
	"net":           {{ruleIO, "Dial* Listen* Lookup* Resolve* Interface* File* *Conn.* *Listener.*"}},
	"net/http":      {{ruleIO, "Get Head Post* ListenAndServe* Serve ServeTLS ServeFile Client.* Server.* Transport.*"}},
	"crypto/tls":    {{ruleIO, "Dial* Listen LoadX509KeyPair Conn.*"}},

	"sync":    {{ruleGoroutine, "WaitGroup.Go"}, {ruleMapOrder, "Map.Range"}},
	"maps":    {{ruleMapOrder, "All Keys Values"}},
	"reflect": {{ruleMapOrder, "Value.MapKeys Value.MapRange"}},
	// Following these two would blame even a caller that sorts the result.
	"golang.org/x/exp/maps": {{ruleMapOrder, "Keys Values"}},

	// Parsing a tag sorts its extensions, where only duplicates could tie.
	"golang.org/x/text/language": nil,

	protobuf + "types/known/timestamppb": {{ruleClock, "Now"}},
	// These vary their spacing from one binary to the next, on purpose.
	protobuf + "encoding/protojson": textListings,
	protobuf + "encoding/prototext": textListings,

	"math": {
		{ruleNone, "Abs Ceil Copysign Dim FMA Float* Floor Frexp Ilogb Inf Is* Ldexp Logb Max Min Mod Modf NaN " +
			"Nextafter* Pow10 Remainder Round* Signbit Sqrt Trunc"},
		{ruleMath, "*"},
	},
	"math/cmplx": {{ruleNone, "Conj Inf Is* NaN"}, {ruleMath, "*"}},

	"sort":   {{ruleSort, "Slice Sort"}},
	"slices": {{ruleSort, "SortFunc SortedFunc"}},
}

// listedRule returns the rule that obj breaks, and whether its package is listed.
func listedRule(obj types.Object) (rule, bool) {
	pkg := obj.Pkg().Path()
	list, ok := listings[pkg]
	ok = ok || strings.HasPrefix(pkg, protobuf) || strings.HasPrefix(pkg+"/", jsonV2)
	for _, l := range list {
		if matches(l.names, obj) {
			return l.rule, true
		}
	}
	return ruleNone, ok
}

func matches(patterns string, obj types.Object) bool {
	name := localName(obj)
	for pattern := range strings.FieldsSeq(patterns) {
		if ok, _ := path.Match(pattern, name); ok {
			return true
		}
	}
	return false
}

// writers lists the functions that change their receiver or first argument.
var writers = map[string]string{
	"bufio":          "*.Read* *.Write* *.Reset Scanner.Scan",
	"bytes":          "*.Read* *.Write* *.Reset Buffer.Truncate Buffer.Next",
	"container/heap": "*",
	"container/list": "List.Init List.Insert* List.Move* List.Push* List.Remove",
	"fmt":            "Fprint*",
	"maps":           "Copy DeleteFunc Insert",
	"math/big":       "*.Set* *.Add *.Sub *.Mul *.Quo* *.Div* *.Mod* *.Rem *.Neg *.Exp *.Lsh *.Rsh",
	"math/rand":      "Rand.*",
	"math/rand/v2":   "Rand.* *.Uint64 *.Seed *.Read *.UnmarshalBinary",
	"slices":         "Compact* Delete* Insert Replace Reverse",
	"strings":        "Reader.Read* Builder.Write* *.Reset",
	"sync":           "Map.Store Map.Swap Map.Clear Map.*Delete Map.LoadOrStore Map.CompareAndSwap",
	"sync/atomic":    "Add* And* Or* Store* *Swap* *.Add *.And *.Or *.Store",
}

// sorters lists the functions that sort their receiver or first argument.
var sorters = map[string]string{
	"slices": "Sort SortFunc SortStableFunc",
	"sort":   "Float64s Ints Strings Slice SliceStable Sort Stable *.Sort",
}

// readers lists the functions that change nothing, unless they are also above.
var readers = map[string]string{
	"bytes":           "*",
	"cmp":             "*",
	"crypto/sha256":   "Sum*",
	"encoding/binary": "*.Uint* Uvarint Varint",
	"encoding/hex":    "*String",
	"errors":          "Is New Join Unwrap",
	"fmt":             "Errorf Sprint*",
	"hash/crc32":      "Checksum*",
	"maps":            "*",
	"math":            "*",
	"math/bits":       "*",
	"path":            "*",
	"path/filepath":   "Base Clean Dir Ext Join Split *Slash",
	"reflect":         "DeepEqual TypeOf ValueOf Value.Is* Value.Interface Value.Kind Value.Len Value.MapIndex Value.Type",
	"regexp":          "Regexp.Find* Regexp.Match*",
	"slices":          "*",
	"strconv":         "*",
	"strings":         "[^R]* Reader.Len Repeat Replace ReplaceAll Replacer.Replace",
	"sync":            "*Mutex.* Once.Do Map.Load",
	"sync/atomic":     "Load* *.Load",
	"time":            "Duration.* Time.*",
	"unicode":         "*",
	"unicode/utf8":    "Decode* Rune* Valid*",
}

// listedEffects returns the effects of a function whose source is not read.
func listedEffects(obj types.Object) effects {
	pkg := obj.Pkg().Path()
	switch {
	case matches(sorters[pkg], obj):
		return effects{Writes: 1, Sorts: 1}
	case matches(writers[pkg], obj):
		return effects{Writes: 1}
	}
	return effects{Impure: !matches(readers[pkg], obj)}
}

// listedFloats covers the two exact math functions that are inlined as a bare
// product or difference.
func listedFloats(obj types.Object) floatFlow {
	if obj.Pkg().Path() != "math" {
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
