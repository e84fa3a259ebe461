// Package demoshop is the sandbox's front page: a shop, a simulated payment
// window, and a live view of our record beside the gateway's ledger.
package demoshop

import (
	"embed"
	"io"
	"io/fs"
	"net/http"
	"strings"

	"hanbeon/browser"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/app"
)

//go:embed web
var web embed.FS

// Route adds the shop to the sandbox's mux.
func Route(mux *http.ServeMux, settings app.Settings, simulated map[string]*fakepg.Gateway) {
	files, _ := fs.Sub(web, "web") // the name is valid
	mux.Handle("GET /{$}", http.FileServerFS(files))
	mux.Handle("GET /shop/", http.StripPrefix("/shop", http.FileServerFS(files)))
	for name, script := range map[string]string{"hanbeon.js": browser.Client, "gateways.js": browser.Gateways} {
		mux.HandleFunc("GET /shop/"+name, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
			_, _ = io.WriteString(w, script)
		})
	}
	routeCatalog(mux, settings, simulated)

	// The shop's "backend" only adds the API key, which no page should hold. A
	// real one would also set the price. Other sites may not use it.
	apiKey, _, _ := strings.Cut(settings.APIKey, " ")
	backend := http.StripPrefix("/shop/backend", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if site := r.Header.Get("Sec-Fetch-Site"); site != "" && site != "same-origin" {
			http.Error(w, "only the demo shop may use its backend", http.StatusForbidden)
			return
		}
		r.Header.Set("Authorization", "Bearer "+apiKey)
		mux.ServeHTTP(w, r)
	}))
	mux.Handle("GET /shop/backend/", backend)
	mux.Handle("POST /shop/backend/", backend)
}
