package library

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"reflect"
	"strconv"
	"time"
	"unsafe"
)

type (
	unit struct {
		hp     int
		target *unit
	}
	spot  struct{ x, y int }
	label string
)

func (l label) String() string { return fmt.Sprintf("%q", string(l)) }

func printing(name string, u unit, s *spot, t *time.Time, seen map[*time.Time]bool) {
	_ = fmt.Sprintf("%d %.8q", 1, name) // want `^the verb %q uses Unicode tables.*use %\+q`
	_ = fmt.Sprintf("%8p", s)           // want `the verb %p`
	_ = fmt.Sprint(&u.hp)               // want `^printing a \*int gives an address`
	fmt.Appendf(nil, "%*d %v", 1, 2, u) // want `printing a library.unit`
	_ = fmt.Sprintf("%[2]v", 1, u)      // want `printing a library.unit`
	_ = fmt.Sprintln([]*spot{s})        // want `address`
	_ = fmt.Sprint(seen)                // want `address`
	_ = uintptr(unsafe.Pointer(s))      // want `converting a pointer gives an address`

	_ = fmt.Sprintf("%+q %q %q %T", name, "plain", strconv.Itoa(u.hp), u)
	_ = fmt.Sprint(s, []*time.Time{t})
	_ = errors.New(fmt.Sprintf("%q", name))
	fmt.Fprintln(os.Stderr, u)
	_ = unsafe.Pointer(uintptr(unsafe.Pointer(s)) + 1)
	panic(fmt.Sprint(u))
}

func roundabout(data []byte, t time.Time, info fs.FileInfo, log *bytes.Buffer) {
	var dated struct{ At []time.Time }
	json.Unmarshal(data, &dated)  // want `^decoding a time.Time uses the machine's time zone`
	t.Local()                     // want `time zone`
	info.ModTime()                // want `environment`
	reflect.TypeFor[int]().Size() // want `differs between systems`
	slog.NewTextHandler(log, nil) // want `writes the wall clock`

	var plain struct{ At string }
	json.Unmarshal(data, &plain)
	json.Marshal(&dated)
	info.Size()
	slog.NewTextHandler(os.Stderr, nil)
}
