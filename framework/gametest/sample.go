package gametest

// An occasion is a kind of moment in a match at which a costly check can run.
type occasion struct {
	kind  occasionKind
	code  int32 // an event's opcode, or a refusal's code
	field field // one that a restored match has lost
}

type occasionKind uint8

const (
	onStep occasionKind = iota
	onInput
	onTick
	onEvent
	onRefusal
	onLostField
)

// sample counts an occasion, and reports whether to use it: the first dense of
// its kind always, and the nth with a chance of dense in n. So a long match costs
// little more than a short one, and what is rare is still looked at.
func (t *trial[S]) sample(o occasion, dense int) bool {
	t.counts[o]++
	return t.rand.IntN(t.counts[o]) < dense
}
