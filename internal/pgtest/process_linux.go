package pgtest

import (
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

const (
	supported = true
	quit      = syscall.SIGQUIT
	nobody    = 65534
)

// unprivileged has PostgreSQL run as nobody in place of root, which it refuses.
func unprivileged() *syscall.SysProcAttr {
	if os.Geteuid() != 0 {
		return new(syscall.SysProcAttr)
	}
	return &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
}

func giveAway(path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(path, nobody, nobody)
}

// startTied starts a server that ends with this process, even if a test panics. The signal
// comes when the thread that started it ends, so that thread is kept.
func startTied(cmd *exec.Cmd) (exited chan struct{}, _ error) {
	cmd.SysProcAttr.Pdeathsig = quit
	started := make(chan error)
	exited = make(chan struct{})
	go func() {
		defer close(exited)
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		if started <- err; err == nil {
			_ = cmd.Wait() // it is stopped by a signal
		}
	}()
	return exited, <-started
}
