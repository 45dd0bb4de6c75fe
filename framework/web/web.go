// Package web serves what browsers need to play on your own server: the JavaScript
// client, and each game's own files. docs/javascript.md is the guide.
package web

import (
	"net/http"

	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/internal/pages"
)

// Handler serves these paths, as the serve command does:
//
//	/minigame/client/index.js  the JavaScript client
//	/minigame/wire.js          the wire format's primitives, for codecs written by hand
//	/minigame/versions.json    the latest version of each game that has Web files
//	/games/ID/                 the Web files of that version
//	/                          a list of the games that have an index.html, or a redirect to the only one
//
// Mount it at "/", or at both "/minigame/" and "/games/". The host is not among them:
// pages look for it at /ws.
func Handler(games ...framework.Game) http.Handler {
	mux := http.NewServeMux()
	pages.MountPages(mux, pages.NewRegistry(games...))
	return mux
}
