package main

import (
	"strings"

	"github.com/minigame/minigame/behavior"
)

// wordKind is a kind of name that catalogs share without declaring it, so that
// the loader cannot notice a typo in one.
type wordKind string

const (
	attributeWord wordKind = "attribute"
	tagWord       wordKind = "tag"
	groupWord     wordKind = "cooldown group"
	customWord    wordKind = "custom op"
)

type word struct {
	kind wordKind
	text string
}

type mention struct {
	word
	dir string
	at  behavior.Location
}

// vocabulary gathers such names from all catalogs.
type vocabulary struct {
	mentions []mention
	buffTags map[string]bool // the tags that some buff has
}

func (v *vocabulary) addBuffTags(tags []string) {
	if v.buffTags == nil {
		v.buffTags = make(map[string]bool)
	}
	for _, tag := range tags {
		v.buffTags[tag] = true
	}
}

func (v *vocabulary) checkTags(r *report) {
	for _, m := range v.mentions {
		if m.kind == tagWord && !v.buffTags[m.text] {
			r.warn(m.dir, m.at, ruleUnknownTag, "no buff in the catalogs checked has the tag %q", m.text)
		}
	}
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

func (w word) folded() word { return word{w.kind, separators.Replace(strings.ToLower(w.text))} }

// checkSpelling takes the most frequent spelling of a name for the right one,
// unless it is one of the attributes whose spelling is fixed.
func (v *vocabulary) checkSpelling(r *report, fixed []string) {
	counts := make(map[word]int)
	usual := make(map[word]word)
	for _, m := range v.mentions {
		counts[m.word]++
		if key := m.folded(); counts[m.word] > counts[usual[key]] {
			usual[key] = m.word
		}
	}
	for _, text := range fixed {
		w := word{attributeWord, text}
		usual[w.folded()] = w
	}
	for _, m := range v.mentions {
		if other := usual[m.folded()]; other != m.word {
			r.warn(m.dir, m.at, ruleSpelling, "the %s %q is written %q elsewhere, and the two do not match", m.kind, m.text, other.text)
		}
	}
}
