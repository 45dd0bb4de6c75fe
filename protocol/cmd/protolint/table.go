package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"google.golang.org/protobuf/compiler/protogen"
)

const rpcPackage protogen.GoImportPath = "github.com/minigame/minigame/protocol/rpc"

// goNames knows the Go types that protoc-gen-go declares for a set of files.
type goNames struct {
	types map[string]protogen.GoIdent // of messages, by full name
	taken map[string]string           // in the generated package: what each name stands for
}

func (n goNames) add(messages []*protogen.Message, enums []*protogen.Enum) error {
	for _, enum := range enums {
		if err := n.take(enum.GoIdent, "enum "+string(enum.Desc.FullName())); err != nil {
			return err
		}
	}
	for _, m := range messages {
		n.types[string(m.Desc.FullName())] = m.GoIdent
		if err := cmp.Or(n.take(m.GoIdent, "message "+string(m.Desc.FullName())), n.add(m.Messages, m.Enums)); err != nil {
			return err
		}
	}
	return nil
}

func (n goNames) take(ident protogen.GoIdent, owner string) error {
	if ident.GoImportPath != homePackage {
		return nil
	}
	if first, taken := n.taken[ident.GoName]; taken {
		return fmt.Errorf("%s would be the Go name of %s and %s: rename one", ident.GoName, first, owner)
	}
	n.taken[ident.GoName] = owner
	return nil
}

// generateTable returns a Go file with one typed constant for each call and
// push, in order of id.
func generateTable(plugin *protogen.Plugin, pkg string, endpoints []endpoint) ([]byte, error) {
	names := goNames{types: make(map[string]protogen.GoIdent), taken: make(map[string]string)}
	for _, f := range plugin.Files {
		if err := names.add(f.Messages, f.Enums); err != nil {
			return nil, err
		}
	}
	g := plugin.NewGeneratedFile("table.go", homePackage)
	g.P(generatedPrefix, "by protolint. DO NOT EDIT.")
	for _, name := range slices.Sorted(slices.Values(plugin.Request.GetFileToGenerate())) {
		g.P("// source: ", name)
	}
	g.P()
	g.P("package ", pkg)

	byID := func(a, b endpoint) int { return cmp.Compare(a.id, b.id) }
	for _, e := range slices.SortedFunc(slices.Values(endpoints), byID) {
		if e.kind == response {
			continue
		}
		message := names.types[e.name()]
		generic, typeArgs := "Topic", g.QualifiedGoIdent(message)
		doc := "is the push of " + typeArgs
		if partner, isCall := e.partner(); isCall {
			answer := g.QualifiedGoIdent(names.types[partner])
			doc = fmt.Sprintf("is the call that answers %s with %s", typeArgs, answer)
			generic, typeArgs = "Method", typeArgs+", "+answer
		}
		constant := strings.TrimSuffix(message.GoName, string(e.kind)) + generic
		if err := names.take(homePackage.Ident(constant), "the constant for "+e.name()); err != nil {
			return nil, err
		}
		g.P()
		g.P("// ", constant, " ", doc, ".")
		g.P("const ", constant, " ", rpcPackage.Ident(generic), "[", typeArgs, "] = ", e.id)
	}
	return g.Content()
}
