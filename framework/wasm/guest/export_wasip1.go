package guest

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"unsafe"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/wasm/internal/abi"
	"github.com/minigame/minigame/protocol"
)

// instance is this copy of the module. It holds one room, one client, or neither.
var instance struct {
	game     *framework.Game
	env      framework.Env
	room     room
	client   client
	closer   io.Closer
	received []byte
	reply    protocol.Writer
}

func export(game framework.Game) {
	if instance.game != nil {
		panic("guest.Export was called twice: a module holds one game")
	}
	instance.game = &game
	instance.env = framework.Env{Assets: assets{own: game.Assets}, Logger: slog.New(logHandler{})}
	// The host adds calls of this import, so the linker must not drop it.
	hostCheckpoint()
}

//go:wasmexport minigame_buffer
func buffer(size uint32) unsafe.Pointer {
	instance.received = make([]byte, size)
	return unsafe.Pointer(unsafe.SliceData(instance.received))
}

//go:wasmexport minigame_call
func call(size uint32) uint64 {
	serve(instance.received[:size])
	reply := instance.reply.Bytes()
	return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(reply))))<<32 | uint64(len(reply))
}

// begin starts the reply afresh with its outcome, and returns the writer for
// what follows.
func begin(err error) *protocol.Writer {
	w := &instance.reply
	*w = *protocol.NewWriter(w.Bytes()[:0])
	abi.WriteOutcome(w, err)
	return w
}

// replyWith replies with what fill appends.
func replyWith(fill func(dst []byte) []byte) {
	start := begin(nil).Bytes()
	all := fill(start)
	if len(all) < len(start) {
		panic("AppendState and AppendView must append to dst, and return the whole of it")
	}
	instance.reply = *protocol.NewWriter(all)
}

func replyText(text string, err error) {
	if w := begin(err); err == nil {
		w.Text(text)
	}
}

func serve(request []byte) {
	if err := framework.Guard(func() error { answer(request); return nil }); err != nil {
		begin(err)
	}
}

func answer(request []byte) {
	game, r := instance.game, protocol.NewReader(request)
	if game == nil {
		begin(errors.New("the module did not call guest.Export from an init function"))
		return
	}
	switch op := abi.Call(r.Uint8()); op {
	case abi.CallDescribe, abi.CallDescribe2:
		if op == abi.CallDescribe && game.Features != 0 {
			begin(fmt.Errorf("%w: its game has Features, and needs guest interface 2", framework.ErrNewerFormat))
			return
		}
		abi.WriteGame(begin(game.Validate()), game)
	case abi.CallNewRoom:
		begin(instance.room.open(game.NewRoom))
	case abi.CallNewClient:
		begin(instance.client.open(game.NewClient))
	case abi.CallNewBot:
		begin(instance.client.open(game.NewBot))
	case abi.CallClose:
		var err error
		if instance.closer != nil {
			err = instance.closer.Close()
		}
		begin(err)
	case abi.CallStart, abi.CallHandle, abi.CallView, abi.CallState, abi.CallRestore, abi.CallStateText:
		instance.room.serve(op, r)
	case abi.CallEnter, abi.CallDeliver, abi.CallUpdate:
		instance.client.serve(op, r)
	case abi.CallPrintState:
		replyText(game.Text.State(instance.env, abi.ReadConfig(r), ownBlob(r)))
	case abi.CallPrintView:
		replyText(game.Text.View(instance.env, ownBlob(r)))
	case abi.CallPrintCommand:
		replyText(game.Text.Command(framework.Message{Opcode: r.Uint16(), Payload: ownBlob(r)}))
	case abi.CallPrintEvent:
		replyText(game.Text.Event(framework.Message{Opcode: r.Uint16(), Payload: ownBlob(r)}))
	case abi.CallEventJSON:
		replyText(game.Text.EventJSON(framework.Message{Opcode: r.Uint16(), Payload: ownBlob(r)}))
	case abi.CallContentStamp:
		replyText(string(game.ContentStamp(ownBlob(r))), nil)
	case abi.CallCheckParams:
		replyText("", game.CheckParams(abi.ReadConfig(r).Params))
	case abi.CallListWeb:
		listWeb(game.Web)
	case abi.CallReadWeb:
		readWeb(game.Web, r.Text(), r.Varint64())
	default:
		begin(fmt.Errorf("call %d: %w", op, errors.ErrUnsupported))
	}
}

// ownBlob reads bytes that the game may keep: the next call overwrites r's.
func ownBlob(r *protocol.Reader) []byte { return slices.Clip(slices.Clone(r.Blob())) }
