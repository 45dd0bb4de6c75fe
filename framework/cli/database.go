package cli

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/host/postgres"
)

// databaseFlags name a cluster's database and, for serve, the host's part in it.
type databaseFlags struct {
	flags *pflag.FlagSet
	opts  postgres.Options
}

func addDatabaseFlags(cmd *cobra.Command, usage string) *databaseFlags {
	d := &databaseFlags{flags: cmd.Flags()}
	d.flags.StringVar(&d.opts.URL, "postgres", "", usage)
	d.flags.StringVar(&d.opts.Schema, "schema", "", "the `name` of the cluster's schema in that database (default minigame)")
	return d
}

func addClusterFlags(cmd *cobra.Command) *databaseFlags {
	d := addDatabaseFlags(cmd, "share rooms, queues and storage with all hosts that use the database at this `URL`")
	d.flags.StringVar(&d.opts.PeerAddr, "peer-addr", "", "listen at this `HOST:PORT` for the other hosts (default a free port on loopback)")
	d.flags.StringVar(&d.opts.Advertise, "advertise", "", "the `HOST:PORT` that the other hosts dial, if not --peer-addr")
	d.flags.DurationVar(&d.opts.Lease, "lease", 0, "how long this host may be silent before the others take its rooms (default 3s)")
	d.flags.BoolVar(&d.opts.Gateway, "gateway", false, "only forward connections to the other hosts")
	return d
}

// cluster returns nil without --postgres. An empty URL, as from a variable that is not set,
// makes host.New fail, rather than starting a host outside the cluster.
func (d *databaseFlags) cluster() (*host.Cluster, error) {
	if d.flags.Changed("postgres") {
		return postgres.Cluster(d.opts), nil
	}
	for _, name := range []string{"schema", "peer-addr", "advertise", "lease", "gateway"} {
		if d.flags.Changed(name) {
			return nil, fmt.Errorf("--%s needs --postgres", name)
		}
	}
	return nil, nil
}

type exported struct {
	Folder  string `json:"folder"`
	Written int    `json:"written"`
}

func (e exported) writeText(w io.Writer) {
	fmt.Fprintf(w, "new recordings in %s: %d\n", e.Folder, e.Written)
}

func (a *app) exportCommand() *cobra.Command {
	var report exported
	cmd := &cobra.Command{Use: "export --postgres URL --out DIR", Short: "Write a cluster's finished recordings as .mgr files", Args: cobra.NoArgs}
	db := addDatabaseFlags(cmd, "the `URL` of the cluster's database")
	cmd.Flags().StringVar(&report.Folder, "out", "", "write to this `folder`, and skip what it has")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if db.opts.URL == "" || report.Folder == "" {
			return errors.New("export needs --postgres and --out")
		}
		if report.Written, err = postgres.Export(cmd.Context(), db.opts, report.Folder); err != nil {
			return err
		}
		return a.print(report)
	}
	return cmd
}

type imported struct {
	Running    int `json:"running"`
	Recordings int `json:"recordings"`
	Values     int `json:"values"`
	Skipped    int `json:"skipped"`
}

func (i imported) writeText(w io.Writer) {
	fmt.Fprintf(w, "running rooms  %d\nrecordings     %d\nsaved values   %d\nthere already  %d\n", i.Running, i.Recordings, i.Values, i.Skipped)
	fmt.Fprintln(w, "Start no host on that folder again: it would play the same matches.")
}

func (a *app) importCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "import --postgres URL --data DIR", Short: "Copy a host's data folder into a cluster's database", Args: cobra.NoArgs}
	db := addDatabaseFlags(cmd, "the `URL` of the cluster's database")
	dir := cmd.Flags().String("data", "", "the data `folder`, which no host may be using")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if db.opts.URL == "" || *dir == "" {
			return errors.New("import needs --postgres and --data")
		}
		n, err := postgres.Import(cmd.Context(), db.opts, *dir)
		if err != nil {
			return err
		}
		return a.print(imported{n.Running, n.Recordings, n.Values, n.Skipped})
	}
	return cmd
}
