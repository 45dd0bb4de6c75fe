package gametest

import (
	"testing"

	"pgregory.net/rapid"
)

// checkProperty is rapid.Check for a test that may have failed already, which
// rapid answers with a panic.
func checkProperty(t testing.TB, property func(*rapid.T)) {
	t.Helper()
	// Only a plain *testing.T tells rapid its deadline, so t is not always wrapped.
	if t.Failed() {
		t = &unfailedTest{TB: t}
	}
	rapid.Check(t, property)
}

// unfailedTest is a test whose Failed ignores earlier failures.
type unfailedTest struct {
	testing.TB
	failed bool
}

func (s *unfailedTest) Failed() bool { return s.failed }

// Errorf is how rapid reports every failure.
func (s *unfailedTest) Errorf(format string, args ...any) {
	s.Helper()
	s.failed = true
	s.TB.Errorf(format, args...)
}
