// Package docs embeds the guides that the console serves, because the staff who use it cannot read the repository.
package docs

import "embed"

// Guides holds each guide in English as NAME.md, and in Korean as NAME.ko.md.
//
//go:embed console.md console.ko.md statements.md statements.ko.md
var Guides embed.FS
