// Package library has each unsound use of the standard library beside a sound one.
//
//minigame:deterministic
package library

import (
	"compress/gzip"
	"encoding/binary"
	"encoding/gob"
	"fmt"
	"log/slog"
	"math"
	"math/bits"
	"math/rand/v2"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"game/far"
)

func zones(n int64, text string, t *time.Time) {
	time.Unix(n, 0).Weekday()               // want `^time.Unix uses the machine's time zone; keep to UTC`
	time.UnixMilli(n).Add(time.Hour).Hour() // want `time zone`
	*t = time.UnixMicro(n)                  // want `time zone`
	time.Parse(time.RFC1123, text)          // want `time.Parse uses`
	t.UnmarshalText(nil)                    // want `time zone`

	time.Unix(n, 0).UTC().Weekday()
	time.UnixMilli(n).Add(time.Hour).In(time.UTC).Hour()
	time.ParseInLocation(time.RFC1123, text, time.UTC)
	time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC).Weekday()
}

const separator = filepath.Separator // want `filepath.Separator differs between operating systems`

func machines(r *rand.Rand, p *int, mu *sync.Mutex) {
	debug.Stack()                   // want `debug.Stack depends on the environment`
	runtime.Caller(0)               // want `environment`
	_ = runtime.GOOS                // want `runtime.GOOS differs between systems`
	_ = far.Windows                 // want `^far.Windows \(far.go:\d+\): runtime.GOOS`
	filepath.Join("a", "b")         // want `^filepath.Join differs between operating systems; use package path`
	_ = strconv.IntSize             // want `differs`
	_ = unsafe.Sizeof(p)            // want `unsafe.Sizeof differs`
	binary.NativeEndian.Uint16(nil) // want `NativeEndian differs`
	bits.LeadingZeros(1)            // want `differs`
	r.Int()                         // want `differs`
	_ = fmt.Sprintf("%p", p)        // want `the verb %p gives an address`
	reflect.ValueOf(p).Pointer()    // want `gives an address`
	mu.TryLock()                    // want `depends on timing`
	slog.SetDefault(nil)            // want `changes the state of its package`

	debug.PrintStack()
	path.Join("a", "b")
	_ = math.MaxInt
	binary.BigEndian.Uint16(nil)
	bits.LeadingZeros64(1)
	r.Int64()
	_ = fmt.Sprintf("100%%p %d", *p)
	_ = reflect.ValueOf(p).Pointer() == reflect.ValueOf(r).Pointer()
}

func releases(r rune, a, b string) {
	unicode.IsLetter(r)            // want `^unicode.IsLetter uses Unicode tables, which change between Go releases`
	_ = unicode.Han                // want `Unicode`
	_ = strings.ToUpper(a)         // want `Unicode`
	_ = strings.ToLower(a) == b    // want `Unicode`
	strings.EqualFold(a, "straße") // want `Unicode`
	strconv.Quote(a)               // want `Unicode`
	regexp.MustCompile(`^\pL` + a) // want `Unicode`
	switch strings.ToLower(a) {    // want `Unicode`
	case "go", "größe":
	}
	gzip.NewWriter(nil) // want `gives results that change between Go releases`
	gob.NewEncoder(nil) // want `^gob.NewEncoder is not known to be deterministic`

	unicode.IsSpace(r)
	utf8.RuneLen(r)
	_ = strings.ToUpper("go")
	_ = strings.ToLower(a) == "go"
	strings.EqualFold(a, "street")
	strconv.QuoteToASCII(a)
	regexp.MustCompile(`^\w` + a)
	switch strings.ToLower(a) {
	case "go", "stop":
	}
	gzip.NewReader(nil)
}
