package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"

	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/layout"
)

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
