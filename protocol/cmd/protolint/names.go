package main

import (
	"regexp"
	"strings"
)

var (
	snakeCase  = regexp.MustCompile(`^[a-z][a-z0-9]*(_[a-z0-9]+)*$`)
	pascalCase = regexp.MustCompile(`^[A-Z][A-Za-z0-9]*$`)

	// The two places where a word ends without a separator: "getDns", "DNSRequest".
	smallThenCapital = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	capitalsThenWord = regexp.MustCompile(`([A-Z])([A-Z][a-z])`)
)

// words splits a name in any style into its words, in lower case.
func words(name string) []string {
	name = smallThenCapital.ReplaceAllString(name, "$1 $2")
	name = capitalsThenWord.ReplaceAllString(name, "$1 $2")
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(" _-.", r) })
}

func toSnake(name string) string { return strings.Join(words(name), "_") }

// toPascal takes a protobuf identifier, which is ASCII.
func toPascal(name string) string {
	var b strings.Builder
	for _, word := range words(name) {
		b.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return b.String()
}

// suggest ends a finding with a better name, if name is one.
func suggest(name string, style *regexp.Regexp, suffix string) string {
	if !style.MatchString(name) {
		return ""
	}
	return ": use " + name + suffix
}
