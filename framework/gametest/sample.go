package gametest

// A sampleKey is a kind of moment in a match at which a costly check can run.
type sampleKey struct {
	kind  sampleKind
	code  int32 // an event's opcode, or a refusal's code
	field field // one that a restored match has lost
}

type sampleKind uint8

const (
	onStep sampleKind = iota
	onInput
	onTick
	onEvent
	onRefusal
	onLostField
)

// sample counts a moment of one kind, and reports whether to check it. The first always moments are
// all checked, and then the nth with a chance of always in n. So a long match costs little more
// than a short one, and rare moments are still checked.
func (t *trial[S]) sample(o sampleKey, always int) bool {
	t.counts[o]++
	return t.rand.IntN(t.counts[o]) < always
}
