package main

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/big"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/minigame/minigame/internal/terminal"
)

const keyBits = 3072

func keygenCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "keygen --out DIR",
		Short: "Make a signing key",
		Long: `Write a new RSA key to DIR/private.pem and DIR/public.pem, and print the public
key's modulus and exponent in base64, for Unity clients. Neither file may exist.`,
		Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error { return keygen(cmd.OutOrStdout(), out) },
	}
	cmd.Flags().StringVar(&out, "out", "", "write the two key files to `DIR`")
	return cmd
}

func keygen(stdout io.Writer, dir string) error {
	key, err := rsa.GenerateKey(rand.Reader, keyBits)
	if err != nil {
		return err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	public, err := x509.MarshalPKIXPublicKey(&key.PublicKey)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	privatePath, publicPath := filepath.Join(dir, "private.pem"), filepath.Join(dir, "public.pem")
	if err := createPEM(privatePath, "PRIVATE KEY", private, 0o600); err != nil {
		return err
	}
	if err := createPEM(publicPath, "PUBLIC KEY", public, 0o644); err != nil {
		return errors.Join(err, os.Remove(privatePath))
	}
	encode := base64.StdEncoding.EncodeToString
	_, err = fmt.Fprintf(stdout, "private key: %s (keep it secret)\npublic key:  %s\nmodulus:     %s\nexponent:    %s\n",
		terminal.Line(privatePath), terminal.Line(publicPath), encode(key.N.Bytes()), encode(big.NewInt(int64(key.E)).Bytes()))
	return err
}

func createPEM(path, kind string, der []byte, perm fs.FileMode) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists, and a key is never overwritten", path)
	} else if err != nil {
		return err
	}
	if err := errors.Join(pem.Encode(f, &pem.Block{Type: kind, Bytes: der}), f.Sync(), f.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
