package console

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support/staff"
	"hanbeon/shared/web/httpapi"
)

var (
	//go:embed web/*.html
	web embed.FS
	//go:embed web/console.css
	style string
	//go:embed web/console.js
	script string
)

// policy is the Content-Security-Policy. It allows the page's inline style and script, and nothing from
// another origin.
var policy = "default-src 'none'; style-src " + httpapi.SourceHash(style) + "; script-src " + httpapi.SourceHash(script) +
	"; connect-src 'self'; img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// templates holds each page's template in each language. A template is parsed on first use.
type templates map[language]map[string]func() (*template.Template, error)

func (c *Console) parseTemplates() templates {
	all := templates{}
	files, _ := fs.Glob(web, "web/*.html") // the pattern is valid
	for _, l := range []language{korean, english} {
		all[l] = map[string]func() (*template.Template, error){}
		for _, file := range files {
			all[l][strings.TrimSuffix(path.Base(file), ".html")] = sync.OnceValues(func() (*template.Template, error) {
				return template.New("layout.html").Funcs(c.functions(l)).ParseFS(web, "web/layout.html", "web/parts.html", "web/receipt-parts.html", file)
			})
		}
	}
	return all
}

func (c *Console) functions(l language) template.FuncMap {
	return template.FuncMap{
		"t": l.t, "word": l.word, "won": l.won, "signed": l.signed, "minute": minute, "second": second,
		"link": c.link, "tone": toneOf, "advice": l.advice, "effect": l.effect,
		"caseTitle": l.caseTitle, "casesTone": casesTone, "orderBadge": l.orderBadge, "refundBadge": l.refundBadge,
		"escrowLimit": l.escrowLimit, "manualRefundInEscrow": l.manualRefundInEscrow, "receiptAfterRefund": l.receiptAfterRefund,
		"requestBadge": l.requestBadge, "requestKind": l.requestKind, "requestNotice": l.requestNotice, "requestPath": requestPath,
		"gateways": c.Support.Gateways.Names, "channels": payment.Channels, "method": l.chosenMethod,
		"methods":  func() []payment.Method { return append(payment.Methods(), payment.MethodUnknown) },
		"isGoogle": c.SignIn.IsGoogle,
		"gateway":  func(name payment.GatewayName) string { return c.gatewayTitle(l, name) },
		"style":    func() template.CSS { return template.CSS(style) }, //nolint:gosec // it is our own file
		"script":   func() template.JS { return template.JS(script) },  //nolint:gosec // it is our own file
	}
}

func (c *Console) gatewayTitle(l language, name payment.GatewayName) string {
	return l.pick(c.Support.Gateways.Title(name))
}

// minute and second format a time in KST, to that precision.
func minute(t time.Time) string { return t.In(clock.KST).Format("2006-01-02 15:04") }
func second(t time.Time) string { return t.In(clock.KST).Format(time.DateTime) }

// templateData is the value that every template is executed with.
type templateData struct {
	page
	Language language
	Member   *staff.Member
	// Query is the text in the search box.
	Query    string
	TestMode bool
	// Export is the link that exports the page's list, if it has one.
	Export string
	// HeldBefore is set while a restore holds the records from before that time.
	HeldBefore time.Time
	// Posted is true in the response to a POST.
	Posted bool
	// FormToken goes into every form that posts. Digest is set with AutoRefresh. See sameorigin.go.
	FormToken, Digest string
}

// May reports whether the signed-in member may do a role's work. Templates use it to hide actions.
func (f templateData) May(role actor.Role) bool { return f.Member != nil && f.Member.Actor().May(role) }

func (c *Console) write(ctx context.Context, req *request, p page) {
	header := req.w.Header()
	header.Set("Content-Security-Policy", policy)
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cross-Origin-Opener-Policy", "same-origin")
	if p.location != "" {
		header.Set("Location", p.location)
		req.w.WriteHeader(http.StatusSeeOther)
		return
	}
	if p.file != nil {
		p.file.send(req.w)
		return
	}
	if req.Method == http.MethodGet {
		p.Address = cmp.Or(p.Address, req.URL.RequestURI())
	}
	f := templateData{page: p, Language: req.language, Member: req.member, Query: req.searchText(), Posted: req.Method == http.MethodPost}
	if req.member != nil {
		f.FormToken, f.Export = req.formToken(), c.exportLink(req, p)
		live, err := c.Support.Gateways.Livemode(ctx)
		f.TestMode = !live && err == nil
		if restore, err := c.Support.Orders.RestoreFor(ctx, time.Time{}); err == nil && restore.Holding() {
			f.HeldBefore = restore.NoticedAt
		}
	}
	body, contentType, err := c.render(req, f)
	if err != nil {
		c.LogFailure(ctx, "could not render a page", err)
		http.Error(req.w, req.t("페이지를 만들지 못했습니다.", "The page could not be made."), http.StatusInternalServerError)
		return
	}
	header.Set("Content-Type", contentType+"; charset=utf-8")
	req.w.WriteHeader(cmp.Or(p.status, http.StatusOK))
	_, _ = req.w.Write(body)
}

// render returns the page. For a request that is not a navigation, it returns only the page's digest.
func (c *Console) render(req *request, data templateData) (body []byte, contentType string, _ error) {
	t, err := c.templates[req.language][data.template]()
	if err == nil && (data.AutoRefresh || !req.isNavigation()) {
		data.Digest, err = digestOf(req, t, data)
	}
	if err != nil || !req.isNavigation() {
		return []byte(data.Digest), "text/plain", err
	}
	var html bytes.Buffer
	err = t.Execute(&html, data)
	return html.Bytes(), "text/html", err
}
