package gateway

import (
	"fmt"
	"testing"

	"github.com/minigame/minigame/protocol"
)

func resent(k *keptCommands) (numbers []uint32) {
	k.resend(func(c protocol.Command) { numbers = append(numbers, c.Seq) })
	return numbers
}

func TestOnlyOpenCallsAreSentTwice(t *testing.T) {
	var k keptCommands
	k.add(protocol.Command{Seq: 1, Call: true}, true, 100)
	k.add(protocol.Command{Seq: 2, Call: true}, true, 100)
	k.add(protocol.Command{Seq: 3}, true, 100)
	k.add(protocol.Command{Call: true}, true, 100) // without a number, nothing would tell a repeat
	k.answered(1)
	k.add(protocol.Command{Seq: 4}, false, 100)
	k.add(protocol.Command{Seq: 5, Call: true}, false, 100)
	if got := fmt.Sprint(resent(&k), resent(&k)); got != "[2 4 5] [2 5]" {
		t.Error(got)
	}
	if got := fmt.Sprint(k.answered(1), k.answered(2), k.answered(2), k.answered(4), k.answered(0)); got != "false true false true true" {
		t.Error("which answers are news:", got)
	}
}

func TestWhatIsKeptIsBounded(t *testing.T) {
	var k keptCommands
	k.add(protocol.Command{Seq: 1, Call: true, Payload: make([]byte, 60)}, false, 100)
	for i := range uint32(2 * maxKept) {
		k.add(protocol.Command{Seq: 2 + i}, false, 100)
	}
	if numbers := resent(&k); len(numbers) != maxKept || numbers[0] != 1 || numbers[maxKept-1] != 2*maxKept+1 || k.lostCall {
		t.Error(numbers, k.lostCall)
	}
	if k.add(protocol.Command{Seq: 999, Call: true, Payload: make([]byte, 60)}, false, 100); !k.lostCall || k.bytes != 60 {
		t.Error(k.lostCall, k.bytes)
	}
}
