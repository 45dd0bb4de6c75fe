// Package host runs live rooms inside a Go server: matchmaking, private rooms,
// spectators, bots, reconnection and recording. A [Host] is an http.Handler for
// WebSocket, serves a net.Listener for TCP, and takes any transport.Conn.
//
// With a data folder, nothing leaves a room before it is recorded, and a new
// host carries on the rooms of one that was killed. docs/hosting.md and
// docs/recovery.md are the guide, and docs/session.md the protocol.
package host
