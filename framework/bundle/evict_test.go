package bundle

import (
	"bufio"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/minigame/minigame/framework"
)

// sized is a version that takes a little over 100,000 bytes, and shares none.
func sized(version int) files {
	return with(game(version), files{"art/icon.png": strings.Repeat(fmt.Sprint(version), 100_000)})
}

// limited returns a site with versions 1 to 5, whose cache has room for two.
func limited(t *testing.T) *site {
	s := newSite(t)
	for version := range 5 {
		s.publish(sized(version + 1))
	}
	s.cache.MaxCacheBytes = 250_000
	return s
}

// use fetches and releases versions, and dates each use after all earlier ones,
// which a coarse clock might not.
func (s *site) use(versions ...int32) {
	for _, version := range versions {
		for _, name := range must(filepath.Glob(filepath.Join(s.cache.Dir, "*", ".*.use"))) {
			check(os.Chtimes(name, time.Time{}, must(os.Stat(name)).ModTime().Add(-time.Minute)))
		}
		must(s.cache.Fetch(s.t.Context(), "duel", version)).Release()
	}
}

// folders returns the cached versions, and a "+" for each unfinished one.
func (s *site) folders() (names string) {
	for _, f := range must(os.ReadDir(filepath.Join(s.cache.Dir, "duel"))) {
		if version, _, unfinished := strings.Cut(f.Name(), ".tmp-"); unfinished {
			names += version[1:] + "+"
		} else if f.IsDir() {
			names += f.Name()
		}
	}
	return names
}

func TestLeastRecentlyUsedIsEvicted(t *testing.T) {
	s := limited(t)
	s.use(1, 2, 1, 3)
	equal(t, "cached", s.folders(), "13")
	s.cache.MaxCacheBytes = 150_000
	s.use(1)
	equal(t, "under a lower limit", s.folders(), "1")

	s.cache.MaxCacheBytes = 100_000
	s.transfers()
	_, err := s.cache.Fetch(t.Context(), "duel", 2)
	refused(t, err, framework.ErrLimit, "cache's size limit of 100000")
	equal(t, "transfers", s.transfers(), nil)

	s.cache.MaxCacheBytes = 0
	s.use(2, 3, 4)
	equal(t, "with no limit", s.folders(), "1234")
}

func TestWhatIsInUseIsNotEvicted(t *testing.T) {
	s := limited(t)
	s.use(2)
	fetched, again := must(s.fetch()), must(s.fetch())
	opened := must(s.cache.Open(t.Context(), "duel", 2))
	again.Release()
	again.Release()
	s.use(3, 4)
	equal(t, "cached", s.folders(), "124")
	holds(t, fetched, sized(1))
	holds(t, opened, sized(2))

	fetched.Release()
	s.use(4)
	equal(t, "after a release", s.folders(), "24")
	runtime.KeepAlive(opened)
}

func TestWindowsHoldsNoFileOpenInACacheWithoutALimit(t *testing.T) {
	s := limited(t)
	unlimited := &Cache{Base: s.base, Dir: s.cache.Dir, Keys: s.cache.Keys}
	must(unlimited.Fetch(t.Context(), "duel", 1)).Release()
	equal(t, "with no limit", unlimited.needsHolding("windows"), false)
	equal(t, "on another system", unlimited.needsHolding("linux"), true)
	equal(t, "with a limit", s.cache.needsHolding("windows"), true)
	s.use(2)
	equal(t, "with another user's limit", unlimited.needsHolding("windows"), true)
}

func TestAReplacedVersionIsNotLeftInUse(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // which would let go of it too
	s := limited(t)
	s.use(1)
	check(os.RemoveAll(s.remote("")))
	s.publish(with(sized(1), files{"more": ""}))
	s.use(1, 2, 3)
	equal(t, "cached", s.folders(), "23")
}

func TestWhatAnotherProcessUsesIsNotEvicted(t *testing.T) {
	if dir := os.Getenv("BUNDLE_TEST_DIR"); dir != "" {
		b := must((&Cache{Dir: dir, InsecureAllowUnsigned: true}).Open(t.Context(), "duel", 1))
		fmt.Println("open")
		must(io.ReadAll(os.Stdin))
		b.Release()
		return
	}
	s := limited(t)
	s.use(1)
	child := exec.CommandContext(t.Context(), must(os.Executable()), "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "BUNDLE_TEST_DIR="+s.cache.Dir)
	stdin, stdout := must(child.StdinPipe()), must(child.StdoutPipe())
	defer stdin.Close()
	if err := child.Start(); err != nil {
		needs(t, "a way to start the test binary", err)
	}
	equal(t, "child", must(bufio.NewReader(stdout).ReadString('\n')), "open\n")
	s.use(2, 3, 4)
	equal(t, "cached", s.folders(), "14")

	check(child.Process.Kill())
	_ = child.Wait() // it was killed
	s.use(5)
	equal(t, "after its death", s.folders(), "45")
}

func TestEvictionAndUnfinishedDownloads(t *testing.T) {
	s := limited(t)
	s.use(1, 2)
	s.on("rules_", func(w http.ResponseWriter, _ *http.Request) bool { w.WriteHeader(http.StatusNotFound); return true })
	for _, version := range []int32{3, 4, 5} {
		_, err := s.cache.Fetch(t.Context(), "duel", version)
		refused(t, err, ErrCorrupt, "missing")
	}
	// Failures evict only each other.
	if got := s.folders(); got != "4+5+12" && got != "3+5+12" {
		t.Errorf("the cache has %s", got)
	}

	// A download that is under way is in use.
	arrived, proceed := make(chan struct{}), make(chan struct{})
	s.on("rules_", func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.URL.Path, "/5/") {
			close(arrived)
			<-proceed
		}
		return false
	})
	s.transfers()
	var fetching sync.WaitGroup
	fetching.Go(func() { holds(t, must(s.cache.Fetch(t.Context(), "duel", 5)), sized(5)) })
	<-arrived
	s.use(1)
	equal(t, "during the download", s.folders(), "5+1")
	close(proceed)
	fetching.Wait()
	equal(t, "transfers", s.transfers(), []string{"rules"})
}

func TestOnlyTheCachesOwnFoldersAreEvicted(t *testing.T) {
	s := limited(t)
	must(Publish(t.Context(), s.cache.Dir, sized(9).fs(), testKey()))
	files{"photos/2024/a.jpg": strings.Repeat("x", 300_000), "notes.txt": "x"}.writeTo(s.cache.Dir)
	s.use(1, 2, 3)
	equal(t, "cached", s.folders(), "239")
	must(fs.Stat(os.DirFS(s.cache.Dir), "photos/2024/a.jpg"))
}

func TestEvictionRacesWithUse(t *testing.T) {
	s := limited(t)
	s.cache.Base = s.base
	var group sync.WaitGroup
	for worker := range 4 {
		group.Go(func() {
			for turn := range 10 {
				version := (worker+turn*(worker+1))%5 + 1
				b := must(s.cache.Fetch(t.Context(), "duel", int32(version)))
				holds(t, b, sized(version))
				b.Release()
			}
		})
	}
	group.Wait()
	s.use(1)
	equal(t, "versions left", len(s.folders()), 2)
}
