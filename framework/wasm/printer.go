package wasm

import (
	"context"
	"fmt"
	"sync"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/wasm/internal/abi"
	"github.com/minigame/minigame/protocol"
)

// printer runs a game's Printer in one instance, made when it is first needed.
// That is never a room's: the text of an input is wanted most when the room has
// just died of it.
type printer struct {
	module *Module

	mu       sync.Mutex
	instance *instance
	closed   bool
}

func (p *printer) functions(parts abi.Parts) (text framework.Printer) {
	if parts&abi.PartPrintState != 0 {
		text.State = func(env framework.Env, cfg framework.Config, state []byte) (string, error) {
			return p.print(env, abi.CallPrintState, func(w *protocol.Writer) {
				abi.WriteConfig(w, cfg)
				w.Blob(state)
			})
		}
	}
	if parts&abi.PartPrintView != 0 {
		text.View = func(env framework.Env, view []byte) (string, error) {
			return p.print(env, abi.CallPrintView, func(w *protocol.Writer) { w.Blob(view) })
		}
	}
	if parts&abi.PartPrintCommand != 0 {
		text.Command = p.messages(abi.CallPrintCommand)
	}
	if parts&abi.PartPrintEvent != 0 {
		text.Event = p.messages(abi.CallPrintEvent)
	}
	return text
}

func (p *printer) messages(op abi.Call) func(framework.Message) (string, error) {
	return func(m framework.Message) (string, error) {
		return p.print(p.module.game.Env(nil), op, func(w *protocol.Writer) {
			w.Uint16(m.Opcode)
			w.Blob(m.Payload)
		})
	}
}

func (p *printer) print(env framework.Env, op abi.Call, arguments func(*protocol.Writer)) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return "", fmt.Errorf("the module is %w", ErrClosed)
	}
	if p.instance == nil || p.instance.failure != nil {
		in, err := p.module.program.instantiate(context.Background(), env, p.module.opts)
		if err != nil {
			return "", err
		}
		p.instance, in.timeout = in, p.module.opts.CallTimeout
	}
	p.instance.setEnv(env)
	arguments(p.instance.begin(op))
	return p.instance.callForText()
}

func (p *printer) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed = true; p.instance != nil {
		p.instance.free()
	}
}
