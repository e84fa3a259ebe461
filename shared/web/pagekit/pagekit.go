// Package pagekit holds what the pages for buyers share: the style, the scripts for polling and for returning to the
// shop, and the rendering of a page with its Content-Security-Policy.
//
// A page's HTML is static. All variable data is embedded as JSON and displayed through textContent, so text from a
// buyer or a gateway is never parsed as markup.
package pagekit

import (
	_ "embed"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"hanbeon/shared/web/httpapi"
)

var (
	//go:embed frame.html
	frame string
	//go:embed base.css
	baseStyle string

	// Poll is the ES module poll.js.
	//
	//go:embed poll.js
	Poll string
	// Display is the ES module display.js.
	//
	//go:embed display.js
	Display string
	// Reason is the ES module reason.js.
	//
	//go:embed reason.js
	Reason string
)

var importLine = regexp.MustCompile(`(?m)^import .*\n`)

// Script joins ES modules into one inline script. A module must come after the modules that it imports. The import
// lines are removed, because only the type checker needs them.
func Script(modules ...string) string {
	return importLine.ReplaceAllString(strings.Join(modules, "\n"), "")
}

// Document is a page for a buyer.
type Document struct {
	// Title and Body are trusted HTML. Style is added to the shared style.
	Title, Body, Style string
	// Data is embedded as JSON, in the page's first script element.
	Data    any
	Scripts []string
	// LoadsGateway lets the page's scripts load a gateway's SDK. That SDK can read the page's address, so the address
	// must hold no secret that the gateway may not know.
	LoadsGateway bool
}

// Render returns the HTML and its Content-Security-Policy.
func (d Document) Render() (html, policy string, err error) {
	data, err := json.Marshal(d.Data) // escapes <, > and &, so the data cannot close its script element
	var scripts, hashes []string
	for _, script := range d.Scripts {
		scripts = append(scripts, `<script type="module">`+script+"</script>")
		hashes = append(hashes, httpapi.SourceHash(script))
	}
	style := baseStyle + d.Style
	html = strings.NewReplacer("{{title}}", d.Title, "{{style}}", style, "{{body}}", d.Body, "{{data}}", string(data),
		"{{scripts}}", strings.Join(scripts, "\n")).Replace(frame)

	sources := []string{"style-src " + httpapi.SourceHash(style), "connect-src 'self'", "img-src data:", "form-action 'none'"}
	if d.LoadsGateway {
		// An SDK loads further scripts, and its frame moves on to the card issuers, whose hosts nobody lists. A browser
		// that knows 'strict-dynamic' ignores https: in script-src, and runs only what our own script loads.
		// An SDK posts a form to open its window, and another to the return page. 'self' adds nothing to https: on AWS.
		// It makes the policy allow the same in the sandbox, which is served over http.
		hashes = append(hashes, "'strict-dynamic'", "https:")
		sources = []string{
			"style-src 'unsafe-inline' https:", "connect-src 'self' https:", "img-src data: https:", "font-src data: https:",
			"frame-src 'self' https:", "form-action 'self' https:",
		}
	}
	directives := slices.Concat([]string{"default-src 'none'", "script-src " + strings.Join(hashes, " ")}, sources, []string{"base-uri 'none'", "frame-ancestors 'self'"})
	return html, strings.Join(directives, "; "), err
}

// Response renders the page. The page's address contains a token, so the Referrer-Policy keeps it from other sites. A
// gateway gets only the origin.
func (d Document) Response(status int) (httpapi.Response, error) {
	html, policy, err := d.Render()
	referrer := "no-referrer"
	if d.LoadsGateway {
		referrer = "strict-origin"
	}
	return httpapi.Text(status, "text/html; charset=utf-8", html).With("Content-Security-Policy", policy).With("Referrer-Policy", referrer), err
}
