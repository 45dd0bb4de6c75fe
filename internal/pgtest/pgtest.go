// Package pgtest runs a real PostgreSQL for tests, on loopback and in a temporary folder.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/minigame/minigame/internal/tooltest"
)

const startTimeout = time.Minute

var errMissing = errors.New("PostgreSQL is not installed, or this is not Linux")

// Server is one PostgreSQL.
type Server struct {
	// Addr is where it listens, and Password is that of its one user.
	Addr, Password string

	bin, dir string
	settings []string
	cmd      *exec.Cmd
	exited   chan struct{}
}

// Start returns a server of the test's own, with settings such as "fsync=off".
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	s, err := create(settings)
	check(t, err)
	t.Cleanup(s.Remove)
	return s
}

func check(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, errMissing) {
		tooltest.Missing(t, "PostgreSQL on Linux")
	} else if err != nil {
		t.Fatal(err)
	}
}

var shared struct {
	sync.Mutex
	server *Server
	users  int
}

// Shared returns a server that lasts while any test is using it.
func Shared(t testing.TB) *Server {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.users == 0 {
		var err error
		shared.server, err = create([]string{"fsync=off", "max_connections=300"})
		check(t, err)
	}
	shared.users++
	t.Cleanup(func() {
		shared.Lock()
		defer shared.Unlock()
		if shared.users--; shared.users == 0 {
			shared.server.Remove()
		}
	})
	return shared.server
}

// NewSchema returns a name that no other test uses.
func NewSchema() string { return "s" + strings.ToLower(rand.Text()) }

// URL leads to the server.
func (s *Server) URL() string { return s.URLAt(s.Addr) }

// URLAt leads to the server through a proxy.
func (s *Server) URLAt(addr string) string {
	return "postgres://tester:" + s.Password + "@" + addr + "/postgres?sslmode=disable"
}

// Connect returns a connection that ends with the test.
func (s *Server) Connect(t testing.TB) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), s.URL())
	check(t, err)
	t.Cleanup(func() { _ = conn.Close(context.WithoutCancel(t.Context())) })
	return conn
}

// PID is that of the process whose children serve the connections.
func (s *Server) PID() int { return s.cmd.Process.Pid }

func findPrograms() (string, error) {
	if path, err := exec.LookPath("initdb"); err == nil && supported {
		return filepath.Dir(path), nil
	}
	debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // the pattern is valid
	if len(debian) == 0 || !supported {
		return "", errMissing
	}
	return filepath.Dir(debian[len(debian)-1]), nil
}

func create(settings []string) (_ *Server, err error) {
	s := &Server{Password: rand.Text(), settings: settings}
	if s.bin, err = findPrograms(); err != nil {
		return nil, err
	}
	var parent string
	if os.Geteuid() == 0 {
		parent = "/tmp" // root's own TMPDIR may be closed to the server's user
	}
	if s.dir, err = os.MkdirTemp(parent, "pgtest"); err != nil {
		return nil, err
	}
	passwordFile := filepath.Join(s.dir, "password")
	if err = errors.Join(os.WriteFile(passwordFile, []byte(s.Password), 0o600), giveAway(s.dir), giveAway(passwordFile)); err == nil {
		err = run(s.command("initdb", "--no-sync", "--no-locale", "-E", "UTF8", "-U", "tester", "-A", "password", "--pwfile", passwordFile))
	}
	for tries := 0; err == nil && s.cmd == nil; tries++ {
		if s.Addr, err = FreeAddr(); err == nil {
			if err = s.Resume(); tries < 3 {
				err = nil // another test may have taken the port
			}
		}
	}
	if err != nil {
		s.Remove()
		return nil, err
	}
	return s, nil
}

// FreeAddr returns an address on loopback that was free a moment ago. Its port is below those
// that the system gives out, so it is likely to stay free while a server restarts.
func FreeAddr() (_ string, err error) {
	const first, count = 10_000, 20_000
	for range 100 {
		var random [2]byte
		_, _ = rand.Read(random[:]) // it never fails
		var l net.Listener
		if l, err = net.Listen("tcp", fmt.Sprint("127.0.0.1:", first+(int(random[0])<<8|int(random[1]))%count)); err == nil {
			return l.Addr().String(), l.Close()
		}
	}
	return "", err
}

func (s *Server) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(s.bin, program), append([]string{"-D", filepath.Join(s.dir, "data")}, args...)...)
	cmd.Dir, cmd.SysProcAttr = s.dir, unprivileged()
	return cmd
}

func run(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd.Path, err, out)
	}
	return nil
}

// Resume starts the server after Crash, and waits until it takes connections.
func (s *Server) Resume() error {
	_, port, _ := net.SplitHostPort(s.Addr) // it has been listened on
	args := []string{"-h", "127.0.0.1", "-p", port, "-k", ""}
	for _, setting := range s.settings {
		args = append(args, "-c", setting)
	}
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		return err
	}
	defer log.Close() //nolint:errcheck // only the server writes to it
	cmd := s.command("postgres", args...)
	cmd.Stderr = log
	if s.exited, err = startTied(cmd); err != nil {
		return err
	}
	s.cmd = cmd
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	for {
		conn, err := pgx.Connect(ctx, s.URL())
		if err == nil {
			return conn.Close(ctx)
		}
		select {
		case <-time.After(10 * time.Millisecond):
			continue
		case <-s.exited:
		case <-ctx.Done():
		}
		s.Crash()
		said, _ := os.ReadFile(log.Name()) // err is the news
		return fmt.Errorf("%w\n%s", err, said)
	}
}

// Crash stops the server without a checkpoint, so that it must recover.
func (s *Server) Crash() {
	if s.cmd != nil {
		_ = s.cmd.Process.Signal(quit) // it may have ended already
		<-s.exited
		s.cmd = nil
	}
}

// Remove stops the server, and deletes its folder.
func (s *Server) Remove() {
	s.Crash()
	_ = os.RemoveAll(s.dir) // it is a temporary one
}
