// Package browser embeds the npm package's modules for pages, so that the hosted
// pages and the demo shop run the very same code as a shop.
package browser

import (
	"embed"
	"io/fs"
	"regexp"
	"slices"
)

// Client is the ES module hanbeon.js.
//
//go:embed hanbeon.js
var Client string

//go:embed windowkit.js gateway-*.js gateways.js
var windowModules embed.FS

// Gateways is the ES module gateways.js, joined with the modules that it imports. It imports nothing.
var Gateways = joinWindowModules()

// joinWindowModules puts each module after those that it imports, and removes the import lines.
func joinWindowModules() string {
	gateways, _ := fs.Glob(windowModules, "gateway-*.js") // the pattern is valid
	var joined []byte
	for _, name := range slices.Concat([]string{"windowkit.js"}, gateways, []string{"gateways.js"}) {
		module, _ := windowModules.ReadFile(name) // the compiler has found each file
		joined = append(joined, module...)
	}
	return regexp.MustCompile(`(?m)^import .*\n`).ReplaceAllString(string(joined), "")
}
