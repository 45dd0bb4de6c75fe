// Wiregen writes the codecs of a package's types, in Go, JavaScript and C#. Run in
// a package's folder, it writes wire_gen.go for the types that have a line
// //minigame:wire above them:
//
//	//go:generate go tool wiregen -js web/game.js -cs unity/Game.cs
//
// docs/wiregen.md lists the types, tags and directives.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"

	// Generated code needs this module. Importing it here has "go mod tidy" fetch it for a
	// user before there is any such code.
	_ "golang.org/x/exp/constraints"

	"github.com/minigame/minigame/internal/terminal"
	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/csgen"
	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/gogen"
	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/jsgen"
	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/layout"
)

const usage = `Usage: wiregen [-js FILE] [-cs FILE [-namespace NAME] [-internal]] [-check]
       wiregen -check PACKAGES

Run in a package's folder, wiregen writes wire_gen.go: the codecs of the types that
have a line //minigame:wire above them, and of the types that they use.

`

type config struct {
	js, cs, namespace string
	internal, check   bool
	packages          []string // patterns, to check instead of the current folder
}

// onlyCheck reports whether -check is the only flag.
func (cfg config) onlyCheck() bool { return cfg.check && cfg.js == "" && cfg.cs == "" }

func main() {
	terminal.Main(func(ctx context.Context, args []string, _, stderr io.Writer) int { return run(ctx, ".", args, stderr) })
}

// run is the command, in the folder dir. It returns the exit status.
func run(ctx context.Context, dir string, args []string, stderr io.Writer) int {
	cfg, err := parseFlags(args, stderr)
	if err == nil {
		err = cfg.execute(ctx, dir)
	}
	problems, hasPositions := errors.AsType[layout.Problems](err)
	switch {
	case err == nil, errors.Is(err, flag.ErrHelp):
		return 0
	case hasPositions:
		fmt.Fprintln(stderr, terminal.Text(problems.Error()))
	default:
		fmt.Fprintln(stderr, "wiregen:", terminal.Text(err.Error()))
	}
	return 1
}

func parseFlags(args []string, stderr io.Writer) (config, error) {
	var cfg config
	flags := flag.NewFlagSet("wiregen", flag.ContinueOnError)
	flags.StringVar(&cfg.js, "js", "", "also write what crosses the wire to `FILE`, as a JavaScript module")
	flags.StringVar(&cfg.cs, "cs", "", "also write what crosses the wire to `FILE`, in C#")
	flags.StringVar(&cfg.namespace, "namespace", "", "the `NAME` of the C# namespace (default: PokerWire for package poker)")
	flags.BoolVar(&cfg.internal, "internal", false, "make the C# types internal instead of public")
	flags.BoolVar(&cfg.check, "check", false, "write nothing, and fail if a file is out of date; alone, it takes the other flags from the //go:generate lines")
	flags.SetOutput(io.Discard)
	err := flags.Parse(args)
	cfg.packages = flags.Args()
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(stderr, usage)
		flags.SetOutput(stderr)
		flags.PrintDefaults()
		return cfg, err
	case err != nil:
		return cfg, fmt.Errorf("%w; see wiregen -help", err)
	case flags.NArg() > 0 && !cfg.onlyCheck():
		return cfg, fmt.Errorf("%q is no flag: run wiregen in the package's folder, or run go generate", flags.Arg(0))
	case cfg.namespace != "" && cfg.cs == "":
		return cfg, errors.New("-namespace needs -cs")
	case cfg.internal && cfg.cs == "":
		return cfg, errors.New("-internal needs -cs")
	case cfg.namespace != "":
		return cfg, csgen.CheckNamespace(cfg.namespace)
	}
	return cfg, nil
}

func (cfg config) execute(ctx context.Context, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	if len(cfg.packages) == 0 {
		return cfg.executeIn(ctx, dir, dir)
	}
	folders, err := layout.Folders(ctx, dir, cfg.packages)
	for _, folder := range folders {
		if fault := cfg.executeIn(ctx, dir, folder); fault != nil {
			err = errors.Join(err, errors.New(fault.Error())) // as text, or run would print only one package's problems
		}
	}
	return err
}

// executeIn works on the package in dir. It names files relative to the folder base.
func (cfg config) executeIn(ctx context.Context, base, dir string) error {
	shown, err := filepath.Rel(base, dir)
	if err != nil {
		shown = dir
	}
	src, err := layout.Load(ctx, dir)
	if err != nil {
		return err
	}
	pkg, err := layout.Build(src)
	if _, statErr := os.Stat(filepath.Join(dir, layout.GoFile)); errors.Is(err, layout.ErrNoTypes) && statErr == nil {
		return fmt.Errorf("%w: if that is meant, delete %s", err, filepath.Join(shown, layout.GoFile))
	} else if err != nil {
		return err
	}
	configs := []config{cfg}
	if cfg.onlyCheck() {
		if configs, err = generateLines(src); err != nil {
			return err
		}
	}
	outputs, err := generate(pkg, dir, configs...)
	if err != nil {
		return err
	}
	if cfg.check {
		return check(shown, outputs)
	}
	return write(outputs)
}

// generate returns the Go file, and the others that the configs ask for.
func generate(pkg *layout.Package, dir string, configs ...config) ([]output, error) {
	text, err := gogen.Generate(pkg)
	if err != nil {
		return nil, err
	}
	outputs := []output{newOutput(dir, layout.GoFile, text)}
	for _, cfg := range configs {
		if cfg.js == "" && cfg.cs == "" {
			continue
		}
		clients, err := pkg.Clients()
		if err != nil {
			return nil, err
		}
		if cfg.js != "" {
			outputs = append(outputs, newOutput(dir, cfg.js, jsgen.Generate(clients)))
		}
		if cfg.cs != "" {
			namespace := cmp.Or(cfg.namespace, csgen.Namespace(pkg.Go.Name()))
			outputs = append(outputs, newOutput(dir, cfg.cs, csgen.Generate(clients, namespace, cfg.internal)))
		}
	}
	return outputs, nil
}
