package fmacheck_test

import (
	"fmt"
	"log"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/minigame/minigame/internal/fmacheck"
	"github.com/minigame/minigame/internal/tooltest"
)

const sample = "testdata/sample"

func TestMarkedPackagesDoNotFuse(t *testing.T) {
	tooltest.Long(t)
	const root = "../.."
	marked, err := fmacheck.Marked(root)
	if err != nil || len(marked) == 0 {
		t.Fatalf("found no marked package: %v", err)
	}
	t.Log("checking", marked)
	found, err := fmacheck.Find(t.Context(), root, marked...)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range found {
		t.Errorf("%v: round the product first, as in float32(a*b) + c", f)
	}
}

func TestFindObjectsToFusion(t *testing.T) {
	want := []string{
		"fusing.go:6 FMADDS", "fusing.go:7 FMSUBD", "fusing.go:8 FNMSUBS", "fusing.go:9 FNMADDD",
		"lib.go:4 FMADDS", // inlined
		"lib.go:7 FMADDD", // instantiated
	}
	// The second listing comes from the build cache.
	for range 2 {
		found, err := fmacheck.Find(t.Context(), sample, "./fusing", "./rounded")
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, f := range found {
			got = append(got, path.Base(f.Position)+" "+f.Instruction)
		}
		slices.Sort(got)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("instructions (-want +got):\n%s", diff)
		}
	}
}

func TestFindReportsABrokenBuild(t *testing.T) {
	_, err := fmacheck.Find(t.Context(), sample, "./rounded", "./missing")
	if err == nil || !strings.Contains(err.Error(), "missing") {
		t.Errorf("err = %v, want one that names the package", err)
	}
}

func ExampleMarked() {
	marked, err := fmacheck.Marked(sample)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(marked)
	// Output: [./fusing ./rounded]
}
