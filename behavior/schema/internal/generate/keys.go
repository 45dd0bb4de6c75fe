package main

import (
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

const tickDoc = "Seconds between the firings of its OnTick entries, and before the first. A tick at its very end fires."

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
		{name: "cooldownRate", kind: name, doc: "An attribute of the caster, such as attackSpeed, that divides the cooldown. It is read at the start, and is 1 unless set or modified."},
		{name: "charges", kind: integer("1 to 1,000", 1, 1000), def: 1, doc: "How many starts can be saved up. One comes back for each cooldown, in turn."},
		{name: "breakRange", kind: distance, def: 0, doc: "It stops when the edge of its input target is further away than this, or that dies. 0 is never."},
		{name: "tickInterval", kind: period, doc: tickDoc},
		{name: "ignoresTaunt", kind: boolean, def: false, doc: "If true, a taunt leaves its input alone."},
		{name: "requireTags", kind: names, doc: "It can start only while the caster has all of these tags."},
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
		{name: "id", kind: name, required: true, doc: "What an entry, an op or the game launches it by."},
		{name: "duration", kind: lifetime, required: true, doc: "Seconds until it expires. It outlives its caster."},
		{name: "movement", kind: object("movement", movementKeys()), doc: "How it flies. Without this it stays where it spawned."},
		{name: "collision", kind: object("collision", collisionKeys()), doc: "Whom it strikes. Without this it passes through everyone."},
		{name: "tickInterval", kind: period, doc: tickDoc},
		{name: "onWall", kind: enum("Stop", "Bounce", "Pass"), def: "Stop", doc: "What it does when its centre meets a wall. Unless it passes, it strikes nobody behind one."},
		{name: "bounceLimit", kind: count, def: 0, when: is("onWall", "Bounce"), doc: "After this many bounces it stops at the next wall. 0 is no limit."},
	}, contents(inFlyObject)...)
}

func movementKeys() []key {
	arc, orbit, flying := is("kind", "Parabola"), is("kind", "Orbit"), is("kind", "Line", "Parabola", "Homing", nil)
	return []key{
		{name: "kind", kind: enum("Line", "Parabola", "Homing", "Orbit"), def: "Line",
			doc: "Parabola is a Line with a height that is only for show. Homing follows the input target until that is dead, gone or hit. " +
				"Orbit circles the caster, or the carrier of the buff that launched it, and ends when that dies."},
		{name: "speed", kind: number("units a second", 0, behavior.MaxCoordinate), required: true, doc: "Units a second along the ground."},
		{name: "turnRate", kind: number("degrees a second", 0, behavior.MaxCoordinate), def: 0, when: is("kind", "Homing"),
			doc: "The most degrees that it turns in a second. 0 is no limit."},
		{name: "gravity", kind: signed("units a second squared"), def: 9.8, when: arc, doc: "How fast it is pulled down."},
		{name: "verticalSpeed", kind: signed("units a second"), when: arc, doc: "How fast it rises at first. By default it lands just as it expires."},
		{name: "radius", kind: distance, required: true, when: orbit, doc: "How far from the centre. With this or the speed 0, it is carried along."},
		{name: "clockwise", kind: boolean, def: false, when: orbit, doc: "If true, it goes from +Z toward +X."},
		{name: "stopAtPoint", kind: boolean, def: false, when: flying, doc: "If true, it flies to the input point, or else to where the target stood, and expires there if it has not before."},
		{name: "returnAfter", kind: period, when: flying, doc: "Seconds until it turns back to its caster, who catches it. It can strike everyone again on the way."},
		{name: "jumpRange", kind: distance, def: 0, when: flying,
			doc: "After a hit it turns to the nearest actor that it may strike, within this of the struck one. Without one it ends, or returns early. 0 is no jumps."},
	}
}

func collisionKeys() []key {
	return []key{
		{name: "shape", kind: enum("Sphere"), def: "Sphere", doc: "There is only one."},
		{name: "radius", kind: distance, required: true, doc: "It strikes an actor whose centre comes within this plus the actor's radius."},
		{name: "hitLimit", kind: count, def: 1, doc: "It is removed after this many hits. 0 is no limit."},
		{name: "target", kind: enum(teams...), def: "Enemy", doc: "Whom it can strike. AllyOrSelf and All strike the caster as it spawns."},
		{name: "rehitAfter", kind: period, doc: "Seconds until it can strike the same actor again. Without this it strikes each once."},
	}
}

func buffKeys() []key {
	return append([]key{
		{name: "id", kind: name, required: true, doc: "What an op or the game applies it by."},
		{name: "duration", kind: lifetime, required: true, when: is("permanent", false, nil), doc: "Seconds until it expires. It also ends when its carrier dies."},
		{name: "permanent", kind: boolean, def: false, doc: "If true, it has no duration."},
		{name: "tickInterval", kind: period,
			doc: "Seconds between ticks, and before the first. A tick at the moment of expiry runs. Without this there are no ticks."},
		{name: "tickRate", kind: name, doc: "An attribute of the carrier, such as attackSpeed, that divides each interval as it begins. It is 1 unless set or modified."},
		{name: "repeatCount", kind: count, def: 0, doc: "It expires after this many ticks, if its duration has not run out first. 0 is no limit."},
		{name: "stacking", kind: enum("RefreshDuration", "IgnoreIfExists", "StackIndependent", "StackCount"), def: "RefreshDuration",
			doc: "What applying it again does: restart its duration and count, nothing, add a copy with its own timer, or restart and add a stack that scales its values."},
		{name: "maxStacks", kind: integer("0 to 1,000,000", 0, 1_000_000), def: 0,
			doc: "The most stacks of StackCount, or copies of StackIndependent, where a new one then replaces the oldest. 0 leaves only the world's limits. Above 1 it needs one of those two."},
		{name: "stackBy", kind: enum("Target", "Source"), def: "Target", doc: "With Source, each applier has a buff of their own on the carrier, stacked apart from the others."},
		{name: "resetTickOnRefresh", kind: boolean, def: false, doc: "If true, a refresh puts the next tick a whole interval away. Otherwise ticks keep their beat."},
		{name: "tags", kind: names, doc: "Labels that the carrier has meanwhile, such as stun."},
		{name: "immuneTags", kind: names, doc: "The carrier refuses new buffs with one of these tags. Those that it has stay."},
		{name: "absorb", kind: number("0 or more", 0, maxValue), def: 0, doc: "Makes it a shield, which takes this much damage for each stack and then ends. A refresh fills it again."},
		{name: "absorbScaling", kind: listOf("scaling", maxTags, scaleKeys()), doc: "Changes absorb as the buff is applied. Target and Owner are the carrier."},
		{name: "taunts", kind: boolean, def: false, doc: "If true, the carrier's behaviors and weapons aim at the applier while that lives."},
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
