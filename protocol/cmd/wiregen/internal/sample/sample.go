// Package sample declares every kind of type that wiregen knows. Its generated files
// are committed, so that the linters read them and the tests compare the languages.
//
//minigame:deterministic
package sample

import (
	"time"

	"github.com/minigame/minigame/behavior/geom"
	"github.com/minigame/minigame/protocol"
	"github.com/minigame/minigame/protocol/cmd/wiregen/internal/sample/cards"
)

//go:generate go tool wiregen -js clients/sample.js -cs clients/Sample.cs

// Numbers has each number as it is sent without a tag.
//
//minigame:wire opcode=1
type Numbers struct {
	Flag  bool
	U8    uint8
	I8    int8
	U16   uint16
	I16   int16
	U32   uint32
	I32   int32
	U64   uint64
	I64   int64
	Uint  uint
	Int   int
	F32   float32
	F64   float64
	Wait  time.Duration
	Owner protocol.PlayerID
}

// Tagged has each option of a tag.
//
//minigame:wire opcode=2
type Tagged struct {
	U32     uint32    `wire:"fixed"`
	I32     int32     `wire:"fixed"`
	U64     uint64    `wire:"fixed"`
	Int     int       `wire:"fixed"`
	U16     uint16    `wire:"varint"`
	I16     int16     `wire:"varint"`
	Die     int8      `wire:"range=1..6"`
	Bet     int64     `wire:"range=-5..1000"`
	Share   float32   `wire:"range=-0.1..0.1"`
	Angle   float64   `wire:"precision=1/256"`
	Place   geom.Vec3 `wire:"precision=0.01,range=-100..100"`
	Exact   geom.Vec3
	Name    string   `wire:"max=4"`
	Key     []byte   `wire:"max=2"`
	Rolls   []uint8  `wire:"max=3,range=1..6"`
	Skipped []func() `wire:"-"`
}

// Suit allows only its constants.
//
//minigame:wire enum
type Suit int

// The suits.
const (
	Clubs  Suit = 0
	Hearts Suit = 2 // there is no 1
	Spades Suit = -3
	Trumps      = Spades
)

// Seat has a constant, and allows other values too.
type Seat int8

// NoSeat is nobody's.
const NoSeat Seat = -1

// Hand is a named slice.
type Hand []cards.Card

// Note has a codec of its own.
type Note struct{ text string }

// Append appends the text alone.
func (n Note) Append(dst []byte) []byte { return append(dst, n.text...) }

// Decode accepts anything.
func (n *Note) Decode(data []byte) error {
	n.text = string(data)
	return nil
}

// Pair is generic.
type Pair[T any] struct{ First, Second T }

// Containers has each way to hold other values.
//
//minigame:wire opcode=3
type Containers struct {
	Text   string
	Blob   []byte
	Hash   [12]byte
	Seats  [2]Seat
	Grid   [2][]int16
	Hand   Hand
	Suits  []Suit
	Scores map[string]int32
	BySuit map[Suit][]string
	ByFlag map[bool]*Seat
	Set    map[uint64]struct{}
	Maybe  *string
	Pairs  []*Pair[uint32]
	Inline struct{ X, Y uint8 }
	Note   Note
	protocol.Player
	hidden uint8
}

// Shape is a union.
type Shape interface{ isShape() }

// Circle is a member by value.
//
//minigame:wire tag=1
type Circle struct{ Radius float32 }

// Label is a member that is no struct.
//
//minigame:wire tag=2
type Label string

// Group is a member by pointer, and holds the union again.
//
//minigame:wire tag=300
type Group struct{ Shapes []Shape }

func (Circle) isShape() {}
func (Label) isShape()  {}
func (*Group) isShape() {}

// Drawing holds a union.
//
//minigame:wire opcode=4
type Drawing struct{ Shape Shape }

// Chain contains itself through a pointer.
//
//minigame:wire opcode=5
type Chain struct{ Next *Chain }

// Tree contains itself through a slice.
//
//minigame:wire opcode=6
type Tree []Tree

// Maze contains itself through many containers, each of which takes a decoder's stack.
//
//minigame:wire opcode=12
type Maze struct {
	Rooms map[bool][]map[bool][1][]*Maze
}

// Step is an enum that is sent at two widths.
//
//minigame:wire enum
type Step int16

// Stay is the only Step.
const Stay Step = 0

// Walk has both widths.
//
//minigame:wire opcode=13
type Walk struct {
	First  Step
	Second Step `wire:"varint"`
}

// Route has lists of structs that hold only numbers, which Go appends without a call for each.
//
//minigame:wire opcode=14
type Route struct {
	Points []geom.Vec3 `wire:"precision=0.5"`
	Stops  [2][]struct {
		Seat Seat
		Paid bool
		Fare uint32
	}
}

// Guess is a message that is one number.
//
//minigame:wire opcode=7 range=1..100
type Guess uint8

// Ping has no fields.
//
//minigame:wire opcode=8
type Ping struct{}

// OldProfile is a message as it was first released.
//
//minigame:wire opcode=9 extensible
type OldProfile struct{ Name string }

// NewProfile is that message two releases later.
//
//minigame:wire opcode=10 extensible
type NewProfile struct {
	Name   string
	Level  int32            `wire:"added"`
	Badges map[string]uint8 `wire:"added=3"`
	Title  string           `wire:"added=3"`
}
