package rpc_test

import (
	"go/build"
	"strings"
	"testing"
)

// TestImports keeps protobuf, and any other module, away from users of plain JSON.
func TestImports(t *testing.T) {
	for _, path := range must(build.ImportDir(".", 0)).Imports {
		if root, _, _ := strings.Cut(path, "/"); strings.Contains(root, ".") && !strings.HasSuffix(path, "/minigame/protocol") {
			t.Errorf("package rpc imports %s", path)
		}
	}
}
