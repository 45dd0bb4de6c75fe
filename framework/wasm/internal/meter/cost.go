package meter

import (
	"fmt"

	"github.com/minigame/minigame/protocol"
)

// The compiler cannot be interrupted, and its time and memory grow much faster
// than a function's size. These limits bound both beforehand.
const (
	maxFunctions     = 200_000 // and as many types
	maxTypeValues    = 1000
	maxFunctionBytes = 2 << 20

	// A function may have usualValues across any number of blocks. The compiler
	// keeps about 80 bytes for each further value in each block.
	usualValues    = 64
	maxValueBlocks = 4_000_000

	// The compiler keeps about 1 kB for each step of a function: see [steps].
	maxSteps = 1_000_000

	// A module may cost this much, in the units of [counts.cost].
	baseCost    = 0.5e9
	costPerByte = 20e3
	maxCost     = 200e9
)

// cost estimates the nanoseconds that wazero takes for a function beyond reading
// it. The factors are fitted to the slowest code found for each term, so real code
// compiles several times faster.
func (c counts) cost() float64 {
	values, blocks, loops := float64(c.values), float64(c.blocks), float64(c.loops)
	return 1000*float64(c.steps) + 1000*values*float64(c.crossings()) +
		12*values*values + // values are given registers
		4*blocks*blocks + 30*blocks*loops + // blocks are put in order
		3*values*values*loops*float64(c.nesting) // values that no loop changes are found
}

// lookupCost is what a function costs for the rest of its module. wazero walks
// every type, global and import for each function, and the imports for each call.
func (m *Module) lookupCost(c counts) float64 {
	imports := float64(len(m.Imports))
	return 20*float64(len(m.types)) + 15*float64(m.globals) + 5*imports + 2*imports*float64(c.calls)
}

// crossings is the number of places at which each value may have to be carried or saved.
func (c counts) crossings() int { return c.blocks + 3*c.targets + c.calls }

func (c counts) String() string {
	return fmt.Sprintf("%d bytes, %d locals and other values, %d blocks, %d calls and %d loops", c.bytes, c.values, c.blocks+c.targets, c.calls, c.loops)
}

// CheckCost says why metered, which came from [Module.Metered], would be too
// costly to compile. Its own time is in proportion to the size.
func (m *Module) CheckCost(metered []byte) error {
	if n := max(len(m.functions), len(m.types)); n > maxFunctions {
		return fmt.Errorf("it has %d functions or types, limit %d", n, maxFunctions)
	}
	for i, t := range m.types {
		if n := t.params + t.results; n > maxTypeValues {
			return fmt.Errorf("type %d has %d parameters and results, limit %d", i, n, maxTypeValues)
		}
	}
	rewritten, err := Parse(metered)
	if err != nil {
		return err
	}
	total := 2 * float64(len(m.functions)) * float64(m.exports) // each function is looked for among the exports
	var worst counts
	var worstIndex int
	r := protocol.NewReader(rewritten.code())
	for i := range r.Count(1) {
		body := r.Blob()
		if len(body) > maxFunctionBytes {
			return fmt.Errorf("function %d has %d bytes, limit %d", i, len(body), maxFunctionBytes)
		}
		c := rewritten.count(i, body)
		if int64(c.values-usualValues)*int64(c.crossings()) > maxValueBlocks {
			return fmt.Errorf("function %d has too many locals for its blocks: %v", i, c)
		}
		if c.steps > maxSteps {
			return fmt.Errorf("function %d has instructions worth %d steps, limit %d", i, c.steps, maxSteps)
		}
		total += m.lookupCost(c)
		total += c.cost()
		if c.cost() > worst.cost() {
			worst, worstIndex = c, i
		}
	}
	size := len(m.code())
	if limit := min(baseCost+costPerByte*float64(size), maxCost); total > limit {
		return fmt.Errorf("its %d functions, with %d types, %d globals, %d imports and %d exports, cost %.1f times what %d bytes of code may; the costliest is function %d, with %v",
			len(m.functions)-len(m.Imports), len(m.types), m.globals, len(m.Imports), m.exports, total/limit, size, worstIndex, worst)
	}
	return nil
}

// code returns the section of function bodies, or nil.
func (m *Module) code() []byte {
	for _, s := range m.sections {
		if s.id == sectionCode {
			return s.body
		}
	}
	return nil
}
