// Package browser embeds the npm package's modules for pages, so that the return
// page and the demo shop run the very same code as a shop.
package browser

import _ "embed"

// Client is the ES module hanbeon.js.
//
//go:embed hanbeon.js
var Client string

// Gateways is the ES module gateways.js.
//
//go:embed gateways.js
var Gateways string
