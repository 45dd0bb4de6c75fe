package clienttest

import (
	"testing"

	"github.com/minigame/minigame/internal/tooltest"
)

func TestResumedHasNoValueInJavaScriptAsInGoAndCSharp(t *testing.T) {
	t.Parallel()
	read(t, "testdata/*")
	equal(t, "the value", tooltest.Run(t, "", "node", node(t, "testdata/resumed.mjs")...), "undefined\n")
}
