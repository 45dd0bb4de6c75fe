// Package guest turns a game into a WebAssembly module that package wasm can
// load. The whole program is:
//
//	package main
//
//	func init() { guest.Export(mygame.Game()) }
//	func main() {}
//
// Build it with:
//
//	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -trimpath -o game.wasm
//
// Each room, client and bot runs in an instance of its own, and each instance
// runs the program's initialization again. docs/sandbox.md has the limits.
package guest

import "github.com/minigame/minigame/framework"

// Export makes game the one that this module holds. Call it once, from an init
// function: the main function of a module never runs. On any other platform than
// wasip1 it does nothing, so the program still builds there.
//
// The game's rooms and clients find the bundle's files in their Env. Where the
// bundle has no file of a name, they find the one in game.Assets. The files of
// game.Web travel in the module, and the host can serve them.
func Export(game framework.Game) { export(game) }
