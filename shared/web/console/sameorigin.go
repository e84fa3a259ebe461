package console

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"html/template"
	"net/http"
	"slices"
	"strings"
)

// The page that opens a card window runs a gateway's script, and shares the console's origin. A browser sends the
// console's cookies with that script's requests. Three rules keep the script from acting as a member of staff:
//
//   - A request that is not a navigation gets no page. At most it learns whether a page has changed.
//   - Cross-Origin-Opener-Policy keeps another page from reading a console window that it opens.
//   - A form needs the form token, which only the console's own pages show.

var (
	errNotNavigation = errors.New("a request that is not a navigation")
	errFormToken     = errors.New("a form with no valid token")
)

// polledRoutes are the pages that can await a result. console.js polls them for their digest.
var polledRoutes = []string{"GET /orders/{orderNo}", "GET /orders/{orderNo}/approval", "GET /subscriptions/{subscriptionId}", "GET /audits/{day}", "GET /statements/{month}"}

// isNavigation is also true for a client that is no browser, since that client has no ambient cookies to misuse.
func (req *request) isNavigation() bool {
	dest := req.Header.Get("Sec-Fetch-Dest")
	return dest == "" || dest == "document"
}

func checkNavigation(route Route, req *request) error {
	if !req.isNavigation() && !slices.Contains(polledRoutes, route.Pattern) {
		return errNotNavigation
	}
	return nil
}

// checkFormToken lets a sign-out through with no token, so that it also works from a page of an earlier sign-in.
func checkFormToken(route Route, req *request) error {
	if req.Method == http.MethodPost && route.Pattern != "POST /sign-out" && !hmac.Equal([]byte(req.PostFormValue("formToken")), []byte(req.formToken())) {
		return errFormToken
	}
	return nil
}

func (req *request) formToken() string { return hex.EncodeToString(req.sessionSecret("form")) }

// sessionSecret derives a secret for one purpose from the sign-in's token, which no script can read.
func (req *request) sessionSecret(purpose ...string) []byte {
	mac := hmac.New(sha256.New, []byte(cookieOf(req.Request, sessionCookie).Get("token")))
	mac.Write([]byte(strings.Join(purpose, " ")))
	return mac.Sum(nil)
}

// digestOf returns a keyed hash of a page's main element. It changes when that element would.
func digestOf(req *request, t *template.Template, data templateData) (string, error) {
	mac := hmac.New(sha256.New, req.sessionSecret("digest"))
	if data.AutoRefresh {
		mac.Write([]byte("awaits a result"))
	}
	err := t.ExecuteTemplate(mac, "main", data)
	return hex.EncodeToString(mac.Sum(nil)), err
}
