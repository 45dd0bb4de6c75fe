package main

import (
	"errors"
	"io/fs"
	"os"
	"testing"
)

func TestAFolderThatExistsIsLeftAlone(t *testing.T) {
	dir := folder(t.TempDir())
	dir.write("stream", []byte("released"))
	err := freeze(string(dir), []string{"stream"})
	if got := must(os.ReadFile(dir.path("stream"))); !errors.Is(err, fs.ErrExist) || string(got) != "released" {
		t.Errorf("got %v, and the file holds %q", err, got)
	}
}
