package host

import (
	"context"
	"errors"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/report"
	"github.com/minigame/minigame/framework/host/internal/room"
	"github.com/minigame/minigame/framework/host/internal/session"
	"github.com/minigame/minigame/framework/internal/guard"
	"github.com/minigame/minigame/protocol"
)

func (h *Host) authenticate(ctx context.Context, l *session.Login) *framework.Refusal {
	if h.opts.Authenticate == nil {
		return nil
	}
	login := Login{Credentials: l.Credentials, HTTP: l.HTTP, Addr: l.Addr, Name: l.Name}
	refusal := h.ask(ctx, "Authenticate", func(ctx context.Context) error { return h.opts.Authenticate(ctx, &login) })
	l.Addr, l.Name, l.User = login.Addr, login.Name, login.User
	return refusal
}

func (h *Host) admit(ctx context.Context, t message.Ticket, join *protocol.Join) *framework.Refusal {
	if h.opts.Admit == nil {
		return nil
	}
	req := Request{Join: *join, User: t.User, Name: t.Name}
	refusal := h.ask(ctx, "Admit", func(ctx context.Context) error { return h.opts.Admit(ctx, &req) })
	join.Private, join.Params = req.Private, req.Params
	return refusal
}

// ask calls a hook that may refuse, and returns what to tell the player.
func (h *Host) ask(ctx context.Context, name string, hook func(context.Context) error) *framework.Refusal {
	ctx, cancel := context.WithTimeout(ctx, h.opts.Limits.Silence)
	defer cancel()
	err := guard.Run(func() error { return hook(ctx) })
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*framework.Refusal](err); ok {
		return refusal
	}
	if _, ok := errors.AsType[*framework.PanicError](err); ok {
		report.Failure(h.log, name+" failed", err)
	} else if ctx.Err() == nil {
		h.log.Info(name+" refused", "error", err)
		return message.Refuse(protocol.CodeDenied, "not allowed")
	}
	return message.Refuse(protocol.CodeUnavailable, "the server could not decide; try again")
}

func (h *Host) onStart(info room.Info) {
	if h.opts.OnStart != nil {
		h.opts.OnStart(publicInfo(info))
	}
}

func (h *Host) onEnd(info room.Info, result framework.Result) {
	if h.opts.OnEnd != nil {
		h.opts.OnEnd(publicInfo(info), result)
	}
}
