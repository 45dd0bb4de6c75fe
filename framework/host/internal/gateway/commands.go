package gateway

import (
	"slices"

	"github.com/minigame/minigame/protocol"
)

// maxBuffered equals the number of answers that a room keeps for one seat, and is twice the
// calls that a client may have open.
const maxBuffered = 128

// resendBuffer holds the commands to send to a room's next host: unanswered calls, whose numbers
// keep them from applying twice, and any command that has never been sent.
type resendBuffer struct {
	commands []protocol.Command
	bytes    int
	// droppedCall is set once a call has been dropped for lack of space. Only the client can
	// then send it again.
	droppedCall bool

	resent       bool
	lastAnswered uint32
}

func isCall(c protocol.Command) bool { return c.Call && c.Seq != 0 }

func (k *resendBuffer) add(c protocol.Command, sent bool, maxBytes int) {
	if sent && !isCall(c) {
		return
	}
	k.commands, k.bytes = append(k.commands, c), k.bytes+len(c.Payload)
	for len(k.commands) > maxBuffered || k.bytes > maxBytes {
		oldest := slices.IndexFunc(k.commands, func(c protocol.Command) bool { return !isCall(c) })
		k.droppedCall = k.droppedCall || oldest < 0
		k.remove(max(oldest, 0))
	}
}

func (k *resendBuffer) remove(i int) {
	k.bytes -= len(k.commands[i].Payload)
	k.commands = slices.Delete(k.commands, i, i+1)
}

func (k *resendBuffer) resend(send func(protocol.Command)) {
	k.resent = true
	for i := 0; i < len(k.commands); {
		send(k.commands[i])
		if isCall(k.commands[i]) {
			i++
		} else {
			k.remove(i)
		}
	}
}

// trackAnswer removes an answered call, and reports false if the client has had that answer
// already. A room that has moved repeats its latest answers before the result.
func (k *resendBuffer) trackAnswer(seq uint32) bool {
	i := slices.IndexFunc(k.commands, func(c protocol.Command) bool { return isCall(c) && c.Seq == seq })
	if i >= 0 {
		k.remove(i)
	}
	repeated := i < 0 && k.resent && seq != 0 && seq <= k.lastAnswered
	k.lastAnswered = max(k.lastAnswered, seq)
	return !repeated
}
