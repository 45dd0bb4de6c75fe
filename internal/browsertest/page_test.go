//go:build unix

package browsertest

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

var screenshots = flag.String("screenshots", "", "save pictures of the pages in this `folder`")

// prelude runs in each page before its own scripts. Besides short names for the
// tests' expressions, it notes where each text was last drawn on a canvas.
const prelude = `
	window.find = (selector) => document.querySelector(selector);
	window.text = (selector) => find(selector)?.textContent ?? "";
	window.texts = (selector) => [...document.querySelectorAll(selector)].map((node) => node.textContent);
	window.visible = (selector) => find(selector)?.checkVisibility() ?? false;
	window.drawn = {};
	const { fillText } = CanvasRenderingContext2D.prototype;
	CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
		const box = this.canvas.getBoundingClientRect(), at = this.getTransform().transformPoint({ x, y });
		drawn[text] = { x: box.x + at.x / devicePixelRatio, y: box.y + at.y / devicePixelRatio };
		fillText.call(this, text, x, y);
	};`

// page is a window of a laptop's size. Its test fails on anything in its
// console, on a dialog, and on a request to another server.
type page struct {
	t               testing.TB
	browser         *chromium
	session, origin string

	mu         sync.Mutex
	complaints []string
	uncounted  map[string]bool // requests, by id
	received   int             // bytes, over HTTP
	framesSent int             // over WebSockets
}

func open(t testing.TB, address string) *page {
	t.Helper()
	p := &page{t: t, browser: needChromium(t), uncounted: map[string]bool{}, origin: strings.Join(strings.SplitN(address, "/", 4)[:3], "/")}
	var target struct{ TargetID, SessionID string }
	p.decode(p.call("Target.createTarget", object{"url": "about:blank", "newWindow": true}), &target)
	p.decode(p.call("Target.attachToTarget", object{"targetId": target.TargetID, "flatten": true}), &target)
	p.browser.mu.Lock()
	p.session, p.browser.pages[target.SessionID] = target.SessionID, p
	p.browser.mu.Unlock()
	t.Cleanup(func() {
		for _, complaint := range p.takeComplaints() {
			t.Errorf("the page complains: %.600s", complaint)
		}
		if _, err := p.browser.call("", "Target.closeTarget", object{"targetId": target.TargetID}); err != nil {
			t.Error(err)
		}
	})
	for _, domain := range []string{"Page", "Runtime", "Log", "Network"} {
		p.call(domain+".enable", object{})
	}
	p.call("Emulation.setDeviceMetricsOverride", object{"width": 1366, "height": 768, "deviceScaleFactor": 1, "mobile": false})
	p.call("Emulation.setFocusEmulationEnabled", object{"enabled": true})
	p.call("Page.addScriptToEvaluateOnNewDocument", object{"source": "{" + prelude + "}"})
	p.call("Page.navigate", object{"url": address})
	p.await(`location.protocol === "http:" && document.readyState === "complete"`)
	return p
}

func (p *page) notice(method string, params json.RawMessage) {
	var event struct {
		RequestID         string
		EncodedDataLength float64
		Request           struct{ URL string }
	}
	_ = json.Unmarshal(params, &event) // most events have none of these
	p.mu.Lock()
	defer p.mu.Unlock()
	switch method {
	case "Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded", "Page.javascriptDialogOpening":
		p.complaints = append(p.complaints, method+" "+string(params))
	case "Network.requestWillBeSent":
		// The viewer asks for news for as long as it is open.
		p.uncounted[event.RequestID] = strings.Contains(event.Request.URL, "/api/pulse")
		if url := event.Request.URL; !strings.HasPrefix(url, p.origin+"/") && !strings.HasPrefix(url, "data:") {
			p.complaints = append(p.complaints, "it fetches "+url)
		}
	case "Network.loadingFinished":
		if !p.uncounted[event.RequestID] {
			p.received += int(event.EncodedDataLength)
		}
	case "Network.webSocketFrameSent":
		p.framesSent++
	}
}

func (p *page) takeComplaints() (complaints []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	complaints, p.complaints = p.complaints, nil
	return complaints
}

func (p *page) traffic() (received, framesSent int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.received, p.framesSent
}

func (p *page) call(method string, params object) json.RawMessage {
	p.t.Helper()
	result, err := p.browser.call(p.session, method, params)
	if err != nil {
		p.t.Fatal(err)
	}
	return result
}

func (p *page) decode(data []byte, into any) {
	p.t.Helper()
	if err := json.Unmarshal(data, into); err != nil {
		p.t.Fatalf("%v in %.300s", err, data)
	}
}

// try evaluates an expression, in which each %s stands for an argument as JSON.
func (p *page) try(expression string, args ...any) (json.RawMessage, error) {
	var literals []any
	for _, arg := range args {
		data, err := json.Marshal(arg)
		if err != nil {
			return nil, err
		}
		literals = append(literals, data)
	}
	if len(args) > 0 {
		expression = fmt.Sprintf(expression, literals...)
	}
	data, err := p.browser.call(p.session, "Runtime.evaluate", object{
		"expression": "(async () => await (" + expression + ") ?? null)()", "awaitPromise": true, "returnByValue": true,
	})
	var r struct {
		Result           struct{ Value json.RawMessage }
		ExceptionDetails *struct{ Exception struct{ Description string } }
	}
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	if r.ExceptionDetails != nil {
		err = fmt.Errorf("%.300s: %s", expression, r.ExceptionDetails.Exception.Description)
	}
	return r.Result.Value, err
}

func eval[T any](p *page, expression string, args ...any) (value T) {
	p.t.Helper()
	data, err := p.try(expression, args...)
	if err != nil {
		p.t.Fatal(err)
	}
	p.decode(data, &value)
	return value
}

// await waits until a condition is true. An error only means "not yet", as the
// page may be loading.
func (p *page) await(condition string, args ...any) {
	p.t.Helper()
	for start := time.Now(); ; time.Sleep(20 * time.Millisecond) {
		value, err := p.try(condition, args...)
		if string(value) == "true" {
			return
		}
		if time.Since(start) > patience {
			p.t.Fatalf("never true: %s %v (%v); the page reads:\n%.3000s", condition, args, err, eval[string](p, "document.body.innerText"))
		}
	}
}

func (p *page) reload() {
	p.t.Helper()
	eval[bool](p, "window.stale = true")
	p.call("Page.reload", object{})
	p.await(`!window.stale && document.readyState === "complete"`)
}

type point struct{ X, Y float64 }

func (p *page) mouse(action, button string, at point) {
	p.t.Helper()
	p.call("Input.dispatchMouseEvent", object{"type": action, "button": button, "clickCount": 1, "x": at.X, "y": at.Y})
}

// clickAt clicks an element, a share of its width from its left edge.
func (p *page) clickAt(selector string, share float64) {
	p.t.Helper()
	p.await("visible(%s)", selector)
	at := eval[point](p, "((box) => ({x: box.x + box.width * %s, y: box.y + box.height / 2}))(find(%s).getBoundingClientRect())", share, selector)
	p.mouse("mousePressed", "left", at)
	p.mouse("mouseReleased", "left", at)
}

func (p *page) click(selector string) { p.t.Helper(); p.clickAt(selector, 0.5) }

// key sends "keyDown" or "keyUp". The name is both the key's code and its value:
// the arena reads only the one, and the viewer only the other.
func (p *page) key(action, name string) {
	p.t.Helper()
	modifiers := 0
	name, shift := strings.CutPrefix(name, "Shift+")
	if shift {
		modifiers = 8
	}
	event := object{"type": action, "code": name, "key": name, "modifiers": modifiers}
	// With these, the browser also does what it does for the key on any page.
	if code, ok := map[string]int{"Enter": 13, "Escape": 27, " ": 32, "End": 35, "Home": 36}[name]; ok {
		event["windowsVirtualKeyCode"] = code
	}
	if text, ok := map[string]string{"Enter": "\r", " ": " "}[name]; ok && action == "keyDown" {
		event["text"] = text
	}
	p.call("Input.dispatchKeyEvent", event)
}

// write types text in place of what a box holds.
func (p *page) write(selector, text string) {
	p.t.Helper()
	p.clickAt(selector, 0.1)
	eval[bool](p, "find(%s).select()", selector)
	p.call("Input.insertText", object{"text": text})
}

func (p *page) press(names ...string) {
	p.t.Helper()
	for _, name := range names {
		p.key("keyDown", name)
		p.key("keyUp", name)
	}
}

func (p *page) screenshot(name string) {
	p.t.Helper()
	if *screenshots == "" {
		return
	}
	var shot struct{ Data []byte }
	p.decode(p.call("Page.captureScreenshot", object{}), &shot)
	if err := os.WriteFile(filepath.Join(*screenshots, name+".png"), shot.Data, 0o666); err != nil {
		p.t.Fatal(err)
	}
}
