package clienttest

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/internal/tooltest"
	"github.com/minigame/minigame/protocol"
)

// briefHost returns the URL of a server that answers a greeting with each of answers in
// turn, and then hangs up. With none left, it is down.
func briefHost(t *testing.T, answers ...protocol.Control) string {
	var dials atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n := int(dials.Add(1))
		if n > len(answers) {
			http.Error(w, "down", http.StatusServiceUnavailable)
			return
		}
		conn, err := websocket.Accept(w, r, nil)
		if err != nil {
			t.Error(err)
			return
		}
		// The client's output shows whether these worked.
		_, _, _ = conn.Read(r.Context())
		_ = conn.Write(r.Context(), websocket.MessageBinary, protocol.AppendControl(nil, answers[n-1]))
		_ = conn.Close(websocket.StatusNormalClosure, "")
	}))
	t.Cleanup(server.Close)
	return "ws://" + server.Listener.Addr().String()
}

func TestSeveralURLsAreTriedInTurn(t *testing.T) {
	t.Parallel()
	read(t, "testdata/*")
	a, b := protocol.Welcome{Name: "a"}, protocol.Welcome{Name: "b"}
	busy, denied := protocol.Error{Code: protocol.CodeBusy}, protocol.Error{Code: protocol.CodeDenied}
	version := protocol.Error{Code: protocol.CodeVersion}
	cases := map[string]struct {
		hosts [][]protocol.Control
		want  string
	}{
		"past hosts that are down or busy":     {[][]protocol.Control{{}, {busy}, {a}, {b}}, "a b"},
		"away from a host that hangs up":       {[][]protocol.Control{{a, a}, {b}}, "a b"},
		"back to it, if it is the only one up": {[][]protocol.Control{{a, a}, {}}, "a a"},
		"past a host of another version":       {[][]protocol.Control{{a}, {version}, {b}}, "a b"},
		"and again, while another restarts":    {[][]protocol.Control{{a, busy, a}, {version, version}}, "a a"},
		"not if all are of another version":    {[][]protocol.Control{{a, version}, {version, b}}, "a refused"},
		"round to the first":                   {[][]protocol.Control{{busy, b}, {a}}, "a b"},
		"past a refusal, to reconnect":         {[][]protocol.Control{{a}, {denied, a}, {b}}, "a b"},
		"not past a refusal, at first":         {[][]protocol.Control{{denied}, {a, a}}, "refused"},
		"each only once, at first":             {[][]protocol.Control{{busy, a, a}, {}}, "failed"},
		"none":                                 {nil, "empty"},
	}
	for name, command := range map[string]func(t *testing.T) []string{
		"Node": func(t *testing.T) []string { return append([]string{"node"}, node(t, "testdata/hosts.mjs")...) },
		"Dotnet": func(t *testing.T) []string {
			tooltest.Long(t)
			return []string{"dotnet", tooltest.BuildForDotnet(t, t.TempDir(), withCSharpPackage(t, "testdata/Hosts.cs")...)}
		},
	} {
		t.Run(name, func(t *testing.T) {
			command := command(t)
			for name, c := range cases {
				args := append([]string{}, command[1:]...)
				for _, answers := range c.hosts {
					args = append(args, briefHost(t, answers...))
				}
				equal(t, name, strings.Join(strings.Fields(tooltest.Run(t, "", command[0], args...)), " "), c.want)
			}
		})
	}
}

func TestTheManualsConsoleLoopPlaysAMatch(t *testing.T) {
	tooltest.Long(t)
	t.Parallel()
	read(t, "testdata/*")
	program := tooltest.BuildForDotnet(t, t.TempDir(), withCSharpPackage(t, "testdata/Console.cs", "../../examples/rps/csharp/Rps.cs")...)
	s := serve(t, platform{}, host.Options{Games: []framework.Game{rps.Game()}, Limits: host.Limits{BotWait: time.Millisecond}})
	out := tooltest.Run(t, "", "dotnet", program, briefHost(t), s.url())
	if !strings.Contains(out, "player 1 throws rock in round 2") || !strings.Contains(out, "the winner is") {
		t.Error(out)
	}
}
