//go:build unix

package browsertest

// screen is the size of a phone's page, in CSS pixels.
type screen struct{ width, height int }

var phones = map[string]screen{"upright": {390, 720}, "sideways": {844, 390}}

// becomePhone gives the page a phone's size and a touch screen, and loads it anew.
func (p *page) becomePhone(s screen) {
	p.t.Helper()
	p.turn(s)
	p.call("Emulation.setTouchEmulationEnabled", object{"enabled": true, "maxTouchPoints": 5})
	p.reload()
}

// turn changes the phone's size under the open page.
func (p *page) turn(s screen) {
	p.t.Helper()
	p.call("Emulation.setDeviceMetricsOverride", object{"width": s.width, "height": s.height, "deviceScaleFactor": 2, "mobile": true})
}

// finger is one touch, which keeps its id while it is down.
type finger struct {
	ID int     `json:"id"`
	X  float64 `json:"x"`
	Y  float64 `json:"y"`
}

// touch sends "touchStart" or "touchMove" with all fingers that are down, or "touchEnd" with
// those that lift; none means all.
func (p *page) touch(action string, fingers ...finger) {
	p.t.Helper()
	p.call("Input.dispatchTouchEvent", object{"type": action, "touchPoints": append([]finger{}, fingers...)})
}

// middleOf waits until the middle of an element is on the screen with nothing over it, and returns it.
func (p *page) middleOf(selector string) point {
	p.t.Helper()
	const middle = "((box) => ({x: box.x + box.width / 2, y: box.y + box.height / 2}))(find(%[1]s).getBoundingClientRect())"
	p.await("visible(%[1]s) && (({x, y}) => find(%[1]s).contains(document.elementFromPoint(x, y)))("+middle+")", selector)
	return eval[point](p, middle, selector)
}

func (p *page) tapAt(at point) {
	p.t.Helper()
	p.touch("touchStart", finger{X: at.X, Y: at.Y})
	p.touch("touchEnd")
}

func (p *page) tap(selector string) { p.t.Helper(); p.tapAt(p.middleOf(selector)) }
