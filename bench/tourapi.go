package main

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"time"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/clock"
	"hanbeon/shared/gateway/kakaopay"
	"hanbeon/shared/gateway/nicepay"
	"hanbeon/shared/gateway/toss"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/web/wire"
)

type object = map[string]any

// getStep and postStep measure one request of the shop's.

func (t *tour) getStep(name, path string) { t.step("API", name, func() { t.get(path, new(object)) }) }

func (t *tour) postStep(name, path string, body any) {
	t.step("API", name, func() { t.post(path, body, new(object)) })
}

func (t *tour) newOrder() (order wire.Order) {
	t.post("/orders", wire.CreateOrder{
		Reference: rand.Text(), CustomerID: "member-1", Amount: price, Name: "제주 감귤 3kg", ReturnURL: "https://www.shop.example/done", Buyer: sampleBuyer,
	}, &order)
	return order
}

func (t *tour) readOrder(orderNo string) (order wire.Order) {
	t.get("/orders/"+orderNo, &order)
	return order
}

func (t *tour) prepare(orderNo string, gateway payment.GatewayName) (prepared wire.Prepared) {
	t.post("/payments/prepare", wire.Prepare{OrderNo: orderNo, Gateway: gateway}, &prepared)
	return prepared
}

// authenticate plays the buyer in the gateway's window. It returns the payment's key, and the body of the confirm.
func (t *tour) authenticate(prepared wire.Prepared, purchase fakepg.Purchase) (key string, confirm map[string]string) {
	purchase.OrderID, purchase.Amount = prepared.PGOrderID, price
	gateway := t.Gateways[string(prepared.Gateway)]
	authenticated := gateway.Authenticate(purchase)
	return authenticated.Key, gateway.Callback(authenticated)
}

// paidOrder returns the number of an order that was paid at Toss.
func (t *tour) paidOrder(purchase fakepg.Purchase) string {
	orderNo := t.newOrder().OrderNo
	_, confirm := t.authenticate(t.prepare(orderNo, toss.Name), purchase)
	t.post("/payments/confirm", confirm, new(object))
	return orderNo
}

var smallRefund = wire.CreateRefund{RefundID: "first", Amount: 500, Reason: "반품"}

// usePayments returns the number of an order that was paid by transfer, and can still be refunded.
func (t *tour) usePayments() (orderNo string) {
	var prepared wire.Prepared
	t.step("API", "Create an order", func() { orderNo = t.newOrder().OrderNo })
	t.step("API", "Prepare", func() { prepared = t.prepare(orderNo, toss.Name) })
	_, confirm := t.authenticate(prepared, fakepg.Purchase{Method: fakepg.Transfer})
	t.confirmAndWebhookSteps(toss.Name, confirm)
	path := "/orders/" + orderNo
	t.getStep("Read an order", path)
	t.getStep("Read an order's events", path+"/events")
	t.postStep("Sync an order", path+"/sync", nil)
	t.postStep("Issue a cash receipt", path+"/cash-receipt", object{"receiptId": "first", "type": "personal", "number": "01012345678"})
	t.postStep("Cancel a cash receipt", path+"/cash-receipt/cancel", object{"receiptId": "first"})
	t.postStep("Refund", path+"/refunds", smallRefund)
	t.postStep("Cancel an order", "/orders/"+t.newOrder().OrderNo+"/cancel", nil)
	return orderNo
}

func (t *tour) useOtherGateways() {
	for _, gateway := range []payment.GatewayName{nicepay.Name, kakaopay.Name} {
		var prepared wire.Prepared
		orderNo, at := t.newOrder().OrderNo, " at "+string(gateway)
		t.step("API", "Prepare"+at, func() { prepared = t.prepare(orderNo, gateway) })
		_, confirm := t.authenticate(prepared, fakepg.Purchase{})
		t.confirmAndWebhookSteps(gateway, confirm)
		t.postStep("Refund"+at, "/orders/"+orderNo+"/refunds", smallRefund)
	}
}

func (t *tour) confirmAndWebhookSteps(gateway payment.GatewayName, body map[string]string) {
	confirmStep := func() { t.postStep("Confirm at "+string(gateway), "/payments/confirm", body) }
	if gateway == kakaopay.Name { // Kakao Pay sends no webhooks
		confirmStep()
		return
	}
	t.webhookStep("Webhook of a payment at "+string(gateway), gateway, confirmStep)
}

// webhookStep measures the first webhook that a gateway sends while cause runs.
func (t *tour) webhookStep(name string, gateway payment.GatewayName, cause func()) {
	var hooks []fakepg.Webhook
	t.Gateways[string(gateway)].Notify = func(hook fakepg.Webhook) { hooks = append(hooks, hook) }
	cause()
	t.Gateways[string(gateway)].Notify = nil
	check(len(hooks) > 0, "%s sent no webhook", gateway)
	t.step("API", name, func() {
		sender := client.Client{URL: t.URL, Header: hooks[0].Header}
		resp := must(sender.Once(t.ctx, http.MethodPost, "/webhooks/"+string(gateway), json.RawMessage(hooks[0].Body)))
		check(resp.Status == http.StatusOK, "the webhook was answered with %s", resp)
	})
}

func (t *tour) useVirtualAccount() {
	orderNo := t.newOrder().OrderNo
	key, confirm := t.authenticate(t.prepare(orderNo, toss.Name), fakepg.Purchase{Method: fakepg.VirtualAccount})
	t.postStep("Confirm a virtual account", "/payments/confirm", confirm)
	t.webhookStep("Webhook of a deposit", toss.Name, func() { must(t.toss.Deposit(key)) })
	t.post("/orders/"+orderNo+"/sync", nil, new(object)) // in place of dispatch, which looks a deposit up on AWS
	check(t.readOrder(orderNo).Status == payment.OrderPaid, "the deposit was not recorded")
}

func (t *tour) useEscrow() {
	orderNo := t.paidOrder(fakepg.Purchase{Method: fakepg.Transfer, Escrow: true})
	t.postStep("Register an escrow's delivery", "/orders/"+orderNo+"/delivery", wire.RegisterDelivery{Courier: "CJ대한통운", TrackingNumber: "6891-2345-6789"})
}

// subscriptionPaidFor returns the terms of a subscription whose next charge is that many days away.
func subscriptionPaidFor(cardID string, days int) wire.CreateSubscription {
	return wire.CreateSubscription{
		Reference: rand.Text(), CardID: cardID, Amount: price, Name: "감귤 클럽 월 회비", Interval: "month", PaidThrough: clock.DayOf(time.Now().AddDate(0, 0, days)),
	}
}

// useSubscriptions returns the id of an active subscription.
func (t *tour) useSubscriptions() (subscriptionID string) {
	var card wire.Card
	var order wire.Order
	var subscription wire.Subscription
	t.step("API", "Save a card, in two requests", func() { card.CardID = t.savedCards(t.ctx, 1)[0] })
	t.get("/cards/"+card.CardID, &card)
	t.post("/orders", wire.CreateOrder{Reference: rand.Text(), CustomerID: card.CustomerID, Amount: price, Name: "한라봉"}, &order)
	t.postStep("Charge a saved card", "/orders/"+order.OrderNo+"/charge", wire.Charge{ChargeID: "first", CardID: card.CardID})
	t.step("API", "Subscribe", func() { t.post("/subscriptions", subscriptionPaidFor(card.CardID, 20), &subscription) })
	path := "/subscriptions/" + subscription.SubscriptionID
	t.postStep("Pause a subscription", path+"/pause", object{})
	t.postStep("Resume a subscription", path+"/resume", nil)
	t.postStep("Change a plan", path+"/plan", object{"changeId": "cheaper", "when": "period_end", "amount": price - 1000})
	t.postStep("Extend a subscription", path+"/extend", wire.ExtendSubscription{To: clock.DayOf(time.Now().AddDate(0, 0, 25))})
	t.postStep("Cancel a subscription", path+"/cancel", object{"when": "period_end"})
	t.post(path+"/resume", nil, new(object))
	t.postStep("Delete a card", "/cards/"+t.savedCards(t.ctx, 1)[0]+"/delete", nil)
	return subscription.SubscriptionID
}

// useRetry has a renewal declined, and then charges it again.
func (t *tour) useRetry() {
	var subscription wire.Subscription
	terms := subscriptionPaidFor(t.savedCards(t.ctx, 1)[0], 0)
	due := time.Now().Truncate(time.Second).Add(2 * time.Second)
	terms.PaidThrough = due.Format(time.RFC3339)
	t.post("/subscriptions", terms, &subscription)
	time.Sleep(time.Until(due))
	t.toss.Inject(fakepg.Fault{Kind: fakepg.Decline, Op: fakepg.OpCharge})
	try(t.Bill())
	t.postStep("Retry a declined renewal", "/subscriptions/"+subscription.SubscriptionID+"/retry", wire.RetrySubscription{RetryID: "first"})
}

func (t *tour) useLists() {
	t.getStep("List orders", "/orders")
	t.getStep("Search by amount", "/search?q=15000")
	t.getStep("List events", "/events")
	t.getStep("List cases", "/cases")
	t.getStep("List subscriptions", "/subscriptions")
	t.getStep("List gateways", "/gateways")
}

func (t *tour) useGatewayPause() {
	path, body := "/gateways/"+string(nicepay.Name), wire.PauseGateway{Operator: "support", Reason: "점검"}
	t.postStep("Pause a gateway", path+"/pause", body)
	t.postStep("Resume a gateway", path+"/resume", body)
}
