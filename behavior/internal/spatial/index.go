// Package spatial finds the things near a place on the ground. It only narrows
// down what exact tests see, and its callers sort what passes, so nothing in it
// can change a result.
//
//minigame:deterministic
package spatial

import (
	"math"
	"math/bits"
	"slices"

	"github.com/minigame/minigame/behavior/geom"
)

const (
	// ScanLimit is the number of items up to which testing each is as fast as an index.
	ScanLimit = 16
	// maxCoordinate bounds the centres of items.
	maxCoordinate = 1_000_000
	// scansPerBuild is about what building the index costs, in plain scans.
	scansPerBuild = 4
	// slack pads every bound by about thirty float32 roundings, so that the index
	// never drops an item that the exact test would take.
	slack = 2e-6

	// Cells are 2^scale wide. The smallest keeps cell numbers within an int32.
	minScale, maxScale = -8, 22
	levelCount         = (maxScale-minScale)/2 + 1
)

// Disc is the ground that an item covers.
type Disc struct{ X, Z, Radius float32 }

// Item is something that an [Index] can find.
type Item interface {
	// Locate returns the item's disc. The index is being built, so the item keeps
	// the result for [Index.Move].
	Locate() Disc
}

// Index finds items of a list that its user keeps, and builds itself once that is cheaper
// than scanning. The zero value is ready.
//
// It is a stack of hashed grids, each with cells four times as wide as the last.
// The finest is twice as wide as recent queries. An item goes into the first whose
// cells hold it, so one huge item does not widen the search for all the others.
type Index[T Item] struct {
	built bool
	scale int
	cell  float32 // 2^scale
	drift float32 // the farthest that an item has moved since the build, by axis
	scans int     // made because the index was unusable

	queries, scaleSum int64 // since the last build or Tune

	grids   []grid[T]
	entries []entry[T] // of all grids, by bucket
	starts  []int32    // of all grids' buckets
	located []located  // each item, while building
	found   []T
}

type located struct {
	Disc
	level uint8
}

type entry[T Item] struct {
	x, z, radius float32
	row          int32
	item         T
}

type grid[T Item] struct {
	perUnit   float32 // cells
	maxRadius float32
	mask      uint32
	starts    []int32 // bucket b is entries[starts[b]:starts[b+1]]
	entries   []entry[T]
}

type box struct{ minX, maxX, minZ, maxZ float32 }

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

// scaleOf returns the least s with v < 2^s.
func scaleOf(v float32) int { return int(math.Float32bits(v)>>23&0xff) - 126 }

func powerOfTwo(scale int) float32 { return math.Float32frombits(uint32(scale+127) << 23) }

// Invalidate says that the list of items has changed.
func (x *Index[T]) Invalidate() { x.built = false }

// Move says that an item, last located at was, is now at is. It tolerates small
// steps by widening queries, so that a game which moves and casts actor by actor
// does not rebuild the index for each.
func (x *Index[T]) Move(was, is Disc) {
	grown := is.Radius - was.Radius
	if dx, dz := abs(is.X-was.X)+grown, abs(is.Z-was.Z)+grown; x.built && (dx > x.drift || dz > x.drift) {
		x.drift = max(dx, dz)
		x.built = x.drift <= geom.Mul(x.cell, 4)
	}
}

// Tune runs before each tick's queries. It rebuilds the index if the cell size no longer
// suits the queries, or items have drifted too far.
func (x *Index[T]) Tune(items []T) {
	if !x.built || x.queries < int64(len(items)/8+scansPerBuild) {
		return
	}
	if off := x.wantedScale() - x.scale; off < -1 || off > 1 || x.drift > geom.Div(x.cell, 8) {
		x.build(items)
	}
	x.queries, x.scaleSum = 0, 0
}

func (x *Index[T]) wantedScale() int {
	return min(minScale+1+int((x.scaleSum+x.queries/2)/x.queries), maxScale)
}

// Near returns at least the items whose discs come within reach of the segment
// from p to q, in no order. The result is valid until the next call.
func (x *Index[T]) Near(items []T, p, q geom.Vec3, reach float32) []T {
	b := box{p.X, q.X, p.Z, q.Z}
	if p.X > q.X {
		b.minX, b.maxX = q.X, p.X
	}
	if p.Z > q.Z {
		b.minZ, b.maxZ = q.Z, p.Z
	}
	x.queries++
	x.scaleSum += int64(max(scaleOf(b.maxX-b.minX+b.maxZ-b.minZ+reach+reach)-minScale, 0))
	if !x.built {
		x.scans++
		if x.scans <= scansPerBuild {
			return items
		}
		x.build(items)
	}

	reach += x.drift
	reach += geom.Mul(1+reach+abs(p.X)+abs(p.Z)+abs(q.X)+abs(q.Z), slack)
	b = box{b.minX - reach, b.maxX + reach, b.minZ - reach, b.maxZ + reach}
	x.found = x.found[:0]
	for i := range x.grids {
		x.search(&x.grids[i], &b)
	}
	return x.found
}

// touches has no branch, since which side an entry is off cannot be predicted. A
// difference that is not negative has no sign bit, unless it is of two zeros, and
// the slack keeps a bound from being that close.
func (e *entry[T]) touches(b *box) bool {
	signs := math.Float32bits(e.x+e.radius-b.minX) | math.Float32bits(b.maxX-(e.x-e.radius)) |
		math.Float32bits(e.z+e.radius-b.minZ) | math.Float32bits(b.maxZ-(e.z-e.radius))
	return signs>>31 == 0
}

func (x *Index[T]) search(g *grid[T], b *box) {
	if len(g.entries) > scansPerBuild {
		left, right := g.cellOf(b.minX-g.maxRadius), g.cellOf(b.maxX+g.maxRadius)
		top, bottom := g.cellOf(b.minZ-g.maxRadius), g.cellOf(b.maxZ+g.maxRadius)
		if width := uint32(right - left + 1); uint64(width)*uint64(bottom-top+1) <= uint64(g.mask) {
			for row := top; row <= bottom; row++ {
				first := g.bucket(left, row)
				end := first + width
				if end > g.mask+1 {
					x.searchRow(g.entries[:g.starts[end&g.mask]], row, b)
					end = g.mask + 1
				}
				x.searchRow(g.entries[g.starts[first]:g.starts[end]], row, b)
			}
			return
		}
	}
	for i := range g.entries {
		if e := &g.entries[i]; e.touches(b) {
			x.found = append(x.found, e.item)
		}
	}
}

// searchRow checks each entry's row because rows share buckets, and an item
// must not be found twice.
func (x *Index[T]) searchRow(entries []entry[T], row int32, b *box) {
	for i := range entries {
		if e := &entries[i]; e.touches(b) && e.row == row {
			x.found = append(x.found, e.item)
		}
	}
}

func (g *grid[T]) cellOf(v float32) int32 {
	if v < -maxCoordinate {
		v = -maxCoordinate
	} else if v > maxCoordinate {
		v = maxCoordinate
	}
	// The offset makes every value positive, so that truncating rounds down.
	return int32(float64(geom.Mul(v, g.perUnit)) + 1<<29)
}

// bucket keeps a row's cells next to each other, and scatters the rows.
func (g *grid[T]) bucket(column, row int32) uint32 {
	return (uint32(column) + uint32(uint64(uint32(row)*0x9e3779b1)*uint64(g.mask+1)>>32)) & g.mask
}

// build is a counting sort of the items by level and bucket.
func (x *Index[T]) build(items []T) {
	x.scale = x.wantedScale()
	x.built, x.cell, x.drift, x.scans = true, powerOfTwo(x.scale), 0, 0
	x.queries, x.scaleSum = 0, 0

	var counts [levelCount]int
	x.located = slices.Grow(x.located[:0], len(items))
	for _, a := range items {
		d := a.Locate()
		level := min(max(scaleOf(d.Radius)+2-x.scale, 0)/2, levelCount-1)
		x.located = append(x.located, located{d, uint8(level)})
		counts[level]++
	}

	// These sizes hold for any spread over the levels, so a warm build never grows.
	x.entries = slices.Grow(x.entries[:0], len(items))[:len(items)]
	x.starts = slices.Grow(x.starts[:0], 4*len(items)+levelCount)
	x.grids = slices.Grow(x.grids[:0], levelCount)
	var grids [levelCount]*grid[T]
	entries, starts := x.entries, x.starts[:cap(x.starts)]
	for level, n := range counts {
		if n == 0 {
			continue
		}
		size := 2 << bits.Len(uint(n))
		x.grids = append(x.grids, grid[T]{
			perUnit: powerOfTwo(-x.scale - 2*level), mask: uint32(size - 1),
			starts: starts[:size+1], entries: entries[:n],
		})
		grids[level] = &x.grids[len(x.grids)-1]
		clear(starts[:size+1])
		entries, starts = entries[n:], starts[size+1:]
	}

	for _, d := range x.located {
		g := grids[d.level]
		g.starts[g.bucket(g.cellOf(d.X), g.cellOf(d.Z))]++
	}
	for _, g := range x.grids {
		for b := 1; b < len(g.starts); b++ {
			g.starts[b] += g.starts[b-1]
		}
	}
	// Filling each bucket from its end leaves starts at the buckets' beginnings.
	for i, d := range x.located {
		g := grids[d.level]
		e := entry[T]{d.X, d.Z, geom.Mul(d.Radius, 1+slack), g.cellOf(d.Z), items[i]}
		start := &g.starts[g.bucket(g.cellOf(e.x), e.row)]
		*start--
		g.entries[*start] = e
		g.maxRadius = max(g.maxRadius, e.radius)
	}
}
