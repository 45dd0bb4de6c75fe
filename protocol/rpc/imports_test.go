package rpc_test

import (
	"go/build"
	"strings"
	"testing"
)

// TestImports keeps protobuf, and any other module, away from users of plain JSON.
func TestImports(t *testing.T) {
	var imports []string
	for _, dir := range []string{".", "internal/jsonkeys", "internal/jsonstatus", "../../internal/guard"} {
		imports = append(imports, must(build.ImportDir(dir, 0)).Imports...)
	}
	for _, path := range imports {
		if root, _, _ := strings.Cut(path, "/"); strings.Contains(root, ".") && !strings.Contains(path, "/minigame/") {
			t.Errorf("package rpc imports %s", path)
		}
	}
}
