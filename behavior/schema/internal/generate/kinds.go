package main

import (
	"math"
	"strings"

	"github.com/minigame/minigame/behavior"
)

const (
	maxSeconds = 1_000_000
	maxValue   = 1e12
	maxSpecs   = 100_000
	maxItems   = 4096
	maxTags    = 64
)

var (
	note     = kind{rules: node{"type": "string"}, label: "text"}
	name     = kind{rules: node{"type": "string", "minLength": 1, "maxLength": 256}, label: "name"}
	group    = kind{rules: node{"type": "string", "maxLength": 256}, label: "name"}
	asset    = kind{rules: node{"type": "string", "minLength": 1, "maxLength": 4096}, label: "text"}
	boolean  = kind{rules: node{"type": "boolean"}, label: "true or false"}
	anything = kind{rules: node{"type": "object"}, label: "object"}
	names    = kind{rules: node{"type": "array", "items": name.rules, "maxItems": maxTags}, label: "list of names"}

	seconds  = number("seconds", 0, maxSeconds)
	lifetime = positive("seconds, above 0", maxSeconds)
	period   = number("seconds, 0.001 or more", 0.001, maxSeconds)
	distance = number("units", 0, behavior.MaxCoordinate)
	fraction = number("0 to 1", 0, 1)
	amount   = number("number", -maxValue, maxValue)
	count    = integer("whole number", 0, math.MaxInt32)
)

func number(label string, lo, hi float64) kind {
	return kind{rules: node{"type": "number", "minimum": lo, "maximum": hi}, label: label}
}

func signed(label string) kind { return number(label, -behavior.MaxCoordinate, behavior.MaxCoordinate) }

func positive(label string, hi float64) kind {
	return kind{rules: node{"type": "number", "exclusiveMinimum": 0, "maximum": hi}, label: label}
}

func integer(label string, lo, hi int) kind {
	return kind{rules: node{"type": "integer", "minimum": lo, "maximum": hi}, label: label}
}

func enum(words ...string) kind {
	return kind{rules: node{"enum": words}, words: words, label: "`" + strings.Join(words, "`, `") + "`"}
}

// object and listOf take the heading under which the page lists the keys.
func object(heading string, keys []key) kind {
	return kind{rules: objectNode(keys), label: link(heading)}
}

func listOf(heading string, limit int, keys []key) kind {
	return kind{rules: node{"type": "array", "items": objectNode(keys), "maxItems": limit}, label: "list: " + link(heading)}
}

func link(heading string) string {
	return "[" + heading + "](#" + strings.ReplaceAll(heading, " ", "-") + ")"
}
