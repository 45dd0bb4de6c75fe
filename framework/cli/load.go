package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/client"
	"github.com/minigame/minigame/framework/transport"
	"github.com/minigame/minigame/framework/transport/ws"
	"github.com/minigame/minigame/internal/terminal"
	"github.com/minigame/minigame/protocol"
)

const (
	maxLoadClients = 100_000
	// dialsAtOnce keeps the opening rush within a listener's backlog.
	dialsAtOnce = 64
	dialTimeout = 10 * time.Second
	// errorPause keeps a client that is refused from asking in a tight loop.
	errorPause = time.Second
)

func (a *app) loadCommand() *cobra.Command {
	var (
		address, name string
		clients       int
		duration      time.Duration
		run           loadRun
	)
	cmd := &cobra.Command{
		Use:   "load --url URL --game G [--clients N] [--duration D] [--private N]",
		Short: "Have the game's bots play on your server, and measure it",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			game, err := a.games.named(name)
			if err != nil {
				return err
			}
			dial, err := dialerOf(address)
			switch {
			case err != nil:
				return err
			case game.NewBot == nil:
				return fmt.Errorf("game %q has no bot", game.ID)
			case clients < 1 || clients > maxLoadClients:
				return fmt.Errorf("--clients must be from 1 to %d", maxLoadClients)
			case duration <= 0:
				return errors.New("--duration must be above 0")
			case run.groupSize < 0 || run.groupSize > game.MaxPlayers:
				return fmt.Errorf("--private takes up to the %d players of %q", game.MaxPlayers, game.ID)
			case run.groupSize == game.MaxPlayers && run.queue != "":
				return fmt.Errorf("a private room of %d is full and begins by itself, so it cannot go to --queue", run.groupSize)
			}
			run.dial, run.game = dial, game
			r := run.measure(cmd.Context(), clients, duration)
			if err := a.print(r); err != nil || r.Errors == 0 {
				return err
			}
			return terminal.ErrReported
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&address, "url", "", "the server, as ws://HOST:PORT/ws, wss://... or tcp://HOST:PORT")
	flags.StringVar(&name, "game", "", "one of "+a.games.names())
	flags.IntVar(&clients, "clients", 10, "connections, each playing one match after another")
	flags.DurationVar(&duration, "duration", 30*time.Second, "after this, the clients leave their matches")
	flags.IntVar(&run.groupSize, "private", 0, "play in private rooms of `N` clients each, with bots in the other seats")
	flags.StringVar(&run.queue, "queue", "", "ask for the queue of this `name`; with --private, as parties")
	flags.StringVar(&run.credentials, "credentials", "", "send this `text` to sign in, with each {n} replaced by the client's number")
	return cmd
}

func dialerOf(address string) (transport.Dialer, error) {
	u, err := url.Parse(address)
	if err == nil && u.Host != "" {
		switch u.Scheme {
		case "tcp":
			return transport.TCP(u.Host), nil
		case "ws", "wss", "http", "https":
			if u.Path == "" || u.Path == "/" {
				u.Path = "/ws"
			}
			return ws.Dialer(u.String(), ws.DialOptions{}), nil
		}
	}
	return nil, fmt.Errorf("--url %q is not like ws://127.0.0.1:8080/ws or tcp://127.0.0.1:8081", address)
}

// loadRun is a load test under way.
type loadRun struct {
	dial               transport.Dialer
	game               framework.Game
	queue, credentials string
	groupSize          int // of a private room; 0 for the queue

	dialing chan struct{}
	tally   *loadTally
}

func (l *loadRun) measure(ctx context.Context, clients int, duration time.Duration) loadReport {
	began := time.Now()
	// A deadline would also reach the sockets, which can fail before ctx says why.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer time.AfterFunc(duration, cancel).Stop()
	l.dialing, l.tally = make(chan struct{}, dialsAtOnce), newLoadTally()
	var players sync.WaitGroup
	var group *loadGroup
	for i := range clients {
		var seat loadSeat
		if l.groupSize > 0 {
			seat.owner = i%l.groupSize == 0
			if seat.owner {
				group = newLoadGroup(min(l.groupSize, clients-i))
			}
			seat.group = group
		}
		players.Go(func() { l.player(ctx, i+1, &seat) })
	}
	players.Wait()
	return l.tally.report(l.game.ID, clients, time.Since(began))
}

func (l *loadRun) player(ctx context.Context, number int, seat *loadSeat) {
	conn, err := l.connect(ctx, number)
	if err != nil {
		l.tally.fail(err)
		return
	}
	defer func() {
		l.tally.hangUp(conn.Status())
		_ = conn.Close() // it cannot fail
	}()
	for ctx.Err() == nil && !errors.Is(err, client.ErrClosed) {
		if err = l.play(ctx, conn, seat); err == nil || ctx.Err() != nil {
			continue
		}
		l.tally.fail(err)
		select {
		case <-time.After(errorPause):
		case <-ctx.Done():
		}
	}
	if !conn.Status().Connected && err != nil && !errors.Is(err, client.ErrClosed) {
		l.tally.fail(errors.New("the connection was lost, and not made again by the end"))
	}
}

func (l *loadRun) connect(ctx context.Context, number int) (*client.Conn, error) {
	l.dialing <- struct{}{}
	defer func() { <-l.dialing }()
	attempt, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn, err := client.Dial(attempt, l.dial, client.Options{
		Name: fmt.Sprintf("load %d", number), Games: []framework.Game{l.game},
		Credentials: []byte(strings.ReplaceAll(l.credentials, "{n}", strconv.Itoa(number))),
	})
	if err != nil && ctx.Err() != nil {
		return nil, errors.New("not connected by the end")
	}
	return conn, err
}

func (l *loadRun) play(ctx context.Context, conn *client.Conn, seat *loadSeat) error {
	req := client.Request{
		Join: protocol.Join{GameID: l.game.ID, Version: l.game.Version, Queue: l.queue},
		NewClient: func(game framework.Game, env framework.Env) (framework.Client, error) {
			bot, err := game.NewBot(env)
			return &timedBot{bot: bot, conn: conn, tally: l.tally}, err
		},
	}
	asked := time.Now()
	match, err := seat.join(ctx, conn, req, &asked)
	if err != nil {
		return err
	}
	room := match.Info().RoomID
	l.tally.enter(room, time.Since(asked))
	result, err := match.Run(ctx)
	switch {
	case err != nil || result.Reason == framework.EndExited:
	case result.Reason == framework.EndAborted:
		err = errors.New("the match was aborted")
	default:
		l.tally.finish(room)
	}
	return err
}

// timedBot times a bot's commands, each until its answer or the first view that
// includes it.
type timedBot struct {
	bot   framework.Client
	conn  *client.Conn
	tally *loadTally

	ctx     *framework.ClientContext
	sent    []time.Time // of the latest commands, up to lastSeq
	lastSeq uint32
	rtt     time.Duration // the last that was counted
}

// maxTimed bounds the commands that a bot times, in a game that confirms none.
const maxTimed = 1024

func (b *timedBot) OnEnter(ctx *framework.ClientContext) {
	b.ctx, b.lastSeq, b.rtt = ctx, ctx.LastSeq(), b.conn.Status().RTT
	b.bot.OnEnter(ctx)
	b.recordSendTimes()
}

func (b *timedBot) OnMessage(d framework.Delivery) {
	if d.Kind == framework.DeliveryAnswer || d.Kind == framework.DeliveryView {
		for len(b.sent) > 0 && b.lastSeq-uint32(len(b.sent)) < d.Seq {
			b.tally.command.add(time.Since(b.sent[0]))
			b.sent = b.sent[1:]
		}
	}
	if d.Refusal != nil {
		b.tally.refuse(d.Refusal)
	}
	b.bot.OnMessage(d)
	b.recordSendTimes()
}

func (b *timedBot) OnUpdate(dt time.Duration) {
	b.bot.OnUpdate(dt)
	b.recordSendTimes()
	if rtt := b.conn.Status().RTT; rtt != b.rtt {
		b.rtt = rtt
		b.tally.roundTrip.add(rtt)
	}
}

func (b *timedBot) OnExit(r framework.Result) { b.bot.OnExit(r) }

func (b *timedBot) Close() error {
	if closer, ok := b.bot.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

func (b *timedBot) recordSendTimes() {
	for ; b.lastSeq < b.ctx.LastSeq(); b.lastSeq++ {
		b.sent = append(b.sent[max(len(b.sent)-maxTimed, 0):], time.Now())
	}
}
