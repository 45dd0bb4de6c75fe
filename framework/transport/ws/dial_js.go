package ws

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"syscall/js"

	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/protocol"
)

const (
	// maxUnread is how many bytes may wait for ReadFrame, since a browser cannot be told to
	// hold back. It is above the most that one step of a match can send.
	maxUnread = 32 << 20
	// messageOverhead is what a waiting message counts for beside its bytes.
	messageOverhead = 64
)

// browserConn is the browser's WebSocket. coder/websocket's wrapper of it waits for the peer
// when it closes, and meanwhile blocks its own callbacks, which stops the whole page. Here
// no callback blocks, and nothing waits for the browser.
type browserConn struct {
	socket    js.Value
	listeners map[string]js.Func
	changed   chan struct{}
	rest      []byte // frames of a message not yet returned

	mu          sync.Mutex // never held across a call into JavaScript
	open        bool
	unread      []browserMessage
	unreadBytes int
	err         error // why it has ended
}

type browserMessage struct {
	data []byte
	text bool
}

func dial(ctx context.Context, url string, _ DialOptions) (transport.Conn, error) {
	c := &browserConn{changed: make(chan struct{}, 1)}
	if err := catch(func() { c.socket = js.Global().Get("WebSocket").New(url) }); err != nil {
		return nil, fmt.Errorf("dialing %s: %w", url, err)
	}
	c.socket.Set("binaryType", "arraybuffer")
	c.listeners = map[string]js.Func{}
	c.listen("open", func(js.Value) { c.update(func() { c.open = true }) })
	c.listen("message", func(event js.Value) { c.receive(event.Get("data")) })
	c.listen("error", func(js.Value) { c.end(errors.New("the WebSocket has failed")) })
	c.listen("close", func(event js.Value) {
		c.end(fmt.Errorf("the WebSocket was closed, with code %d", event.Get("code").Int()))
	})
	// A handshake that is left unanswered would hold up all later ones to the same host.
	stop := context.AfterFunc(ctx, func() { c.end(ctx.Err()) })
	defer stop()
	for ; ; <-c.changed {
		c.mu.Lock()
		open, err := c.open, c.err
		c.mu.Unlock()
		if open {
			return c, nil
		} else if err != nil {
			return nil, fmt.Errorf("dialing %s: %w", url, err)
		}
	}
}

// catch turns what JavaScript throws into an error.
func catch(call func()) (err error) {
	defer func() {
		if thrown := recover(); thrown != nil {
			err = fmt.Errorf("%v", thrown)
		}
	}()
	call()
	return nil
}

func (c *browserConn) listen(name string, listener func(event js.Value)) {
	c.listeners[name] = js.FuncOf(func(_ js.Value, args []js.Value) any {
		listener(args[0])
		return nil
	})
	c.socket.Call("addEventListener", name, c.listeners[name])
}

// update makes a change, and wakes the dialer or the reader.
func (c *browserConn) update(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
	select {
	case c.changed <- struct{}{}:
	default:
	}
}

func (c *browserConn) receive(data js.Value) {
	m := browserMessage{text: data.Type() == js.TypeString}
	if !m.text {
		array := js.Global().Get("Uint8Array").New(data)
		m.data = make([]byte, array.Length())
		js.CopyBytesToGo(m.data, array)
	}
	var full bool
	c.update(func() {
		c.unread = append(c.unread, m)
		c.unreadBytes += len(m.data) + messageOverhead
		full = c.unreadBytes > maxUnread
	})
	if full {
		c.end(fmt.Errorf("more than %d bytes are waiting to be read", maxUnread))
	}
}

// end lets go of the socket. What has arrived can still be read.
func (c *browserConn) end(cause error) {
	var first bool
	c.update(func() {
		if first = c.err == nil; first {
			c.err = cause
		}
	})
	if !first {
		return
	}
	for name, listener := range c.listeners {
		c.socket.Call("removeEventListener", name, listener)
		listener.Release()
	}
	c.socket.Call("close")
}

func (c *browserConn) ReadFrame(maxPayload int) (protocol.Frame, error) {
	if len(c.rest) == 0 {
		m, err := c.nextMessage()
		if err != nil {
			return protocol.Frame{}, err
		} else if m.text {
			return protocol.Frame{}, errText()
		}
		c.rest = m.data
	}
	return cutFrame(&c.rest, maxPayload)
}

func (c *browserConn) nextMessage() (browserMessage, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for len(c.unread) == 0 {
		if c.err != nil {
			return browserMessage{}, c.err
		}
		c.mu.Unlock()
		<-c.changed
		c.mu.Lock()
	}
	m := c.unread[0]
	c.unread[0], c.unread = browserMessage{}, c.unread[1:]
	c.unreadBytes -= len(m.data) + messageOverhead
	return m, nil
}

func (c *browserConn) WriteFrames(frames []byte) error {
	c.mu.Lock()
	err := c.err
	c.mu.Unlock()
	if err != nil {
		return err
	}
	array := js.Global().Get("Uint8Array").New(len(frames))
	js.CopyBytesToJS(array, frames)
	return catch(func() { c.socket.Call("send", array) })
}

func (c *browserConn) Close() error {
	c.end(net.ErrClosed)
	c.update(func() { c.unread, c.unreadBytes = nil, 0 })
	return nil
}
