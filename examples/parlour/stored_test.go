package main

import (
	"fmt"
	"os"
	"testing"

	"github.com/minigame/minigame/framework/host/postgres"
	"github.com/minigame/minigame/internal/pgtest"
)

// frozen has ledgers as a release wrote them, which must always open.
const frozen = "../../internal/testfixtures/v2/parlour"

func TestAFrozenLedgerFileOpens(t *testing.T) {
	dir := t.TempDir()
	must(0, os.CopyFS(dir, os.DirFS(frozen)))
	checkFrozenLedger(t, must(open(t.Context(), dir, quiet)))
}

func TestAFrozenLedgerDatabaseOpens(t *testing.T) {
	server := pgtest.Start(t, "fsync=off")
	must(server.Connect(t).Exec(t.Context(), string(must(os.ReadFile(frozen+"/ledger.sql")))))
	checkFrozenLedger(t, must(openShared(t.Context(), postgres.Options{URL: server.URL()}, quiet)))
}

func checkFrozenLedger(t *testing.T, p *parlour) {
	defer func() { must(0, p.close()) }()
	must(0, p.ledger.settle(t.Context(), "old", map[string]int64{"v": 1, "w": -1})) // it is settled already
	won, settled, err := p.ledger.wonIn(t.Context(), "old", "w")
	if got := fmt.Sprint(p.won("v"), p.won("w"), p.won(house), won, settled, err); got != "60 -40 -20 -40 true <nil>" {
		t.Errorf("got %s", got)
	}
	checkUnsettledTables(t, p)
}
