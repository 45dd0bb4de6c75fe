package behavior_test

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"
)

// Every random catalog has this many behaviors, fly objects and buffs, whose ids
// are their numbers.
const specs = 3

// author draws catalogs that use every key. Its numbers are mostly round, since
// ties and grazing contacts are where rules break.
type author struct {
	*rapid.T
	homing   bool // also all else that depends on the length of a tick
	extended bool // also the keys that need version 2 of the formats, and walls
	wild     bool // sizes and places also come tiny and huge
}

func pick[T any](a author, from ...T) T { return from[rapid.IntRange(0, len(from)-1).Draw(a.T, "")] }

func (a author) number(lo, hi int) int { return rapid.IntRange(lo, hi).Draw(a.T, "") }

// key returns a member with one of the values, where "null" takes the default.
func (a author) key(name, values string) string {
	v := pick(a, strings.Fields(values)...)
	if v[0] >= 'A' && v[0] <= 'Z' {
		v = `"` + v + `"`
	}
	return fmt.Sprintf(`"%s":%s`, name, v)
}

func (a author) size(name string) string {
	if a.wild {
		return a.key(name, "1 2 0.5 5 1e-30 0.001 300 1000000")
	}
	return a.key(name, "2 1 0.5 5 0.3")
}

func (a author) tags(name string) string { return a.key(name, `null null ["x"] ["y"] ["x","y"]`) }

func braces(members ...string) string { return "{" + strings.Join(members, ",") + "}" }

func items(n int, item func(i int) string) string {
	out := make([]string, n)
	for i := range out {
		out[i] = item(i)
	}
	return strings.Join(out, ",")
}

func array(name string, n int, item func(i int) string) string {
	return `"` + name + `":[` + items(n, item) + "]"
}

func ref(name string, i int) string { return fmt.Sprintf(`"%s":"%d"`, name, i) }

func (a author) book() book {
	return book{items(specs, a.behavior), items(specs, a.flyObject), items(specs, a.buff)}
}

func (a author) behavior(i int) string {
	return braces(ref("id", i), a.key("duration", "0.5 1"), a.key("canBeInterrupted", "true false"),
		a.key("input", "None None Direction Target DirectionOrTarget Point"), a.key("range", "0 0 5"),
		a.key("cooldown", "0 0 1.5"), a.key("cooldownGroup", "null Shared"), a.tags("blockedByTags"),
		a.key("costs", `null null [{"attribute":"mana","value":1}]`),
		array("timeline", a.number(2, 4), func(int) string { return a.entry("OnTime"+a.more("OnTime OnTick OnRelease"), 0) }),
		a.effects(0), a.extras(a.behaviorExtras))
}

func (a author) flyObject(i int) string {
	kinds, speeds := "Line Parabola"+a.more("Line Orbit"), "10 5 0 1 100"
	if a.homing {
		kinds = "Homing " + kinds
	}
	if a.wild {
		speeds += " 1e-20 1000000"
	}
	collision := braces(a.size("radius"), a.key("hitLimit", "1 0 2"), a.key("target", "Enemy Ally AllyOrSelf All"), a.extras(a.collisionExtras))
	return braces(ref("id", i), a.key("duration", "1 0.5 2"), `"collision":`+pick(a, collision, collision, "null"),
		`"movement":`+braces(a.key("kind", kinds), a.key("speed", speeds), a.key("turnRate", "0 90"),
			a.key("gravity", "null 2"), a.key("verticalSpeed", "null 3"), a.extras(a.movementExtras)), a.extras(a.flyExtras),
		array("timeline", a.number(0, 3), func(int) string { return a.entry("OnCollision OnTime OnExpire"+a.more("OnTick OnWall OnCatch"), i+1) }), a.effects(i+1))
}

// entry spawns only fly objects from first up, which rules out cycles.
func (a author) entry(triggers string, first int) string {
	kinds, fly := "LogicEffect Animation Effect", 0
	if first < specs {
		kinds, fly = "Projectile LogicEffect "+kinds, a.number(first, specs-1)
	}
	return braces(a.shown(kinds), a.key("trigger", triggers), ref("effectId", a.number(0, 1)), ref("flyObjectId", fly),
		a.key("count", "1 2 3"), a.key("spreadAngle", "0 90 360 50"),
		a.extras(func() []string { return append(a.launchExtras(), a.key("origin", "Self Self Point Target")) }))
}

func (a author) shown(kinds string) string {
	return a.key("kind", kinds) + `,"animation":"a","prefab":"p",` + a.key("time", "0 0.1 0.25 0.5") + "," + a.key("duration", "0 0.2")
}

func (a author) effects(firstFly int) string {
	return array("logicEffects", 2, func(i int) string {
		return a.effect(ref("id", i)+","+a.key("origin", "Self Point Target"), "HitActor", 0, firstFly)
	})
}

// effect applies only buffs from first up, and launches only fly objects from firstFly.
func (a author) effect(keys, victim string, first, firstFly int) string {
	const teams = "Enemy All Ally AllyOrSelf"
	area := a.key("shape", "Sphere Ring Sector Line") + "," + a.key("target", teams)
	if pick(a, false, true) {
		area = `"shape":"Locked",` + a.key("target", victim+" Owner Source "+teams)
	}
	return braces(keys, area, a.size("radius"), a.size("width"), a.key("minRadius", "0 1e-30"), a.key("angle", "90 180 360 30"),
		a.key("hitTest", "null Center Body"), a.key("maxTargets", "0 1 2"), a.key("offset", "0 1 -2"), a.tags("excludeTags"), a.extras(a.effectExtras),
		array("effects", a.number(1, 3), func(int) string { return braces(a.op(first, firstFly), a.extras(a.opExtras)) }))
}

func (a author) op(first, firstFly int) string {
	members := func(keys ...string) string { return strings.Join(append(keys, a.key("chance", "1 1 0.5")), ",") }
	switch kind := a.number(0, 6); {
	case kind < 2 && first < specs:
		return members(`"type":"Buff"`, ref("buffId", a.number(first, specs-1)))
	case kind == 2 && first == 0:
		return members(`"type":"RemoveBuff"`, pick(a, `"tag":"x"`, ref("buffId", a.number(0, specs-1))))
	case kind == 3:
		return members(`"type":"Displace","distance":2,"duration":0.1`, a.key("direction", "Away Toward Aim"+a.more("ToSource ToOrigin")))
	case kind == 4 && firstFly < specs && a.extended:
		return members(`"type":"Projectile"`, ref("flyObjectId", a.number(firstFly, specs-1)), a.key("count", "1 2"), a.extras(a.launchExtras))
	}
	return members(a.key("type", "Attribute Custom"), `"attribute":"hp","value":-3,"name":"n","params":{"k":1}`,
		a.key("critChance", "0 0.5"), a.key("critMultiplier", "null 3"))
}

func (a author) buff(i int) string {
	stacking := a.key("stacking", "RefreshDuration IgnoreIfExists")
	if pick(a, false, true) {
		stacking = a.key("stacking", "StackIndependent StackCount") + "," + a.key("maxStacks", "0 2")
	}
	return braces(ref("id", i), stacking, a.key("duration", "1 0.5 2"), a.key("permanent", "false false true"),
		a.key("tickInterval", "0.25 null 0.5 0.07"), a.key("repeatCount", "0 2"), a.key("stackBy", "Target Source"),
		a.key("resetTickOnRefresh", "false true"), a.tags("tags"), a.key("immuneTags", `null null ["y"]`), a.extras(a.buffExtras),
		array("modifiers", a.number(0, 1), func(int) string {
			return braces(`"attribute":"speed","value":0.3`, a.key("op", "Add Percent Multiply"))
		}),
		array("timeline", a.number(0, 1), func(int) string { return braces(a.shown("Effect Animation")) }),
		array("logicEffects", a.number(0, 3), func(int) string {
			switch trigger := pick(a, strings.Fields("OnTick OnApply OnExpire OnRemove"+a.more("OnDealDamage OnTakeDamage OnKill"))...); trigger {
			case "OnApply", "OnRemove":
				return a.effect(a.key("trigger", trigger), "Owner", i+1, specs)
			case "OnTick", "OnExpire":
				return a.effect(a.key("trigger", trigger), "Owner", 0, 0)
			default:
				return a.effect(a.key("trigger", trigger)+","+a.key("origin", "Self Other"), "Other", 0, 0)
			}
		}))
}
