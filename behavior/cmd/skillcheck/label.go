package main

import (
	"math"
	"slices"

	"github.com/minigame/minigame/behavior/geom"
)

const labelSize = 12

// avoid keeps labels off path where there is room elsewhere.
func (g *ground) avoid(path []geom.Vec3) {
	for i := 1; i < len(path); i++ {
		leg := path[i].Sub(path[i-1]).Flat()
		n := math.Ceil(g.length(leg.Len()) / (labelSize / 2))
		for k := range int(n) {
			g.lines = append(g.lines, g.at(path[i-1].Add(leg.Scale(float32(k)/float32(n)))))
		}
	}
}

// label writes text on a free side of anchor, and reports whether there was one.
func (g *ground) label(text, colour string, anchor point, gap float64) bool {
	const h = labelSize + 3
	w := min(textWidth(text, labelSize), labelRoom)
	centre, left, right := anchor.x-w/2, anchor.x-gap-4-w, anchor.x+gap+4
	first, second := anchor.y-gap-h-1, anchor.y+gap+2
	if anchor.y > g.origin.y+1 { // away from the aim, where most happens
		first, second = second, first
	}
	var free []box
	for _, corner := range []point{
		{centre, first}, {centre, second}, {right, anchor.y - h/2}, {left, anchor.y - h/2},
		{right, first}, {left, first}, {right, second}, {left, second},
	} {
		b := box{corner, point{corner.x + w, corner.y + h}}
		if b.min.x >= g.frame.min.x && b.max.x <= g.frame.max.x && !slices.ContainsFunc(g.taken, b.overlaps) {
			free = append(free, b)
		}
	}
	if len(free) == 0 {
		return false
	}
	offPaths := slices.IndexFunc(free, func(b box) bool {
		return !slices.ContainsFunc(g.lines, func(p point) bool { return b.overlaps(box{p, p}) })
	})
	b := free[max(offPaths, 0)]
	g.taken = append(g.taken, b)
	const halo = ` text-anchor="middle" stroke="white" stroke-width="3" stroke-linejoin="round" paint-order="stroke"`
	g.text(point{b.min.x + w/2, b.min.y + labelSize}, style{labelSize, colour, halo}, labelRoom, text)
	return true
}
