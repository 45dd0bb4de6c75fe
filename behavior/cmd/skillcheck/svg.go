package main

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"strings"

	"golang.org/x/text/width"

	"github.com/minigame/minigame/internal/terminal"
)

const (
	pageWidth = 960
	margin    = 24

	ink   = "#1f2933"
	muted = "#616e7c"
	faint = "#e4e7eb"
	paper = "#f7f8fa"
	grey  = "#9aa5b1"
)

// palette is for rows. Neighbours differ in lightness as well as in hue.
var palette = []string{"#d55e00", "#0072b2", "#009e73", "#b4509b", "#b8860b", "#5e4fa2", "#1b9aaa", "#8c564b"}

// A point is a place on the page, in pixels from its top left corner.
type point struct{ x, y float64 }

func (p point) String() string { return fmt.Sprintf("%.1f,%.1f", p.x, p.y) }

// A page is an SVG in the making. Text from a catalog reaches it only through
// text, which escapes it.
type page struct {
	body bytes.Buffer
	y    float64 // where the next part begins
}

// add writes one element.
func (p *page) add(format string, args ...any) { fmt.Fprintf(&p.body, format+"\n", args...) }

type style struct {
	size   float64
	colour string
	extra  string // attributes
}

var (
	titleStyle   = style{20, ink, ` font-weight="bold"`}
	headingStyle = style{14, ink, ` font-weight="bold"`}
	bodyStyle    = style{13, ink, ""}
	smallStyle   = style{11, muted, ""}
	centredStyle = style{11, muted, ` text-anchor="middle"`}
	rightStyle   = style{11, muted, ` text-anchor="end"`}
)

// text writes s, cut to room pixels. A tooltip has the whole of what was cut.
func (p *page) text(at point, st style, room float64, s string) {
	s = terminal.Line(s) // XML cannot hold most control characters, even escaped
	content := html.EscapeString(s)
	if short := fit(s, st.size, room); short != s {
		content = fmt.Sprintf("<title>%s</title>%s", content, html.EscapeString(short))
	}
	p.add(`<text x="%.1f" y="%.1f" font-size="%v" fill="%s"%s>%s</text>`, at.x, at.y, st.size, st.colour, st.extra, content)
}

// paragraph writes one line across the page.
func (p *page) paragraph(st style, s string) {
	p.y += st.size * 1.6
	p.text(point{margin, p.y}, st, pageWidth-2*margin, s)
}

func (p *page) gridLine(from, to point) {
	p.add(`<path d="M%v L%v" stroke="%s"/>`, from, to, faint)
}

func (p *page) bytes(title string) []byte {
	height := math.Ceil(p.y + margin)
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%v" viewBox="0 0 %[1]d %[2]v" `+
		`font-family="Helvetica, Arial, sans-serif" role="img">`+"\n<title>%s</title>\n"+
		`<rect width="100%%" height="100%%" fill="white"/>`+"\n%s</svg>\n",
		pageWidth, height, html.EscapeString(terminal.Line(title)), p.body.Bytes())
}

// runeWidth is an estimate in ems, since the viewer chooses the font.
func runeWidth(r rune) float64 {
	switch kind := width.LookupRune(r).Kind(); {
	case kind == width.EastAsianWide, kind == width.EastAsianFullwidth, strings.ContainsRune("mwMW%@", r):
		return 1
	case strings.ContainsRune(" .,:;'iljtf()/-", r):
		return 0.36
	}
	return 0.63
}

func textWidth(s string, size float64) (w float64) {
	for _, r := range s {
		w += size * runeWidth(r)
	}
	return w
}

func fit(s string, size, room float64) string {
	if textWidth(s, size) <= room {
		return s
	}
	used := size
	for i, r := range s {
		used += size * runeWidth(r)
		if used > room {
			return s[:i] + "…"
		}
	}
	return s
}

// roundStep returns the least of 1, 2, 5, 10, 20... or their tenths that is at
// least v, which is above zero.
func roundStep(v float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(v)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= v {
			return factor * power
		}
	}
	return 10 * power
}

func (t *trace) picture() []byte {
	colours := make(map[rowKey]string)
	for _, r := range t.rows {
		switch r.kind {
		case castRow:
			r.colour = muted
		case animationRow, prefabRow:
			r.colour = grey
		default:
			key := rowKey{kind: r.kind, name: r.name} // a buff keeps its colour on every carrier
			if colours[key] == "" {
				colours[key] = palette[len(colours)%len(palette)]
			}
			r.colour = colours[key]
		}
	}
	title := t.catalog.Type() + " / " + t.spec.ID
	p := &page{y: 8}
	p.paragraph(titleStyle, title)
	start := describeStart(t.spec)
	if t.passive {
		start = "a buff on the caster"
	}
	p.paragraph(style{13, muted, ""}, start)
	t.drawTimeline(p)
	t.drawGround(p)
	for _, f := range t.actors {
		if outcome := describeOutcome(f); outcome != "" {
			p.paragraph(bodyStyle, fmt.Sprintf("Total for %s: %s", f.name, outcome))
		}
	}
	for _, note := range t.notes {
		p.paragraph(style{13, palette[0], ""}, note)
	}
	return p.bytes(title)
}
