// Package js holds the JavaScript client, which is also the npm package in this
// folder. Package web serves it, and docs/javascript.md is the guide.
package js

import (
	"embed"
	"io/fs"
)

//go:embed *.js
var files embed.FS

// Files returns the client's modules. The one to import is index.js.
func Files() fs.FS { return files }
