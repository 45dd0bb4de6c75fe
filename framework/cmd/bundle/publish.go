package main

import (
	"crypto/rsa"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/minigame/minigame/framework/bundle"
	"github.com/minigame/minigame/framework/internal/keyfile"
	"github.com/minigame/minigame/internal/terminal"
)

func publishCommand() *cobra.Command {
	var keyPath, out string
	cmd := &cobra.Command{
		Use:   "publish --key PRIVATE.pem --out BASE_DIR SOURCE_DIR",
		Short: "Sign a folder and write it as a version",
		Long: `Sign the files of SOURCE_DIR and write them to BASE_DIR/GAME/VERSION, as its
game.json names them. Names that start with a dot are left out. A version that
exists is never changed.`,
		Args: arguments("SOURCE_DIR"),
		RunE: func(cmd *cobra.Command, args []string) error {
			key, err := privateKey(keyPath)
			if err != nil {
				return err
			}
			if err := checkFolders(args[0], out); err != nil {
				return err
			}
			m, err := bundle.Publish(cmd.Context(), out, os.DirFS(args[0]), key)
			if err != nil {
				return err
			}
			dir := filepath.Join(out, m.GameID, fmt.Sprint(m.Version))
			_, err = fmt.Fprintln(cmd.OutOrStdout(), terminal.Line(fmt.Sprintf("published %s version %d in %s", m.GameID, m.Version, dir)))
			return err
		},
	}
	addSigningFlags(cmd, &keyPath, &out)
	return cmd
}

func addSigningFlags(cmd *cobra.Command, keyPath, out *string) {
	cmd.Flags().StringVar(keyPath, "key", "", "sign with the private key in this PEM `FILE`")
	cmd.Flags().StringVar(out, "out", "", "the folder that is served, `BASE_DIR`")
}

func privateKey(path string) (*rsa.PrivateKey, error) {
	if path == "" {
		return nil, errors.New("missing --key: give the private key, as made by bundle keygen")
	}
	return keyfile.Private(path)
}

// checkFolders refuses an output inside the source, which would make each
// version a part of the next.
func checkFolders(source, out string) error {
	info, err := os.Stat(source)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return fmt.Errorf("%s is not a folder: give the folder that holds game.json", source)
	}
	dir, err := filepath.Abs(out)
	if err != nil {
		return err
	}
	for below := ""; dir != below; below, dir = dir, filepath.Dir(dir) {
		if above, err := os.Stat(dir); err == nil && os.SameFile(above, info) {
			return fmt.Errorf("--out %s is inside the source %s: choose a folder outside it", out, source)
		}
	}
	return nil
}
