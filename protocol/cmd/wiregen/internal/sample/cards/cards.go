// Package cards has types that package sample uses from another package.
//
//minigame:deterministic
package cards

//go:generate go tool wiregen

// Card is laid out in place wherever it is used, with its range.
//
//minigame:wire range=0..51
type Card uint8

// Pile has a field that no other package can read, so it is nested through its methods.
//
//minigame:wire
type Pile struct{ cards []Card }

// NewPile returns a pile of these cards.
func NewPile(cards ...Card) Pile { return Pile{cards} }
