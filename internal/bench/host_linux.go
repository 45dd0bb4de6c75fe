package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/minigame/minigame/internal/bench/board"
)

type server struct {
	name    string
	command []string
	dial    func(ctx context.Context, addr string) (link, error)
}

// load is the size of one run against one server.
type load struct {
	clients, tickRate int
	boards            bool // the game is that of package board, in which inputs can be followed
	pinned            bool // the server has one CPU to itself; else it shares all with the clients
	warm, window      time.Duration
}

// figures are what one run measured.
type figures struct {
	cpu          float64 // ns for each message, in or out
	cpuPerClient float64 // ns in a second
	bytes        float64 // of a message to a client, without its header
	resident     float64 // bytes, at the end
	delivered    float64 // percent of the boards that the window had time for
	p99          float64 // ns from sending an input to seeing it on a board
}

// hostSuite runs the host pinned and not, and with and without a data folder. Colyseus
// records nothing in either case.
func hostSuite(b *bench) error {
	rounds, size := 5, load{clients: 200 * board.Seats, tickRate: board.TickRate, boards: true, warm: 8 * time.Second, window: 12 * time.Second}
	if b.quick {
		rounds, size.clients, size.warm, size.window = 1, 2*board.Seats, inputEvery, 2*time.Second
	}
	return withColyseus(func(dir string) error {
		ours, err := buildServer(dir)
		if err != nil {
			return err
		}
		servers := []server{
			{"not recorded", []string{ours, "minigame"}, dialHost},
			{"Colyseus", []string{"node", filepath.Join(dir, "server.mjs")}, dialColyseus},
			{"recorded", []string{ours, "recorded"}, dialHost},
			{"plain TCP", []string{ours, "tcp"}, dialTCP},
		}
		for _, size.pinned = range []bool{true, false} {
			fmt.Fprintf(b.out, "pinned: %v\n", size.pinned)
			report := func(name string, f figures) {
				fmt.Fprintf(b.out, "%-12s %v of CPU for each message, %.1f MiB, %.2f%% delivered, p99 %v\n",
					name, cost{ns: f.cpu}, f.resident/(1<<20), f.delivered, cost{ns: f.p99})
			}
			runs, err := size.compare(rounds, servers, report)
			if err != nil {
				return err
			}
			fmt.Fprintln(b.out, "medians:")
			for i, s := range servers {
				report(s.name, runs[i])
			}
			colyseus := runs[1]
			for _, i := range []int{0, 2} {
				name, f := servers[i].name, runs[i]
				b.atMost(name+": CPU for each message / Colyseus's", f.cpu/colyseus.cpu, 0.85)
				b.atMost(name+": resident memory / Colyseus's", f.resident/colyseus.resident, 0.25)
				b.atLeast(name+": percent delivered", f.delivered, 99.9)
				b.atMost(name+": p99 from an input to its board, in ms", f.p99/1e6, float64(board.Tick.Milliseconds()+5))
			}
		}
		return nil
	})
}

// compare runs the servers in turn, and returns the medians of each.
func (l load) compare(rounds int, servers []server, report func(name string, f figures)) ([]figures, error) {
	cpus, err := placeProcesses(l.pinned)
	if err != nil {
		return nil, err
	}
	runs := make([][]figures, len(servers))
	for range rounds {
		for i, s := range servers {
			f, err := l.run(s, cpus)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", s.name, err)
			}
			report(s.name, f)
			runs[i] = append(runs[i], f)
		}
	}
	var all []figures
	for _, of := range runs {
		all = append(all, medians(of))
	}
	return all, nil
}

func (l load) run(s server, cpus string) (_ figures, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), l.warm+l.window+time.Minute)
	defer cancel()
	p, err := startServer(ctx, cpus, s.command)
	if err != nil {
		return figures{}, err
	}
	c, playing := gather(ctx, l.clients, l.boards, func(ctx context.Context) (link, error) { return s.dial(ctx, p.addr) })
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
	if l.boards && (len(c.latencies) == 0 || len(c.latencies) < c.inputs-l.clients) {
		return figures{}, fmt.Errorf("only %d of %d inputs reached a board", len(c.latencies), c.inputs)
	}
	f := figures{
		cpuPerClient: float64(cpuAfter-cpuBefore) / float64(l.clients) / window.Seconds(),
		bytes:        float64(c.bytes) / float64(c.boards),
		cpu:          float64(cpuAfter-cpuBefore) / float64(c.inputs+c.boards),
		resident:     resident,
		delivered:    100 * float64(c.boards) / (float64(l.clients*l.tickRate) * window.Seconds()),
	}
	if l.boards {
		f.p99 = quantile(c.latencies, 0.99)
	}
	return f, nil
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
		cpu:          of(func(f figures) float64 { return f.cpu }),
		cpuPerClient: of(func(f figures) float64 { return f.cpuPerClient }),
		resident:     of(func(f figures) float64 { return f.resident }),
		delivered:    of(func(f figures) float64 { return f.delivered }),
		p99:          of(func(f figures) float64 { return f.p99 }),
	}
}
