package main

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/tools/txtar"
)

var update = flag.Bool("update", false, "rewrite the findings in testdata/rules")

const proto3 = "syntax = \"proto3\";\n"

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// inDir moves the test to a new directory that holds files.
func inDir(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		put(t, name, text)
	}
}

func put(t *testing.T, name, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func lint(args ...string) (status int, output string) {
	var out strings.Builder
	status = run(args, &out, &out)
	return status, out.String()
}

func wantClean(t *testing.T, args ...string) {
	t.Helper()
	if status, out := lint(args...); status != 0 || out != "" {
		t.Fatalf("protolint %q: status %d\n%s", args, status, out)
	}
}

func wantFailure(t *testing.T, text string, args ...string) {
	t.Helper()
	if status, out := lint(args...); status != 1 || !strings.Contains(out, text) {
		t.Errorf("protolint %q: status %d, want 1 and %q in\n%s", args, status, text, out)
	}
}

// TestRules runs an archive for each rule: the files under pass/ have no
// finding, and those under fail/ have the listed ones, all of that rule.
func TestRules(t *testing.T) {
	for _, r := range []rule{
		ruleSyntax, ruleCompile, ruleFileName, ruleMessageName, ruleFieldName, ruleID, rulePair,
		ruleDuplicateID, ruleStatus, ruleSignedInt, ruleEnumZero, ruleOrder, ruleOneofMap, ruleCapitals, ruleStatusNumbers,
	} {
		t.Run(string(r), func(t *testing.T) {
			path := must(filepath.Abs(filepath.Join("testdata", "rules", string(r)+".txtar")))
			archive := must(txtar.ParseFile(path))
			findings := &archive.Files[len(archive.Files)-1]
			_, flags, _ := strings.Cut(string(archive.Comment), "flags:")
			args := map[string][]string{"pass": strings.Fields(flags), "fail": strings.Fields(flags)}
			inDir(t, nil)
			for _, f := range archive.Files[:len(archive.Files)-1] {
				put(t, f.Name, string(f.Data))
				group, _, _ := strings.Cut(f.Name, "/")
				args[group] = append(args[group], f.Name)
			}

			wantClean(t, args["pass"]...)
			status, out := lint(args["fail"]...)
			if *update {
				findings.Data = []byte(out)
				put(t, path, string(txtar.Format(archive)))
			}
			if diff := cmp.Diff(string(findings.Data), out); diff != "" || out == "" {
				t.Errorf("findings (-want +got):\n%s", diff)
			}
			if isWarning := r == ruleCapitals || r == ruleStatusNumbers; (status == 0) != isWarning {
				t.Errorf("status %d", status)
			}
			for line := range strings.Lines(out) {
				if !strings.HasSuffix(line, " ("+string(r)+")\n") {
					t.Errorf("another rule fired: %s", line)
				}
			}
		})
	}
}

func TestFilesAsSavedCheckTheSame(t *testing.T) {
	const text = proto3 + "// 登录通知\n//id=7\nmessage LoginPush {\n  int32 level = 1; // 等级\n}\n"
	const want = "a.proto:5:3: int32 is not allowed: use sint32 (signed-int)\n"
	for name, enc := range map[string]encoding.Encoding{
		"UTF-8": unicode.UTF8, "BOM": unicode.UTF8BOM, "GBK": simplifiedchinese.GBK,
		"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			saved := func(text string) string { return must(enc.NewEncoder().String(strings.ReplaceAll(text, "\n", end))) }
			inDir(t, map[string]string{"a.proto": saved(text), "b.proto": saved(strings.Replace(text, "int32", "sint32", 1))})
			if status, out := lint("a.proto"); status != 1 || out != want {
				t.Errorf("%s with %q: status %d, %s", name, end, status, out)
			}
			wantClean(t, "--go-out", "pb/table.go", "--go-messages", "b.proto")
			if table := read("pb/table.go"); !strings.Contains(table, "rpc.Topic[LoginPush] = 7\n") {
				t.Errorf("%s with %q:\n%s", name, end, table)
			}
		}
	}
}

func TestImportDirs(t *testing.T) {
	inDir(t, map[string]string{
		"api/lobby/a.proto":   proto3 + `import "shared/b.proto"; import "c.proto"; message A { B b = 1; C c = 2; }`,
		"api/shared/b.proto":  proto3 + "message B {}",
		"vendor/c.proto":      proto3 + "message C { int32 unchecked = 1; }",
		"broken/c.proto":      proto3 + "message C {",
		"other/lobby/a.proto": proto3,
	})
	wantClean(t, "-I", "api", "-I", "vendor", "api/lobby/a.proto", "api/shared/b.proto", "./api/lobby/a.proto")
	wantFailure(t, "name its directory with -I", "api/lobby/a.proto")
	wantFailure(t, "c.proto:2:12: syntax error", "-I", "api", "-I", "broken", "api/lobby/a.proto")
	wantFailure(t, "imported by the same name", "-I", "api", "-I", "other", "api/lobby/a.proto", "other/lobby/a.proto")
}

func TestFolder(t *testing.T) {
	inDir(t, map[string]string{
		"api/main.proto":         proto3 + `import "lobby/a.proto"; message Main { A a = 1; }`,
		"api/lobby/a.proto":      proto3 + `import "b.proto"; import "shared/c.proto"; message A { B b = 1; C c = 2; }`,
		"api/lobby/b.proto":      proto3 + "message B {}\n//id=1\nmessage OnePush {}",
		"api/shared/c.proto":     proto3 + "message C {}",
		"api/one/common.proto":   proto3,
		"api/other/common.proto": proto3,
		"api/._main.proto":       "\x00",
		"api/.git/d.proto":       "\x00",
		"api/notes.txt":          "\x00",
	})
	for _, args := range [][]string{{"api"}, {"api/"}, {"."}, {"api/lobby/b.proto", "./api", "api/shared"}} {
		wantClean(t, args...)
	}
	put(t, "api/shared/Chat.PROTO", proto3+"//id=1\nmessage TwoPush {}")
	wantFailure(t, "(duplicate-id)", "api")
	wantFailure(t, filepath.FromSlash("api/shared/Chat.PROTO:1:1: file name"), "api")

	put(t, "api/one/e.proto", proto3+`import "common.proto";`)
	put(t, "api/other/e.proto", proto3+`import "common.proto";`)
	wantFailure(t, `both imported as "common.proto"`, "api")
}

func TestFolderGeneratesWhatItsFilesDo(t *testing.T) {
	inDir(t, map[string]string{
		"api/a.proto": proto3 + "import \"b.proto\";\n//id=1\nmessage OnePush { B b = 1; }",
		"api/b.proto": proto3 + "message B {}",
	})
	wantClean(t, "--go-out", "files/pb/table.go", "--go-messages", "api/a.proto", "api/b.proto")
	wantClean(t, "--go-out", "folder/pb/table.go", "--go-messages", "api")
	for _, name := range []string{"table.go", "a.pb.go", "b.pb.go"} {
		if want := read("files/pb/" + name); want == "" || read("folder/pb/"+name) != want {
			t.Errorf("%s differs", name)
		}
	}
}

func TestUsageErrors(t *testing.T) {
	inDir(t, map[string]string{"a.proto": proto3, "dir/b.txt": proto3})
	wantFailure(t, "at least one", []string{}...)
	wantFailure(t, "absent.proto", "absent.proto")
	wantFailure(t, "there is no .proto file in dir", "dir")
	wantFailure(t, "-I: ", "-I", "absent", "a.proto")
	wantFailure(t, "not a directory", "-I", "a.proto", "a.proto")
	wantFailure(t, "need --go-out", "--go-messages", "a.proto")
	wantFailure(t, "unknown flag", "--absent", "a.proto")
}

func TestSizeLimits(t *testing.T) {
	line := "//" + strings.Repeat("x", maxLineSize-2)
	full := (proto3 + strings.Repeat(line+"\n", maxFileSize/maxLineSize))[:maxFileSize]
	inDir(t, map[string]string{"full.proto": full, "over.proto": full + "x", "wide.proto": proto3 + line + "x"})
	wantClean(t, "full.proto")
	wantFailure(t, "over.proto is larger than the limit", "over.proto")
	wantFailure(t, "line 2 of wide.proto is longer", "wide.proto")

	braces := proto3 + strings.Repeat("// {\n", maxOpenBraces)
	put(t, "deep.proto", braces)
	wantClean(t, "deep.proto")
	put(t, "deep.proto", braces+"message A {\n}")
	wantFailure(t, "line 1002 of deep.proto is nested deeper", "deep.proto")
}

func TestFindingsStayOnOneLine(t *testing.T) {
	inDir(t, map[string]string{"a.proto": proto3 + `message A { reserved "a\n\x1b[2J", "a\n\x1b[2J"; }`})
	status, out := lint("a.proto")
	if status != 1 || strings.Contains(out, "\x1b") || strings.Count(out, "\n") != strings.Count(out, "(compile)\n") {
		t.Errorf("status %d, %q", status, out)
	}
}

// FuzzCheck checks that any text gets a verdict, and that what passes generates.
func FuzzCheck(f *testing.F) {
	for _, path := range must(filepath.Glob("testdata/rules/*.txtar")) {
		for _, file := range must(txtar.ParseFile(path)).Files {
			f.Add(string(file.Data))
		}
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		path := filepath.Join(dir, "a.proto")
		put(t, path, text)
		status, out := lint("--go-out", filepath.Join(dir, "table.go"), "--go-package", "pb", "--go-messages", path)
		if status != 0 && out == "" || strings.Contains(out, "unparsable Go source") {
			t.Errorf("status %d, %s", status, out)
		}
	})
}
