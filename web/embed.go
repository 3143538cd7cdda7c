// Package web holds the built dashboard and GraphiQL. `npm run build` writes dist, which is
// committed so that building the program needs no Node.
package web

import (
	"embed"
	"io/fs"
)

//go:embed all:dist
var dist embed.FS

// Files returns the built pages and their assets.
func Files() fs.FS {
	files, err := fs.Sub(dist, "dist")
	if err != nil {
		panic(err) // only for a malformed directory name
	}
	return files
}
