package main

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/web/wire"
)

type object = map[string]any

// useEverything is one round of the tour.
func (t *tour) useEverything() {
	orderNo := t.usePayments()
	t.useHostedCheckout()
	subscriptionID := t.useSubscriptions()
	t.useLists()
	t.useConsole(orderNo, subscriptionID)
	t.useCommandLine(orderNo)
	t.usePackage(orderNo)
}

// call measures one request with the shop's API key, which must succeed.
func (t *tour) call(name, method, path string, body, into any) {
	t.callAs(sandbox.APIKey, "API: "+name, method, path, body, into)
}

func (t *tour) callAs(credential, name, method, path string, body, into any) {
	if into == nil {
		into = new(object)
	}
	t.step(name, func() { must(client.Client{URL: t.URL, Credential: credential}.Do(t.ctx, method, path, body, into)) })
}

// open measures a page that a browser opens, which must contain a text.
func (t *tour) open(name, address, shows string) {
	t.step(name, func() {
		page, _ := openPage(t.ctx, &t.browser, address)
		check(strings.Contains(page, shows), "%s does not show %q", address, shows)
	})
}

func newOrderBody() wire.CreateOrder {
	return wire.CreateOrder{Reference: rand.Text(), CustomerID: "member-1", Amount: price, Name: "제주 감귤 3kg", ReturnURL: "https://www.shop.example/done", Buyer: sampleBuyer}
}

// usePayments returns the number of an order that was paid by transfer, and can still be refunded.
func (t *tour) usePayments() string {
	var order, unpaid wire.Order
	var prepared wire.Prepared
	t.call("create an order", http.MethodPost, "/orders", newOrderBody(), &order)
	path := "/orders/" + order.OrderNo
	t.call("prepare", http.MethodPost, "/payments/prepare", wire.Prepare{OrderNo: order.OrderNo}, &prepared)
	key := t.toss.Authenticate(fakepg.Purchase{OrderID: prepared.PGOrderID, Amount: price, Method: fakepg.Transfer}).Key
	t.call("confirm", http.MethodPost, "/payments/confirm", object{"orderId": prepared.PGOrderID, "paymentKey": key, "amount": price}, nil)
	t.call("read an order", http.MethodGet, path, nil, nil)
	t.call("an order's events", http.MethodGet, path+"/events", nil, nil)
	t.call("sync an order", http.MethodPost, path+"/sync", nil, nil)
	t.call("issue a cash receipt", http.MethodPost, path+"/cash-receipt", object{"receiptId": "first", "type": "personal", "number": "01012345678"}, nil)
	t.call("cancel a cash receipt", http.MethodPost, path+"/cash-receipt/cancel", object{"receiptId": "first"}, nil)
	t.call("refund", http.MethodPost, path+"/refunds", wire.CreateRefund{RefundID: "first", Amount: 500, Reason: "반품"}, nil)
	must(t.shop.Do(t.ctx, http.MethodPost, "/orders", newOrderBody(), &unpaid))
	t.call("cancel an order", http.MethodPost, "/orders/"+unpaid.OrderNo+"/cancel", nil, nil)
	return order.OrderNo
}

func (t *tour) useHostedCheckout() {
	var order wire.Order
	var tapped struct{ Prepared wire.Prepared }
	must(t.shop.Do(t.ctx, http.MethodPost, "/orders", newOrderBody(), &order))
	t.open("Hosted: the checkout", order.CheckoutURL, order.Name)
	t.callAs(order.CheckoutToken, "Hosted: tap a method", http.MethodPost, "/checkout/"+order.OrderNo, object{"method": "card", "tapId": "tap"}, &tapped)
	id := tapped.Prepared.PGOrderID
	back := url.Values{"orderId": {id}, "paymentKey": {t.toss.Authenticate(fakepg.Purchase{OrderID: id, Amount: price}).Key}, "amount": {strconv.Itoa(price)}}
	t.open("Hosted: the return page", fmt.Sprintf("%s/return/toss/%s/%s?%s", t.URL, id, order.CheckoutToken, back.Encode()), id)
	t.callAs(order.CheckoutToken, "Hosted: the return page's notice", http.MethodGet, "/payments/"+id+"/notice", nil, nil)
}

func subscriptionBody(cardID string) wire.CreateSubscription {
	return wire.CreateSubscription{
		Reference: rand.Text(), CardID: cardID, Amount: price, Name: "감귤 클럽 월 회비", Interval: "month", PaidThrough: clock.DayOf(time.Now().AddDate(0, 0, 20)),
	}
}

// subscribeLater starts a subscription whose first charge is not due yet.
func (t *tour) subscribeLater(cardID string) {
	must(t.shop.Do(t.ctx, http.MethodPost, "/subscriptions", subscriptionBody(cardID), new(wire.Subscription)))
}

func (t *tour) useSubscriptions() (subscriptionID string) {
	var cardID string
	var order wire.Order
	var subscription wire.Subscription
	var link wire.Link
	t.step("API: save a card, in two requests", func() { cardID = t.savedCards(t.ctx, 1)[0] })
	var card wire.Card
	must(t.shop.Do(t.ctx, http.MethodGet, "/cards/"+cardID, nil, &card))
	must(t.shop.Do(t.ctx, http.MethodPost, "/orders", wire.CreateOrder{Reference: rand.Text(), CustomerID: card.CustomerID, Amount: price, Name: "한라봉"}, &order))
	t.call("charge a saved card", http.MethodPost, "/orders/"+order.OrderNo+"/charge", wire.Charge{ChargeID: "first", CardID: cardID}, nil)
	t.call("subscribe", http.MethodPost, "/subscriptions", subscriptionBody(cardID), &subscription)
	path := "/subscriptions/" + subscription.SubscriptionID
	t.call("change a plan", http.MethodPost, path+"/plan", object{"changeId": "cheaper", "when": "period_end", "amount": price - 1000}, nil)
	t.call("make a member's link", http.MethodPost, path+"/link", nil, &link)
	page, token, _ := strings.Cut(link.URL, "#")
	t.open("Hosted: the member's page", page, subscription.SubscriptionID)
	t.callAs(token, "Hosted: the member's page's data", http.MethodGet, path+"/page", nil, nil)
	t.call("cancel a subscription", http.MethodPost, path+"/cancel", object{"when": "period_end"}, nil)
	return subscription.SubscriptionID
}

func (t *tour) useLists() {
	for _, list := range []struct{ name, path string }{
		{"list orders", "/orders"}, {"search by amount", "/search?q=15000"}, {"list events", "/events"}, {"list cases", "/cases"},
		{"list subscriptions", "/subscriptions"}, {"list gateways", "/gateways"},
	} {
		t.call(list.name, http.MethodGet, list.path, nil, nil)
	}
}

func (t *tour) signIn() {
	_, provider := openPage(t.ctx, &t.browser, t.URL+"/console/sign-in/start")
	openPage(t.ctx, &t.browser, provider+"&email="+sandbox.AccountOf(actor.Support))
}

func (t *tour) useConsole(orderNo, subscriptionID string) {
	for _, page := range []struct{ name, path, shows string }{
		{"home", "", "순매출"},
		{"search by amount", "/search?q=15,000", "15,000원"},
		{"search by buyer", "/search?q=" + sampleBuyer.Phone, "홍*동"},
		{"list orders", "/orders", "감귤"},
		{"list refunds", "/refunds?from=yesterday", "1,000원"},
		{"list failures", "/failures", "REJECT_CARD_PAYMENT"},
		{"list subscriptions", "/subscriptions", "감귤 클럽"},
		{"an order", "/orders/" + orderNo, orderNo},
		{"the refund form", "/orders/" + orderNo + "/refund", orderNo},
		{"a subscription", "/subscriptions/" + subscriptionID, subscriptionID},
		{"export all refunds", "/export/refunds?from=yesterday", "PK"},
	} {
		t.open("Console: "+page.name, t.URL+"/console"+page.path, page.shows)
	}
}

// run measures a program of the shop's, from its start to its end.
func (t *tour) run(name string, program ...string) {
	t.step(name, func() {
		command := exec.CommandContext(t.ctx, program[0], program[1:]...)
		var complaint strings.Builder
		command.Env, command.Stdout, command.Stderr = []string{"HANBEON_URL=" + t.URL, "HANBEON_API_KEY=" + sandbox.APIKey}, io.Discard, &complaint
		err := command.Run()
		check(err == nil, "%s: %v: %s", name, err, &complaint)
		t.spent.caller = millis(command.ProcessState.UserTime() + command.ProcessState.SystemTime())
	})
}

func (t *tour) useCommandLine(orderNo string) {
	for _, args := range [][]string{
		{"show", orderNo}, {"search", "15000"}, {"list"}, {"cases"}, {"subscriptions"},
		{"refund", orderNo, "--amount=700", "--reason=반품", "--operator=support", "--yes"},
	} {
		t.run("Command: "+args[0], append([]string{t.cli}, args...)...)
	}
}

// usePackage has bench/peer/client.js make each call many times, and measures one call.
func (t *tour) usePackage(orderNo string) {
	const times = 20
	for _, call := range []string{"createOrder", "getOrder", "listOrders"} {
		t.step("Package: "+call, func() {
			client := exec.CommandContext(t.ctx, "node", "bench/peer/node_modules/.peer/client.cjs", t.URL, sandbox.APIKey, call, orderNo, strconv.Itoa(times))
			t.spent.caller = must(strconv.ParseFloat(strings.TrimSpace(string(must(client.Output()))), 64))
			// The program makes one more call first, in which Node loads fetch.
			t.spent.functions /= times + 1
			t.cloud.dynamoDB.calls.Store(t.cloud.dynamoDB.calls.Load() / (times + 1))
		})
	}
}
