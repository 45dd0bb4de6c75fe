//go:build !linux

package pgtest

import (
	"os/exec"
	"syscall"
)

const (
	supported = false
	quit      = syscall.SIGKILL
)

func unprivileged() *syscall.SysProcAttr { return nil }

func giveAway(string) error { return errMissing }

func startTied(*exec.Cmd) (chan struct{}, error) { return nil, errMissing }
