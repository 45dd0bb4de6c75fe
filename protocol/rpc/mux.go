package rpc

import (
	"fmt"
	"reflect"
	"runtime"
	"sync"
)

// Mux holds handlers by proto id: add them with [Method.Handle] and
// [Topic.Handle]. The zero Mux is empty and ready. It is safe for concurrent
// use, and many connections may share one.
type Mux struct {
	mu     sync.RWMutex
	routes map[uint32]route
}

// A route has one of request and push.
type route struct {
	name    string
	request func(c *Conn, p Packet) (body []byte, err error)
	status  func(Codec) StatusCodec // with request: see typedStatus
	push    func(c *Conn, p Packet) error
}

func (m *Mux) add(id uint32, r route) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if first, taken := m.routes[id]; taken {
		return fmt.Errorf("rpc: proto id %d is registered for %s, and again for %s", id, first.name, r.name)
	}
	if m.routes == nil {
		m.routes = make(map[uint32]route)
	}
	m.routes[id] = r
	return nil
}

// find returns the zero route for an unknown id, also on a nil Mux.
func (m *Mux) find(id uint32) route {
	if m == nil {
		return route{}
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.routes[id]
}

// routeName names a handler, a func, together with its message type, since two
// handlers that clash often share the type.
func routeName[Message any](handler reflect.Value) string {
	if handler.IsNil() {
		panic("rpc: nil handler")
	}
	return fmt.Sprintf("%v (%s)", reflect.TypeFor[Message](), runtime.FuncForPC(handler.Pointer()).Name())
}
