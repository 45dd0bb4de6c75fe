package main

import (
	"encoding/json"
	"maps"
	"slices"
)

// A node is a JSON Schema, or a part of one.
type node map[string]any

// A kind is a type of value.
type kind struct {
	rules node
	words []string // of an enum
	label string   // in a table of keys
}

// A key is one member of an object.
type key struct {
	name     string
	kind     kind
	def      any // the default, as it would be written
	required bool
	// when is set for a key that the loader reads only in some cases. In the
	// others, any value passes.
	when *condition
	// needs is set for a key that is required in only some of those cases.
	needs *condition
	// unless names a key that lifts the requirement of needs.
	unless string
	// notWith is set for a key that is required just if that other key is absent.
	notWith string
	doc     string
}

// A condition holds if the key has one of the values. A nil among them stands
// for an absent key too.
type condition struct {
	key    string
	values []any
}

func is(key string, values ...any) *condition { return &condition{key, values} }

func (c *condition) node() node {
	n := node{"properties": node{c.key: node{"enum": c.values}}}
	if !slices.Contains(c.values, nil) {
		n["required"] = []string{c.key}
	}
	return n
}

func schemaFile(name string, root []key) ([]byte, error) {
	n := objectNode(root)
	n["$schema"], n["title"] = "http://json-schema.org/draft-07/schema#", "TYPE_"+name+".json of a behavior catalog"
	data, err := json.MarshalIndent(n, "", "  ")
	return append(data, '\n'), err
}

// notes are the keys that any object may have.
var notes = []key{
	{name: "$schema", kind: note, doc: "The schema that an editor checks this file with."},
	{name: "name", kind: note, doc: "A name for people. The loader ignores it."},
	{name: "comment", kind: note, doc: "A remark for people. The loader ignores it."},
}

func objectNode(keys []key) node {
	properties := node{}
	var required []string
	var cases []node
	for _, k := range slices.Concat(notes, keys) {
		property := node{}
		switch {
		case k.when != nil:
			then := node{"properties": node{k.name: k.rules()}}
			if k.required {
				then["required"] = []string{k.name}
			}
			cases = append(cases, node{"if": k.when.node(), "then": then})
		case k.required:
			required = append(required, k.name)
			fallthrough
		default:
			property = k.rules()
		}
		if k.needs != nil {
			then := given(k.name)
			if k.unless != "" {
				then = node{"anyOf": []node{then, given(k.unless)}}
			}
			cases = append(cases, node{"if": k.needs.node(), "then": then})
		}
		if k.notWith != "" {
			cases = append(cases, node{"if": k.when.node(), "then": node{"oneOf": []node{given(k.name), given(k.notWith)}}})
		}
		property["description"] = k.description()
		if k.def != nil {
			property["default"] = k.def
		}
		properties[k.name] = property
	}
	n := node{"type": "object", "properties": properties, "additionalProperties": false}
	if len(required) > 0 {
		n["required"] = required
	}
	cases = append(cases, crossRules(properties)...)
	if len(cases) > 0 {
		n["allOf"] = cases
	}
	return n
}

func given(name string) node {
	return node{"required": []string{name}, "properties": node{name: node{"not": node{"type": "null"}}}}
}

// crossRules are the cases in which one key narrows another's values.
func crossRules(properties node) []node {
	narrow := func(c *condition, name string, rules node) []node {
		return []node{{"if": c.node(), "then": node{"properties": node{name: rules}}}}
	}
	switch {
	case properties["maxStacks"] != nil:
		return narrow(is("stacking", "RefreshDuration", "IgnoreIfExists", nil), "maxStacks", node{"maximum": 1})
	case properties["maxTargets"] != nil:
		noOther, noReaction := node{"not": node{"const": "Other"}}, is("trigger", "OnApply", "OnTick", "OnExpire", "OnRemove", nil)
		return slices.Concat(narrow(sized, "target", node{"enum": teams}), narrow(noReaction, "target", noOther), narrow(noReaction, "origin", noOther))
	}
	return nil
}

// rules returns what the key's value must be. An optional key may be null.
func (k key) rules() node {
	n := maps.Clone(k.kind.rules)
	if k.required {
		return n
	}
	if n["type"] != nil {
		n["type"] = []any{n["type"], "null"}
		return n
	}
	var words []any
	for _, word := range k.kind.words {
		words = append(words, word)
	}
	return node{"enum": append(words, nil)}
}

func (k key) description() string {
	if k.when == nil {
		return k.doc
	}
	return k.when.String() + ": " + k.doc
}
