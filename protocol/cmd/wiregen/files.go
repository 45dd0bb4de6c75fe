package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/code"
)

// output is a file to write.
type output struct {
	name string // as the user gave it
	path string
	text []byte
}

func newOutput(dir, name string, text []byte) output {
	if filepath.IsAbs(name) {
		return output{name, filepath.Clean(name), text}
	}
	return output{name, filepath.Join(dir, name), text}
}

// readExisting returns what the file holds now, or nothing if it is missing. It undoes what
// Git or an editor may have added on Windows: a byte order mark, and CRLF.
func (o output) readExisting() ([]byte, error) {
	text, err := os.ReadFile(o.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\uFEFF")), []byte("\r\n"), []byte("\n")), err
}

// ourHeader matches a file that wiregen wrote, also in a merge conflict. It does not match
// one that merely includes such a file, as a bundle does.
var ourHeader = regexp.MustCompile(`^(<{7}.*\n)?` + regexp.QuoteMeta(code.Header))

// changedOutputs returns the outputs whose files differ. It fails if one would replace a file
// that wiregen did not write, or another output.
func changedOutputs(outputs []output) ([]output, error) {
	var changed []output
	texts := map[string][]byte{}
	for _, o := range outputs {
		old, err := o.readExisting()
		switch {
		case err != nil:
			return nil, err
		case texts[o.path] != nil && !bytes.Equal(texts[o.path], o.text):
			return nil, fmt.Errorf("%s is named for two different outputs", o.name)
		case len(bytes.TrimSpace(old)) > 0 && !ourHeader.Match(old):
			return nil, fmt.Errorf("%s exists and is not wiregen's: nothing was written", o.name)
		case !bytes.Equal(old, o.text):
			changed = append(changed, o)
		}
		texts[o.path] = o.text
	}
	return changed, nil
}

// write replaces no file until all are written out, so that a failure, such as a full
// disk, leaves the old ones whole and in step with each other.
func write(outputs []output) error {
	changed, err := changedOutputs(outputs)
	if err != nil {
		return err
	}
	temps := make([]string, len(changed))
	for i := range changed {
		o := &changed[i]
		if target, err := filepath.EvalSymlinks(o.path); err == nil {
			o.path = target
		}
		if err := os.MkdirAll(filepath.Dir(o.path), 0o777); err != nil {
			return err
		}
		temps[i] = fmt.Sprintf("%s.%d.tmp", o.path, os.Getpid())
		defer func() { _ = os.Remove(temps[i]) }() // it is gone already, unless something failed
		if err := os.WriteFile(temps[i], o.text, 0o666); err != nil {
			return fmt.Errorf("cannot write %s: %w", o.name, err)
		}
	}
	for i, o := range changed {
		if err := os.Rename(temps[i], o.path); err != nil {
			return err
		}
	}
	return nil
}

// check returns an error for each output that is out of date, with its path under folder.
func check(folder string, outputs []output) error {
	changed, err := changedOutputs(outputs)
	for _, o := range changed {
		err = errors.Join(err, fmt.Errorf("%s is out of date: run go generate", newOutput(folder, o.name, nil).path))
	}
	return err
}
