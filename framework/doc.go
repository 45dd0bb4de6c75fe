// Package framework holds the contracts that a game is written against, and
// [Match], the state machine that runs one.
//
// An author writes [Rules] over their own state, command and event types, turns
// them into a [Room] with [Adapt], adds a bot, which is a [Client], and hands
// all of it out as a [Game]. [Play] then plays a whole match between bots.
//
// A Match has no clock, goroutine or I/O. Everything that can change a game
// reaches it as an [Input], and everything that the game does comes back in a
// [Step]. A live room, a replay, crash recovery and a property test therefore
// run the same code, and agree bit for bit.
//
//minigame:deterministic
package framework
