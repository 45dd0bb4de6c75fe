// Package probe is a game that does as it is told. Each line of a command or a
// signal is an order, and the state is a transcript of what the orders saw.
package probe

import (
	"embed"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing/fstest"
	"time"
	"unsafe"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/protocol"
)

//go:embed own
var own embed.FS

// web has a file of exactly three parts. It is made when it is asked for, so that
// rooms do not pay for it.
type web struct{}

func (web) Open(name string) (fs.File, error) {
	return fstest.MapFS{"deep/large.txt": {Data: []byte(strings.Repeat("abc", 256<<10))}}.Open(name)
}

// Game returns the probe.
func Game() framework.Game {
	return framework.Game{
		ID: "probe", Version: 1, MinPlayers: 1, MaxPlayers: 4, LateJoin: true, TickRate: 20,
		ViewOpcode: 7, RefusalOpcode: 8, Unity: framework.UnityBothChannels | framework.UnityStandings, Assets: own, Web: web{}, Views: framework.ViewsOnRequest, ContentHash: "probe",
		CheckParams: func(params map[string]string) error {
			misbehave(params["check"])
			if params["bad"] != "" {
				return errors.New(params["bad"])
			}
			return nil
		},
		ContentStamp: func(state []byte) []byte { return state[:min(len(state), 2)] },
		NewBot:       func(framework.Env) (framework.Client, error) { return &client{}, nil },
		NewRoom: func(env framework.Env) (framework.Room, error) {
			if _, err := fs.Stat(env.Assets, "no-room"); err == nil {
				return nil, fmt.Errorf("%w: no room today", framework.ErrInvalid)
			}
			return framework.Adapt(&rules{env: env}), nil
		},
		NewClient: func(framework.Env) (framework.Client, error) { return &client{}, nil },
		Text: framework.Printer{Command: func(m framework.Message) (string, error) {
			if m.Opcode == 1 {
				misbehave(string(m.Payload))
			}
			return strconv.Quote(string(m.Payload)), nil
		}},
	}
}

// State is what the probe has seen.
type State struct {
	Last string // what the last step's orders saw
	Sum  uint64 // of every input, and of all that was seen
}

type rules struct {
	env    framework.Env
	inView string // an order for AppendView
	atEnd  string // orders for InputEnd
}

func (r *rules) Close() error {
	r.env.Logger.Info("closed")
	return nil
}

func (r *rules) Init(ctx *framework.Context, cfg framework.Config) (State, []string, error) {
	r.atEnd = cfg.Params["end"]
	return r.obey(ctx, State{}, fmt.Sprint(cfg), cfg.Params["start"])
}

func (r *rules) Step(ctx *framework.Context, s State, in framework.Input[string]) (State, []string, error) {
	orders := in.Command + string(in.Signal.Payload) + string(in.Seat.Private)
	switch in.Kind {
	case framework.InputEnd:
		orders = r.atEnd
	case framework.InputTick:
		ctx.SendViews()
	}
	return r.obey(ctx, s, fmt.Sprint(in), orders)
}

func (r *rules) obey(ctx *framework.Context, s State, input, orders string) (State, []string, error) {
	var seen strings.Builder
	var events []string
	for line := range strings.Lines(orders) {
		verb, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		name, value, _ := strings.Cut(rest, " ")
		n, _ := strconv.Atoi(value)
		switch verb {
		case "draw":
			fmt.Fprintln(&seen, ctx.Rand().Uint64())
		case "secret":
			fmt.Fprintln(&seen, ctx.Secret().Uint64())
		case "set":
			ctx.SetTimer(name, time.Duration(n)*time.Millisecond)
		case "cancel":
			ctx.CancelTimer(name)
		case "timer":
			due, ok := ctx.Timer(name)
			fmt.Fprintln(&seen, due, ok)
		case "save":
			ctx.Save(name, []byte(value))
		case "load":
			data, err := ctx.Load(name)
			fmt.Fprintln(&seen, len(data), string(data[:min(len(data), 64)]), err)
		case "send":
			ctx.Send(framework.PlayerID(n), framework.Message{Opcode: uint16(len(name)), Payload: []byte(name)})
		case "broadcast":
			ctx.Broadcast(framework.Message{Payload: []byte(name)})
		case "event":
			events = append(events, name)
		case "views":
			ctx.SendViews()
		case "end":
			winner := framework.Standing{Player: framework.PlayerID(n), Outcome: framework.Win, Score: -5, Role: name}
			ctx.End(framework.Result{Reason: framework.EndForfeit, Standings: []framework.Standing{winner}, Data: []byte(name)})
		case "refuse":
			return s, nil, fmt.Errorf("wrapped: %w", framework.Refuse(int32(n), "%s", name))
		case "fail":
			return s, nil, fmt.Errorf("%s: %w", name, errors.ErrUnsupported)
		case "view":
			r.inView = rest
		case "log":
			for range max(n, 1) {
				ctx.Logger().With("n", 1).WithGroup("g").Info(name+"\n", "text", "a b", "ok", true, "f", 1.5, "d", time.Second, slog.Group("h", "u", uint64(2)))
			}
			ctx.Logger().Debug("unheard")
		default:
			r.look(&seen, verb, name)
		}
	}
	result, over := ctx.Result()
	sum := fnv.New64a()
	fmt.Fprintln(sum, s.Sum, input, seen.String(), ctx.Now(), ctx.Players(), result, over)
	return State{Last: seen.String(), Sum: sum.Sum64()}, events, nil
}

// look carries out the orders that need no context.
func (r *rules) look(seen io.Writer, verb, name string) {
	switch verb {
	case "read":
		data, err := fs.ReadFile(r.env.Assets, name)
		fmt.Fprintf(seen, "%q missing=%t failed=%t\n", data, errors.Is(err, fs.ErrNotExist), err != nil)
	case "walk":
		_ = fs.WalkDir(r.env.Assets, ".", func(path string, d fs.DirEntry, err error) error {
			fmt.Fprintln(seen, path, d.IsDir(), err)
			return nil
		})
	case "os":
		_, readErr := os.ReadFile(name)
		_, socketErr := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
		time.Sleep(time.Second)
		fmt.Fprintln(seen, readErr != nil, os.WriteFile(name+".new", nil, 0o600) != nil, socketErr != nil, os.Environ(), time.Now().Year())
	case "order":
		m := map[int]bool{}
		for i := range 64 {
			m[i] = true
		}
		for i := range m {
			fmt.Fprint(seen, i, " ")
		}
	case "print":
		fmt.Println(name)
	case "churn":
		for range 256 {
			hoard = [][]byte{make([]byte, 256<<10)}
		}
	default:
		misbehave(verb)
	}
}

var (
	hoard   [][]byte
	farAway = 1 << 30
)

func misbehave(how string) {
	switch how {
	case "loop":
		for {
		}
	case "eat":
		for {
			hoard = append(hoard, make([]byte, 1<<20))
		}
	case "trap":
		*(*byte)(unsafe.Add(unsafe.Pointer(&hoard), farAway)) = 1
	case "exit":
		os.Exit(3)
	case "block":
		select {}
	case "panic":
		panic("as ordered")
	}
}

func (r *rules) AppendState(dst []byte, s State) []byte {
	w := protocol.NewWriter(dst)
	w.Text(s.Last)
	w.Uint64(s.Sum)
	return w.Bytes()
}

func (r *rules) DecodeState(cfg framework.Config, data []byte) (State, error) {
	r.atEnd = cfg.Params["end"]
	in := protocol.NewReader(data)
	return State{Last: in.Text(), Sum: in.Uint64()}, in.End()
}

func (r *rules) DecodeCommand(m framework.Message) (string, error) { return string(m.Payload), nil }

func (r *rules) EncodeEvent(_ State, e string, v framework.Viewer) (framework.Message, bool) {
	return framework.Message{Opcode: 9, Payload: fmt.Append(nil, e, v.Player > 1)}, v.Player != 0
}

func (r *rules) AppendView(dst []byte, s State, v framework.Viewer) []byte {
	misbehave(r.inView)
	return fmt.Appendf(dst, "%s%d %v", s.Last, v.Player, v.Now)
}

// client logs each callback, and takes its orders from events.
type client struct{ ctx *framework.ClientContext }

func (c *client) note(what ...any) {
	c.ctx.Logger().Info(strconv.Quote(fmt.Sprint(what, c.ctx.Self(), c.ctx.Players(), c.ctx.LastSeq(), c.ctx.Rand().Uint64())))
}

func (c *client) OnEnter(ctx *framework.ClientContext) {
	c.ctx = ctx
	c.note("enter")
}

func (c *client) OnMessage(d framework.Delivery) {
	c.note(d.Kind, d.Seq, d.Message, d.Tick, d.Time, d.Refusal, d.Players)
	for order := range strings.FieldsSeq(string(d.Payload)) {
		switch order {
		case "send":
			c.note(c.ctx.Send(framework.Message{Opcode: 2, Payload: []byte("draw")}))
		case "call":
			c.note(c.ctx.Call(framework.Message{Opcode: 3}))
		case "leave":
			c.ctx.Exit()
		default:
			misbehave(order)
		}
	}
}

func (c *client) OnUpdate(dt time.Duration) { c.note("update", dt) }

func (c *client) OnExit(r framework.Result) {
	_, err := c.ctx.Send(framework.Message{})
	c.note("exit", r, err)
}
