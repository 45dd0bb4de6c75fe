package postgres_test

import (
	"context"
	"log"
	"os"

	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/host/postgres"
)

func ExampleCluster() {
	ctx := context.Background()
	rooms, err := host.New(ctx, host.Options{
		Games:   []framework.Game{rps.Game()},
		Cluster: postgres.Cluster(postgres.Options{URL: os.Getenv("DATABASE_URL"), PeerAddr: os.Getenv("PEER_ADDR")}),
	})
	if err != nil {
		log.Fatal(err)
	}
	defer rooms.Close()
}
