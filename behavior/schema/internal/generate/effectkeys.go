package main

import (
	"slices"

	"github.com/minigame/minigame/behavior"
)

func entryKeys(in owner) []key {
	kinds, triggers := []string{"Animation", "Effect", "LogicEffect", "Projectile"}, []string{"OnTime", "OnTick", "OnRelease", "OnCollision", "OnExpire", "OnWall", "OnCatch"}
	switch in {
	case inBuff:
		kinds, triggers = kinds[:2], triggers[:1]
	case inBehavior:
		triggers = triggers[:3]
	case inFlyObject:
		triggers = slices.Delete(triggers, 2, 3)
	}
	launch := is("kind", "Projectile")
	return append([]key{
		{name: "kind", kind: enum(kinds...), required: true, doc: "Animation and Effect are for clients to show, and are the only kinds in a buff."},
		{name: "trigger", kind: enum(triggers...), def: "OnTime",
			doc: "OnTick fires on each tick of a behavior or fly object. OnRelease fires when a behavior is released or runs to its end. " +
				"In a fly object, OnCollision fires on each hit, OnExpire when its time runs out, OnWall at each wall, and OnCatch when it has returned."},
		{name: "time", kind: seconds, def: 0, when: is("trigger", "OnTime", nil), doc: "Seconds from its owner's start, and at most its owner's duration."},
		{name: "animation", kind: asset, required: true, when: is("kind", "Animation"), doc: "What the client plays."},
		{name: "prefab", kind: asset, required: true, when: is("kind", "Effect"), doc: "What the client shows."},
		{name: "duration", kind: seconds, def: 0, when: is("kind", "Animation", "Effect"), doc: "Seconds, passed on to the client."},
		{name: "effectId", kind: name, required: true, when: is("kind", "LogicEffect"), doc: "One of its owner's logicEffects."},
		{name: "origin", kind: enum("Self", "Point", "Target"), def: "Self", when: launch, doc: "Where they start, as for a logic effect."},
	}, launchKeys(launch)...)
}

func launchKeys(launch *condition) []key {
	return []key{
		{name: "flyObjectId", kind: name, required: true, when: launch, doc: "A fly object of this catalog."},
		{name: "count", kind: integer("1 to 1,024", 1, 1024), def: 1, when: launch, doc: "How many are launched at once."},
		{name: "spreadAngle", kind: number("degrees, 0 to 360", 0, 360), def: 0, when: launch, doc: "Degrees from the first to the last, centred on the aim. 360 is an even ring."},
		{name: "angle", kind: number("degrees, -360 to 360", -360, 360), def: 0, when: launch, doc: "Turns the aim, from +X toward +Z."},
		{name: "offset", kind: signed("units"), def: 0, when: launch, doc: "Moves each start along its own direction, but not through a wall."},
		{name: "sideOffset", kind: signed("units"), def: 0, when: launch, doc: "Moves each start at 90 degrees to that: toward +Z for one that flies along +X."},
		{name: "inheritHits", kind: boolean, def: false, when: launch, doc: "If true, in a fly object, they skip the actors that it has struck, and go on counting its Hits."},
	}
}

func effectKeys(in owner) []key {
	targets, origins := slices.Concat(teams, []string{"Owner", "Source", "Other", "HitActor"}), []string{"Self", "Point", "Target", "Other"}
	trigger := key{name: "trigger", kind: enum("OnApply", "OnTick", "OnExpire", "OnRemove", "OnDealDamage", "OnTakeDamage", "OnKill"), def: "OnTick",
		doc: "Only in a buff. OnApply does not run on a refresh. OnExpire runs at a natural end, and then OnRemove at any end. The last three are reactions."}
	if in == inBuff {
		targets, origins = targets[:len(targets)-1], []string{"Self", "Target", "Other"}
	} else if in != anywhere {
		targets, origins = slices.Delete(targets, 6, 7), origins[:3]
	}
	keys := []key{
		{name: "id", kind: name, required: in != inBuff, doc: "Unique within its owner. In a buff it may be left out."},
		{name: "shape", kind: enum("Sphere", "Ring", "Sector", "Line", "Locked"), required: true, doc: "The area on the ground. Locked is no area, but one actor."},
		{name: "target", kind: enum(targets...), required: true, doc: "Whom it may select. Owner, Source, Other and HitActor need the shape Locked. A buff has no HitActor, and only a reaction has an Other."},
		{name: "radius", kind: positive("units, above 0", behavior.MaxCoordinate), required: true, when: sized, doc: "How far it reaches. For a Line, its length."},
		{name: "minRadius", kind: distance, required: true, when: is("shape", "Ring"), doc: "The radius of the hole, at most radius."},
		{name: "angle", kind: positive("degrees, above 0 to 360", 360), required: true, when: is("shape", "Sector"), doc: "The whole opening in degrees, half to each side of the aim."},
		{name: "width", kind: distance, required: true, when: is("shape", "Line"), doc: "How far it reaches to each side, so half of its full width."},
		{name: "origin", kind: enum(origins...), def: "Self",
			doc: "Where the shape stands. Self is the caster, projectile or carrier. Target is the struck actor, input target or carrier, and without one nothing happens. " +
				"Point, which a buff lacks, is the input point, or else as Target, or else as Self. Other is the other party of a reaction, dead or alive."},
		{name: "offset", kind: signed("units"), def: 0, doc: "Moves the origin along the aim, or back if negative."},
		{name: "hitTest", kind: enum("Default", "Center", "Body"), def: "Default", doc: "Whether an actor's radius counts (Body) or not (Center). Default is Center for a Sector, and otherwise Body."},
		{name: "maxTargets", kind: count, def: 0, doc: "Keeps only the nearest so many. 0 is no limit."},
		{name: "excludeTags", kind: names, doc: "Leaves out actors that have one of these tags."},
		{name: "requireTags", kind: names, doc: "Keeps only actors that have all of these tags."},
		{name: "lineOfSight", kind: boolean, def: false, doc: "If true, it leaves out actors with a wall between their centre and the origin, taken before its offset."},
		{name: "effects", kind: listOf("op", maxItems, opKeys()), doc: "What is done to each target, in order."},
	}
	if in == inBehavior || in == inFlyObject {
		trigger = key{name: "trigger", kind: enum(), doc: "Only in a buff. Here, a timeline entry fires the effect."}
	}
	return append(keys, trigger, key{name: "chainReaction", kind: boolean, def: false, when: is("trigger", "OnDealDamage", "OnTakeDamage", "OnKill"),
		doc: "If true, it also runs for damage that a reaction with the same trigger has caused, its own included."})
}

func opKeys() []key {
	valued, moves, custom := is("type", "Attribute", "Custom"), is("type", "Displace"), is("type", "Custom")
	return append([]key{
		{name: "type", kind: enum("Attribute", "Buff", "RemoveBuff", "Displace", "Custom", "Projectile"), required: true,
			doc: "Attribute, Displace and Custom are requests, which the game carries out. Projectile launches from the effect's origin at the target, or along the aim if that is the owner."},
		{name: "conditions", kind: listOf("condition", maxTags, conditionKeys()), doc: "It happens only if all of these hold. They are judged for each target before the effect's first op."},
		{name: "scaling", kind: listOf("scaling", maxTags, scaleKeys()), when: is("type", "Attribute", "Custom", "Displace"), doc: "Changes the value or distance."},
		{name: "chance", kind: fraction, def: 1, doc: "The probability that it happens, from 0 to 1, rolled for each target."},
		{name: "attribute", kind: name, required: true, when: is("type", "Attribute"), doc: "What to change for good, such as hp."},
		{name: "value", kind: amount, def: 0, when: valued, needs: is("type", "Attribute"), unless: "scaling", doc: "What to add, so damage is negative. In a buff it is multiplied by the stacks."},
		{name: "critChance", kind: fraction, def: 0, when: valued, doc: "The probability of a critical hit, from 0 to 1."},
		{name: "critMultiplier", kind: number("0 or more", 0, behavior.MaxCoordinate), def: 2, when: valued, doc: "What a critical hit multiplies the value by."},
		{name: "buffId", kind: name, when: is("type", "Buff", "RemoveBuff"), needs: is("type", "Buff"), doc: "A buff of this catalog, whatever the target's own catalog."},
		{name: "tag", kind: name, when: is("type", "RemoveBuff"), notWith: "buffId", doc: "Removes every buff with this tag, from any catalog. Give either this or buffId."},
		{name: "direction", kind: enum("Away", "Toward", "Aim", "ToSource", "ToOrigin"), required: true, when: moves,
			doc: "Away from the effect's origin, toward it, or along the aim. ToSource goes toward the caster or applier until they touch, and ToOrigin no further than the origin."},
		{name: "distance", kind: distance, required: true, when: moves, doc: "How far to move the target."},
		{name: "duration", kind: seconds, def: 0, when: moves, doc: "Seconds that the move takes. 0 is at once."},
		{name: "name", kind: name, required: true, when: custom, doc: "What the game knows the op by."},
		{name: "params", kind: anything, when: custom, doc: "Any JSON object of up to 4,096 bytes, passed on to the game."},
	}, launchKeys(is("type", "Projectile"))...)
}

func measureKeys() []key {
	actor := is("of", "Source", "Target", "Owner")
	return []key{
		{name: "of", kind: enum("Source", "Target", "Owner", "Damage", "Hits", "Charge", "Distance"), required: true,
			doc: "What is measured: an actor, a reaction's damage, a projectile's earlier hits, how long a behavior was held (0 to 1), or the distance from the origin to the target."},
		{name: "attribute", kind: name, when: actor, doc: "Its amount of this, as its buffs modify that."},
		{name: "tag", kind: name, when: actor, notWith: "attribute", doc: "The stacks of its buffs with this tag. Give either this or attribute."},
		{name: "per", kind: name, when: actor, doc: "Divides by its amount of this, as in hp per maxHp. If that is 0, so is the result."},
	}
}

func scaleKeys() []key {
	return append(measureKeys(),
		key{name: "op", kind: enum("Add", "Percent", "Multiply"), def: "Add", doc: "As for a modifier, which counts once for each unit of the measure. Multiply counts only whole units."},
		key{name: "value", kind: amount, required: true, doc: "What one unit adds, adds as a fraction, or multiplies by."})
}

func conditionKeys() []key {
	return append(measureKeys(),
		key{name: "atLeast", kind: amount, doc: "The measure must be this or more. Without this and below, it must be above 0."},
		key{name: "below", kind: amount, doc: "The measure must be less than this."})
}
