// Package hanbeon embeds the SAM template. The sandbox takes its tables, routes
// and timeouts from it, so the template is exercised on every run.
package hanbeon

import _ "embed"

// Template is template.yaml.
//
//go:embed template.yaml
var Template []byte
