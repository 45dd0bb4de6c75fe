package jsondoc

import (
	"iter"
	"slices"
	"strings"
)

// Object hands out the members of a JSON object by key, in any letter case.
type Object struct {
	Value
	prefix  string
	members []member
	known   []string
}

type member struct {
	name string
	node int32 // of the key; its value follows
	used bool
}

// Fields adapts a reader of an object's members to a reader of a value. It
// reports the keys that read did not ask for.
func Fields[T any](read func(*Object) T) func(Value) T {
	return func(v Value) (spec T) {
		if !v.is('{') {
			return spec
		}
		o := &Object{Value: v, prefix: v.Path()}
		nodes := v.file.nodes
		for i := v.node + 1; i < nodes[v.node].next; i = nodes[i+1].next {
			o.members = append(o.members, member{name: Value{file: v.file, node: i}.Unquoted(), node: i})
		}
		spec = read(o)
		for _, note := range []string{"$schema", "name", "comment"} {
			if !slices.Contains(o.known, note) {
				o.Get(note).is('"')
			}
		}
		for _, m := range o.members {
			if !m.used && !v.file.Truncated {
				o.keyOf(m).Faultf("unknown key %.40q%s", m.name, v.file.suggest(m.name, o.known))
			}
		}
		return spec
	}
}

func (o *Object) keyOf(m member) Value { return Value{file: o.file, node: m.node, parent: o.prefix} }

// Get must be called once for each key that the object may have.
func (o *Object) Get(key string) Value {
	o.known = append(o.known, key)
	v := Value{file: o.file, node: o.node, Absent: true, parent: o.prefix, key: key}
	for i := range o.members {
		m := &o.members[i]
		//minigame:allow the keys are ASCII, and what folds to that does not change
		if m.used || !strings.EqualFold(m.name, key) {
			continue
		}
		m.used = true
		if v.node != o.node {
			o.keyOf(*m).Faultf("duplicate key %q, first given on line %d", m.name, o.file.nodes[v.node].line)
			continue
		}
		v.node = m.node + 1
		v.Absent = v.raw().Kind() == 'n'
	}
	return v
}

// Members yields the keys of an object, as they are written, with their values.
// It yields nothing for any other value, and reports nothing.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.Absent || v.raw().Kind() != '{' {
			return
		}
		nodes := v.file.nodes
		for i := v.node + 1; i < nodes[v.node].next; i = nodes[i+1].next {
			member := Value{file: v.file, node: i + 1, parent: v.Path(), key: Value{file: v.file, node: i}.Unquoted()}
			member.Absent = member.raw().Kind() == 'n'
			if !yield(member.key, member) {
				return
			}
		}
	}
}
