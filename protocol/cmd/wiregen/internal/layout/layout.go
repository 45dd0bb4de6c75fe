// Package layout reads a Go package's marked types, and works out the wire layout of
// each. The writers of Go, JavaScript and C# all work from its result, so they cannot
// disagree on a layout.
package layout

import (
	"go/token"
	"go/types"
	"math"
	"strconv"
)

// GoFile is the name of the generated Go file.
const GoFile = "wire_gen.go"

// Package is what one Go package declares for the wire.
type Package struct {
	Go                     *types.Package
	Roots                  []*Type        // the types with a directive, in the order of the source
	Aliases                []*types.Alias // those through which a type was reached
	State, View            *Type          // or nil
	Commands, Events       Group
	Asks, Replies, Signals Group // between a game and its server
	Messages               Group // the types that have an opcode, and are in no other group

	fset *token.FileSet
}

// Group is a set of types that opcodes tell apart.
type Group struct {
	Name  string // such as "Command"; also the name of its field in framework.Printer
	Types []*Type

	takes func(Directive) bool
}

// GoType returns the Go type that holds any of g: an interface, or its only type.
func (g Group) GoType() string {
	if len(g.Types) == 1 {
		return g.Types[0].Decl.Name
	}
	return g.Name
}

// Decoder returns the name of the Go function that decodes any of g.
func (g Group) Decoder() string {
	if token.IsExported(g.GoType()) {
		return "Decode" + g.Name
	}
	return "decode" + g.Name
}

func newPackage(fset *token.FileSet) *Package {
	return &Package{
		fset:     fset,
		Commands: Group{Name: "Command", takes: func(d Directive) bool { return d.Command }},
		Events:   Group{Name: "Event", takes: func(d Directive) bool { return d.Event }},
		Asks:     Group{Name: "Ask", takes: func(d Directive) bool { return d.Ask }},
		Replies:  Group{Name: "Reply", takes: func(d Directive) bool { return d.Reply }},
		Signals:  Group{Name: "Signal", takes: func(d Directive) bool { return d.Signal }},
		Messages: Group{Name: "Message", takes: Directive.isPlainMessage},
	}
}

// roles returns the groups that Go can decode by opcode, empty ones too.
func (p *Package) roles() []*Group {
	return []*Group{&p.Commands, &p.Events, &p.Asks, &p.Replies, &p.Signals}
}

// GoGroups returns the groups that get a decoder in Go.
func (p *Package) GoGroups() []Group { return withTypes(p.roles()...) }

func withTypes(all ...*Group) []Group {
	var groups []Group
	for _, g := range all {
		if len(g.Types) > 0 {
			groups = append(groups, *g)
		}
	}
	return groups
}

// Kind is the shape of a [Type].
type Kind int

// The kinds of type.
const (
	Invalid Kind = iota // has been reported
	Bool
	Int
	Float
	String
	Bytes
	Array
	Slice
	Map
	Pointer
	Struct
	Union
	Custom // has a codec of its own, and is nested as a blob
)

// Type is a Go type, with the options that hold where it is used. So one Go type can
// have several, which share a [Decl].
type Type struct {
	Kind Kind
	Go   types.Type
	Decl *Decl // nil for a type such as int32 or []Card

	Bits          int // of an Int or a Float; 64 for int and uint
	Signed        bool
	PlatformSized bool   // is int or uint, whose size depends on the CPU
	Varint        bool   // or else of fixed width
	Low, High     string // the range of a number, as literals; empty if it has none
	PerUnit       int64  // a Float is sent as steps, of which so many make 1; 0 if as its bits

	Limit     int   // of a length; 0 is none
	Len       int64 // of an Array
	Key, Elem *Type
	Fields    []Field  // without the skipped ones
	Members   []Member // of a Union, by tag

	Encoder, Decoder string // the methods of a Custom type
	Recursive        bool   // can contain itself
}

// Decl is a named type, or a struct without a name.
type Decl struct {
	Name string // a struct without one is called after its field
	Doc  string
	Directive
	Local      bool       // is declared in the package, and can be given methods
	InModule   bool       // is declared in the package or its module, so not in a library
	Validate   bool       // has that method
	Restore    bool       // is the state, and has the method restore
	HasMethods bool       // Append or Decode is already the name of a method or field
	Constants  []Constant // of an integer type, by value; only an enum has unexported ones
	Default    *Type      // with no options but its directive's; set if Local

	pos token.Pos
	pkg string // the name of its package, if that is another
}

// Field is a field of a struct.
type Field struct {
	Name, Doc string
	Type      *Type
	MayEnd    bool // the input may end just before it
	// Trim says that an encoder leaves off this field and those after it, if all their
	// bytes are zero. It implies MayEnd.
	Trim bool

	pos token.Pos
}

// Member is one type of a union.
type Member struct {
	Tag     uint32
	Type    *Type
	Pointer bool // only a pointer to it implements the union
}

// Constant is a constant of a named integer type.
type Constant struct {
	Go    *types.Const
	Doc   string
	Value string
}

// Primitive returns the name of the wire format's primitive that a Bool, an Int or
// a Float is sent as, such as "Uvarint32". A signed integer of fixed width is
// "Int8" to "Int64".
func (t *Type) Primitive() string {
	bits := strconv.Itoa(t.WireBits())
	switch {
	case t.Kind == Bool:
		return "Bool"
	case t.Kind == Float:
		return "Float" + bits
	case t.Varint && t.Signed:
		return "Varint" + bits
	case t.Varint:
		return "Uvarint" + bits
	case t.Signed:
		return "Int" + bits
	}
	return "Uint" + bits
}

// WireBits returns the size of the primitive that a number is sent as.
func (t *Type) WireBits() int {
	if t.Varint {
		return max(t.Bits, 32)
	}
	return t.Bits
}

// IsEnum reports whether t allows only its constants.
func (t *Type) IsEnum() bool { return t.Decl != nil && t.Decl.Enum }

// IsComposite reports whether t is made of other types.
func (t *Type) IsComposite() bool { return t.Kind >= Array && t.Kind <= Union }

// MinSize returns the fewest bytes that a nested value of t takes, up to 2 GiB.
func (t *Type) MinSize() int {
	var size int64
	switch {
	case t.Kind == Array:
		size = min(t.Len, math.MaxInt32) * int64(t.Elem.MinSize())
	case t.Kind == Struct:
		for _, f := range t.Fields {
			size += int64(f.Type.MinSize())
		}
	case t.Kind == Int && !t.Varint, t.Kind == Float && t.PerUnit == 0:
		size = int64(t.Bits / 8)
	default:
		size = 1
	}
	return int(min(size, math.MaxInt32))
}

// EntrySize is MinSize for an entry of a Map.
func (t *Type) EntrySize() int {
	return int(min(int64(t.Key.MinSize())+int64(t.Elem.MinSize()), math.MaxInt32))
}

// Parts returns the types that t is directly made of.
func (t *Type) Parts() []*Type {
	var parts []*Type
	if t.Key != nil {
		parts = append(parts, t.Key)
	}
	if t.Elem != nil {
		parts = append(parts, t.Elem)
	}
	for _, f := range t.Fields {
		parts = append(parts, f.Type)
	}
	for _, m := range t.Members {
		parts = append(parts, m.Type)
	}
	return parts
}

// AlwaysContains reports whether even the zero value of t has a value of this kind in it.
func (t *Type) AlwaysContains(kind Kind) bool {
	if t.Kind == Array || t.Kind == Struct {
		for _, part := range t.Parts() {
			if part.AlwaysContains(kind) {
				return true
			}
		}
	}
	return t.Kind == kind
}

// Reachable returns the given types and all that they are made of, each once, and each
// before its parts.
func Reachable(from ...*Type) []*Type {
	var all []*Type
	seen := map[*Type]bool{}
	var visit func(...*Type)
	visit = func(list ...*Type) {
		for _, t := range list {
			if !seen[t] {
				seen[t] = true
				all = append(all, t)
				visit(t.Parts()...)
			}
		}
	}
	visit(from...)
	return all
}
