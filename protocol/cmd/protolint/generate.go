package main

import (
	"cmp"
	"fmt"
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/bufbuild/protocompile/protoutil"
	gengo "google.golang.org/protobuf/cmd/protoc-gen-go/internal_gengo"
	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"
	"google.golang.org/protobuf/types/pluginpb"

	"github.com/minigame/minigame/internal/terminal"
)

// homePackage stands for the import path of the generated package, which its
// own code never spells out.
const homePackage protogen.GoImportPath = "./generated"

type output struct {
	path string
	data []byte
}

// generate returns the table and, if asked, the message types. Neither depends
// on where the files lie or on how their lines end.
func (cfg config) generate(files []*file, endpoints []endpoint) ([]output, error) {
	if filepath.Ext(cfg.goOut) != ".go" {
		return nil, fmt.Errorf("--go-out takes the name of a .go file, not %s", cfg.goOut)
	}
	pkg, err := cfg.packageName(files[0])
	if err != nil {
		return nil, err
	}
	plugin, err := newPlugin(files, pkg)
	if err != nil {
		return nil, err
	}
	table, err := generateTable(plugin, pkg, endpoints)
	if err != nil {
		return nil, err
	}
	outputs := []output{{filepath.Clean(cfg.goOut), table}}
	if !cfg.goMessages {
		return outputs, nil
	}
	for _, f := range plugin.Files {
		if f.GoImportPath != homePackage {
			if f.Generate {
				return nil, fmt.Errorf("--go-messages writes one package, but %s and %s differ in go_package", files[0].name, f.Desc.Path())
			}
			continue
		}
		name := filepath.Join(filepath.Dir(cfg.goOut), strings.TrimSuffix(path.Base(f.Desc.Path()), ".proto")+".pb.go")
		if slices.ContainsFunc(outputs, func(o output) bool { return o.path == name }) {
			return nil, fmt.Errorf("the messages of %s would go to %s, and so would other generated code", f.Desc.Path(), name)
		}
		data, err := gengo.GenerateFile(plugin, f).Content()
		if err != nil {
			return nil, err
		}
		outputs = append(outputs, output{name, data})
	}
	return outputs, nil
}

// goPackage splits the option of that name, which reads "path" or "path;name".
func goPackage(desc *descriptorpb.FileDescriptorProto) (importPath, name string) {
	importPath, name, _ = strings.Cut(desc.GetOptions().GetGoPackage(), ";")
	return importPath, name
}

func (cfg config) packageName(first *file) (string, error) {
	importPath, name := goPackage(first.linked.FileDescriptorProto())
	dir, err := filepath.Abs(filepath.Dir(cfg.goOut))
	if err != nil {
		return "", err
	}
	derived := cmp.Or(strings.Trim(path.Base(importPath), "./"), filepath.Base(dir))
	name = cmp.Or(cfg.goPackage, name, strings.NewReplacer("-", "_", ".", "_").Replace(derived))
	if !token.IsIdentifier(name) || name == "_" {
		return "", fmt.Errorf("%q cannot name a Go package: choose a name with --go-package", name)
	}
	return name, nil
}

// newPlugin hands the files to protobuf's generator library, as protoc would.
// Files with the go_package of the first, or with none, make up the package pkg.
func newPlugin(files []*file, pkg string) (*protogen.Plugin, error) {
	req := new(pluginpb.CodeGeneratorRequest)
	seen := make(map[string]bool)
	var add func(protoreflect.FileDescriptor)
	add = func(fd protoreflect.FileDescriptor) {
		if seen[fd.Path()] {
			return
		}
		seen[fd.Path()] = true
		for i := range fd.Imports().Len() {
			add(fd.Imports().Get(i).FileDescriptor)
		}
		req.ProtoFile = append(req.ProtoFile, proto.CloneOf(protoutil.ProtoFromFileDescriptor(fd)))
	}
	for _, f := range files {
		add(f.linked)
		req.FileToGenerate = append(req.FileToGenerate, f.name)
	}

	home, _ := goPackage(files[0].linked.FileDescriptorProto())
	var params []string
	for _, desc := range req.GetProtoFile() {
		// The name goes into a comment and into the list of parameters.
		if name := desc.GetName(); terminal.Line(name) != name || strings.ContainsAny(name, ",=") {
			return nil, fmt.Errorf("the file name %q cannot stand in generated code", name)
		}
		if importPath, _ := goPackage(desc); importPath == home || importPath == "" {
			params = append(params, fmt.Sprintf("M%s=%s;%s", desc.GetName(), string(homePackage), pkg))
		}
		cleanComments(desc.GetSourceCodeInfo())
	}
	req.Parameter = new(strings.Join(params, ","))
	return protogen.Options{}.New(req)
}

// cleanComments makes comments safe to copy into Go, where bytes that are not
// UTF-8 are an error and "//go:generate" is a command.
func cleanComments(info *descriptorpb.SourceCodeInfo) {
	for _, loc := range info.GetLocation() {
		loc.LeadingDetachedComments = nil
		for _, comment := range []**string{&loc.LeadingComments, &loc.TrailingComments} {
			// A comment on the syntax or package would land among the build constraints.
			if *comment == nil || len(loc.GetPath()) < 2 {
				*comment = nil
				continue
			}
			var b strings.Builder
			for line := range strings.Lines(**comment) {
				line = strings.TrimSpace(strings.Map(spaceForControl, line))
				if strings.HasPrefix(line, "+build") {
					line = `"` + line + `"` // gofmt would move it to the top, as a constraint
				}
				b.WriteString(" " + line + "\n")
			}
			*comment = new(b.String())
		}
	}
}

func spaceForControl(r rune) rune {
	if unicode.IsControl(r) || r == '\ufeff' {
		return ' '
	}
	return r
}
