package wasm_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/moduletest"
	"github.com/minigame/minigame/framework/wasm"
	"github.com/minigame/minigame/internal/proptest"
)

// The literal bytes in this file are those of docs/sandbox.md.
const (
	// A game "x" at version 1, for 1 to 2 players, with a client, a bot and printers.
	description = "\x00" + "\x01x\x02" + "\x02\x04\x00" + "\x00\x00" + "\x00\x00\x00\x00" + "\x3f"
	noEffects   = "\x00" + "\x00\x00\x00\x00\x00\x00"
)

func replyAt(offset, size int) []byte {
	return moduletest.I64(int64(moduletest.DataAt+offset)<<32 | int64(size))
}

// ifCallBelow runs then, and returns, if the call's number is below op.
func ifCallBelow(op int32, then []byte) []byte {
	return slices.Concat(moduletest.I32(0), []byte{0x2d, 0, 0}, moduletest.I32(op), []byte{0x49, 0x04, 0x40}, then, []byte{0x0f, 0x0b})
}

// scripted returns a guest that describes itself, opens and closes, and runs
// other for any other call. Its data follows the description.
func scripted(description string, other []byte, data string) moduletest.Handmade {
	return moduletest.Handmade{
		Call: slices.Concat(ifCallBelow(2, replyAt(0, len(description))), ifCallBelow(6, replyAt(0, 1)), other),
		Data: []byte(description + data),
	}
}

// canned returns a guest that asks and then replies. It does not ask when ask is
// empty, or for a view or a state.
func canned(description, ask, reply string) []byte {
	var code []byte
	if ask != "" {
		at, size := int32(moduletest.DataAt+len(description)), int32(len(ask))
		code = slices.Concat(moduletest.I32(at), moduletest.I32(size), []byte{0x10, 2, 0x1a}, moduletest.I32(0), []byte{0x10, 3})
	}
	give := replyAt(len(description)+len(ask), len(reply))
	code = append(code, give...)
	return scripted(description, slices.Concat(ifCallBelow(12, code), ifCallBelow(14, give), code), ask+reply).Bytes()
}

func firstStep(t *testing.T, code []byte) *framework.Step {
	t.Helper()
	m := must(framework.NewMatch(load(t, code, wasm.Options{CallTimeout: 100 * time.Millisecond}).Game(), twoSeats(), framework.MatchOptions{}))(t)
	defer m.Close()
	return slices.Collect(m.Advance(0))[0]
}

func TestAGuestNeedNotBeWrittenInGo(t *testing.T) {
	reply := "\x00" +
		"\x02" + "\x02\x00\x07\x00\x02hi" + "\x00\x01" + // an event for player 1, and the same for the spectators
		"\x01" + "\x01k\x01v" + // a save
		"\x00" + "\x00" + "\x00" + // no timers cancelled or set, and no views
		"\x01" + "\x02" + "\x01\x02\x01\x06\x01r" + "\x01d" // a forfeit that player 1 wins with 3
	step := firstStep(t, canned(description, "\x01\x03key", reply))
	check(t, step.Failure)
	first, second := step.Outputs[0], step.Outputs[1]
	if first.To != 1 || second.To != 0 || second.Opcode != 7 || string(second.Payload) != "hi" {
		t.Errorf("events %v and %v", first, second)
	}
	if step.Loads[0].Key != "key" || step.Saves[0].Key != "k" || string(step.Saves[0].Value) != "v" {
		t.Errorf("loads %v, saves %v", step.Loads, step.Saves)
	}
	want := framework.Standing{Player: 1, Outcome: framework.Win, Score: 3, Role: "r"}
	if r := step.Result; r.Reason != framework.EndForfeit || r.Standing(1) != want || string(r.Data) != "d" {
		t.Errorf("result %v", r)
	}
}

func TestAGuestThatBreaksTheInterfaceFailsItsStep(t *testing.T) {
	i32, i64 := moduletest.I32, moduletest.I64
	running := func(code ...[]byte) []byte { return scripted(description, slices.Concat(code...), "").Bytes() }
	for name, c := range map[string]struct {
		code []byte
		want error
	}{
		"an empty reply":        {canned(description, "", ""), wasm.ErrTrap},
		"a short reply":         {canned(description, "", noEffects[:3]), wasm.ErrTrap},
		"a long reply":          {canned(description, "", noEffects+"\x00"), wasm.ErrTrap},
		"an unknown outcome":    {canned(description, "", "\x09"), wasm.ErrTrap},
		"a vast count":          {canned(description, "", "\x00\xff\xff\xff\xff\x0f"), wasm.ErrTrap},
		"a broken ask":          {canned(description, "\x01\x7f", noEffects), wasm.ErrTrap},
		"a stranger who wins":   {canned(description, "", noEffects[:6]+"\x01\x00\x01\x7e\x01\x00\x00\x00"), framework.ErrInvalid},
		"a flood of events":     {canned(description, "", "\x00\x80\x02\x00\x00\x00\x00\x80\x80\x08"+strings.Repeat("x", 128<<10)+strings.Repeat("\x00\x01", 255)), framework.ErrLimit},
		"a long key":            {canned(description, "", "\x00\x00\x01\x81\x08"+strings.Repeat("k", 1025)+noEffects[2:]), framework.ErrLimit},
		"a reply out of memory": {running(i64(-1)), wasm.ErrTrap},
		"an ask out of memory":  {running(i32(-1), i32(2), []byte{0x10, 2, 0x1a}, i64(0)), wasm.ErrTrap},
		"an unknown stream":     {running(i32(2), []byte{0x10, 1}), wasm.ErrTrap},
		"endless recursion":     {running(i32(0), []byte{0x10, 5}), nil},
		"endless filling":       {running([]byte{0x03, 0x40}, i32(0), i32(0), i32(1<<20), []byte{0xfc, 11, 0, 0x0c, 0, 0x0b}, i64(0)), wasm.ErrTimeout},
		"endless growth":        {running([]byte{0x03, 0x40}, i32(1), []byte{0x40, 0, 0x1a, 0x0c, 0, 0x0b}, i64(0)), wasm.ErrTimeout},
	} {
		t.Run(name, func(t *testing.T) {
			step := firstStep(t, c.code)
			if step.Failure == nil || c.want != nil && !errors.Is(step.Failure, c.want) || step.Result.Reason != framework.EndAborted {
				t.Errorf("failure %v, want %v", step.Failure, c.want)
			}
		})
	}
}

// FuzzGuest has a guest say anything at all. A panic is how a view or a client
// reports an error, but it must never be one of the runtime's.
func FuzzGuest(f *testing.F) {
	f.Add(description, "", noEffects)
	f.Add(description, "\x01\x01k", "\x00\x01\x02\x00\x07\x00\x02hi\x01\x01k\x01v\x01\x01t\x01\x01t\x08\x01\x01\x02\x01\x02\x01\x06\x01r\x01d")
	f.Add(description, "\x03\x00\x01m\x01k\x02\x04", "\x00\x01\x01\x05\x00\x01x\x01")
	f.Add(description, "\x05\x01a", "\x03\x01p\x01s\x04")
	f.Add(description, "\x06\x01.", "\x01\x02\x02no")
	f.Fuzz(func(t *testing.T, description, ask, reply string) {
		module, err := wasm.Load(t.Context(), canned(description, ask, reply), fstest.MapFS{"a": {Data: []byte("a")}}, wasm.Options{})
		if err != nil {
			return
		}
		defer module.Close()
		sound := func(err error) {
			if err != nil && strings.Contains(err.Error(), "runtime error") && !strings.Contains(ask+reply, "runtime error") {
				t.Fatal(err)
			}
		}
		game := module.Game()
		if m, err := framework.NewMatch(game, twoSeats(), framework.MatchOptions{}); err == nil {
			for step := range m.Advance(0) {
				sound(step.Failure)
				break
			}
			sound(errors.New(m.StateText()))
			sound(m.Close())
		}
		if game.NewBot != nil {
			if bot, err := game.NewBot(game.Env(nil)); err == nil {
				d := framework.NewClientDriver(bot, framework.ClientConfig{Self: 1})
				sound(errors.Join(d.Update(time.Second), d.Close()))
			}
		}
		if n := module.Instances(); n != 0 {
			t.Errorf("%d instances are left", n)
		}
	})
}

func FuzzLoad(f *testing.F) {
	f.Add(canned(description, "\x01\x01k", noEffects))
	f.Fuzz(func(t *testing.T, code []byte) {
		proptest.BoundAlloc(t, len(code), 256<<20, func() {
			if module, err := wasm.Load(t.Context(), code, nil, wasm.Options{MaxMemory: 2 << 20, CallTimeout: time.Millisecond}); err == nil {
				check(t, module.Close())
			} else if !errors.Is(err, wasm.ErrModule) {
				t.Error(err)
			}
		})
	})
}

func TestTableSizeAndAnyElementSegmentCompile(t *testing.T) {
	// It traps unless the table has 3 entries, and entry 1 can be called.
	call := slices.Concat([]byte{0xfc, 16, 0}, moduletest.I32(3), []byte{0x47, 0x04, 0x40, 0x00, 0x0b},
		moduletest.I32(0), moduletest.I32(1), []byte{0x11, 4, 0, 0x1a}, replyAt(len(description), len(noEffects)))
	module := scripted(description, call, noEffects)
	module.Table, module.Elements = 3, [][]byte{{6, 0, 0x41, 1, 0x0b, 0x70, 1, 0xd2, 4, 0x0b}, {3, 0, 1, 5}}
	check(t, firstStep(t, module.Bytes()).Failure)
}
