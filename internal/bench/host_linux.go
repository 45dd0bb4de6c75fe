package main

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

//go:embed colyseus/package.json colyseus/server.mjs
var colyseusFiles embed.FS

type server struct {
	name    string
	command []string
	dial    func(ctx context.Context, addr string) (link, error)
}

// load is the size of one run against one server.
type load struct {
	rooms        int
	warm, window time.Duration
}

// figures are what one run measured.
type figures struct {
	cpu       float64 // ns for each message, in or out
	resident  float64 // bytes, at the end
	delivered float64 // percent of the boards that the window had time for
	p99       float64 // ns from sending an input to seeing it on a board
}

func hostSuite(b *bench) (err error) {
	rounds, size := 3, load{rooms: 200, warm: 10 * time.Second, window: 20 * time.Second}
	if b.quick {
		rounds, size = 1, load{rooms: 2, warm: inputEvery, window: 2 * time.Second}
	}
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	script, err := installColyseus(dir)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	cpu, err := splitCPUs()
	if err != nil {
		return err
	}

	servers := []server{
		{"minigame", []string{self, "-serve", "minigame"}, dialHost},
		{"Colyseus", []string{"node", script}, dialColyseus},
		{"plain TCP", []string{self, "-serve", "tcp"}, dialTCP},
	}
	runs := make([][]figures, len(servers))
	for range rounds {
		for i, s := range servers {
			f, err := size.run(s, cpu)
			if err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
			fmt.Fprintf(b.out, "%-10s %v of CPU for each message, %.0f MiB, %.2f%% delivered, p99 %v\n",
				s.name, cost{ns: f.cpu}, f.resident/(1<<20), f.delivered, cost{ns: f.p99})
			runs[i] = append(runs[i], f)
		}
	}
	ours, colyseus, floor := medians(runs[0]), medians(runs[1]), medians(runs[2])
	fmt.Fprintf(b.out, "of the medians, plain TCP takes %.2f of Colyseus's CPU\n", floor.cpu/colyseus.cpu)
	b.atMost("CPU for each message / Colyseus's", ours.cpu/colyseus.cpu, 0.9)
	b.atMost("resident memory / Colyseus's", ours.resident/colyseus.resident, 1.0/3)
	b.atLeast("percent delivered", ours.delivered, 99.9)
	b.atMost("p99 from an input to its board, in ms", ours.p99/1e6, float64(tick.Milliseconds()+5))
	return nil
}

func installColyseus(dir string) (script string, err error) {
	if err := os.CopyFS(dir, colyseusFiles); err != nil {
		return "", err
	}
	cmd := exec.Command("npm", "install", "--ignore-scripts", "--legacy-peer-deps", "--no-audit", "--no-fund")
	cmd.Dir = filepath.Join(dir, "colyseus")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("installing Colyseus: %w\n%s", err, out)
	}
	return filepath.Join(cmd.Dir, "server.mjs"), nil
}

func (l load) run(s server, cpu string) (_ figures, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), l.warm+l.window+time.Minute)
	defer cancel()
	p, err := startServer(ctx, cpu, s.command)
	if err != nil {
		return figures{}, err
	}
	clients := l.rooms * seats
	c, playing := gather(ctx, clients, func(ctx context.Context) (link, error) { return s.dial(ctx, p.addr) })
	defer c.disperse()
	defer func() { err = errors.Join(err, p.stop()) }()
	wait := func(d time.Duration) {
		select {
		case <-time.After(d):
		case <-playing.Done():
		}
	}

	wait(l.warm)
	cpuBefore, errBefore := p.cpu()
	began := c.setCounting(true)
	wait(l.window)
	window := c.setCounting(false).Sub(began)
	cpuAfter, errAfter := p.cpu()
	resident, errResident := p.resident()
	if err := errors.Join(context.Cause(playing), errBefore, errAfter, errResident); err != nil {
		return figures{}, err
	}
	// Each client may have one input on its way as the window ends.
	if len(c.latencies) == 0 || len(c.latencies) < c.inputs-clients {
		return figures{}, fmt.Errorf("only %d of %d inputs reached a board", len(c.latencies), c.inputs)
	}
	return figures{
		cpu:       float64(cpuAfter-cpuBefore) / float64(c.inputs+c.boards),
		resident:  resident,
		delivered: 100 * float64(c.boards) / (float64(clients) * window.Seconds() * tickRate),
		p99:       quantile(c.latencies, 0.99),
	}, nil
}

func medians(runs []figures) figures {
	of := func(field func(figures) float64) float64 {
		var values []float64
		for _, f := range runs {
			values = append(values, field(f))
		}
		return quantile(values, 0.5)
	}
	return figures{
		cpu:       of(func(f figures) float64 { return f.cpu }),
		resident:  of(func(f figures) float64 { return f.resident }),
		delivered: of(func(f figures) float64 { return f.delivered }),
		p99:       of(func(f figures) float64 { return f.p99 }),
	}
}
