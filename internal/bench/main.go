// Bench measures the library beside its peers, and prints each ratio with its
// target. It is a module of its own, so that the peers stay out of the library's
// requirements.
//
//	go run . [-quick] [-cpuprofile FILE] [codec] [wiregen] [rng] [world] [recording] [sandbox] [deltas] [host] [pellets]
//
// Without names it runs every suite. A missed target is reported, and is no
// failure; sides that do not do the same work are one.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
)

type suite struct {
	name string
	run  func(*bench) error
}

var suites = []suite{
	{"codec", codecSuite}, {"wiregen", wiregenSuite}, {"rng", randomSuite}, {"world", worldSuite},
	{"recording", recordingSuite}, {"sandbox", sandboxSuite}, {"deltas", deltaSuite}, {"host", hostSuite}, {"pellets", pondSuite},
}

func main() {
	quick := flag.Bool("quick", false, "only show that everything runs; the figures mean nothing")
	profile := flag.String("cpuprofile", "", "write a CPU profile of this process to `file`")
	flag.Parse()
	err := profiled(*profile, func() error { return run(os.Stdout, *quick, flag.Args()) })
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func profiled(path string, work func() error) error {
	if path == "" {
		return work()
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	if err = pprof.StartCPUProfile(file); err == nil {
		err = work()
		pprof.StopCPUProfile()
	}
	return errors.Join(err, file.Close())
}

func run(out io.Writer, quick bool, names []string) error {
	for _, name := range names {
		if !slices.ContainsFunc(suites, func(s suite) bool { return s.name == name }) {
			return fmt.Errorf("there is no suite %q", name)
		}
	}
	fmt.Fprintf(out, "%s %s/%s, %d CPUs\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	b := &bench{out: out, quick: quick}
	for _, s := range suites {
		if len(names) > 0 && !slices.Contains(names, s.name) {
			continue
		}
		fmt.Fprintf(out, "\n== %s\n", s.name)
		if err := s.run(b); err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	fmt.Fprintf(out, "\n%d targets met, %d missed\n", b.met, b.missed)
	return nil
}
