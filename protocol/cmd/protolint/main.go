// Protolint checks .proto files against the conventions of the request,
// response and push protocol, and writes the Go table of their calls and
// pushes. It needs no protoc.
//
// Usage:
//
//	protolint [-I DIR] [--allow-oneof-map] [--go-out FILE [--go-messages] [--go-package NAME]] FILE|DIR...
//
// It prints each finding as "file:line:col: message (rule)", and exits with
// status 1 if any is not a warning. The rules are listed in docs/protolint.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/minigame/minigame/internal/terminal"
)

type config struct {
	importDirs    []string
	allowOneofMap bool
	goOut         string
	goMessages    bool
	goPackage     string
}

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

func run(args []string, stdout, stderr io.Writer) int {
	return terminal.Execute(context.Background(), newCommand(), args, stdout, stderr)
}

func newCommand() *cobra.Command {
	var cfg config
	cmd := &cobra.Command{
		Use:   "protolint [flags] FILE|DIR...",
		Short: "Check .proto files against the rpc conventions, and generate their table of ids",
		Long: `Protolint checks .proto files against the conventions of the request, response
and push protocol. Give it all files of a service at once, so that it can find
ids that clash. A DIR stands for every .proto file in it and below it.

Each finding is one line: file:line:col: message (rule). The exit status is 1
if any finding is not a warning, and then nothing is generated.`,
		Example: `  protolint proto
  protolint -I proto --go-out lobbypb/table.go --go-messages proto/lobby.proto`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			return cfg.execute(paths, cmd.OutOrStdout())
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&cfg.importDirs, "import-dir", "I", nil, "look for imports in `DIR`; may be repeated (default: each file's own directory)")
	flags.BoolVar(&cfg.allowOneofMap, "allow-oneof-map", false, "accept oneof and map fields")
	flags.StringVar(&cfg.goOut, "go-out", "", "write the typed table of calls and pushes to the Go `FILE`")
	flags.BoolVar(&cfg.goMessages, "go-messages", false, "also write the message types beside the table, as protoc-gen-go does")
	flags.StringVar(&cfg.goPackage, "go-package", "", "`NAME` of the generated package (default: from option go_package, or else the directory)")
	return cmd
}

func (cfg config) execute(paths []string, out io.Writer) error {
	if len(paths) == 0 {
		return errors.New("name at least one .proto file or folder; see protolint --help")
	}
	if cfg.goOut == "" && (cfg.goMessages || cfg.goPackage != "") {
		return errors.New("--go-messages and --go-package need --go-out")
	}
	var r report
	files, err := load(paths, cfg.importDirs, &r)
	if err != nil {
		return err
	}
	endpoints := check(files, cfg.allowOneofMap, &r)
	findings := r.sorted()
	for _, f := range findings {
		fmt.Fprintln(out, f)
	}
	if slices.ContainsFunc(findings, finding.isError) {
		return terminal.ErrReported
	}
	if cfg.goOut == "" {
		return nil
	}
	outputs, err := cfg.generate(files, endpoints)
	if err != nil {
		return err
	}
	return write(outputs)
}
