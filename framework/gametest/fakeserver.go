package gametest

import (
	"errors"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

// fakeServer stands in for the embedding server. Its times are the match's.
type fakeServer struct {
	reply                  func(framework.Ask) (framework.Message, error)
	silentUntil, busyUntil time.Duration
}

// answerAsks gives the game the replies that are due in this frame.
func (t *fakeHost) answerAsks() error {
	m := t.checked.match()
	if m.Now() < t.server.silentUntil {
		return nil
	}
	for _, ask := range m.OpenAsks() {
		reply, err := &framework.Reply{Ask: ask}, framework.Refuse(protocol.CodeBusy, "the server is behind")
		if m.Now() >= t.server.busyUntil {
			err = framework.Guard(func() (err error) { reply.Message, err = t.server.reply(reply.Clone().Ask); return err })
		}
		reply.Refusal, _ = errors.AsType[*framework.Refusal](err)
		if _, panicked := errors.AsType[*framework.PanicError](err); panicked || err != nil && reply.Refusal == nil {
			return &fault{headline: "Options.Reply failed: " + err.Error(), detail: stackOf(err)}
		}
		if err := t.apply(framework.Input[framework.Message]{Kind: framework.InputReply, Reply: reply}); err != nil {
			return err
		}
	}
	return nil
}
