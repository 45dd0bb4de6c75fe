package gametest

// An sampleKey is a kind of moment in a match at which a costly check can run.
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

// sample counts an occasion, and reports whether to use it: the first dense of
// its kind always, and the nth with a chance of dense in n. So a long match costs
// little more than a short one, and what is rare is still looked at.
func (t *trial[S]) sample(o sampleKey, always int) bool {
	t.counts[o]++
	return t.rand.IntN(t.counts[o]) < always
}
