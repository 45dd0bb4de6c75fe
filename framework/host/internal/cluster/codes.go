package cluster

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host/internal/directory"
	"github.com/minigame/minigame/framework/host/internal/mesh"
	"github.com/minigame/minigame/framework/host/internal/message"
	"github.com/minigame/minigame/protocol"
)

const (
	// A private room's code expires in the database after codeTTL, unless keepCodes renews it.
	codeTTL = 2 * time.Minute
	// startTimeout is how long a room may take from its lobby into the database.
	startTimeout = 2 * time.Second
)

// codes is what a lobby's host knows of the room codes that have come to it.
type codes struct {
	mu    sync.Mutex
	known map[string]knownCode
}

type knownCode struct {
	round    int64 // the latest that the lobby has been told of
	touched  time.Time
	starting time.Time // when its match last left the lobby
}

func (c *codes) update(code string, apply func(*knownCode)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.known == nil {
		c.known = map[string]knownCode{}
	}
	k := c.known[code]
	k.touched = time.Now()
	apply(&k)
	c.known[code] = k
}

func (c *codes) markStarting(code string) {
	if code != "" {
		c.update(code, func(k *knownCode) { k.starting = time.Now() })
	}
}

func (c *codes) isStarting(code string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Since(c.known[code].starting) < startTimeout
}

// NewCode implements router.Cluster.
func (t *term) NewCode(ctx context.Context, game message.Game, params map[string]string) (string, *framework.Refusal) {
	code, round, err := t.reserveCode(ctx, message.Rematch{Game: game, Params: params}, true)
	if err != nil {
		return "", message.Moving // which has the gateway try again
	}
	t.codes.update(code, func(k *knownCode) { k.round = round })
	return code, nil
}

func (t *term) reserveCode(ctx context.Context, c message.Rematch, open bool) (code string, round int64, err error) {
	for ok := false; !ok && err == nil; {
		c.Code = directory.RandomCode()
		round, ok, err = t.mesh.ReserveCode(ctx, c, open, codeTTL)
	}
	return c.Code, round, err
}

// openCode tells the lobby of a code under which people may gather again, and returns the
// request to route. A private room whose host has gone is reopened like one whose match has
// ended.
func (t *term) openCode(p *mesh.Placement) protocol.Join {
	join, code := p.Join, p.Code
	if code.Round == 0 {
		return join
	}
	_, gathering := t.Lobby.Describe(code.Code)
	var newRound bool
	t.codes.update(code.Code, func(k *knownCode) {
		// If a player is recovering in a round that is known here, her room was sent to a host
		// that died.
		newRound = code.Round > k.round || p.Recovering && !gathering && time.Since(k.starting) >= startTimeout
		k.round = max(k.round, code.Round)
	})
	if newRound {
		t.Lobby.Rematch(code.Rematch)
	}
	if _, ended := t.Lobby.FindRematch(code.Code); ended && !code.Played && join.Mode == protocol.JoinCode {
		join.Mode = protocol.JoinAgain
	}
	return join
}

// keepIfReopened renews a code that was only to last until its players came back.
func (t *term) keepIfReopened(p *mesh.Placement) {
	if _, gathering := t.Lobby.Describe(p.Code.Code); gathering && p.Code.Played {
		_ = t.mesh.KeepCodes(t.mesh.Context(), []string{p.Code.Code}, codeTTL) // keepCodes does it too
	}
}

func (t *term) keepCodes() {
	for ctx := t.mesh.Context(); mesh.Sleep(ctx, codeTTL/8); {
		var gathering []string
		for _, info := range t.Lobby.DescribeAll() {
			gathering = append(gathering, info.Code)
			t.codes.update(info.Code, func(*knownCode) {})
		}
		_ = t.mesh.KeepCodes(ctx, gathering, codeTTL) // it is tried seven more times before a code expires
		// A round must be remembered for longer than the database can still offer it.
		remembered := 2 * max(codeTTL, t.node.cfg.Runner.Lobby.KeepCode)
		t.codes.mu.Lock()
		maps.DeleteFunc(t.codes.known, func(_ string, k knownCode) bool { return time.Since(k.touched) > remembered })
		t.codes.mu.Unlock()
	}
}
