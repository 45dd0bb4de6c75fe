// Package lobbypb holds the messages of the lobby example, and the table of its
// calls and pushes. Both are generated from lobby.proto.
package lobbypb

//go:generate go run github.com/minigame/minigame/protocol/cmd/protolint --go-out table.go --go-messages lobby.proto
