package main

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/minigame/minigame/framework/host/postgres"
	"github.com/minigame/minigame/internal/pgtest"
	"github.com/minigame/minigame/protocol"
)

func TestParloursShareADatabase(t *testing.T) {
	ctx, db := t.Context(), postgres.Options{URL: pgtest.Shared(t).URL()}
	dir := t.TempDir()
	alone := must(open(ctx, dir, quiet))
	must(0, beginUnsettledTables(alone.ledger))
	must(0, errors.Join(alone.ledger.settle(ctx, "old", map[string]int64{"v": 40, "w": -40}), alone.close(), importFolder(ctx, dir, db), importFolder(ctx, dir, db)))
	var parlours [2]*parlour
	var all sync.WaitGroup
	for i := range parlours {
		all.Go(func() { parlours[i] = must(openShared(ctx, db, quiet)) })
	}
	all.Wait()
	for _, p := range parlours {
		defer func() { must(0, p.close()) }()
	}

	t.Run("the chips of a folder have come along, once", func(t *testing.T) {
		must(0, parlours[0].ledger.settle(ctx, "old", map[string]int64{"v": 40, "w": -40}))
		if v, w := parlours[1].won("v"), parlours[1].won("w"); v != 40 || w != -40 {
			t.Error(v, w)
		}
	})

	t.Run("so have its unsettled tables", func(t *testing.T) { checkUnsettledTables(t, parlours[1]) })

	t.Run("a guest gets one table of many", func(t *testing.T) {
		for i := range 20 { // as the first rounds wait for connections, and do not race
			checkOneTableEach(t, fmt.Sprint("guest ", i), parlours[0].ledger, parlours[1].ledger)
		}
	})

	t.Run("each room is settled once, however often and wherever it is told", func(t *testing.T) {
		for i := range 40 {
			winner, loser := []string{"x", "y"}[i/4%2], []string{"y", "x"}[i/4%2]
			all.Go(func() {
				must(0, parlours[i%2].ledger.settle(ctx, fmt.Sprint("room ", i/4), map[string]int64{winner: int64(i / 4), loser: -int64(i / 4)}))
			})
		}
		all.Wait()
		must(0, parlours[0].ledger.settle(ctx, "ruin", map[string]int64{"x": -8000, "y": 4000, "z": 4000}))
		p := parlours[1]
		if got := fmt.Sprint(p.won("x"), p.won("y"), p.won("z"), p.won(house)); got != "-3000 1502 1497 1" {
			t.Error(got)
		}
	})

	t.Run("guests of both sit at one table, and get back to it through either", func(t *testing.T) {
		var rooms [3]string
		for i := range rooms {
			conn := must(parlours[i%2].dial(ctx, secret(fmt.Sprint(i))))
			defer conn.Close()
			all.Go(func() { rooms[i] = must(conn.Join(ctx, request(protocol.JoinQueue, "", "low"))).Info().RoomID })
		}
		all.Wait()
		laptop := must(parlours[1].dial(ctx, secret("0")))
		defer laptop.Close()
		again := must(laptop.Join(ctx, request(protocol.JoinQueue, "", "middle"))).Info().RoomID
		if rooms != [3]string{again, again, again} || parlours[0].me(secret("1")) != "{\"chips\":3000,\"seated\":true,\"queue\":\"low\"}\n" {
			t.Error(rooms, again, parlours[0].me(secret("1")))
		}
	})
}
