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
	"slices"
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

// Route is one method and path, with the smallest role that may use it.
type Route struct {
	Pattern string
	// Role is empty if the route needs no sign-in.
	Role   actor.Role
	handle func(ctx context.Context, req *request) (page, error)
}

// Routes is the console's route table. changes.go lists what else can be done to a subscription, and
// export.go what can be exported.
func (c *Console) Routes() []Route {
	return append([]Route{
		{"GET /sign-in", "", c.signInPage},
		{"GET /sign-in/start", "", c.startSignIn},
		{"GET /callback", "", c.finishSignIn},
		{"GET /language", "", c.setLanguage},
		{"POST /sign-out", actor.Viewer, c.signOut},

		{"GET /{$}", actor.Viewer, c.home},
		{"GET /search", actor.Viewer, c.search},
		{"POST /search", actor.Viewer, c.startSearch},
		{"GET /orders", actor.Viewer, c.listOrders},
		{"GET /refunds", actor.Viewer, c.listRefunds},
		{"GET /failures", actor.Viewer, c.listFailures},
		{"GET /sales", actor.Viewer, outcomeList{c, support.OutcomePaid}.show},
		{"GET /left", actor.Viewer, outcomeList{c, support.OutcomeLeft}.show},
		{"GET /customer", actor.Viewer, c.customer},
		{"GET /orders/{orderNo}", actor.Viewer, c.order},
		{"GET /missing-receipts", actor.Viewer, c.listMissingReceipts},
		{"GET /subscriptions", actor.Viewer, c.listSubscriptions},
		{"GET /subscriptions/{subscriptionId}", actor.Viewer, c.subscription},
		{"GET /cases", actor.Viewer, c.listCases},
		{"GET /orders/{orderNo}/cases/{number}", actor.Viewer, c.showCase},
		{"GET /cards/{cardId}/cases/{number}", actor.Viewer, c.showCase},
		{"GET /subscriptions/{subscriptionId}/cases/{number}", actor.Viewer, c.showCase},
		{"GET /approvals", actor.Viewer, c.listApprovals},
		{"GET /orders/{orderNo}/approval", actor.Viewer, c.showApproval},
		{"GET /audits", actor.Viewer, c.listAudits},
		{"GET /audits/{day}", actor.Viewer, c.showAudit},
		{"GET /log", actor.Viewer, c.showLog},
		{"GET /guides/{guide}", actor.Viewer, c.showGuide},

		{"GET /orders/{orderNo}/refund", actor.Support, c.refundForm},
		{"POST /orders/{orderNo}/refund", actor.Support, c.refund},
		{"GET /orders/{orderNo}/cash-receipt", actor.Support, c.receiptForm},
		{"POST /orders/{orderNo}/cash-receipt", actor.Support, c.issueReceipt},
		{"GET /orders/{orderNo}/cash-receipt/cancel", actor.Support, c.confirmCancelReceipt},
		{"POST /orders/{orderNo}/cash-receipt/cancel", actor.Support, c.cancelReceipt},
		{"GET /orders/{orderNo}/delivery", actor.Support, c.deliveryForm},
		{"POST /orders/{orderNo}/delivery", actor.Support, c.registerDelivery},
		{"POST /orders/{orderNo}/approval", actor.Support, c.decideApproval},
		{"POST /orders/{orderNo}/cancel", actor.Support, c.cancel},
		{"POST /orders/{orderNo}/payment-link", actor.Support, c.paymentLink},
		{"POST /orders/{orderNo}/sync", actor.Support, c.sync},
		{"POST /orders/{orderNo}/resend", actor.Support, c.resend},
		{"POST /orders/{orderNo}/cases/{number}", actor.Support, c.resolve},
		{"POST /cards/{cardId}/cases/{number}", actor.Support, c.resolve},
		{"POST /subscriptions/{subscriptionId}/cases/{number}", actor.Support, c.resolve},
		{"POST /subscriptions/{subscriptionId}/resend", actor.Support, c.resendSubscriptionEvents},
		{"GET /subscriptions/{subscriptionId}/link", actor.Support, c.linkPage},
		{"POST /subscriptions/{subscriptionId}/link", actor.Support, c.linkPage},
		{"GET /cards/{cardId}/delete", actor.Support, c.deleteCard},
		{"POST /cards/{cardId}/delete", actor.Support, c.deleteCard},
		{"POST /audits/{day}", actor.Support, c.rerunAudit},
		{"GET /gateways/{gateway}/pause", actor.Support, c.pauseGateway},
		{"POST /gateways/{gateway}/pause", actor.Support, c.pauseGateway},
		{"GET /gateways/{gateway}/resume", actor.Support, c.resumeGateway},
		{"POST /gateways/{gateway}/resume", actor.Support, c.resumeGateway},

		{"GET /orders/{orderNo}/take-back", actor.Finance, c.confirmTakeBack},
		{"POST /orders/{orderNo}/take-back", actor.Finance, c.takeBack},
		{"GET /statements", actor.Accountant, c.listStatements},
		{"GET /statements/{month}", actor.Accountant, c.showStatement},
		{"POST /statements/{month}", actor.Finance, c.remakeStatement},
		{"GET /statements/{month}/{file}", actor.Accountant, c.downloadStatement},
	}, slices.Concat(c.changeRoutes(), c.exportRoutes())...)
}

// request is an HTTP request, with its language, its signed-in member and its response writer.
type request struct {
	*http.Request
	language
	w http.ResponseWriter
	// member is nil on a page that needs no sign-in.
	member *staff.Member
	by     actor.Actor
}

func (req *request) query(name string) string { return req.URL.Query().Get(name) }

// page is what a handler returns: a template with its data, a redirect or a file.
type page struct {
	template string
	// Section is the menu item to highlight, and Title is the page's title.
	Section, Title string
	Data           any
	// AutoRefresh makes the browser poll for a newer page. It is set while the page awaits a result.
	AutoRefresh bool
	// Address is the path that shows this page again with a GET. It is needed only if that differs from the
	// request's path.
	Address string

	status   int
	location string
	// file is sent in place of a page.
	file *exportFile
	// noExport hides the link to the list's export.
	noExport bool
}

// redirect redirects to a path inside the console. pairs holds the query's names and values, alternately.
func (c *Console) redirect(path string, pairs ...string) (page, error) {
	return page{location: c.link(path, pairs...)}, nil
}

func (c *Console) link(path string, pairs ...string) string {
	return c.root + withQuery(path, pairs...)
}

// withQuery appends a query to a path, and omits the parameters whose value is empty.
func withQuery(path string, pairs ...string) string {
	query := url.Values{}
	for i := 0; i+1 < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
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
	} else if req.member == nil {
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
		if err := do(); apperr.CodeOf(err) != apperr.CodeInProgress || try == busyTries || !c.MayStartWork(ctx) || c.SleepWithJitter(ctx, busyPause) != nil {
			return err
		}
	}
}
