// Package unity lists the part of a catalog that the engine of existing Unity
// clients knows. The tables of docs/catalog.md and skillcheck both use it.
package unity

import (
	"slices"
	"strings"
)

// Key is a key that the engine knows.
type Key struct {
	Name   string
	Values []string // of an enum
	Object string   // the kind of object that it is, or is a list of
	List   bool
}

// File is the kind of object that a catalog's file holds. The other kinds are
// named as in the reference.
const File = "file"

func plain(names string) (keys []Key) {
	for name := range strings.FieldsSeq(names) {
		keys = append(keys, Key{Name: name})
	}
	return keys
}

func enum(name, values string) Key { return Key{Name: name, Values: strings.Fields(values)} }
func list(name, of string) Key     { return Key{Name: name, Object: of, List: true} }

var (
	timeline = list("timeline", "timeline entry")
	effects  = list("logicEffects", "logic effect")
)

var known = map[string][]Key{
	File: append(plain("type version"), list("behaviors", "behavior"), list("flyObjects", "fly object"), list("buffs", "buff")),
	"behavior": append(plain("id duration canBeInterrupted"),
		enum("input", "None Direction Target DirectionOrTarget"), timeline, effects),
	"fly object": append(plain("id duration"),
		Key{Name: "movement", Object: "movement"}, Key{Name: "collision", Object: "collision"}, timeline, effects),
	"movement":  append(plain("speed"), enum("kind", "Line Parabola Homing")),
	"collision": append(plain("radius hitLimit"), enum("shape", "Sphere")),
	"buff": append(plain("id duration tickInterval repeatCount"),
		enum("stacking", "RefreshDuration IgnoreIfExists StackIndependent"), effects),
	"timeline entry": append(plain("time animation prefab duration effectId flyObjectId"),
		enum("kind", "Animation Effect LogicEffect Projectile"), enum("trigger", "OnCollision")),
	"logic effect": append(plain("id radius minRadius angle width"),
		enum("shape", "Sphere Ring Sector Line Locked"), enum("target", "Enemy Owner HitActor"), list("effects", "op")),
	"op": append(plain("attribute value buffId"), enum("type", "Attribute Buff")),
}

// Find returns the key of that kind of object, in any letter case, if the engine
// knows it.
func Find(object, name string) (Key, bool) {
	for _, k := range known[object] {
		if strings.EqualFold(k.Name, name) {
			return k, true
		}
	}
	return Key{}, false
}

// Knows reports whether the engine knows a value of an enum, in any letter case.
func (k Key) Knows(value string) bool {
	return slices.ContainsFunc(k.Values, func(v string) bool { return strings.EqualFold(v, value) })
}
