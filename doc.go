// Package minigame is the map of a library for deterministic minigame logic and
// wire codecs. It holds no code: import the packages below it.
//
// A game's rules are written once. The same code then runs live, replays bit for
// bit on any CPU, and talks to existing Unity clients.
//
// # The core
//
// These packages are pure. They have no goroutine, clock, I/O or package state.
//
//   - protocol: the wire format's primitives, frames and control messages.
//   - rng: the random stream shared with Unity clients, and draws from any stream.
//   - framework: what a game implements, and Match, which runs one.
//   - framework/replay: recording, verifying, seeking and watching matches.
//   - behavior: skills, projectiles and buffs, described in JSON.
//   - behavior/geom: vectors, trigonometry and shapes with the same bits everywhere.
//
// # Around it
//
//   - framework/gametest: property tests and golden recordings for any game.
//   - framework/host: matchmaking and live rooms, to embed in a server.
//   - framework/client: a player's connection to a host.
//   - framework/transport: connections in memory and over TCP; ws, over WebSocket.
//   - framework/bundle: signed, versioned files of a game, and their download.
//   - framework/wasm: runs a game from a WebAssembly module; guest builds one.
//   - framework/cli: a program that simulates, verifies, shows and serves any games.
//   - protocol/rpc: a second wire format, of requests, responses and pushes.
//
// # Commands
//
//   - framework/cmd/detvet: finds code that is not deterministic.
//   - framework/cmd/bundle: makes keys, and publishes and fetches bundles.
//   - behavior/cmd/skillcheck: checks and draws behavior catalogs.
//   - protocol/cmd/protolint: checks .proto files, and generates their table of ids.
//
// The folder examples has three games, the program arcade that holds them, and
// an rpc service.
package minigame
