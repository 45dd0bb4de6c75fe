//go:build !linux

package main

import "errors"

func hostSuite(*bench) error {
	return errors.New("it pins and measures processes, which needs Linux")
}

func pondSuite(b *bench) error { return hostSuite(b) }
