// Package console serves the pages that support and finance work in. It renders
// HTML on the server, and calls the same use cases as the API.
//
// Start reading at [Console.Routes]. Each page has a template in web/.
package console

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"path"
	"sync"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/apperr"
	"hanbeon/shared/base/telemetry"
	"hanbeon/shared/billing/autopay"
	"hanbeon/shared/engine"
	"hanbeon/shared/finance/audit"
	"hanbeon/shared/finance/sales"
	"hanbeon/shared/finance/statement"
	"hanbeon/shared/payments/checkout"
	"hanbeon/shared/payments/deliveries"
	"hanbeon/shared/payments/receipts"
	"hanbeon/shared/payments/refunds"
	"hanbeon/shared/support"
	"hanbeon/shared/support/approvals"
	"hanbeon/shared/support/signin"
	"hanbeon/shared/support/staff"
)

// Console is an [http.Handler] for the paths beneath /console.
type Console struct {
	*engine.DB
	SignIn     *signin.Provider
	Staff      staff.Staff
	Support    support.Support
	Checkout   checkout.Checkout
	Refunds    refunds.Refunds
	Receipts   receipts.Receipts
	Deliveries deliveries.Deliveries
	Approvals  approvals.Approvals
	Billing    autopay.Tables
	Auditor    *audit.Auditor
	Statements statement.Service
	Sales      sales.Counter

	start     sync.Once
	mux       *http.ServeMux
	origins   *http.CrossOriginProtection
	templates templates
	// root is the console's path as browsers see it. Behind a proxy, it includes the proxy's prefix.
	root string
}

func (c *Console) setUp() {
	c.root, c.mux, c.origins = "/console", http.NewServeMux(), http.NewCrossOriginProtection()
	if address, err := url.Parse(c.SignIn.ConsoleURL()); err == nil {
		c.root = address.Path
		_ = c.origins.AddTrustedOrigin(address.Scheme + "://" + address.Host) // fails only if the console has no URL, and then no form is served
	}
	c.templates = c.parseTemplates()
	notFound := func(context.Context, *request) (page, error) { return page{}, errNoPage }
	for _, route := range append(c.Routes(), Route{"/", actor.Viewer, notFound}) {
		c.mux.HandleFunc(route.Pattern, func(w http.ResponseWriter, r *http.Request) {
			req := &request{Request: r, language: languageOf(r), w: w}
			ctx := c.WithID(r.Context(), cmp.Or(r.PathValue("orderNo"), r.PathValue("cardId"), r.PathValue("subscriptionId")))
			p, err := c.serve(ctx, route, req)
			if err != nil {
				p = c.errorPage(ctx, req, err)
			}
			c.write(ctx, req, p)
		})
	}
}

var (
	errNoPage    = apperr.Errorf(apperr.CodeNotFound, "no such page")
	errCrossSite = errors.New("a form of another site")
)

// ServeHTTP implements [http.Handler].
func (c *Console) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.start.Do(c.setUp)
	// Clean the path first. The mux would do so with a redirect, whose target would lack the console's
	// prefix.
	r.URL.Path = path.Clean(r.URL.Path)
	c.mux.ServeHTTP(w, r)
}

func (c *Console) serve(ctx context.Context, route Route, req *request) (page, error) {
	if fault := c.SignIn.CheckSettings(); fault != nil && route.Pattern != "GET /language" {
		return page{template: "setup", Title: req.t("콘솔 설정", "Set up the console"), Data: fault.Error()}, nil
	}
	if c.origins.Check(req.Request) != nil {
		return page{}, errCrossSite
	}
	if err := checkNavigation(route, req); err != nil {
		return page{}, err
	}
	if route.Role == "" {
		return route.handle(ctx, req)
	}
	var err error
	if req.member, err = c.signedIn(ctx, req); err != nil {
		return page{}, err
	}
	if req.member == nil {
		return c.askToSignIn(ctx, req)
	}
	req.by = req.member.Actor()
	if err := cmp.Or(req.by.Require(route.Role), checkFormToken(route, req)); err != nil {
		return page{}, err
	}
	return route.handle(telemetry.With(ctx, "actor", string(req.by.Kind)), req)
}

// If another request holds the order's lock, as after a double click, the action is retried for about ten
// seconds. The browser shows only the response to the second click, so that response must have the result.
const (
	busyTries = 40
	busyPause = 300 * time.Millisecond
)

func (c *Console) retryWhileBusy(ctx context.Context, do func() error) error {
	for try := 1; ; try++ {
		err := do()
		mayRetry := apperr.CodeOf(err) == apperr.CodeInProgress && try < busyTries && c.MayStartWork(ctx)
		if !mayRetry || c.SleepWithJitter(ctx, busyPause) != nil {
			return err
		}
	}
}
