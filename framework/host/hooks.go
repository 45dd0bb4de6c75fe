package host

import (
	"context"
	"errors"
	"maps"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/framework/host/internal/report"
	"github.com/minigame/minigame/framework/host/internal/router"
	"github.com/minigame/minigame/framework/host/internal/session"
	"github.com/minigame/minigame/protocol"
)

func (h *Host) authenticate(ctx context.Context, l *session.Login) *framework.Refusal {
	if h.opts.Authenticate == nil {
		return nil
	}
	login := Login{Credentials: l.Credentials, HTTP: l.HTTP, Addr: l.Addr, Name: l.Name}
	refusal := h.callHook(ctx, "Authenticate", func(ctx context.Context) error { return h.opts.Authenticate(ctx, &login) })
	l.Addr, l.Name, l.User = login.Addr, login.Name, login.User
	return refusal
}

func (h *Host) admit(ctx context.Context, a *router.Admission) *framework.Refusal {
	<-h.started
	req := Request{Join: a.Join, User: a.User, Name: a.Name, Again: a.Again, Party: a.Party}
	if a.Room != nil {
		req.Room = new(publicInfo(*a.Room))
	}
	refusal := h.callHook(ctx, "Admit", func(ctx context.Context) error { return h.opts.Admit(ctx, &req) })
	a.Private, a.Params, a.Join.Queue = req.Private, maps.Clone(req.Params), req.Join.Queue
	a.Queue, a.Rating, a.Reclaim = req.Queue, req.Rating, req.Reclaim
	return refusal
}

// callHook calls a hook that may refuse, and returns what to tell the player.
func (h *Host) callHook(ctx context.Context, name string, hook func(context.Context) error) *framework.Refusal {
	ctx, cancel := context.WithTimeout(ctx, h.opts.Limits.Silence)
	defer cancel()
	err := framework.Guard(func() error { return hook(ctx) })
	if err == nil {
		return nil
	}
	if refusal, ok := message.RefusalIn(err); ok {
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

func (h *Host) onStart(info message.RoomInfo) {
	<-h.started
	h.opts.OnStart(publicInfo(info))
}

func (h *Host) onEnd(info message.RoomInfo, result framework.Result) {
	h.opts.OnEnd(publicInfo(info), result)
}

// hookIf returns hook if the embedder has set the option that it wraps, and otherwise nil.
func hookIf[F any](given bool, hook F) (none F) {
	if given {
		return hook
	}
	return none
}
