package analyzer

import (
	"cmp"
	"fmt"
	"strings"
)

// A rule is one kind of finding.
type rule uint8

const (
	ruleNone rule = iota
	ruleClock
	ruleLog
	ruleRandom
	ruleEnvironment
	ruleZone
	rulePlatform
	rulePath
	ruleAddress
	ruleUnicode
	ruleRelease
	ruleUnknown
	ruleIO
	ruleGoroutine
	ruleSelect
	ruleGlobal
	rulePool
	ruleMapOrder
	ruleMarshal
	ruleFusion
	ruleMath
	ruleSort
	ruleDirective
)

// rules gives each rule's name, what a listed function does to break it, and
// what to write instead.
var rules = [...]struct{ name, verb, advice string }{
	ruleClock:       {"clock", "uses the wall clock", "use the match time and timers of the Context"},
	ruleLog:         {"clock", "writes the wall clock where the game can read it", "log through the Context's logger"},
	ruleRandom:      {"random", "uses randomness that no seed of the match decides", "draw from the Context's random streams"},
	ruleEnvironment: {"environment", "depends on the environment", "pass the value in through Config.Params"},
	ruleZone:        {"environment", "uses the machine's time zone", "keep to UTC: write time.Unix(n, 0).UTC(), and time.ParseInLocation in place of time.Parse"},
	rulePlatform:    {"platform", "differs between systems or CPUs", "use sized integers and a fixed byte order, and decide nothing by the platform"},
	rulePath:        {"platform", "differs between operating systems", "use package path, whose slashes fs.FS takes everywhere"},
	ruleAddress:     {"platform", "gives an address, which differs between runs", "give the value an id"},
	ruleUnicode:     {"release", "uses Unicode tables, which change between Go releases", "keep to ASCII, or to a table of your own"},
	ruleRelease:     {"release", "gives results that change between Go releases", "keep them out of the state and the messages"},
	ruleUnknown:     {"unknown", "is not known to be deterministic", "do without it, or say why it is sound with //minigame:allow"},
	ruleIO:          {"io", "uses files, the network or the operating system", "read assets from an fs.FS, and load and save through the Context"},
	ruleGoroutine:   {"goroutine", "starts a goroutine", "do the work in the step itself"},
	ruleSelect:      {"select", "depends on timing", "take events as inputs, one step at a time"},
	ruleGlobal:      {"global", "changes the state of its package", "keep what changes in the game's state"},
	rulePool:        {"global", "hands back what its last user left in it", "empty the value before its first use, as with Reset, *p = T{} or p[:0]"},
	ruleMapOrder:    {"maporder", "gives map order, which is random", "range over slices.Sorted(maps.Keys(m)), or keep a slice"},
	ruleMarshal:     {"maporder", "may write a map in random order", "set its option Deterministic"},
	ruleFusion:      {"fusion", "", "round it first with a conversion, as in float32(a*b) + c"},
	ruleMath:        {"math", "is not exact, so it differs between CPUs", "use package geom, a table, or + - * / and math.Sqrt"},
	ruleSort:        {"sort", "is an unstable sort, whose order of ties can change between Go releases", "use slices.SortStableFunc, or slices.Sort for plain values"},
	ruleDirective:   {name: "directive"},
}

// A hazard is a broken rule, as seen from some function that reaches it.
type hazard struct {
	Rule    rule
	What    string   // a clause, such as "time.Now uses the wall clock"
	Where   string   // file and line of the cause
	Advice  string   // in place of the rule's
	Path    []string // the calls that lead there, outermost first
	Generic bool     // it holds only when a type argument is a float
}

func listedHazard(r rule, name string) hazard {
	return hazard{Rule: r, What: name + " " + rules[r].verb}
}

// through returns h as the callers of the named function see it.
func (h hazard) through(name string) hazard {
	h.Path = append([]string{name}, h.Path...)
	return h
}

func (h hazard) message() string {
	advice := cmp.Or(h.Advice, rules[h.Rule].advice)
	if len(h.Path) == 0 {
		return h.What + "; " + advice
	}
	return fmt.Sprintf("%s (%s): %s; %s", strings.Join(h.Path, " -> "), h.Where, h.What, advice)
}
