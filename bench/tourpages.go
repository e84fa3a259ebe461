package main

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/base/money"
	"hanbeon/shared/billing"
	"hanbeon/shared/finance/books"
	"hanbeon/shared/web/memberpage"
	"hanbeon/shared/web/wire"
	"hanbeon/tests/testkit"
)

const hosted = "Hosted pages"

// callAsBuyer sends what a hosted page's script would send.
func (t *tour) callAsBuyer(token, method, path string, body, into any) {
	must(client.Client{URL: t.URL, Credential: token}.Do(t.ctx, method, path, body, into))
}

func (t *tour) useHostedCheckout() {
	var tapped struct{ Prepared wire.Prepared }
	order := t.newOrder()
	t.step(hosted, "The checkout", func() { t.buyer.open(t.ctx, order.CheckoutURL, order.Name) })
	t.step(hosted, "Tap a method", func() {
		t.callAsBuyer(order.CheckoutToken, http.MethodPost, "/checkout/"+order.OrderNo, object{"method": "card", "tapId": "tap"}, &tapped)
	})
	_, fields := t.authenticate(tapped.Prepared, fakepg.Purchase{})
	query := url.Values{}
	for name, value := range fields {
		query.Set(name, value)
	}
	id := tapped.Prepared.PGOrderID
	t.step(hosted, "The return page, with its notice", func() {
		t.buyer.open(t.ctx, fmt.Sprintf("%s/return/%s/%s/%s?%s", t.URL, tapped.Prepared.Gateway, id, order.CheckoutToken, query.Encode()), id)
		t.callAsBuyer(order.CheckoutToken, http.MethodGet, "/payments/"+id+"/notice", nil, new(object))
	})
}

// openMembership loads a member's page or a join, and the view that the page's script asks for.
func (t *tour) openMembership(address, subscriptionID, token string) (view memberpage.View) {
	t.buyer.open(t.ctx, address, subscriptionID)
	t.callAsBuyer(token, http.MethodGet, "/subscriptions/"+subscriptionID+"/page", nil, &view)
	return view
}

// useHostedJoin ends with a subscription whose first charge is due. The charge itself is background work.
func (t *tour) useHostedJoin() {
	var join wire.Subscription
	t.post("/subscriptions", wire.CreateSubscription{
		Reference: rand.Text(), CustomerID: rand.Text(), Product: "club", ReturnURL: "https://www.shop.example/joined", Amount: price, Name: "감귤 클럽 월 회비", Interval: "month",
	}, &join)
	id, token := join.SubscriptionID, path.Base(join.URL)
	var view memberpage.View
	t.step(hosted, "The join", func() { view = t.openMembership(join.URL, id, token) })

	var opened wire.OpenWindow
	t.step(hosted, "Open the card window", func() {
		press := wire.MemberRequest{Action: billing.ActCard, Stamp: view.Stamp, RequestID: rand.Text(), Consent: true}
		t.callAsBuyer(token, http.MethodPost, "/subscriptions/"+id+"/page", press, &opened)
		t.buyer.open(t.ctx, opened.WindowURL, "customerKey")
	})

	// The window's address ends in /cards/{cardId}/window/{token}.
	_, rest, _ := strings.Cut(opened.WindowURL, "/cards/")
	cardID, cardToken, _ := strings.Cut(rest, "/window/")
	customerKey := must(testkit.TablesOver(t.store).Cards.Get(t.ctx, cardID)).CustomerKey
	fields := object{"authKey": t.toss.AuthorizeCard(customerKey, fakepg.Card).AuthKey, "customerKey": customerKey}
	t.step(hosted, "Return from the card window", func() {
		t.buyer.open(t.ctx, strings.Replace(opened.WindowURL, "/window/", "/return/", 1), id)
		t.callAsBuyer(cardToken, http.MethodPost, "/cards/"+cardID+"/confirm", fields, new(object))
		t.callAsBuyer(cardToken, http.MethodGet, "/subscriptions/"+id+"/page?authenticated=true&cardId="+cardID, nil, &view)
	})
	try(t.Bill())
}

func (t *tour) useMembersPage(subscriptionID string) {
	var link wire.Link
	t.step("API", "Make a member's link", func() { t.post("/subscriptions/"+subscriptionID+"/link", wire.CreateLink{AllowPause: true}, &link) })
	address, token, _ := strings.Cut(link.URL, "#")
	var view memberpage.View
	t.step(hosted, "The member's page", func() { view = t.openMembership(address, subscriptionID, token) })
	for _, press := range []wire.MemberRequest{{Action: billing.ActPause, Months: 1}, {Action: billing.ActResume}, {Action: billing.ActCancel}} {
		press.Stamp, press.RequestID, press.Consent = view.Stamp, rand.Text(), true
		t.step(hosted, "The member's "+string(press.Action), func() {
			t.callAsBuyer(token, http.MethodPost, "/subscriptions/"+subscriptionID+"/page", press, &view)
		})
		check(view.Stamp != press.Stamp, "%s changed nothing", press.Action)
	}
}

// useConsolePages needs today's audit and this month's statement, so [tour.useCommandLine] must run first.
func (t *tour) useConsolePages(orderNo, subscriptionID string) {
	statementPath := "/statements/" + string(books.MonthOf(time.Now()))
	const zipSignature = "PK" // a workbook is a zip file
	for _, page := range slices.Concat(consoleLists, []consolePage{
		{"List orders", "/orders", "감귤"},
		{"List subscriptions", "/subscriptions", "감귤 클럽"},
		{"List sales", "/sales", "15,000원"},
		{"List cases", "/cases", "확인 필요"},
		{"List audits", "/audits", clock.DayOf(time.Now())},
		{"The staff log", "/log", sandbox.AccountOf(actor.Finance)},
		{"A customer", "/customer?id=member-1", "15,000원"},
		{"An order", "/orders/" + orderNo, orderNo},
		{"A subscription", "/subscriptions/" + subscriptionID, subscriptionID},
		{"A statement", statementPath, statementPath + "/xlsx"},
		{"Download a statement", statementPath + "/xlsx", zipSignature},
		{"Export all refunds", "/export/refunds?from=yesterday", zipSignature},
		{"The refund form", "/orders/" + orderNo + "/refund", orderNo},
	}) {
		t.step("Console", page.name, func() { t.finance.open(t.ctx, t.URL+"/console"+page.path, page.shows) })
	}
}

func (t *tour) useConsoleForms() {
	const small, overLimit = 1000, sandbox.RefundLimit + 1000
	orderNo := t.paidOrder(fakepg.Purchase{})
	submit := func(name string, by *browser, action string, form url.Values) {
		t.step("Console", name, func() { by.submit(t.ctx, t.URL+"/console/orders/"+orderNo+action, form) })
	}
	refundForm := func(step string, amount money.Won) url.Values {
		return url.Values{"step": {step}, "scope": {"part"}, "amount": {strconv.Itoa(int(amount))}, "reason": {"파손"}}
	}
	submit("Sync", t.finance, "/sync", url.Values{})
	submit("Refund", t.finance, "/refund?after=0", refundForm("confirm", small))
	submit("Ask for approval", t.trainee, "/refund?after=1", refundForm("ask", overLimit))
	submit("Approve a refund", t.finance, "/approval?number=1", url.Values{"decision": {"approve"}})
	check(t.readOrder(orderNo).Refunded == small+overLimit, "the console did not make both refunds")
}
