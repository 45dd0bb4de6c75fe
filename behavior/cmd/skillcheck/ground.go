package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/minigame/minigame/behavior"
	"github.com/minigame/minigame/behavior/geom"
)

const (
	groundLeft      = margin + 32 // the numbers of the Z axis stand left of it
	groundWidth     = pageWidth - margin - groundLeft
	minGroundHeight = 200
	maxGroundHeight = 460
	groundPadding   = 40
	labelRoom       = 160
	maxShapes       = 1024 // areas, and again paths
)

// A box is a rectangle, on the ground or on the page.
type box struct{ min, max point }

func (b *box) include(v geom.Vec3, radius float32) {
	x, z, r := float64(v.X), float64(v.Z), float64(radius)
	b.min = point{min(b.min.x, x-r), min(b.min.y, z-r)}
	b.max = point{max(b.max.x, x+r), max(b.max.y, z+r)}
}

func (b box) overlaps(c box) bool {
	return b.min.x < c.max.x && c.min.x < b.max.x && b.min.y < c.max.y && c.min.y < b.max.y
}

// A ground draws the XZ plane with +X to the right and +Z up.
type ground struct {
	*page
	frame  box
	origin point   // of the world
	scale  float64 // pixels to a unit
	taken  []box   // by actors and labels
	lines  []point // along the paths, which labels avoid if they can
}

func (g *ground) at(v geom.Vec3) point {
	return point{g.origin.x + g.scale*float64(v.X), g.origin.y - g.scale*float64(v.Z)}
}

func (g *ground) length(v float32) float64 { return g.scale * float64(v) }

func (t *trace) drawGround(p *page) {
	areas, flights := t.shapes()
	p.paragraph(headingStyle, "From above")
	g := newGround(p, t.bounds(areas, flights))
	g.grid()
	if t.spec.Range > 0 {
		g.rangeArc(t.spec.Range)
	}
	for _, a := range areas {
		g.area(a)
	}
	for _, wall := range t.walls {
		ends := []geom.Vec3{wall.From, wall.To}
		g.avoid(ends)
		p.add(`<path d="%s" stroke="%s" stroke-width="4" stroke-linecap="round"/>`, g.polyline(ends), ink)
	}
	for _, in := range flights {
		g.flight(in)
	}
	for _, f := range t.actors {
		g.actor(f, t.radius)
	}
	for _, in := range flights {
		for _, contact := range in.contacts {
			p.add(`<path d="M%v l5,5 -5,5 -5,-5z" fill="%s" stroke="white"/>`, point{g.at(contact).x, g.at(contact).y - 5}, in.row.colour)
		}
	}

	for _, f := range t.actors {
		g.label(f.name, ink, g.at(f.start), max(g.length(t.radius), 4))
	}
	named := make(map[*row]bool)
	name := func(r *row, at geom.Vec3) {
		named[r] = named[r] || g.label(r.name, r.colour, g.at(at), 4)
	}
	for _, a := range areas {
		name(a.row, a.labelPoint())
	}
	for _, in := range flights {
		middle := in.path[len(in.path)/2]
		if len(in.path) <= 2 {
			middle = in.path[0].Add(in.missEnd()).Scale(0.5)
		}
		name(in.row, middle)
	}
	p.y = g.frame.max.y + 20
	if slices.ContainsFunc(flights, func(in *instance) bool { return in.unusedRange > 0 }) {
		p.y += 10
		p.text(point{pageWidth - margin, p.y}, rightStyle, pageWidth, "A dashed path is where a projectile would have flown on without its last hit.")
	}
}

// shapes returns what the ground shows, without repeats.
func (t *trace) shapes() ([]area, []*instance) {
	var areas []area
	seen := make(map[area]bool)
	for _, a := range t.areas {
		key := area{row: a.row, origin: a.origin}
		if a.Shape == behavior.ShapeSector || a.Shape == behavior.ShapeLine {
			key.aim = a.aim
		}
		if !seen[key] {
			seen[key], areas = true, append(areas, a)
		}
	}
	if max(len(areas), len(t.flights)) > maxShapes {
		t.note("Only the first %d areas and paths are drawn.", maxShapes)
	}
	return areas[:min(len(areas), maxShapes)], t.flights[:min(len(t.flights), maxShapes)]
}

func (t *trace) bounds(areas []area, flights []*instance) box {
	var b box
	b.include(geom.Vec3{X: t.spec.Range}, 0)
	for _, wall := range t.walls {
		b.include(wall.From, 0)
		b.include(wall.To, 0)
	}
	for _, f := range t.actors {
		for _, v := range append([]geom.Vec3{f.at}, f.trail...) {
			b.include(v, t.radius)
		}
	}
	for _, a := range areas {
		for _, v := range a.outline() {
			b.include(v, 0)
		}
	}
	for _, in := range flights {
		for _, v := range in.path {
			b.include(v, in.radius())
		}
		b.include(in.missEnd(), 0)
	}
	return b
}

// missEnd returns where the projectile would have ended, had it hit nobody.
func (in *instance) missEnd() geom.Vec3 {
	return in.path[len(in.path)-1].Add(in.heading.Scale(in.unusedRange))
}

func (in *instance) radius() float32 {
	if in.fly.Collision == nil {
		return 0
	}
	return in.fly.Collision.Radius
}

// outline returns enough points on the edge of a to find its extent.
func (a area) outline() []geom.Vec3 {
	const pieces = 24
	points, angle := []geom.Vec3{a.origin}, float32(360)
	if a.Shape == behavior.ShapeSector {
		angle = a.Angle
	}
	for i := range pieces + 1 {
		ray := a.aim.Rotate(angle * (float32(i)/pieces - 0.5))
		if a.Shape == behavior.ShapeLine {
			side := a.origin.Add(ray.Scale(a.Width))
			points = append(points, side, side.Add(a.aim.Scale(a.Radius)))
		} else {
			points = append(points, a.origin.Add(ray.Scale(a.Radius)))
		}
	}
	return points
}

// labelPoint returns the point of a that is furthest from the X axis, above it in a tie.
func (a area) labelPoint() geom.Vec3 {
	away := func(v geom.Vec3) float32 { return max(1.01*v.Z, -v.Z) }
	return slices.MaxFunc(a.outline(), func(p, q geom.Vec3) int { return cmp.Compare(away(p), away(q)) })
}

func newGround(p *page, world box) *ground {
	const least = 0.1 // so that a scene with no extent has a scale
	w, h := max(world.max.x-world.min.x, least), max(world.max.y-world.min.y, least)
	// The last term keeps two actors and nothing else from filling the frame.
	scale := min((groundWidth-2*groundPadding)/w, (maxGroundHeight-2*groundPadding)/h, groundWidth/(1.3*w+h))
	top := p.y + 10
	height := math.Round(max(scale*h+2*groundPadding, minGroundHeight))
	return &ground{
		page: p, scale: scale,
		frame: box{point{groundLeft, top}, point{groundLeft + groundWidth, top + height}},
		origin: point{
			groundLeft + groundWidth/2 - scale*(world.min.x+world.max.x)/2,
			top + height/2 + scale*(world.min.y+world.max.y)/2,
		},
	}
}

func (g *ground) grid() {
	f := g.frame
	g.add(`<rect x="%.1f" y="%.1f" width="%d" height="%.1f" fill="%s" stroke="%s"/>`, f.min.x, f.min.y, groundWidth, f.max.y-f.min.y, paper, faint)
	unit := roundStep(44 / g.scale)
	gap := unit * g.scale
	for i := math.Ceil((f.min.x - g.origin.x) / gap); g.origin.x+i*gap < f.max.x; i++ {
		x := g.origin.x + i*gap
		g.gridLine(point{x, f.min.y}, point{x, f.max.y})
		g.text(point{x, f.max.y + 14}, centredStyle, gap, number(i*unit))
	}
	for i := math.Ceil((g.origin.y - f.max.y) / gap); g.origin.y-i*gap > f.min.y; i++ {
		y := g.origin.y - i*gap
		g.gridLine(point{f.min.x, y}, point{f.max.x, y})
		g.text(point{f.min.x - 6, y + 4}, rightStyle, groundLeft-8, number(i*unit))
	}
	g.text(point{f.max.x - 6, f.max.y - 6}, rightStyle, labelRoom, "X")
	g.text(point{f.min.x + 6, f.min.y + 14}, smallStyle, labelRoom, "Z")
}

// rangeArc draws as much of the range's circle as the frame holds.
func (g *ground) rangeArc(radius float32) {
	f := g.frame
	g.add(`<clipPath id="ground"><rect x="%.1f" y="%.1f" width="%d" height="%.1f"/></clipPath>`, f.min.x, f.min.y, groundWidth, f.max.y-f.min.y)
	g.add(`<path d="%s" fill="none" stroke="%s" stroke-dasharray="2 4" clip-path="url(#ground)"/>`, circle(g.origin, g.length(radius)), muted)
	g.label("range", muted, g.at(geom.Vec3{X: radius}), 2)
}

func circle(c point, r float64) string {
	left, right := point{c.x - r, c.y}, point{c.x + r, c.y}
	return fmt.Sprintf("M%v A%.1f,%.1[2]f 0 0 0 %v A%.1[2]f,%.1[2]f 0 0 0 %[1]vz", left, r, right)
}

func (g *ground) area(a area) {
	centre, r := g.at(a.origin), g.length(a.Radius)
	d := circle(centre, r)
	switch {
	case a.Shape == behavior.ShapeRing:
		d += circle(centre, g.length(a.MinRadius))
	case a.Shape == behavior.ShapeSector && a.Angle < 360:
		// Two arcs, so that neither passes half a turn.
		edge := func(part float32) point { return g.at(a.origin.Add(a.aim.Rotate(part * a.Angle).Scale(a.Radius))) }
		d = fmt.Sprintf("M%v L%v A%.1f,%.1[3]f 0 0 0 %v A%.1[3]f,%.1[3]f 0 0 0 %[5]vz", centre, edge(-0.5), r, edge(0), edge(0.5))
	case a.Shape == behavior.ShapeLine:
		end, side := a.origin.Add(a.aim.Scale(a.Radius)), a.aim.Rotate(90).Scale(a.Width)
		d = fmt.Sprintf("M%v L%v A%.1f,%.1[3]f 0 0 0 %v L%v A%.1[3]f,%.1[3]f 0 0 0 %[1]vz",
			g.at(a.origin.Sub(side)), g.at(end.Sub(side)), g.length(a.Width), g.at(end.Add(side)), g.at(a.origin.Add(side)))
	}
	g.add(`<path d="%s" fill="%s" fill-opacity="0.14" fill-rule="evenodd" stroke="%[2]s" stroke-width="1.5"/>`, d, a.row.colour)
}

func (g *ground) polyline(path []geom.Vec3) string {
	points := make([]string, len(path))
	for i, v := range path {
		points[i] = g.at(v).String()
	}
	return "M" + points[0] + " L" + strings.Join(slices.Compact(points), " ")
}

// flight draws a path inside the band that its collision sweeps.
func (g *ground) flight(in *instance) {
	d := g.polyline(in.path)
	g.avoid(in.path)
	if r := in.radius(); r > 0 {
		g.add(`<path d="%s" fill="none" stroke="%s" stroke-opacity="0.14" stroke-width="%.1f" stroke-linecap="round" stroke-linejoin="round"/>`,
			d, in.row.colour, 2*g.length(r))
	}
	g.add(`<path d="%s" fill="none" stroke="%s" stroke-width="2"/>`, d, in.row.colour)
	end := in.path[len(in.path)-1]
	if in.unusedRange > 0 {
		g.add(`<path d="M%v L%v" stroke="%s" stroke-dasharray="5 5"/>`, g.at(end), g.at(in.missEnd()), in.row.colour)
	}
	if in.unusedRange > 0 || in.fly.Movement.Speed > 0 && !slices.Contains(in.contacts, end) {
		g.arrowhead(in.missEnd(), in.heading, in.row.colour)
	}
}

func (g *ground) arrowhead(tip, heading geom.Vec3, colour string) {
	g.add(`<path d="M2,0 l-11,-5 v10z" fill="%s" transform="translate(%v) rotate(%.1f)"/>`, colour, g.at(tip), 0-heading.Heading())
}

// actor draws an actor where it began, and its outline where it was moved to.
func (g *ground) actor(f *stageActor, radius float32) {
	r, fill := max(g.length(radius), 4), "#cfe3f5"
	if f.team == enemyTeam {
		fill = "#f8d3d0"
	}
	c := g.at(f.start)
	g.add(`<circle cx="%.1f" cy="%.1f" r="%.1f" fill="%s" fill-opacity="0.85" stroke="%s" stroke-width="1.5"/>`, c.x, c.y, r, fill, ink)
	g.add(`<circle cx="%.1f" cy="%.1f" r="1.5" fill="%s"/>`, c.x, c.y, ink)
	g.taken = append(g.taken, box{point{c.x - r, c.y - r}, point{c.x + r, c.y + r}})
	if n := len(f.trail); n > 0 {
		trail := slices.Concat(f.trail[:min(n, maxShapes)], []geom.Vec3{f.at})
		g.avoid(trail)
		g.add(`<path d="%s %s" fill="none" stroke="%s" stroke-dasharray="4 3"/>`, g.polyline(trail), circle(g.at(f.at), r), ink)
		g.arrowhead(f.at, f.at.Sub(f.trail[n-1]), ink)
	}
}
