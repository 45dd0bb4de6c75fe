// Package keyfile reads the files that commands are given with --key.
package keyfile

import (
	"crypto/rsa"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/minigame/minigame/framework/bundle"
)

const maxBytes = 1 << 20

// Private returns the private key in a PEM file.
func Private(path string) (*rsa.PrivateKey, error) { return read(path, bundle.ParsePrivateKey) }

// Public returns the public keys in all of the PEM files.
func Public(paths []string) (all []*rsa.PublicKey, err error) {
	for _, path := range paths {
		keys, err := read(path, bundle.ParsePublicKeys)
		if err != nil {
			return nil, err
		}
		all = append(all, keys...)
	}
	return all, nil
}

// read parses a key file, which may be a pipe from a secret store.
func read[K any](path string, parse func([]byte) (K, error)) (key K, err error) {
	f, err := os.Open(path)
	if err != nil {
		return key, fmt.Errorf("--key: %w", err)
	}
	data, err := io.ReadAll(io.LimitReader(f, maxBytes+1))
	if err = errors.Join(err, f.Close()); err == nil && len(data) > maxBytes {
		err = fmt.Errorf("larger than %d bytes, so not a key file", maxBytes)
	}
	if err == nil {
		key, err = parse(data)
	}
	if err != nil {
		return key, fmt.Errorf("--key %s: %w", path, err)
	}
	return key, nil
}
