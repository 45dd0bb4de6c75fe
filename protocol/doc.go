// Package protocol is the wire format shared with Unity clients: primitive
// values ([Writer] and [Reader]), the [Frame] that carries a message, and the
// control messages of channel 0.
//
// Encoders append to the caller's buffer and allocate nothing when it has room.
// Decoders check every length against the bytes that remain, alias their input
// instead of copying it, and fail with an error that matches [ErrMalformed].
// docs/wire.md gives the layout byte for byte.
//
//minigame:deterministic
package protocol
