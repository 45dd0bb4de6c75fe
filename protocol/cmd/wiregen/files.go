package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/code"
	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/layout"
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

// old returns what the file holds now, or nothing if it is missing. It undoes what
// Git or an editor may have done on Windows.
func (o output) old() ([]byte, error) {
	text, err := os.ReadFile(o.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\uFEFF")), []byte("\r\n"), []byte("\n")), err
}

// stale returns the outputs whose files differ. It fails if one would replace a file
// that someone wrote, or another output.
func stale(outputs []output) ([]output, error) {
	var changed []output
	texts := map[string][]byte{}
	for _, o := range outputs {
		old, err := o.old()
		switch {
		case err != nil:
			return nil, err
		case texts[o.path] != nil && !bytes.Equal(texts[o.path], o.text):
			return nil, fmt.Errorf("%s is named for two different outputs", o.name)
		case len(bytes.TrimSpace(old)) > 0 && !bytes.Contains(old, []byte(code.Header)):
			return nil, fmt.Errorf("%s exists and is not wiregen's: nothing was written", o.name)
		case !bytes.Equal(old, o.text):
			changed = append(changed, o)
		}
		texts[o.path] = o.text
	}
	return changed, nil
}

func write(outputs []output) error {
	changed, err := stale(outputs)
	if err != nil {
		return err
	}
	for _, o := range changed {
		if err := os.MkdirAll(filepath.Dir(o.path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(o.path, o.text, 0o666); err != nil {
			return err
		}
	}
	return nil
}

func check(outputs []output) error {
	changed, err := stale(outputs)
	for _, o := range changed {
		err = errors.Join(err, fmt.Errorf("%s is out of date: run go generate", o.name))
	}
	return err
}

var (
	generateLine = regexp.MustCompile(`^//go:generate\s+(?:\S+\s+)*?(?:\S*/)?wiregen(?:@\S+)?(\s.*)?$`)
	generateWord = regexp.MustCompile(`"(?:\\.|[^"\\])*"|\S+`)
)

// generateLines returns the flags of each //go:generate line that runs wiregen.
func generateLines(src layout.Source) ([]config, error) {
	var configs []config
	for _, file := range src.Files {
		for _, group := range file.Comments {
			for _, comment := range group.List {
				m := generateLine.FindStringSubmatch(comment.Text)
				if m == nil {
					continue
				}
				cfg, err := parseFlags(generateArguments(m[1], file.Name.Name), io.Discard)
				if err != nil {
					return nil, fmt.Errorf("%v: %s", src.Fset.Position(comment.Pos()), err.Error())
				}
				configs = append(configs, cfg)
			}
		}
	}
	return configs, nil
}

// generateArguments splits and expands a line as go generate does.
func generateArguments(line, pkg string) []string {
	args := generateWord.FindAllString(line, -1)
	for i, arg := range args {
		if text, err := strconv.Unquote(arg); err == nil && arg[0] == '"' {
			arg = text
		}
		args[i] = os.Expand(arg, func(name string) string {
			if name == "GOPACKAGE" {
				return pkg
			}
			return os.Getenv(name)
		})
	}
	return args
}
