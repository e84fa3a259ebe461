// Package browser holds the client for shops' own pages, so that the return
// page and the demo shop run the very same code.
package browser

import _ "embed"

// Client is the ES module hanbeon.js.
//
//go:embed hanbeon.js
var Client string
