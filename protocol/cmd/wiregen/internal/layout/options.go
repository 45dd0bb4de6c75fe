package layout

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Directive is what a //minigame:wire line says of its type.
type Directive struct {
	Marked         bool // it has such a line
	HasOpcode      bool
	Opcode         uint16
	Tag            uint32 // in a union; 0 is none
	Command, Event bool
	// Ask, Reply and Signal pass between a game and its server.
	Ask, Reply, Signal bool
	State, View        bool
	ByPointer          bool // the rules' state type is a pointer to it
	Client             bool
	Enum               bool
	Extensible         bool
	Handwritten        bool

	options options
}

// ForClients reports whether JavaScript and C# get a codec for the type.
func (d Directive) ForClients() bool {
	return d.Command || d.Event || d.isPlainMessage() || d.View || d.Client
}

// hasRole reports whether the directive says who sends the type to whom.
func (d Directive) hasRole() bool { return d.Command || d.Event || d.Ask || d.Reply || d.Signal }

func (d Directive) isPlainMessage() bool { return d.HasOpcode && !d.hasRole() }

// options say how numbers and lengths are sent. A tag or a directive gives them.
type options struct {
	width     string // "fixed", "varint" or empty
	perUnit   int64
	low, high string
	limit     int
}

// or fills in from defaults what o leaves open.
func (o options) or(defaults options) options {
	return options{
		width: cmp.Or(o.width, defaults.width), perUnit: cmp.Or(o.perUnit, defaults.perUnit),
		low: cmp.Or(o.low, defaults.low), high: cmp.Or(o.high, defaults.high), limit: cmp.Or(o.limit, defaults.limit),
	}
}

// tag is what a field's `wire:"..."` says.
type tag struct {
	options
	skip, added bool
	batch       int64 // the N of added=N, or 0
}

// word is "name" or "name=value".
type word struct {
	name, value string
	hasValue    bool
}

var spacedEquals = regexp.MustCompile(`\s*=\s*`)

// splitWords takes commas and spaces alike, as tags usually have the one and
// directives the other.
func splitWords(text string) ([]word, error) {
	var words []word
	seen := map[string]bool{}
	for _, text := range strings.FieldsFunc(spacedEquals.ReplaceAllString(text, "="), func(c rune) bool { return c == ',' || unicode.IsSpace(c) }) {
		var w word
		w.name, w.value, w.hasValue = strings.Cut(text, "=")
		if seen[w.name] {
			return nil, fmt.Errorf("%q is given twice", w.name)
		}
		seen[w.name] = true
		words = append(words, w)
	}
	return words, nil
}

// flag sets a word that stands alone.
func (w word) flag(set *bool) error {
	if w.hasValue {
		return fmt.Errorf("%s takes no value", w.name)
	}
	*set = true
	return nil
}

// number returns the word's value. It is decimal, or hexadecimal after 0x.
func (w word) number(low, high int64) (int64, error) {
	digits, base := w.value, 10
	if hex, ok := strings.CutPrefix(strings.ToLower(w.value), "0x"); ok {
		digits, base = hex, 16
	}
	n, err := strconv.ParseInt(digits, base, 64)
	if err != nil || n < low || n > high {
		return 0, fmt.Errorf("%s takes a whole number from %d to %d, as in %[1]s=1, not %[4]q", w.name, low, high, w.value)
	}
	return n, nil
}

const optionWords = "fixed, varint, precision=STEP, range=LOW..HIGH and max=N"

var (
	errUnknownWord = errors.New("unknown word")
	decimal        = regexp.MustCompile(`^-?\d{1,40}(\.\d{1,40})?$`)
	fraction       = regexp.MustCompile(`^1/[1-9]\d{0,9}$`)
)

func (o *options) set(w word) error {
	switch w.name {
	case "fixed", "varint":
		if o.width != "" {
			return errors.New("choose one of fixed and varint")
		}
		o.width = w.name
		return w.flag(new(bool))
	case "max":
		n, err := w.number(1, math.MaxInt32)
		o.limit = int(n)
		return err
	case "precision":
		return o.setPrecision(w.value)
	case "range":
		low, high, _ := strings.Cut(w.value, "..")
		if !decimal.MatchString(low) || !decimal.MatchString(high) || parseRat(low).Cmp(parseRat(high)) > 0 {
			return fmt.Errorf("range takes two numbers, the lower first, as in range=1..6, not %q", w.value)
		}
		o.low, o.high = low, high
		return nil
	}
	return errUnknownWord
}

func (o *options) setPrecision(step string) error {
	const finest = 1_000_000_000
	if (decimal.MatchString(step) || fraction.MatchString(step)) && parseRat(step).Sign() > 0 {
		if perUnit := new(big.Rat).Inv(parseRat(step)); perUnit.IsInt() && perUnit.Cmp(big.NewRat(finest, 1)) <= 0 {
			o.perUnit = perUnit.Num().Int64()
			return nil
		}
	}
	return fmt.Errorf("precision takes a step that divides 1 into at most a billion, such as 0.01 or 1/256, not %q", step)
}

// parseRat returns the value of a text that matches decimal or fraction.
func parseRat(text string) *big.Rat {
	r, _ := new(big.Rat).SetString(text)
	return r
}

func parseTag(text string) (tag, error) {
	if strings.TrimSpace(text) == "-" {
		return tag{skip: true}, nil
	}
	words, err := splitWords(text)
	var t tag
	for _, w := range words {
		if w.name == "added" {
			t.added = true
			if w.hasValue {
				t.batch, err = w.number(1, math.MaxInt32)
			}
		} else {
			err = t.set(w)
		}
		if errors.Is(err, errUnknownWord) {
			return tag{}, fmt.Errorf(`unknown option %q: a tag is "-", or some of added, %s`, w.name, optionWords)
		} else if err != nil {
			return tag{}, err
		}
	}
	return t, err
}

// parseDirective reads what follows //minigame:wire. A further // begins a remark.
func parseDirective(text string) (Directive, error) {
	text, _, _ = strings.Cut(text, "//")
	words, err := splitWords(text)
	if err != nil {
		return Directive{}, err
	}
	d := Directive{Marked: true}
	for _, w := range words {
		if err := d.set(w); errors.Is(err, errUnknownWord) {
			return Directive{}, fmt.Errorf("unknown option %q: a directive takes state, pointer, view, command, event, ask, reply, signal, opcode=N, "+
				"client, tag=N, enum, extensible, handwritten, %s", w.name, optionWords)
		} else if err != nil {
			return Directive{}, err
		}
	}
	switch {
	case d.hasRole() && !d.HasOpcode:
		return Directive{}, errors.New("a command, event, ask, reply or signal needs an opcode, as in //minigame:wire command opcode=1")
	case d.ByPointer && !d.State:
		return Directive{}, errors.New("pointer goes only with state")
	}
	return d, nil
}

func (d *Directive) set(w word) error {
	flags := map[string]*bool{
		"command": &d.Command, "event": &d.Event, "state": &d.State, "pointer": &d.ByPointer, "view": &d.View,
		"ask": &d.Ask, "reply": &d.Reply, "signal": &d.Signal,
		"client": &d.Client, "enum": &d.Enum, "extensible": &d.Extensible, "handwritten": &d.Handwritten,
	}
	switch {
	case flags[w.name] != nil:
		return w.flag(flags[w.name])
	case w.name == "opcode":
		n, err := w.number(0, math.MaxUint16)
		d.HasOpcode, d.Opcode = true, uint16(n)
		return err
	case w.name == "tag":
		n, err := w.number(1, math.MaxUint16)
		d.Tag = uint32(n)
		return err
	}
	return d.options.set(w)
}
