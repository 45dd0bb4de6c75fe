// Package wasm runs a game from a WebAssembly module, in a sandbox. [Module.Game]
// is a [framework.Game] like any other: the same inputs give the same outputs and
// hashes as the compiled-in game. Package guest builds such a module, and
// [Loader] lets a host or a client download, verify and load published versions
// while it runs.
//
// Each room, client and bot has an instance of the module to itself. An instance
// sees its game's assets and nothing else: no network, no other file, no real
// clock. Its memory and the time of each call are limited, and one that passes a
// limit or traps takes only its own match with it. docs/sandbox.md has the
// limits, hot update and the guest interface.
package wasm
