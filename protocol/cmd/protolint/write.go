package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
)

const generatedPrefix = "// Code generated "

// generatedMark is Go's convention, which may follow a licence header.
var generatedMark = regexp.MustCompile(`(?m)^\x{FEFF}?` + generatedPrefix + `.* DO NOT EDIT\.\r?$`)

// write saves the outputs, unless one would replace a file that someone wrote.
func write(outputs []output) error {
	for _, o := range outputs {
		old, err := os.ReadFile(o.path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if len(bytes.TrimSpace(old)) > 0 && !generatedMark.Match(old) {
			return fmt.Errorf("%s exists and is not generated code: nothing was written", o.path)
		}
	}
	for _, o := range outputs {
		if err := os.MkdirAll(filepath.Dir(o.path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(o.path, o.data, 0o666); err != nil {
			return err
		}
	}
	return nil
}
