// Command driver is the Go client as a player of package clienttest.
package main

import (
	"bufio"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/transport/ws"
	"github.com/minigame/minigame/protocol"
)

const frame = 2 * time.Millisecond

// driver belongs to the main goroutine. The others hand it work through tasks.
type driver struct {
	tasks  chan func()
	conn   *client.Conn
	cancel context.CancelFunc // of the latest Join
	match  *client.Match
	game   *framework.ClientContext
}

func main() {
	d := &driver{tasks: make(chan func())}
	go func() {
		lines := bufio.NewScanner(os.Stdin)
		for lines.Buffer(nil, 1<<24); lines.Scan(); {
			order := strings.Split(lines.Text(), "\t")
			d.tasks <- func() { d.obey(order[0], order[1:]) }
		}
		os.Exit(0)
	}()
	for frames := time.Tick(frame); ; {
		select {
		case task := <-d.tasks:
			task()
		case <-frames:
			d.pump()
		}
	}
}

func report(format string, args ...any) {
	fmt.Printf(strings.ReplaceAll(format, " ", "\t")+"\n", args...)
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func codeOf(err error) string {
	refusal, refused := errors.AsType[*framework.Refusal](err)
	switch {
	case err == nil:
		return "ok"
	case errors.Is(err, client.ErrClosed):
		return "closed"
	case refused:
		return fmt.Sprint(refusal.Code)
	case errors.Is(err, context.Canceled):
		return "left"
	}
	return "failed"
}

func (d *driver) obey(order string, args []string) {
	var err error
	switch order {
	case "dial":
		d.dial(args)
	case "join":
		d.join(args)
	case "call", "send":
		payload, _ := hex.DecodeString(args[1])
		submit := map[string]func(framework.Message) (uint32, error){"call": d.game.Call, "send": d.game.Send}[order]
		_, err = submit(framework.Message{Opcode: uint16(number(args[0])), Payload: payload})
		d.pump()
	case "begin":
		err = d.conn.Begin()
	case "enqueue":
		go func() { report("enqueued %s", codeOf(d.conn.Enqueue(context.Background(), args[0]))) }()
	case "dequeue":
		err = d.conn.Dequeue()
	case "status":
		status := d.conn.Status()
		report("status %t %d %s", status.Connected, status.Reconnects, status.Name)
	case "leave":
		if d.cancel(); d.match != nil {
			d.finish(d.match.Close())
		}
	case "close":
		err = d.conn.Close()
	}
	if err != nil && !errors.Is(err, framework.ErrOver) {
		report("misuse")
	}
}

func (d *driver) dial(args []string) {
	opts := client.Options{Name: args[1], Credentials: []byte(args[2]), Reconnect: time.Duration(number(args[4])) * time.Millisecond}
	if opts.Reconnect == 0 {
		opts.Reconnect = -1
	}
	if fresh, failed := args[3], false; fresh != "" {
		opts.RefreshCredentials = func(context.Context) ([]byte, error) {
			if !failed {
				failed = true
				return nil, errors.New("the first try fails")
			}
			return []byte(fresh), nil
		}
	}
	var err error
	if d.conn, err = client.Dial(context.Background(), ws.Dialer(args[0], ws.DialOptions{}), opts); err != nil {
		report("error %s", codeOf(err))
		return
	}
	report("online")
}

func (d *driver) join(args []string) {
	request := client.Request{
		Join: protocol.Join{
			Mode: protocol.JoinMode(number(args[0])), GameID: args[1], Version: int32(number(args[2])), Code: args[3],
			Private: []byte(args[4]), Queue: args[5], Params: map[string]string{"topic": args[7]},
		},
		Token:     args[6],
		NewClient: func(framework.Game, framework.Env) (framework.Client, error) { return d, nil },
		OnResumed: func() { report("resumed") },
		OnWaiting: func(w protocol.Waiting) {
			report("waiting %s %d %d %t %s %s %s %d", w.Code, w.Taken, w.Seats, w.Owner, w.Queue, w.Token, strings.Join(w.Names, ","), w.StartsInMs/60_000)
		},
	}
	var ctx context.Context
	ctx, d.cancel = context.WithCancel(context.Background())
	go func() {
		match, err := d.conn.Join(ctx, request)
		d.tasks <- func() {
			if d.match = match; err != nil {
				report("error %s", codeOf(err))
			}
			d.pump()
		}
	}()
}

func (d *driver) pump() {
	if d.match == nil {
		return
	}
	err := d.match.Pump(frame)
	if _, over := d.match.Result(); over {
		d.finish(err)
	}
}

func (d *driver) finish(err error) {
	r, _ := d.match.Result()
	if d.match = nil; err != nil {
		report("error %s", codeOf(err))
		return
	}
	var standings, dismissal string
	for _, s := range r.Standings {
		standings += fmt.Sprintf("%d:%d:%d,", s.Player, s.Outcome, s.Score)
	}
	if why := r.Dismissal; why != nil {
		dismissal = fmt.Sprintf("%d:%d", why.Reason, why.Code)
	}
	report("result %d %d %s %x %s", r.Reason, r.Winner(), standings, r.Data, dismissal)
}

func ids(players []framework.Player) (list string) {
	for _, p := range players {
		list += fmt.Sprintf("%d,", p.ID)
	}
	return list
}

func (d *driver) OnEnter(ctx *framework.ClientContext) {
	d.game = ctx
	info := d.match.Info()
	report("entered %s %d %s %s %s", info.RoomID, ctx.Self(), info.Code, info.Token, ids(ctx.Players()))
}

func (d *driver) OnMessage(m framework.Delivery) {
	switch {
	case m.Kind == framework.DeliveryView:
		report("view %x %d", m.Payload, m.Seq)
		clear(m.Payload)
	case m.Kind == framework.DeliveryEvent:
		report("event %d %x", m.Opcode, m.Payload)
	case m.Kind == framework.DeliveryStandIns:
		var list string
		for _, id := range m.StandIns.Players {
			list += fmt.Sprintf("%d,", id)
		}
		report("standins %s %d", list, m.StandIns.Returned)
	case m.Kind == framework.DeliveryRoster:
		report("roster %s", ids(m.Players))
	case m.Kind == framework.DeliveryAnswer && m.Refusal != nil:
		report("answer %d %d", m.Seq, m.Refusal.Code)
	case m.Kind == framework.DeliveryAnswer:
		report("answer %d ok", m.Seq)
	}
}

func (*driver) OnUpdate(time.Duration) {}

func (*driver) OnExit(framework.Result) {}
