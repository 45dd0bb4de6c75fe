// Package abi is the guest interface, which docs/sandbox.md
// describes: its names and numbers, and the layouts that host and guest share.
// Published modules depend on every byte of it.
//
// The host reads with these functions what a guest wrote, so each reader bounds
// what it allocates.
package abi

import (
	"fmt"

	"github.com/minigame/minigame/protocol"
)

// The names of imports and exports. The name of the host's module carries the
// version of the imports, so a guest that is too new is refused before any of it runs.
const (
	HostPrefix = "minigame_v"
	HostModule = HostPrefix + "1"

	ImportCheckpoint = "checkpoint"
	ImportDraw       = "draw"
	ImportAsk        = "ask"
	ImportAnswer     = "answer"

	ExportBuffer = "minigame_buffer"
	ExportCall   = "minigame_call"
)

// A Call is the first byte of what the host tells a guest to do.
type Call uint8

// The calls.
const (
	CallDescribe  Call = 1
	CallNewRoom   Call = 2
	CallNewClient Call = 3
	CallNewBot    Call = 4
	CallClose     Call = 5
	// CallDescribe2 is for a guest that has answered CallDescribe with
	// framework.ErrNewerFormat. Its game has Features, and it speaks version 2.
	CallDescribe2 Call = 6

	CallStart     Call = 10
	CallHandle    Call = 11
	CallView      Call = 12
	CallState     Call = 13
	CallRestore   Call = 14
	CallStateText Call = 15

	CallEnter   Call = 20
	CallDeliver Call = 21
	CallUpdate  Call = 22

	CallPrintState   Call = 30
	CallPrintView    Call = 31
	CallPrintCommand Call = 32
	CallPrintEvent   Call = 33
	CallCheckParams  Call = 34
	CallListWeb      Call = 35
	CallReadWeb      Call = 36
	CallEventJSON    Call = 37
	CallContentStamp Call = 38
)

// WebPartBytes is how much of a file [CallReadWeb] gives, short of its end.
const WebPartBytes = 256 << 10

// An Ask is the first byte of what a guest wants from the host during a call.
type Ask uint8

// The asks.
const (
	AskLoad       Ask = 1
	AskLogEnabled Ask = 2
	AskLog        Ask = 3
	AskStat       Ask = 4
	AskReadFile   Ask = 5
	AskReadDir    Ask = 6
)

// The streams that a guest can draw from. A client's own is StreamPublic.
const (
	StreamPublic = 0
	StreamSecret = 1
)

// maxListed is the framework's limit on seats and on timers.
const maxListed = 4096

func readCount(r *protocol.Reader, what string) int {
	n := r.Count(1)
	if n > maxListed {
		r.Fail(fmt.Errorf("%d %s, limit %d", n, what, maxListed))
		return 0
	}
	return n
}
