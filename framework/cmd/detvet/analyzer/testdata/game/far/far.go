// Package far has one fault of each kind, two packages away from a marked one.
package far

import (
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"sort"
	"strings"
	"sync"
	"time"
)

var (
	count   int
	Started = time.Now()
	seed    int64
	pool    sync.Pool
	cache   sync.Map
	once    sync.Once
	table   []int
	names   []string
)

func init() { seed = time.Now().Unix() }

func Clock() int64           { return time.Now().Unix() }
func Seed() int64            { return seed }
func Random() int            { return rand.Int() }
func Environment() string    { return os.Getenv("HOME") }
func File()                  { _, _ = os.ReadFile("x") }
func Goroutine()             { go func() {}() }
func Select()                { select {} }
func Global()                { count++ }
func Math(x float64) float64 { return math.Sin(x) }
func Sort(xs [][2]int)       { sort.Slice(xs, func(i, j int) bool { return xs[i][0] < xs[j][0] }) }
func Register(name string)   { names = append(names, name) }

func MapOrder(m map[int]int) int {
	for k := range m {
		return k
	}
	return 0
}

func Sound(xs []int) int {
	pool.Put(pool.Get().([]int)[:0])
	cache.Store(1, 2)
	once.Do(func() { table = []int{1} })
	sort.Slice(xs, func(i, j int) bool { return xs[i] > xs[j] })
	sort.Sort(sort.Reverse(sort.IntSlice(xs)))
	_ = time.Now() //minigame:allow for a log only
	return table[0]
}

var (
	Level   int
	Names   = []string{"a"}
	Roomy   = make([]string, 1, 8)
	weights = map[string]int{}
	order   []string
)

const Windows = runtime.GOOS == "windows"

func Count() int              { return count }
func Order() []string         { return order }
func Weights() map[string]int { return weights }

func init() {
	for name := range weights {
		enrol(name)
	}
}

func enrol(name string) { order = append(order, name) }

// A Unit comes with tags that all units share.
type Unit struct {
	Tags []string
	Log  []string
}

func NewUnit() Unit { return Unit{Tags: Names} }

func (u *Unit) Note(s string) { u.Log[0] = s }

type Source interface{ Next() int }

func Draw(s Source) int { return s.Next() }

func Counter() func() int {
	n := 0
	return func() int { n++; return n }
}

func ByName(a, b string) int   { return strings.Compare(a, b) }
func ByLength(a, b string) int { return len(a) - len(b) }

var Volume, Gravity, Wind, Tide int

func Weather() int { return Gravity + Wind + Tide }

func Fill(out *[]string) { *out = Names }
