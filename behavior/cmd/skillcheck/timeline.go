package main

import (
	"fmt"
	"math"
	"path"
	"slices"
	"time"
)

const (
	rowHeight = 38
	maxRows   = 40

	kindRight = margin + 56 // of the column that says what a row is
	nameLeft  = kindRight + 24
	axisLeft  = 410
	axisRight = pageWidth - margin - 12
	axisLabel = 52 // the least room for a number on the axis
)

// An axis maps time to the page. If buffs far outlast the cast and its
// projectiles, the time after knee is squeezed, so that the cast stays legible.
type axis struct {
	knee, end time.Duration
	kneeX     float64
}

func (t *trace) axis() axis {
	end := max(t.end, step)
	if t.lastShot > 0 && end > 2*t.lastShot {
		return axis{t.lastShot, end, axisLeft + 0.6*(axisRight-axisLeft)}
	}
	return axis{end, end, axisRight}
}

func (a axis) x(at time.Duration) float64 {
	at = min(at, a.end)
	if at <= a.knee {
		return axisLeft + (a.kneeX-axisLeft)*float64(at)/float64(a.knee)
	}
	return a.kneeX + (axisRight-a.kneeX)*float64(at-a.knee)/float64(a.end-a.knee)
}

func (a axis) ticks() []time.Duration {
	ticks := []time.Duration{0}
	for _, part := range []bar{{0, a.knee}, {a.knee, a.end}} {
		if part.to == part.from {
			continue
		}
		perLabel := (part.to - part.from).Seconds() * axisLabel / (a.x(part.to) - a.x(part.from))
		every := time.Duration(math.Round(roundStep(max(perLabel, 0.001)) * float64(time.Second)))
		for at := part.from.Truncate(every) + every; at <= part.to; at += every {
			if a.x(at)-a.x(ticks[len(ticks)-1]) > axisLabel/2 {
				ticks = append(ticks, at)
			}
		}
	}
	return ticks
}

func (t *trace) drawTimeline(p *page) {
	p.y += 14
	p.paragraph(headingStyle, "Timeline, in seconds")
	rows := t.rows[:min(len(t.rows), maxRows)]
	if hidden := len(t.rows) - len(rows); hidden > 0 {
		t.note("The timeline leaves out its last %s.", plural(hidden, "row"))
	}
	a, top := t.axis(), p.y+8
	bottom := top + rowHeight*float64(len(rows))
	key := "Filled marks are hits and ticks. A hollow one selected nobody."
	if a.knee < a.end {
		p.add(`<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="#eef1f5"/>`, a.kneeX, top, pageWidth-margin-a.kneeX, bottom-top)
		key += " Time is squeezed in the shaded part."
	}
	for _, at := range a.ticks() {
		p.gridLine(point{a.x(at), top}, point{a.x(at), bottom})
		p.text(point{a.x(at), top - 6}, centredStyle, axisLabel, seconds(at))
	}
	for i, r := range rows {
		drawRow(p, a, r, top+rowHeight*float64(i))
	}
	p.gridLine(point{margin, bottom}, point{pageWidth - margin, bottom})
	p.y = bottom + 16
	p.text(point{pageWidth - margin, p.y}, rightStyle, pageWidth, key)
}

func drawRow(p *page, a axis, r *row, top float64) {
	const room = axisLeft - nameLeft - 12
	p.gridLine(point{margin, top}, point{pageWidth - margin, top})
	p.text(point{kindRight, top + 16}, rightStyle, kindRight, string(r.kind))
	p.add(`<rect x="%d" y="%.1f" width="10" height="10" rx="2" fill="%s"/>`, kindRight+8, top+7, r.colour)
	name := r.name
	if r.kind == prefabRow {
		name = path.Base(name)
	} else if r.stacks > 1 {
		name = fmt.Sprintf("%s, reaching %d stacks", name, r.stacks)
	}
	p.text(point{nameLeft, top + 16}, bodyStyle, room, name)
	p.text(point{nameLeft, top + 31}, smallStyle, room, r.detail)

	middle := top + 25
	bars := merged(r.bars, a)
	for _, b := range bars {
		p.add(`<rect x="%.1f" y="%.1f" width="%.1f" height="10" rx="2" fill="%s" fill-opacity="0.55"/>`,
			a.x(b.from), middle-5, max(a.x(b.to)-a.x(b.from), 3), r.colour)
	}
	// Hits come last, so that one shows where it shares its place with a miss.
	for _, missed := range []bool{true, false} {
		fill, lastX := r.colour, 0.0
		if missed {
			fill = "white"
		}
		for _, m := range r.marks {
			if x := a.x(m.at); m.missed == missed && x-lastX >= 2 {
				p.add(`<path d="M%v l6,6 -6,6 -6,-6z" fill="%s" stroke="%s" stroke-width="1.5"/>`, point{x, middle - 6}, fill, r.colour)
				lastX = x
			}
		}
	}

	var times []time.Duration
	for _, b := range bars {
		times = append(times, b.from, min(b.to, a.end))
	}
	for _, m := range r.marks {
		times = append(times, m.at)
	}
	slices.Sort(times)
	free := 0.0
	for _, at := range times {
		label := seconds(at)
		if half := textWidth(label, 10) / 2; at > 0 && a.x(at)-half > free {
			p.text(point{a.x(at), middle - 10}, style{10, ink, centredStyle.extra}, axisLabel, label)
			free = a.x(at) + half + 7
		}
	}
}

// merged joins sorted bars that overlap on the page.
func merged(bars []bar, a axis) []bar {
	var out []bar
	for _, b := range bars {
		if n := len(out) - 1; n >= 0 && a.x(b.from) <= a.x(out[n].to)+1 {
			out[n].to = max(out[n].to, b.to)
		} else {
			out = append(out, b)
		}
	}
	return out
}
