package gateway

import (
	"fmt"
	"testing"

	"github.com/minigame/minigame/protocol"
)

func resent(k *resendBuffer) (numbers []uint32) {
	k.resend(func(c protocol.Command) { numbers = append(numbers, c.Seq) })
	return numbers
}

func TestOnlyOpenCallsAreSentTwice(t *testing.T) {
	var k resendBuffer
	k.add(protocol.Command{Seq: 1, Call: true}, true, 100)
	k.add(protocol.Command{Seq: 2, Call: true}, true, 100)
	k.add(protocol.Command{Seq: 3}, true, 100)
	k.add(protocol.Command{Call: true}, true, 100) // without a number, nothing would tell a repeat
	k.trackAnswer(1)
	k.add(protocol.Command{Seq: 4}, false, 100)
	k.add(protocol.Command{Seq: 5, Call: true}, false, 100)
	if got := fmt.Sprint(resent(&k), resent(&k)); got != "[2 4 5] [2 5]" {
		t.Error(got)
	}
	if got := fmt.Sprint(k.trackAnswer(1), k.trackAnswer(2), k.trackAnswer(2), k.trackAnswer(4), k.trackAnswer(0)); got != "false true false true true" {
		t.Error("which answers are news:", got)
	}
}

func TestWhatIsKeptIsBounded(t *testing.T) {
	var k resendBuffer
	k.add(protocol.Command{Seq: 1, Call: true, Payload: make([]byte, 60)}, false, 100)
	for i := range uint32(2 * maxBuffered) {
		k.add(protocol.Command{Seq: 2 + i}, false, 100)
	}
	if numbers := resent(&k); len(numbers) != maxBuffered || numbers[0] != 1 || numbers[maxBuffered-1] != 2*maxBuffered+1 || k.droppedCall {
		t.Error(numbers, k.droppedCall)
	}
	if k.add(protocol.Command{Seq: 999, Call: true, Payload: make([]byte, 60)}, false, 100); !k.droppedCall || k.bytes != 60 {
		t.Error(k.droppedCall, k.bytes)
	}
}
