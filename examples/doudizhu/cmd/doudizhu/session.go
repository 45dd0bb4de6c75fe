package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/minigame/minigame/examples/doudizhu"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/framework/transport/ws"
	"github.com/minigame/minigame/internal/terminal"
	"github.com/minigame/minigame/protocol"
)

const dialTime = 10 * time.Second

// play is one match, or with --again several. Offline and on a server differ only in what is dialed, and
// in who says start.
func play(ctx context.Context, o options, join protocol.Join, in input, out io.Writer) (err error) {
	games := []framework.Game{doudizhu.Game()}
	var dial transport.Dialer
	switch scheme, addr, _ := strings.Cut(o.server, "://"); {
	case o.server == "":
		h, hostErr := host.New(ctx, host.Options{Games: games})
		if hostErr != nil {
			return hostErr
		}
		defer func() { err = errors.Join(err, h.Close()) }()
		dial = func(context.Context) (transport.Conn, error) {
			near, far := transport.Pipe()
			h.ServeConn(far)
			return near, nil
		}
	case scheme == "tcp":
		dial = transport.TCP(addr)
	case scheme == "ws" || scheme == "wss":
		dial = ws.Dialer(o.server, ws.DialOptions{})
	default:
		return fmt.Errorf("--server takes a URL such as ws://localhost:8080/ws or tcp://localhost:8081, not %q", o.server)
	}
	dialing, cancel := context.WithTimeout(ctx, dialTime)
	defer cancel()
	conn, err := client.Dial(dialing, dial, client.Options{Name: o.name, Credentials: []byte(o.credentials), Games: games})
	if err != nil {
		return fmt.Errorf("cannot connect to %s: %w", o.server, err)
	}
	defer func() { err = errors.Join(err, conn.Close()) }()

	con := newConsole(in, out)
	defer con.close()
	var result framework.Result
	for playing := true; playing; {
		var match *client.Match
		if match, err = (&lobby{con: con, conn: conn, offline: o.server == ""}).wait(ctx, join); err != nil {
			break
		}
		result, err = match.Run(ctx)
		playing = o.again && err == nil && result.Reason != framework.EndExited && result.Reason != framework.EndAborted
		if code := match.Info().Code; code != "" && o.server != "" {
			join = protocol.Join{Mode: protocol.JoinAgain, Code: code}
		}
	}
	switch {
	case errors.Is(err, context.Canceled): // by quit or Ctrl-C
		return con.err
	case err == nil && result.Reason == framework.EndAborted:
		return errors.New("the server aborted the match")
	}
	return errors.Join(err, con.err)
}

// lobby is the wait for a match.
type lobby struct {
	con     *console
	conn    *client.Conn
	offline bool
	status  protocol.Waiting
}

// wait returns the match when it begins, or context.Canceled if the player quits.
func (l *lobby) wait(ctx context.Context, join protocol.Join) (match *client.Match, err error) {
	ctx, quit := context.WithCancel(ctx)
	defer quit()
	updates := make(chan protocol.Waiting)
	go func() {
		defer close(updates)
		match, err = l.conn.Join(ctx, client.Request{
			Join:      join,
			OnWaiting: func(w protocol.Waiting) { updates <- w },
			NewClient: func(framework.Game, framework.Env) (framework.Client, error) {
				return &player{con: l.con, connected: func() bool { return l.conn.Status().Connected }}, nil
			},
		})
	}()
	for {
		select {
		case w, waiting := <-updates:
			if !waiting {
				return match, err
			}
			l.show(w)
		case line, open := <-l.con.linesIf(l.status.Owner):
			switch text := l.con.take(line, open); {
			case text == "quit":
				quit()
			case text == "help":
				l.con.say("%s", help)
			case text == "start" && l.status.Owner:
				l.begin()
			case strings.HasPrefix(text, "queue ") && l.status.Owner:
				l.enqueue(ctx, strings.TrimPrefix(text, "queue "))
			case text != "":
				l.con.say("The match has not begun. %s", l.choices())
			}
		}
	}
}

func (l *lobby) show(w protocol.Waiting) {
	before := l.status
	l.status = w
	l.status.Owner = w.Owner && (w.Queue == "" || l.con.live)
	switch {
	case l.offline:
		l.begin()
		return
	case w.Code == "":
		l.con.say("In the queue: %d of %d seats taken. Bots fill the rest after a wait.", w.Taken, w.Seats)
		return
	case w.Queue != "":
		l.con.say("In the queue %s: %s.", terminal.Line(w.Queue), terminal.Line(strings.Join(w.Names, ", ")))
		return
	case w.Code != before.Code:
		l.con.say("Room code: %s", terminal.Line(w.Code))
	}
	l.con.say("%d of %d seats taken: %s. %s", w.Taken, w.Seats, terminal.Line(strings.Join(w.Names, ", ")), l.choices())
}

func (l *lobby) choices() string {
	if l.status.Owner {
		return "Type start to fill the rest with bots, queue and its name to find others, or quit."
	}
	return "Type quit to stop waiting."
}

func (l *lobby) begin() {
	if err := l.conn.Begin(); err != nil {
		l.con.say("Cannot start: %v.", err)
		return
	}
	l.status.Owner = false // so that a script's next line is kept for the match
}

func (l *lobby) enqueue(ctx context.Context, queue string) {
	ctx, cancel := context.WithTimeout(ctx, dialTime)
	defer cancel()
	if err := l.conn.Enqueue(ctx, queue); err != nil {
		l.con.say("Cannot queue: %s.", terminal.Line(err.Error()))
		return
	}
	l.status.Owner = l.con.live // a script's next line is kept for the match
}
