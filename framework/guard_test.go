package framework_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/minigame/minigame/framework"
)

func TestAPanicKeepsItsCauseAndStack(t *testing.T) {
	err := framework.Guard(func() error { panic(io.ErrShortWrite) })
	p, ok := errors.AsType[*framework.PanicError](err)
	if !ok || !errors.Is(p.Unwrap(), io.ErrShortWrite) || p.Text != "short write" || p.Error() != "panic: short write" || !strings.Contains(p.Stack, "guard_test.go") {
		t.Fatalf("got %#v", err)
	}
	if again := framework.Guard(func() error { panic(err) }); again.Error() != err.Error() {
		t.Errorf("passed on, it became %q", again)
	}
}

func TestAnErrorIsNoPanic(t *testing.T) {
	err := framework.Guard(func() error { return io.EOF })
	if !errors.Is(err, io.EOF) || errors.As(err, new(*framework.PanicError)) {
		t.Fatalf("got %#v", err)
	}
}
