// Package tooltest runs the programs besides Go that tests use: Node, the C# compiler and
// the like. A test skips where one is missing, unless MINIGAME_CI is set. The package also has
// the one switch for long tests.
package tooltest

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Need returns the path of the first of these programs that is on PATH.
func Need(t testing.TB, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, names[0])
	return ""
}

// Missing ends a test that cannot do without something.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("MINIGAME_CI") != "" {
		t.Fatalf("%s is missing", what)
	}
	t.Skipf("%s is missing", what)
}

// Long skips a test that would make "go test ./..." slow, unless MINIGAME_LONG is set or
// tests were chosen with -run. CI runs them all.
func Long(t testing.TB) {
	t.Helper()
	_, isBenchmark := t.(*testing.B)
	if chosen := isBenchmark || flag.Lookup("test.run").Value.String() != ""; !chosen && os.Getenv("MINIGAME_LONG") == "" {
		t.Skip("it is long: choose it with -run, or set MINIGAME_LONG=1")
	}
}

// Command is exec.CommandContext, with the settings that .NET needs on a bare machine.
func Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env = append(os.Environ(), "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_NOLOGO=1",
		"DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1")
	return cmd
}

// Run runs a program to its end, and returns its output.
func Run(t testing.TB, input, program string, args ...string) string {
	t.Helper()
	cmd := Command(t.Context(), Need(t, program), args...)
	cmd.Stdin = strings.NewReader(input)
	var complaints strings.Builder
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%.4000s\n%.4000s", program, err, out, &complaints)
	}
	return string(out)
}

// dotnetSDK returns the latest SDK's version, and the folder that holds it.
func dotnetSDK(t testing.TB) (version, folder string) {
	t.Helper()
	// A line reads "10.0.401 [/usr/lib/dotnet/sdk]".
	sdks := strings.Split(strings.TrimSpace(Run(t, "", "dotnet", "--list-sdks")), "\n")
	version, folder, found := strings.Cut(strings.TrimSuffix(sdks[len(sdks)-1], "]"), " [")
	if !found {
		Missing(t, "the .NET SDK")
	}
	return version, folder
}

// compile calls the compiler directly, which needs no NuGet. It takes C# 9, with warnings as
// errors and overflow checked.
func compile(t testing.TB, out string, libraries, sources []string) {
	t.Helper()
	version, folder := dotnetSDK(t)
	args := []string{
		filepath.Join(folder, version, "Roslyn", "bincore", "csc.dll"), "-nologo", "-langversion:9", "-nullable:enable",
		"-warn:9999", "-warnaserror", "-checked", "-doc:" + out + ".xml", "-out:" + out,
	}
	for _, library := range libraries {
		args = append(args, "-reference:"+library)
	}
	Run(t, "", "dotnet", append(args, sources...)...)
}

// BuildForDotnet compiles a program into dir, and returns the file for dotnet to run.
func BuildForDotnet(t testing.TB, dir string, sources ...string) string {
	t.Helper()
	version, folder := dotnetSDK(t)
	major, _, _ := strings.Cut(version, ".")
	packs, _ := filepath.Glob(filepath.Join(folder, "..", "packs", "Microsoft.NETCore.App.Ref", major+".*", "ref", "*"))
	if len(packs) == 0 {
		Missing(t, "the .NET SDK")
	}
	libraries, _ := filepath.Glob(filepath.Join(packs[0], "*.dll"))
	out := filepath.Join(dir, "program")
	compile(t, out+".dll", libraries, sources)
	config := fmt.Sprintf(`{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "%s.0.0"}}}`, major)
	if err := os.WriteFile(out+".runtimeconfig.json", []byte(config), 0o666); err != nil {
		t.Fatal(err)
	}
	return out + ".dll"
}

// BuildForMono compiles a program into dir against Mono's own libraries, and returns the file
// for mono to run.
func BuildForMono(t testing.TB, dir string, sources ...string) string {
	t.Helper()
	mono, err := filepath.EvalSymlinks(Need(t, "mono"))
	if err != nil {
		t.Fatal(err)
	}
	var libraries []string
	for _, name := range []string{"mscorlib", "System", "System.Core"} {
		library := filepath.Join(mono, "..", "..", "lib", "mono", "4.5", name+".dll")
		if _, err := os.Stat(library); err != nil {
			Missing(t, library)
		}
		libraries = append(libraries, library)
	}
	out := filepath.Join(dir, "program.exe")
	compile(t, out, libraries, sources)
	return out
}
