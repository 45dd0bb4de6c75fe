package main

import (
	"fmt"
	"iter"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bufbuild/protocompile/ast"
	"google.golang.org/protobuf/types/descriptorpb"
)

// check applies every rule to the files given, and returns their endpoints.
func check(files []*file, allowOneofMap bool, r *report) []endpoint {
	var endpoints []endpoint
	for _, f := range files {
		c := checker{file: f, report: r, allowOneofMap: allowOneofMap}
		endpoints = append(endpoints, c.checkFile()...)
	}
	checkIDs(endpoints, r)
	return endpoints
}

// checker applies the rules that concern one file.
type checker struct {
	*file
	*report
	allowOneofMap bool
}

func (c checker) checkFile() []endpoint {
	c.checkFileName()
	if c.parsed == nil || !c.checkSyntax() {
		return nil
	}
	desc := c.parsed.FileDescriptorProto()
	c.checkEnums(desc.GetEnumType())
	var endpoints []endpoint
	for fullName, m := range messages(desc) {
		c.checkFieldTypes(m)
		if m.GetOptions().GetMapEntry() {
			continue
		}
		c.checkNames(m)
		c.checkOneofMap(m)
		c.checkEnums(m.GetEnumType())
		if e, ok := c.endpointOf(fullName, m); ok {
			endpoints = append(endpoints, e)
			if e.kind == response {
				c.checkStatus(m)
			}
		}
	}
	if c.linked != nil {
		c.checkOrder()
	}
	return endpoints
}

// messages yields every message of a file with its full name, outer before
// nested. The entries of maps are among them.
func messages(desc *descriptorpb.FileDescriptorProto) iter.Seq2[string, *descriptorpb.DescriptorProto] {
	return func(yield func(string, *descriptorpb.DescriptorProto) bool) {
		var walk func(scope string, list []*descriptorpb.DescriptorProto) bool
		walk = func(scope string, list []*descriptorpb.DescriptorProto) bool {
			for _, m := range list {
				name := qualify(scope, m.GetName())
				if !yield(name, m) || !walk(name, m.GetNestedType()) {
					return false
				}
			}
			return true
		}
		walk(desc.GetPackage(), desc.GetMessageType())
	}
}

func qualify(scope, name string) string { return strings.TrimPrefix(scope+"."+name, ".") }

func (c checker) checkSyntax() bool {
	tree := c.parsed.AST()
	switch {
	case isProto3(tree):
		return true
	case tree.Syntax != nil:
		c.add(c.at(tree.Syntax.Syntax), ruleSyntax, `the syntax is %q: use "proto3"`, tree.Syntax.Syntax.AsString())
	case tree.Edition != nil:
		c.add(c.at(tree.Edition), ruleSyntax, `the file declares an edition: use syntax = "proto3";`)
	default:
		c.add(c.top(), ruleSyntax, `the file must start with syntax = "proto3";`)
	}
	return false
}

func (c checker) checkFileName() {
	base := filepath.Base(c.path)
	if stem, ok := strings.CutSuffix(base, ".proto"); !ok || !snakeCase.MatchString(stem) {
		c.add(c.top(), ruleFileName, "file name %s is not lower_snake_case.proto%s",
			base, suggest(toSnake(strings.TrimSuffix(base, filepath.Ext(base))), snakeCase, ".proto"))
	}
}

func (c checker) checkNames(m *descriptorpb.DescriptorProto) {
	name, at := m.GetName(), c.at(c.parsed.MessageNode(m).MessageName())
	if pascalCase.MatchString(name) {
		c.checkCapitals(name, at)
	} else {
		c.add(at, ruleMessageName, "message %s is not PascalCase%s", name, suggest(toPascal(name), pascalCase, ""))
	}
	checkSnake := func(what, name string, node ast.Node) {
		if !snakeCase.MatchString(name) {
			c.add(c.at(node), ruleFieldName, "%s %s is not lower_snake_case%s", what, name, suggest(toSnake(name), snakeCase, ""))
		}
	}
	for _, field := range m.GetField() {
		checkSnake("field", field.GetName(), c.parsed.FieldNode(field).FieldName())
	}
	for _, oneof := range c.oneofs(m) {
		checkSnake("oneof", oneof.Name.Val, oneof.Name)
	}
}

// capitalRun leaves out two capitals before a small letter, as in BuyAPack:
// those are a word of one letter and the start of the next.
var capitalRun = regexp.MustCompile(`[A-Z]{2}([^a-z]|$)`)

func (c checker) checkCapitals(name string, at place) {
	if capitalRun.MatchString(name) {
		c.add(at, ruleCapitals, "%s has a run of capitals%s", name, suggest(toPascal(name), pascalCase, ""))
	}
}

// oneofs leaves out those that the compiler makes up for optional fields.
func (c checker) oneofs(m *descriptorpb.DescriptorProto) []*ast.OneofNode {
	var written []*ast.OneofNode
	for _, oneof := range m.GetOneofDecl() {
		if node, ok := c.parsed.OneofNode(oneof).(*ast.OneofNode); ok {
			written = append(written, node)
		}
	}
	return written
}

func (c checker) checkOneofMap(m *descriptorpb.DescriptorProto) {
	if c.allowOneofMap {
		return
	}
	const text = "%s %s is not allowed, since bodies travel as JSON: use %s, or pass --allow-oneof-map"
	for _, oneof := range c.oneofs(m) {
		c.add(c.at(oneof), ruleOneofMap, text, "oneof", oneof.Name.Val, "plain fields")
	}
	for _, field := range m.GetField() {
		if node, ok := c.parsed.FieldNode(field).(*ast.MapFieldNode); ok {
			c.add(c.at(node), ruleOneofMap, text, "map", field.GetName(), "a repeated message")
		}
	}
}

func (c checker) checkFieldTypes(m *descriptorpb.DescriptorProto) {
	for _, field := range m.GetField() {
		if name := typeName(field); name == "int32" || name == "int64" {
			c.add(c.at(c.parsed.FieldNode(field).FieldType()), ruleSignedInt, "%s is not allowed: use s%[1]s", name)
		}
	}
}

// typeName returns the type of a field that is not yet linked, as written.
func typeName(field *descriptorpb.FieldDescriptorProto) string {
	if field.TypeName != nil {
		return field.GetTypeName()
	}
	return strings.ToLower(strings.TrimPrefix(field.GetType().String(), "TYPE_"))
}

var integerType = regexp.MustCompile(`^([su]?int|s?fixed)(32|64)$`)

func (c checker) checkStatus(m *descriptorpb.DescriptorProto) {
	code := c.statusField(m, "code", "an integer", integerType.MatchString)
	msg := c.statusField(m, "msg", "a string", func(name string) bool { return name == "string" })
	if code == nil || msg == nil {
		return
	}
	const text = "%s has %s, so a peer cannot read the failure of a call whose id the server lacks: that comes as sint32 code = 1; string msg = 2;"
	switch at := c.at(c.parsed.FieldNode(code)); {
	case code.GetNumber() != 1 || msg.GetNumber() != 2:
		c.add(at, ruleStatusNumbers, text, m.GetName(), fmt.Sprintf("code = %d and msg = %d", code.GetNumber(), msg.GetNumber()))
	case strings.Contains(typeName(code), "fixed"):
		c.add(at, ruleStatusNumbers, text, m.GetName(), "a "+typeName(code)+" code")
	}
}

// statusField returns the field of that name, or nil after saying what is wrong.
func (c checker) statusField(m *descriptorpb.DescriptorProto, name, want string, suits func(typeName string) bool) *descriptorpb.FieldDescriptorProto {
	i := slices.IndexFunc(m.GetField(), func(field *descriptorpb.FieldDescriptorProto) bool { return field.GetName() == name })
	if i < 0 {
		c.add(c.at(c.parsed.MessageNode(m).MessageName()), ruleStatus, "%s must have %s field named %s", m.GetName(), want, name)
		return nil
	}
	field := m.GetField()[i]
	inOneof := field.OneofIndex != nil && !field.GetProto3Optional()
	if inOneof || field.GetLabel() == descriptorpb.FieldDescriptorProto_LABEL_REPEATED || !suits(typeName(field)) {
		c.add(c.at(c.parsed.FieldNode(field)), ruleStatus, "%s of %s must be %s, neither repeated nor in a oneof", name, m.GetName(), want)
		return nil
	}
	return field
}

func (c checker) checkEnums(enums []*descriptorpb.EnumDescriptorProto) {
	for _, enum := range enums {
		if node, ok := c.parsed.EnumNode(enum).(*ast.EnumNode); ok {
			c.checkCapitals(enum.GetName(), c.at(node.Name))
		}
		if values := enum.GetValue(); len(values) > 0 && values[0].GetNumber() != 0 {
			c.add(c.at(c.parsed.EnumValueNode(values[0]).GetNumber()), ruleEnumZero,
				"the first value of enum %s is %d: it must be 0", enum.GetName(), values[0].GetNumber())
		}
	}
}

// checkOrder needs the linked file, in which every type has its full name.
func (c checker) checkOrder() {
	desc := c.linked.FileDescriptorProto()
	defined := make(map[string]ast.Node)
	defineEnums := func(scope string, enums []*descriptorpb.EnumDescriptorProto) {
		for _, enum := range enums {
			defined[qualify(scope, enum.GetName())] = c.linked.EnumNode(enum)
		}
	}
	defineEnums(desc.GetPackage(), desc.GetEnumType())
	for name, m := range messages(desc) {
		if !m.GetOptions().GetMapEntry() {
			defined[name] = c.linked.MessageNode(m)
			defineEnums(name, m.GetEnumType())
		}
	}

	checkUse := func(typeName string, use ast.Node) {
		name := strings.TrimPrefix(typeName, ".")
		if definition := defined[name]; definition != nil && definition.Start() > use.Start() {
			c.add(c.at(use), ruleOrder, "%s is used before its definition on line %d", name, c.at(definition).line)
		}
	}
	for _, m := range messages(desc) {
		for _, field := range m.GetField() {
			checkUse(field.GetTypeName(), c.linked.FieldNode(field).FieldType())
		}
	}
	for _, service := range desc.GetService() {
		for _, method := range service.GetMethod() {
			node := c.linked.MethodNode(method)
			checkUse(method.GetInputType(), node.GetInputType())
			checkUse(method.GetOutputType(), node.GetOutputType())
		}
	}
}
