package clienttest

import (
	"context"
	"fmt"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/internal/proxytest"
)

// The commands of the game. It refuses any other with codeNo.
const (
	opWrite = 1 // also an event
	opWin   = 2
	opWrong = 3
	codeNo  = 42
)

// notes is a game whose state, and view, is all that its players have written.
func notes(id string, seats int) framework.Game {
	return framework.Game{ID: id, Version: 1, MinPlayers: 1, MaxPlayers: seats, NewRoom: func(framework.Env) (framework.Room, error) {
		var text []byte
		return framework.Callbacks{
			OnStart: func(_ *framework.Context, cfg framework.Config) error {
				text = []byte(cfg.Params["topic"])
				for _, seat := range cfg.Seats {
					text = append(text, seat.Private...)
				}
				return nil
			},
			OnMessage: func(ctx *framework.Context, from framework.PlayerID, m framework.Message) error {
				switch m.Opcode {
				case opWrite:
					text = append(text, m.Payload...)
					ctx.Broadcast(m)
				case opWin:
					ctx.End(framework.Result{Standings: []framework.Standing{{Player: from, Outcome: framework.Win, Score: 1<<53 + 1}}, Data: []byte{7}})
				default:
					return framework.Refuse(codeNo, "no")
				}
				return nil
			},
			AppendView:  func(dst []byte, _ framework.Viewer) []byte { return append(dst, text...) },
			AppendState: func(dst []byte) []byte { return append(dst, text...) },
			Restore: func(_ framework.Config, data []byte) error {
				text = slices.Clone(data)
				return nil
			},
		}.Room(), nil
	}}
}

// stage is a host behind a proxy, and the platform of its players.
type stage struct {
	*host.Host
	t       testing.TB
	on      platform
	opts    host.Options
	network *proxytest.Proxy
}

// serve starts a host of "notes" for two, "solo" for one and "open" for latecomers.
func serve(t testing.TB, on platform, opts host.Options) *stage {
	t.Helper()
	open := notes("open", 4)
	open.LateJoin = true
	opts.Games = append(opts.Games, notes("notes", 2), notes("solo", 1), open)
	opts.Origins = []string{"127.0.0.1:*"}
	s := &stage{t: t, on: on, opts: opts, network: proxytest.New(t)}
	s.start()
	return s
}

func (s *stage) start() {
	s.t.Helper()
	h, err := host.New(context.Background(), s.opts)
	must(s.t, err)
	server := httptest.NewServer(h)
	s.t.Cleanup(func() {
		s.network.Cut()
		server.Close()
		must(s.t, h.Close())
	})
	s.Host = h
	s.network.SetTargets(server.Listener.Addr().String())
}

// unplug cuts every connection, and refuses new ones.
func (s *stage) unplug() {
	s.network.SetTargets()
	s.network.Cut()
}

func (s *stage) stop() {
	s.t.Helper()
	s.unplug()
	must(s.t, s.Close())
}

func (s *stage) url() string { return "ws://" + s.network.Addr }

func (s *stage) player(name string) *player { s.t.Helper(); return s.signIn(login{name: name}) }

func (s *stage) signIn(l login) *player {
	s.t.Helper()
	p := newPlayer(s.t, s.on)
	p.dial(s.url(), l)
	p.want("online")
	return p
}

// solo returns a player in a match of her own.
func (s *stage) solo(l login) *player {
	s.t.Helper()
	p := s.signIn(l)
	p.join(request{game: "solo"})
	p.enters()
	return p
}

// won is the report of a result, for the winner's id and the standings after hers.
func won(others string) string { return fmt.Sprintf("result 0 1 1:1:%d,%s 07", 1<<53+1, others) }
