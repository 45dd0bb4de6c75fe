// Package postgres lets several hosts share one PostgreSQL database. A player may then
// connect to any of them, and a match goes on when its host dies. It is a package of its
// own, so that a server which does not use it does not link a driver. docs/cluster.md is
// the guide.
package postgres

import (
	"context"
	"time"

	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/host/internal/cluster"
	"github.com/minigame/minigame/framework/host/internal/pgstore"
	"github.com/minigame/minigame/framework/host/internal/registry"
)

// Options says where a cluster's database is, and how a host takes part. Only URL is needed.
type Options struct {
	_ [0]func() // not comparable, so that it can gain any field

	// URL is one that pgx reads, such as postgres://user:password@db/games. What it leaves out comes
	// from PGPASSWORD and the other usual variables. No error or log line has its password.
	URL string
	// Schema holds the cluster's tables, and is made if need be. Empty means "minigame".
	Schema string

	// PeerAddr is the HOST:PORT at which this host listens for the others. Empty means a free
	// port on loopback, which serves only while all hosts are on one machine.
	PeerAddr string
	// Advertise is the HOST:PORT that the others dial, if that is not PeerAddr.
	Advertise string
	// Lease is how long a host may be silent before the others take its rooms. 0 means 3 s,
	// and the least is 500 ms. Give all hosts the same.
	Lease time.Duration
	// Gateway has the host only forward its connections. It runs no room and holds no queue.
	Gateway bool
}

// Cluster returns the value for host.Options.Cluster. The options are checked, and the database
// is dialed, only by host.New.
func Cluster(opts Options) *host.Cluster {
	return cluster.NewSetup(cluster.Options{
		PeerAddr: opts.PeerAddr, Advertise: opts.Advertise, Lease: opts.Lease, Gateway: opts.Gateway,
		Open: func(ctx context.Context) (registry.Database, error) {
			return pgstore.Open(ctx, opts.URL, opts.Schema, true)
		},
	})
}

// Export writes each finished recording to dir as ID.mgr, or as ID.mgr.failed if it could not
// be restored or completed. It skips those that are there, and returns how many it has
// written. Hosts may be running. It uses only the URL and the Schema, as does [Import].
func Export(ctx context.Context, opts Options, dir string) (int, error) {
	db, err := pgstore.Open(ctx, opts.URL, opts.Schema, false)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	return db.Export(ctx, dir)
}

// Imported counts what [Import] has copied.
type Imported struct {
	_          struct{}
	Running    int // rooms, which the cluster carries on
	Recordings int // finished ones
	Values     int // that games have saved
	Skipped    int // rooms and values that the database had already
}

// Import copies a data folder into the database, and leaves the folder as it is. No host may be
// using the folder, or use it afterwards. Nothing in the database is overwritten, so an import
// that has failed can be repeated.
func Import(ctx context.Context, opts Options, dir string) (Imported, error) {
	db, err := pgstore.Open(ctx, opts.URL, opts.Schema, true)
	if err != nil {
		return Imported{}, err
	}
	defer db.Close()
	n, err := db.Import(ctx, dir)
	return Imported{Running: n.Running, Recordings: n.Recordings, Values: n.Values, Skipped: n.Skipped}, err
}
