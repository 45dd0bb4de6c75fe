package wasm

import (
	"context"
	"fmt"
	"sync"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/wasm/internal/abi"
	"github.com/minigame/minigame/protocol"
)

// helperInstance runs the functions of a game that belong to no match, such as its printers
// and CheckParams, in one instance that is made when it is first needed. It is never a room's
// instance: an input most needs printing when it has just crashed the room.
type helperInstance struct {
	module *Module

	mu       sync.Mutex
	instance *instance
	closed   bool
}

func (c *helperInstance) printer(parts abi.Parts) (text framework.Printer) {
	if parts&abi.PartPrintState != 0 {
		text.State = func(env framework.Env, cfg framework.Config, state []byte) (string, error) {
			return c.call(env, abi.CallPrintState, func(w *protocol.Writer) {
				abi.WriteConfig(w, cfg)
				w.Blob(state)
			})
		}
	}
	if parts&abi.PartPrintView != 0 {
		text.View = func(env framework.Env, view []byte) (string, error) {
			return c.call(env, abi.CallPrintView, func(w *protocol.Writer) { w.Blob(view) })
		}
	}
	if parts&abi.PartPrintCommand != 0 {
		text.Command = c.messages(abi.CallPrintCommand)
	}
	if parts&abi.PartPrintEvent != 0 {
		text.Event = c.messages(abi.CallPrintEvent)
	}
	if parts&abi.PartEventJSON != 0 {
		text.EventJSON = c.messages(abi.CallEventJSON)
	}
	text.SeatsFromZero = parts&abi.PartSeatsFromZero != 0
	return text
}

func (c *helperInstance) messages(op abi.Call) func(framework.Message) (string, error) {
	return func(m framework.Message) (string, error) {
		return c.call(c.module.game.Env(nil), op, func(w *protocol.Writer) {
			w.Uint16(m.Opcode)
			w.Blob(m.Payload)
		})
	}
}

func (c *helperInstance) checkParams(params map[string]string) error {
	_, err := c.call(c.module.game.Env(nil), abi.CallCheckParams, func(w *protocol.Writer) {
		abi.WriteConfig(w, framework.Config{Params: params})
	})
	return err
}

func (c *helperInstance) contentStamp(state []byte) []byte {
	stamp, err := c.call(c.module.game.Env(nil), abi.CallContentStamp, func(w *protocol.Writer) { w.Blob(state) })
	if err != nil {
		return nil
	}
	return []byte(stamp)
}

func (c *helperInstance) call(env framework.Env, op abi.Call, arguments func(*protocol.Writer)) (string, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return "", fmt.Errorf("the module is %w", ErrClosed)
	}
	if c.instance == nil || c.instance.failure != nil {
		in, err := c.module.program.instantiate(context.Background(), env, c.module.opts)
		if err != nil {
			return "", err
		}
		c.instance, in.timeout = in, c.module.opts.CallTimeout
	}
	c.instance.setEnv(env)
	arguments(c.instance.begin(op))
	return c.instance.callForText()
}

func (c *helperInstance) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = true
	if c.instance != nil {
		c.instance.free()
	}
}
