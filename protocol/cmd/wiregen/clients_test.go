package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/minigame/minigame/internal/tooltest"
	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/csgen"
	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/jsgen"
	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/layout"
)

// sampleClients has every kind of type that clients can be given.
func sampleClients(t *testing.T) *layout.Clients {
	t.Helper()
	clients, err := build(t, "internal/sample").Clients()
	if err != nil {
		t.Fatal(err)
	}
	return clients
}

// Users cannot edit generated code, so it must pass stricter settings than the rest of the project.
func TestJavaScriptPassesStrictTypeChecks(t *testing.T) {
	tsc := filepath.Join(top, ".ci/js/node_modules/typescript/bin/tsc")
	if _, err := os.Stat(tsc); err != nil {
		tooltest.Missing(t, "TypeScript, from npm ci --prefix .ci/js,")
	}
	file := filepath.Join(t.TempDir(), "sample.js")
	if err := os.WriteFile(file, jsgen.Generate(sampleClients(t)), 0o666); err != nil {
		t.Fatal(err)
	}
	tooltest.Run(t, "", "node", tsc, "--allowJs", "--checkJs", "--noEmit", "--target", "es2022", "--skipLibCheck",
		"--strict", "--noUncheckedIndexedAccess", "--exactOptionalPropertyTypes", file)
}

func TestInternalLeavesNoPublicType(t *testing.T) {
	clients, public := sampleClients(t), regexp.MustCompile(`(?m)^ *public [a-z ]*(class|interface|enum|struct) .*`)
	if found := public.Find(csgen.Generate(clients, "A", true)); found != nil {
		t.Errorf("it has %s", found)
	}
	if !public.Match(csgen.Generate(clients, "A", false)) {
		t.Error("no type is public by default")
	}
}
