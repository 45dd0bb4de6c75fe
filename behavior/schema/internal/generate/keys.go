package main

import (
	"slices"

	"github.com/minigame/minigame/behavior"
)

// An owner is the kind of object that holds a timeline and logic effects.
type owner uint8

const (
	inBehavior owner = iota
	inFlyObject
	inBuff
	anywhere // for the page, which lists the keys of all three together
)

var (
	teams = []string{"Enemy", "Ally", "AllyOrSelf", "All"}
	sized = is("shape", "Sphere", "Ring", "Sector", "Line")
)

func roots() map[string][]key {
	return map[string][]key{
		"skill":  append(header(), lists()[0]),
		"flyobj": append(header(), lists()[1]),
		"buff":   append(header(), lists()[2]),
	}
}

func header() []key {
	return []key{
		{name: "type", kind: name, required: true, doc: "The actor type, exactly as in the file's name."},
		{name: "version", kind: count, def: 0, doc: "Your own number. The files that give one must give the same."},
	}
}

func lists() []key {
	return []key{
		{name: "behaviors", kind: listOf("behavior", maxSpecs, behaviorKeys()), doc: "The skills, in TYPE_skill.json."},
		{name: "flyObjects", kind: listOf("fly object", maxSpecs, flyKeys()), doc: "The projectiles, in TYPE_flyobj.json."},
		{name: "buffs", kind: listOf("buff", maxSpecs, buffKeys()), doc: "The lasting states, in TYPE_buff.json."},
	}
}

func contents(in owner) []key {
	timeline, effects := "What happens, and when.", "The effects that the timeline fires by id."
	if in == inBuff {
		timeline, effects = "Animations and prefabs, timed from when the buff is added.", "Effects, each run by its trigger."
	}
	return []key{
		{name: "timeline", kind: listOf("timeline entry", maxItems, entryKeys(in)), doc: timeline},
		{name: "logicEffects", kind: listOf("logic effect", maxItems, effectKeys(in)), doc: effects},
	}
}

func behaviorKeys() []key {
	return append([]key{
		{name: "id", kind: name, required: true, doc: "What the game starts it by."},
		{name: "duration", kind: lifetime, required: true, doc: "Seconds for which the caster is busy. An entry at exactly this time still fires."},
		{name: "input", kind: enum("None", "Direction", "Target", "DirectionOrTarget", "Point"), def: "None",
			doc: "What a start must be given. A target must be alive, and a direction not zero. None accepts anything."},
		{name: "range", kind: distance, def: 0, doc: "The furthest that the input point, or the edge of the input target, may be at the start. 0 is no limit."},
		{name: "canBeInterrupted", kind: boolean, def: true, doc: "If false, only death, removal or a change of catalog stops it."},
		{name: "cooldown", kind: seconds, def: 0, doc: "Seconds from a successful start until the next may succeed."},
		{name: "cooldownGroup", kind: group, doc: "An actor's behaviors with the same group wait for one cooldown, also across catalogs."},
		{name: "costs", kind: listOf("cost", maxTags, costKeys()), doc: "Paid at the start, all or none."},
		{name: "blockedByTags", kind: names, doc: "It cannot start while the caster has one of these tags. Gaining one stops it, if it can be interrupted."},
	}, contents(inBehavior)...)
}

func costKeys() []key {
	return []key{
		{name: "attribute", kind: name, required: true, doc: "An amount that the game keeps on the actor with SetAmount. Once in each list."},
		{name: "value", kind: number("0 or more", 0, maxValue), required: true, doc: "How much is taken."},
	}
}

func flyKeys() []key {
	return append([]key{
		{name: "id", kind: name, required: true, doc: "What a timeline entry launches it by."},
		{name: "duration", kind: lifetime, required: true, doc: "Seconds until it expires. It outlives its caster."},
		{name: "movement", kind: object("movement", movementKeys()), doc: "How it flies. Without this it stays where it spawned."},
		{name: "collision", kind: object("collision", collisionKeys()), doc: "Whom it strikes. Without this it passes through everyone."},
	}, contents(inFlyObject)...)
}

func movementKeys() []key {
	arc := is("kind", "Parabola")
	return []key{
		{name: "kind", kind: enum("Line", "Parabola", "Homing"), def: "Line",
			doc: "Parabola is a Line with a height that is only for show. Homing follows the input target until that is dead, gone or hit."},
		{name: "speed", kind: number("units a second", 0, behavior.MaxCoordinate), required: true, doc: "Units a second along the ground."},
		{name: "turnRate", kind: number("degrees a second", 0, behavior.MaxCoordinate), def: 0, when: is("kind", "Homing"),
			doc: "The most degrees that it turns in a second. 0 is no limit."},
		{name: "gravity", kind: signed("units a second squared"), def: 9.8, when: arc, doc: "How fast it is pulled down."},
		{name: "verticalSpeed", kind: signed("units a second"), when: arc, doc: "How fast it rises at first. By default it lands just as it expires."},
	}
}

func collisionKeys() []key {
	return []key{
		{name: "shape", kind: enum("Sphere"), def: "Sphere", doc: "There is only one."},
		{name: "radius", kind: distance, required: true, doc: "It strikes an actor whose centre comes within this plus the actor's radius."},
		{name: "hitLimit", kind: count, def: 1, doc: "It is removed after this many hits. 0 is no limit. No actor is struck twice."},
		{name: "target", kind: enum(teams...), def: "Enemy", doc: "Whom it can strike. AllyOrSelf and All strike the caster as it spawns."},
	}
}

func buffKeys() []key {
	return append([]key{
		{name: "id", kind: name, required: true, doc: "What an op or the game applies it by."},
		{name: "duration", kind: lifetime, required: true, when: is("permanent", false, nil), doc: "Seconds until it expires. It also ends when its carrier dies."},
		{name: "permanent", kind: boolean, def: false, doc: "If true, it has no duration."},
		{name: "tickInterval", kind: number("seconds, 0.001 or more", 0.001, maxSeconds),
			doc: "Seconds between ticks, and before the first. A tick at the moment of expiry runs. Without this there are no ticks."},
		{name: "repeatCount", kind: count, def: 0, doc: "It expires after this many ticks, if its duration has not run out first. 0 is no limit."},
		{name: "stacking", kind: enum("RefreshDuration", "IgnoreIfExists", "StackIndependent", "StackCount"), def: "RefreshDuration",
			doc: "What applying it again does: restart its duration and count, nothing, add a copy with its own timer, or restart and add a stack that scales its values."},
		{name: "maxStacks", kind: integer("0 to 1,000,000", 0, 1_000_000), def: 0,
			doc: "The most stacks of StackCount, or copies of StackIndependent, where a new one then replaces the oldest. 0 leaves only the world's limits. Above 1 it needs one of those two."},
		{name: "stackBy", kind: enum("Target", "Source"), def: "Target", doc: "With Source, each applier has a buff of their own on the carrier, stacked apart from the others."},
		{name: "resetTickOnRefresh", kind: boolean, def: false, doc: "If true, a refresh puts the next tick a whole interval away. Otherwise ticks keep their beat."},
		{name: "tags", kind: names, doc: "Labels that the carrier has meanwhile, such as stun."},
		{name: "immuneTags", kind: names, doc: "The carrier refuses new buffs with one of these tags. Those that it has stay."},
		{name: "modifiers", kind: listOf("modifier", maxTags, modifierKeys()), doc: "Changes to attributes that end with the buff."},
	}, contents(inBuff)...)
}

func modifierKeys() []key {
	return []key{
		{name: "attribute", kind: name, required: true, doc: "What the game asks Modified for, such as moveSpeed."},
		{name: "op", kind: enum("Add", "Percent", "Multiply"), required: true, doc: "The result is (base + all Add) × max(0, 1 + all Percent) × every Multiply."},
		{name: "value", kind: amount, required: true, doc: "For Percent a fraction: -0.3 is 30% less. It counts once for each stack."},
	}
}

func entryKeys(in owner) []key {
	kinds, triggers := []string{"Animation", "Effect", "LogicEffect", "Projectile"}, []string{"OnTime", "OnCollision", "OnExpire"}
	if in == inBuff {
		kinds = kinds[:2]
	}
	if in == inBuff || in == inBehavior {
		triggers = triggers[:1]
	}
	launch := is("kind", "Projectile")
	return []key{
		{name: "kind", kind: enum(kinds...), required: true, doc: "Animation and Effect are for clients to show, and are the only kinds in a buff."},
		{name: "trigger", kind: enum(triggers...), def: "OnTime", doc: "In a fly object, OnCollision fires on each hit, and OnExpire when its duration runs out."},
		{name: "time", kind: seconds, def: 0, when: is("trigger", "OnTime", nil), doc: "Seconds from its owner's start, and at most its owner's duration."},
		{name: "animation", kind: asset, required: true, when: is("kind", "Animation"), doc: "What the client plays."},
		{name: "prefab", kind: asset, required: true, when: is("kind", "Effect"), doc: "What the client shows."},
		{name: "duration", kind: seconds, def: 0, when: is("kind", "Animation", "Effect"), doc: "Seconds, passed on to the client."},
		{name: "effectId", kind: name, required: true, when: is("kind", "LogicEffect"), doc: "One of its owner's logicEffects."},
		{name: "flyObjectId", kind: name, required: true, when: launch, doc: "A fly object of this catalog."},
		{name: "count", kind: integer("1 to 1,024", 1, 1024), def: 1, when: launch, doc: "How many are launched at once."},
		{name: "spreadAngle", kind: number("degrees, 0 to 360", 0, 360), def: 0, when: launch, doc: "Degrees from the first to the last, centred on the aim. 360 is an even ring."},
	}
}

func effectKeys(in owner) []key {
	targets, origins := slices.Concat(teams, []string{"Owner", "Source", "HitActor"}), []string{"Self", "Point", "Target"}
	trigger := key{name: "trigger", kind: enum("OnApply", "OnTick", "OnExpire", "OnRemove"), def: "OnTick",
		doc: "Only in a buff. OnApply does not run on a refresh. OnExpire runs at a natural end, and then OnRemove at any end."}
	if in == inBuff {
		targets, origins = targets[:len(targets)-1], []string{"Self", "Target"}
	}
	keys := []key{
		{name: "id", kind: name, required: in != inBuff, doc: "Unique within its owner. In a buff it may be left out."},
		{name: "shape", kind: enum("Sphere", "Ring", "Sector", "Line", "Locked"), required: true, doc: "The area on the ground. Locked is no area, but one actor."},
		{name: "target", kind: enum(targets...), required: true, doc: "Whom it may select. Owner, Source and HitActor need the shape Locked. A buff has no HitActor."},
		{name: "radius", kind: positive("units, above 0", behavior.MaxCoordinate), required: true, when: sized, doc: "How far it reaches. For a Line, its length."},
		{name: "minRadius", kind: distance, required: true, when: is("shape", "Ring"), doc: "The radius of the hole, at most radius."},
		{name: "angle", kind: positive("degrees, above 0 to 360", 360), required: true, when: is("shape", "Sector"), doc: "The whole opening in degrees, half to each side of the aim."},
		{name: "width", kind: distance, required: true, when: is("shape", "Line"), doc: "How far it reaches to each side, so half of its full width."},
		{name: "origin", kind: enum(origins...), def: "Self",
			doc: "Where the shape stands. Self is the caster, projectile or carrier. Target is the struck actor, input target or carrier, and without one nothing happens. " +
				"Point, which a buff lacks, is the input point, or else as Target, or else as Self."},
		{name: "offset", kind: signed("units"), def: 0, doc: "Moves the origin along the aim, or back if negative."},
		{name: "hitTest", kind: enum("Default", "Center", "Body"), def: "Default", doc: "Whether an actor's radius counts (Body) or not (Center). Default is Center for a Sector, and otherwise Body."},
		{name: "maxTargets", kind: count, def: 0, doc: "Keeps only the nearest so many. 0 is no limit."},
		{name: "excludeTags", kind: names, doc: "Leaves out actors that have one of these tags."},
		{name: "effects", kind: listOf("op", maxItems, opKeys()), doc: "What is done to each target, in order."},
	}
	if in == inBehavior || in == inFlyObject {
		trigger = key{name: "trigger", kind: enum(), doc: "Only in a buff. Here, a timeline entry fires the effect."}
	}
	return append(keys, trigger)
}

func opKeys() []key {
	valued, moves, custom := is("type", "Attribute", "Custom"), is("type", "Displace"), is("type", "Custom")
	return []key{
		{name: "type", kind: enum("Attribute", "Buff", "RemoveBuff", "Displace", "Custom"), required: true, doc: "Attribute, Displace and Custom are requests, which the game carries out."},
		{name: "chance", kind: fraction, def: 1, doc: "The probability that it happens, from 0 to 1, rolled for each target."},
		{name: "attribute", kind: name, required: true, when: is("type", "Attribute"), doc: "What to change for good, such as hp."},
		{name: "value", kind: amount, def: 0, when: valued, needs: is("type", "Attribute"), doc: "What to add, so damage is negative. In a buff it is multiplied by the stacks."},
		{name: "critChance", kind: fraction, def: 0, when: valued, doc: "The probability of a critical hit, from 0 to 1."},
		{name: "critMultiplier", kind: number("0 or more", 0, behavior.MaxCoordinate), def: 2, when: valued, doc: "What a critical hit multiplies the value by."},
		{name: "buffId", kind: name, when: is("type", "Buff", "RemoveBuff"), needs: is("type", "Buff"), doc: "A buff of this catalog, whatever the target's own catalog."},
		{name: "tag", kind: name, when: is("type", "RemoveBuff"), notWith: "buffId", doc: "Removes every buff with this tag, from any catalog. Give either this or buffId."},
		{name: "direction", kind: enum("Away", "Toward", "Aim"), required: true, when: moves, doc: "Away from the effect's origin, toward it, or along the aim."},
		{name: "distance", kind: distance, required: true, when: moves, doc: "How far to move the target."},
		{name: "duration", kind: seconds, def: 0, when: moves, doc: "Seconds that the move takes. 0 is at once."},
		{name: "name", kind: name, required: true, when: custom, doc: "What the game knows the op by."},
		{name: "params", kind: anything, when: custom, doc: "Any JSON object of up to 4,096 bytes, passed on to the game."},
	}
}
