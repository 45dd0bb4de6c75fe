package web_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing/fstest"

	"github.com/minigame/minigame/examples/rps"
	"github.com/minigame/minigame/framework"
	"github.com/minigame/minigame/framework/host"
	"github.com/minigame/minigame/framework/web"
)

func ExampleHandler() {
	game := rps.Game()
	game.Web = fstest.MapFS{"index.html": {Data: []byte("<!doctype html>")}}
	rooms, err := host.New(context.Background(), host.Options{Games: []framework.Game{game}})
	if err != nil {
		panic(err)
	}
	defer rooms.Close()

	mux := http.NewServeMux()
	mux.Handle("/ws", rooms)
	mux.Handle("/", web.Handler(game))

	for _, path := range []string{"/minigame/client/index.js", "/minigame/wire.js", "/minigame/versions.json", "/games/rps/", "/minigame/client/js.go"} {
		w := httptest.NewRecorder()
		mux.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
		fmt.Println(path, w.Code, w.Header().Get("Content-Type"))
	}
	// Output:
	// /minigame/client/index.js 200 text/javascript; charset=utf-8
	// /minigame/wire.js 200 text/javascript; charset=utf-8
	// /minigame/versions.json 200 application/json
	// /games/rps/ 200 text/html; charset=utf-8
	// /minigame/client/js.go 404 text/plain; charset=utf-8
}
