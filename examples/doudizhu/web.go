package doudizhu

import (
	"embed"
	"io/fs"
)

//go:embed web
var embeddedWeb embed.FS

// webFiles returns the page to play on, and the script that draws the table in the viewer of recordings.
func webFiles() fs.FS {
	files, _ := fs.Sub(embeddedWeb, "web") // fails only for an invalid path
	return files
}
