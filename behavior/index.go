package behavior

import (
	"math"
	"math/bits"
	"slices"

	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/internal/worldscan"
)

const (
	// smallWorld is the number of actors up to which testing each is as fast.
	smallWorld = 16
	// scansPerBuild is about what building the index costs, in plain scans.
	scansPerBuild = 4
	// slack pads every bound by about thirty float32 roundings, so that the index
	// never drops an actor that the exact test would take.
	slack = 2e-6

	// Cells are 2^scale wide. The smallest keeps cell numbers within an int32.
	minScale, maxScale = -8, 22
	levelCount         = (maxScale-minScale)/2 + 1
)

// index finds the actors near a place. It only narrows down whom the exact tests
// see, and its callers sort what passes, so nothing in it can change an event.
//
// It is a stack of hashed grids, each with cells four times as wide as the last.
// The finest is twice as wide as recent queries. An actor goes into the first whose
// cells hold it, so one huge actor does not widen the search for all the others.
type index struct {
	built bool
	scale int
	cell  float32 // 2^scale
	drift float32 // the farthest that an actor has moved since the build, by axis
	scans int     // made because the index was unusable

	queries, scaleSum int64 // since the last build or tune

	grids   []grid
	entries []indexEntry // of all grids, by bucket
	starts  []int32      // of all grids' buckets
	homes   []uint8      // each actor's level, while building
	found   []*actor
}

type indexEntry struct {
	x, z, radius float32
	row          int32
	actor        *actor
}

type grid struct {
	perUnit   float32 // cells
	maxRadius float32
	mask      uint32
	starts    []int32 // bucket b is entries[starts[b]:starts[b+1]]
	entries   []indexEntry
}

type box struct{ minX, maxX, minZ, maxZ float32 }

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }

// scaleOf returns the least s with v < 2^s.
func scaleOf(v float32) int { return int(math.Float32bits(v)>>23&0xff) - 126 }

func powerOfTwo(scale int) float32 { return math.Float32frombits(uint32(scale+127) << 23) }

func (x *index) invalidate() { x.built = false }

// move tolerates small steps by widening queries, so that a game which moves
// and casts actor by actor does not rebuild the index for each.
func (x *index) move(a *actor, to geom.Vec3, radius float32) {
	if !x.built {
		return
	}
	x.drift = max(x.drift, abs(to.X-a.indexedAt.X), abs(to.Z-a.indexedAt.Z))
	x.built = radius <= a.Radius && x.drift <= geom.Mul(x.cell, 4)
}

// tune runs before each tick's queries, and rebuilds an index that has gone slack.
func (x *index) tune(actors []*actor) {
	if !x.built || x.queries < int64(len(actors)/8+scansPerBuild) {
		return
	}
	if off := x.wantedScale() - x.scale; off < -1 || off > 1 || x.drift > geom.Div(x.cell, 8) {
		x.build(actors)
	}
	x.queries, x.scaleSum = 0, 0
}

func (x *index) wantedScale() int {
	return min(minScale+1+int((x.scaleSum+x.queries/2)/x.queries), maxScale)
}

// near returns at least the actors whose discs come within reach of the segment
// from p to q, in no order. The result is valid until the next call.
func (w *World) near(p, q geom.Vec3, reach float32) []*actor {
	if len(w.actors) <= worldscan.Limit(w.scanSwitch) {
		return w.actors
	}
	return w.index.near(w.actors, p, q, reach)
}

func (x *index) near(actors []*actor, p, q geom.Vec3, reach float32) []*actor {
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
		if x.scans++; x.scans <= scansPerBuild {
			return actors
		}
		x.build(actors)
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

func (b *box) touches(e *indexEntry) bool {
	return e.x+e.radius >= b.minX && e.x-e.radius <= b.maxX && e.z+e.radius >= b.minZ && e.z-e.radius <= b.maxZ
}

func (x *index) search(g *grid, b *box) {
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
		if e := &g.entries[i]; b.touches(e) {
			x.found = append(x.found, e.actor)
		}
	}
}

// searchRow checks each entry's row because rows share buckets, and an actor
// must not be found twice.
func (x *index) searchRow(entries []indexEntry, row int32, b *box) {
	for i := range entries {
		if e := &entries[i]; e.row == row && b.touches(e) {
			x.found = append(x.found, e.actor)
		}
	}
}

func (g *grid) cellOf(v float32) int32 {
	if v < -MaxCoordinate {
		v = -MaxCoordinate
	} else if v > MaxCoordinate {
		v = MaxCoordinate
	}
	// The offset makes every value positive, so that truncating rounds down.
	return int32(float64(geom.Mul(v, g.perUnit)) + 1<<29)
}

// bucket keeps a row's cells next to each other, and scatters the rows.
func (g *grid) bucket(column, row int32) uint32 {
	return (uint32(column) + uint32(uint64(uint32(row)*0x9e3779b1)*uint64(g.mask+1)>>32)) & g.mask
}

// build is a counting sort of the actors by level and bucket.
func (x *index) build(actors []*actor) {
	x.scale = x.wantedScale()
	x.built, x.cell, x.drift, x.scans = true, powerOfTwo(x.scale), 0, 0
	x.queries, x.scaleSum = 0, 0

	var counts [levelCount]int
	x.homes = slices.Grow(x.homes[:0], len(actors))
	for _, a := range actors {
		level := max(scaleOf(a.Radius)+2-x.scale, 0) / 2
		x.homes = append(x.homes, uint8(level))
		counts[level]++
	}

	// These sizes hold for any spread over the levels, so a warm build never grows.
	x.entries = slices.Grow(x.entries[:0], len(actors))[:len(actors)]
	x.starts = slices.Grow(x.starts[:0], 4*len(actors)+levelCount)
	x.grids = slices.Grow(x.grids[:0], levelCount)
	var grids [levelCount]*grid
	entries, starts := x.entries, x.starts[:cap(x.starts)]
	for level, n := range counts {
		if n == 0 {
			continue
		}
		size := 2 << bits.Len(uint(n))
		x.grids = append(x.grids, grid{
			perUnit: powerOfTwo(-x.scale - 2*level), mask: uint32(size - 1),
			starts: starts[:size+1], entries: entries[:n],
		})
		grids[level] = &x.grids[len(x.grids)-1]
		clear(starts[:size+1])
		entries, starts = entries[n:], starts[size+1:]
	}

	for i, a := range actors {
		g := grids[x.homes[i]]
		g.starts[g.bucket(g.cellOf(a.Position.X), g.cellOf(a.Position.Z))]++
	}
	for _, g := range x.grids {
		for b := 1; b < len(g.starts); b++ {
			g.starts[b] += g.starts[b-1]
		}
	}
	// Filling each bucket from its end leaves starts at the buckets' beginnings.
	for i, a := range actors {
		g := grids[x.homes[i]]
		a.indexedAt = a.Position
		e := indexEntry{a.Position.X, a.Position.Z, geom.Mul(a.Radius, 1+slack), g.cellOf(a.Position.Z), a}
		start := &g.starts[g.bucket(g.cellOf(e.x), e.row)]
		*start--
		g.entries[*start] = e
		g.maxRadius = max(g.maxRadius, e.radius)
	}
}
