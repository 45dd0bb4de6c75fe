package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// process is a server, pinned to one CPU.
type process struct {
	cmd   *exec.Cmd
	stdin io.Closer
	addr  string
}

// splitCPUs keeps one CPU for the servers, and moves this process to the others.
func splitCPUs() (serverCPU string, err error) {
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return "", err
	}
	var cpus []string
	for cpu := 0; len(cpus) < allowed.Count(); cpu++ {
		if allowed.IsSet(cpu) {
			cpus = append(cpus, strconv.Itoa(cpu))
		}
	}
	if len(cpus) < 2 {
		return "", errors.New("the servers need a CPU to themselves, and there is only one")
	}
	cmd := exec.Command("taskset", "--all-tasks", "--cpu-list", "--pid", strings.Join(cpus[1:], ","), strconv.Itoa(os.Getpid()))
	cmd.Stderr = os.Stderr
	return cpus[0], cmd.Run()
}

func startServer(ctx context.Context, cpu string, command []string) (*process, error) {
	cmd := exec.CommandContext(ctx, "taskset", append([]string{"--cpu-list", cpu}, command...)...)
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
