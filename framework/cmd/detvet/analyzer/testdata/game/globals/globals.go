//minigame:deterministic
package globals

import (
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"game/far"
	"game/near"
)

type card struct{ cost int }

var (
	count   int
	deck    = []int{3, 1}
	cards   = map[string]*card{}
	starter card
	dice    = rand.New(rand.NewPCG(1, 2))
	ids     atomic.Int64
	seen    sync.Map
	counter near.Counter
	pattern = regexp.MustCompile("a")
	escaper = strings.NewReplacer()
	pool    sync.Pool
	once    sync.Once
	mu      sync.Mutex
	later   = func() { count++ } // want `globals.count`
	filled  = func() bool { count = 1; return true }()
	lazy    = sync.OnceFunc(fill)
)

func init() {
	count = 2
	register("a")
	far.Register("a")
	later = bump
}

func register(name string) { cards[name] = &card{} }
func fill()                { count = 3 }
func bump()                { count++ } // want `globals.count`
func discount(c *card)     { c.cost-- }

func redact(args ...any) { args[0] = nil }

func writes() {
	count = 1             // want `^package variable globals.count is written; keep`
	deck[0]++             // want `globals.deck`
	cards["a"].cost = 1   // want `globals.cards`
	delete(cards, "a")    // want `globals.cards`
	copy(deck[1:], deck)  // want `globals.deck`
	slices.Sort(deck)     // want `globals.deck`
	dice.IntN(6)          // want `globals.dice`
	ids.Add(1)            // want `globals.ids`
	seen.Store(1, 1)      // want `globals.seen`
	counter.Next()        // want `globals.counter`
	discount(&starter)    // want `globals.starter`
	far.Register("b")     // want `far.names`
	near.Hook = nil       // want `package variable near.Hook` `wall clock`
	for count = range 3 { // want `globals.count`
	}

	p := &starter
	p.cost = 1 // want `globals.starter`
	mine := deck
	mine[0] = 1 // want `globals.deck`
	if c, ok := cards["a"]; ok {
		discount(c) // want `globals.cards`
	}
}

func sound() int {
	mu.Lock()
	defer mu.Unlock()
	once.Do(func() { count = 4 })
	redact(count, deck)
	fmt.Fprint(io.Discard)
	escaper.WriteString(io.Discard, "a")
	pool.Put(nil)
	pattern.MatchString("a")

	c := starter
	c.cost++
	discount(&c)
	d := *cards["a"]
	d.cost++
	p := &d
	p.cost++
	mine := slices.Clone(deck)
	slices.Sort(mine)
	copy(mine, deck)
	count := count
	count++
	return count + counter.Peek() + int(ids.Load())
}
