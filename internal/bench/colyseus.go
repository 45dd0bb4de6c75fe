package main

import (
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

//go:embed colyseus/package.json colyseus/*.mjs
var colyseusFiles embed.FS

// withColyseus installs it beside its scripts in a temporary folder, for as long as use runs.
func withColyseus(use func(dir string) error) (err error) {
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := os.CopyFS(dir, colyseusFiles); err != nil {
		return err
	}
	cmd := exec.Command("npm", "install", "--ignore-scripts", "--legacy-peer-deps", "--no-audit", "--no-fund")
	cmd.Dir = filepath.Join(dir, "colyseus")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("installing Colyseus: %w\n%s", err, out)
	}
	return use(cmd.Dir)
}
