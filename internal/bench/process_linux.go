package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// process is a server.
type process struct {
	cmd   *exec.Cmd
	stdin io.Closer
	addr  string
}

// allowedCPUs returns the CPUs that this process had before it moved itself.
var allowedCPUs = sync.OnceValues(func() (cpus []string, err error) {
	var allowed unix.CPUSet
	err = unix.SchedGetaffinity(0, &allowed)
	for cpu := 0; len(cpus) < allowed.Count(); cpu++ {
		if allowed.IsSet(cpu) {
			cpus = append(cpus, strconv.Itoa(cpu))
		}
	}
	return cpus, err
})

// placeProcesses returns the CPUs for a server, and moves this process, which plays the
// clients. A pinned server gets one CPU to itself. Otherwise both get all.
func placeProcesses(pinned bool) (serverCPUs string, err error) {
	all, err := allowedCPUs()
	if err != nil {
		return "", err
	}
	if len(all) < 2 {
		return "", errors.New("the servers need a CPU to themselves, and there is only one")
	}
	server, clients := all, all
	if pinned {
		server, clients = all[:1], all[1:]
	}
	cmd := exec.Command("taskset", "--all-tasks", "--cpu-list", "--pid", strings.Join(clients, ","), strconv.Itoa(os.Getpid()))
	cmd.Stderr = os.Stderr
	return strings.Join(server, ","), cmd.Run()
}

// buildServer compiles package server into dir, and returns the program.
func buildServer(dir string) (string, error) {
	program := filepath.Join(dir, "server")
	cmd := exec.Command("go", "build", "-o", program, "github.com/minigame/minigame/internal/bench/server")
	cmd.Stderr = os.Stderr
	return program, cmd.Run()
}

func startServer(ctx context.Context, cpus string, command []string) (*process, error) {
	cmd := exec.CommandContext(ctx, "taskset", append([]string{"--cpu-list", cpus}, command...)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "NODE_ENV=production"), os.Stderr
	stdin, errIn := cmd.StdinPipe()
	stdout, errOut := cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut, cmd.Start()); err != nil {
		return nil, err
	}
	p := &process{cmd: cmd, stdin: stdin}
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if p.addr = strings.TrimSpace(line); err != nil || !strings.HasPrefix(p.addr, "127.0.0.1:") {
		return nil, errors.Join(fmt.Errorf("it printed %q, not an address on loopback", line), p.stop())
	}
	return p, nil
}

func (p *process) stop() error { return errors.Join(p.stdin.Close(), p.cmd.Wait()) }

// cpu returns the time that all its threads have run, in the kernel too.
func (p *process) cpu() (time.Duration, error) {
	var t unix.Timespec
	clock := int32(^p.cmd.Process.Pid<<3 | 2) // as clock_getcpuclockid makes it
	err := unix.ClockGettime(clock, &t)
	return time.Duration(t.Nano()), err
}

// resident returns its resident memory in bytes.
func (p *process) resident() (float64, error) {
	statm, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", p.cmd.Process.Pid))
	if err != nil {
		return 0, err
	}
	var size, pages int
	_, err = fmt.Sscan(string(statm), &size, &pages)
	return float64(pages * os.Getpagesize()), err
}
