package sample

// Awkward has names that mean something in JavaScript or C#, and comments that could
// end one: */ throw new Error("out"); /* </summary> & <b> \u000a @typedef {string} Suit
// ``` {@link nowhere} ${x} %s $dst
//
//minigame:wire opcode=11
type Awkward struct {
	class, function, null, this, namespace, event, await uint8 // @type {never} */

	Class       uint8 `note:"*/ \" \n %d $r \x60 wire:"`
	Awkward     uint8
	Encode      uint8
	ToString    uint8
	Constructor uint8
	Codec       uint8
	__proto__   uint8 //nolint:revive // it would set an object's prototype
	__arglist   uint8 //nolint:revive // a keyword of C#
	名前, 𝐀       uint8 // C# allows the first, and not the second

	Object object
	Map    Map
	List   List
	System System
	Error  Error
	Wire   wire
	Value  []Value
}

// Builtins has types whose names JSDoc takes for its own.
//
//minigame:wire client
type Builtins struct {
	S String
	B Boolean
	F Function
	N Null
	U Undefined
}

type (
	// String is JSDoc's string.
	String struct{ A uint8 }
	// Boolean is JSDoc's boolean.
	Boolean struct{ A uint8 }
	// Function is any function in JSDoc.
	Function struct{ A uint8 }
	// Null is JSDoc's null.
	Null struct{ A uint8 }
	// Undefined is JSDoc's undefined.
	Undefined struct{ A uint8 }
)

type (
	object struct{ delete, typeof dst }
	dst    []r
	r      uint8
	wire   struct{ v }
	v      struct{ Codec Codec }

	// Map is a class of JavaScript.
	Map map[string]bool
	// List is a class of C#.
	List struct{ List []uint8 }
	// System is a namespace of C#.
	System struct{ Array [1]string }
	// Codec is a class of the generated C#.
	Codec struct{}
	// Error is a class of JavaScript.
	Error struct{ Code Math }
	// Value is the field of the class of a type that is no struct.
	Value []Value
)

// Math is an object of JavaScript.
//
//minigame:wire enum varint
type Math uint16

const (
	void  Math = 0
	Void  Math = 1 //nolint:revive // it differs from the other only in case
	yield Math = 300
)
