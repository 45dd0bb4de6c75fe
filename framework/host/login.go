package host

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/guard"
	"github.com/minigame/minigame/protocol"
)

// open takes the first frame, which decides what kind of client this is.
func (s *session) open(f protocol.Frame) error {
	h, login := s.host, s.login
	greeted := f.Channel == protocol.ChannelFramework && f.Opcode == protocol.OpHello
	if greeted {
		var hello protocol.Hello
		if err := hello.Decode(f.Payload); err != nil {
			return err
		}
		if hello.Version < 1 {
			s.hangUp(refuse(protocol.CodeVersion, "this host speaks session protocol %d", protocol.SessionVersion))
			return nil
		}
		login.Name, login.Credentials = hello.Name, slices.Clone(hello.Credentials)
	}
	if refusal := h.authenticate(login); refusal != nil {
		s.hangUp(refusal)
		return nil
	}
	s.login, s.name, s.user = nil, strings.TrimSpace(login.Name), login.User
	if !greeted {
		return s.handle(f)
	}
	s.mu.Lock()
	s.greeted = true
	s.mu.Unlock()
	s.send(protocol.Welcome{
		Version: protocol.SessionVersion, Name: s.name,
		SilenceMs:  uint32(min(h.limits.Silence.Milliseconds(), math.MaxUint32)),
		MaxPayload: uint32(min(h.limits.FrameBytes, math.MaxInt32)),
	})
	return nil
}

// authenticate checks the name before the hook, which can then trust it, and
// after, as the hook may take one from elsewhere.
func (h *Host) authenticate(login *Login) *framework.Refusal {
	if refusal := checkName(login.Name); refusal != nil || h.opts.Authenticate == nil {
		return refusal
	}
	if refusal := h.ask(h.ctx, "Authenticate", func(ctx context.Context) error { return h.opts.Authenticate(ctx, login) }); refusal != nil {
		return refusal
	}
	return checkName(login.Name)
}

// ask calls a hook that may refuse, and returns what to tell the player.
func (h *Host) ask(ctx context.Context, name string, hook func(context.Context) error) *framework.Refusal {
	ctx, cancel := context.WithTimeout(ctx, h.limits.Silence)
	defer cancel()
	err := guard.Run(func() error { return hook(ctx) })
	if err == nil {
		return nil
	}
	if refusal, ok := errors.AsType[*framework.Refusal](err); ok {
		return refusal
	}
	if _, ok := errors.AsType[*framework.PanicError](err); ok {
		logFailure(h.log, name+" failed", err)
	} else if ctx.Err() == nil {
		h.log.Info(name+" refused", "error", err)
		return refuse(protocol.CodeDenied, "not allowed")
	}
	return refuse(protocol.CodeUnavailable, "the server could not decide; try again")
}

func checkName(name string) *framework.Refusal {
	// These would break a line, or turn round the text that follows the name.
	unfit := func(c rune) bool { return unicode.In(c, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) }
	switch name = strings.TrimSpace(name); {
	case len(name) > maxNameBytes:
		return refuse(protocol.CodeInvalid, "a name may have %d bytes, not %d", maxNameBytes, len(name))
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unfit):
		return refuse(protocol.CodeInvalid, "a name must be UTF-8 without control characters")
	}
	return nil
}
