package tests

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox"
	"hanbeon/sandbox/fakeoidc"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/payments/payment"
	"hanbeon/shared/support/approval"
)

// trace holds the AWS calls, log lines and stored items of all the stacks in badDay.
type trace struct {
	calls []awsCall
	lines []object
	items backup
}

func (all *trace) add(w *world) {
	w.t.Helper()
	items := w.backUp()
	all.calls, all.lines, all.items = append(all.calls, w.aws.all()...), append(all.lines, w.lines()...), append(all.items, items...)
}

// badDay takes every function through all of its kinds of work. Its stacks read their secrets from Secrets Manager, as
// a deployed stack does.
func badDay(t *testing.T) (all trace) {
	t.Helper()
	failingShop := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	deployed := []option{
		env("EVENTS_URL", failingShop), env("STACK_NAME", "AWS::StackName"),
		env("ALARM_TOPIC_ARN", newTopic(t, "AlarmTopic")), env("URGENT_ALARM_TOPIC_ARN", newTopic(t, "UrgentAlarmTopic")),
		env("MORNING_ALARM_TOPIC_ARN", newTopic(t, "MorningAlarmTopic")),
		env("API_KEY_SECRET_ID", newSecret(t, "ApiKeySecret", sandbox.APIKey)),
		env("GATEWAY_SECRET_ID", newSecret(t, "GatewaySecret", gatewaySecret)),
		env("BUYER_KEY_SECRET_ID", newSecret(t, "BuyerKeySecret", sandbox.BuyerKey)),
		env("EVENTS_SECRET_ID", newSecret(t, "EventsSecret", sandbox.EventsSecret)),
		env("CONSOLE_OIDC_CLIENT_SECRET_ID", newSecret(t, "ConsoleSecret", fakeoidc.ClientSecret)),
	}
	w := start(t, "toss", append(deployed, withWebhooks)...)
	w.aBadDayOfPayments()
	all.add(w)

	w = start(t, "toss", deployed...)
	w.aBadDayOfReceipts(&all)
	w.limited().asks(w.paid())
	w.pass(approval.Life + time.Minute) // reconcile closes the request
	w.aBadDayOfLostCharges()
	saved := w.backUp()
	lost := w.paid()
	all.add(w)

	w.restoreFrom(saved, deployed...)
	w.call(get, "/restore", nil).is(http.StatusOK)
	w.finishRestore()
	lost.ends("PAID", price)
	all.add(w)
	return all
}

func (w *world) aBadDayOfPayments() {
	w.t.Helper()
	a := w.waiting()
	w.call(post, "/payments/prepare", object{"orderNo": a.OrderNo, "abandonDeposit": true}).is(http.StatusOK)
	a = w.order().authenticate()
	w.call(post, "/payments/confirm", a.fields).is(http.StatusOK)
	w.Wait()
	a.refund("r1", 1000).is(http.StatusOK)
	w.Wait()
	a.inject(fakepg.Decline, fakepg.OpCancel)
	a.refund("r2", 1000).is(http.StatusUnprocessableEntity)
	w.Wait()

	w.call(get, "/orders?reference="+a.Reference, nil).is(http.StatusOK)
	other := w.order().authenticate()
	require.EqualValues(w.t, "payment_key_used", other.confirmWith(other.withPaymentKey(a.key)).Problem().Code)

	refusedKeys := w.order().authenticate()
	w.addFault(fakepg.Fault{Kind: fakepg.Fail, Op: fakepg.OpApprove, Code: "API_KEY_ACCESS_DENIED"})
	refusedKeys.confirm().is(http.StatusPaymentRequired)
	w.stuck().injectAlways(fakepg.Fail, "")
	again := w.stuck()
	w.clock.Advance(stuckAfter)
	again.prepare().is(http.StatusOK)
	w.pass(0)
	w.pass(2 * watchFor)

	cash := w.paysOnCheckout(w.order(), fakepg.Transfer, false)
	for range 2 { // the repeat reads the stored request
		cash.askForReceipt("r1").is(http.StatusOK)
	}
	w.Wait()

	w.aBadDayOfBilling()
	w.aBadDayOfKeys()

	w.list("status=PARTIALLY_REFUNDED")
	w.order(object{"buyer": gildong})
	w.search("홍길동")
	a.events()
	w.call(post, "/doctor", nil).is(http.StatusOK)
	w.call(post, "/gateways/nicepay/pause", nil).is(http.StatusOK)
	w.order().prepare(object{"gateway": "auto"}).is(http.StatusOK)
	w.aws.inject(5, madeBy("orders"), denied)
	for range 5 {
		w.call(get, a.path(""), nil).is(http.StatusServiceUnavailable)
	}
	w.at("nicepay").injectFaultAlways(fakepg.Decline, fakepg.OpList)
	w.gateway.Heal()
	w.audit(today)
	w.Gateways["nicepay"].Heal()
	w.clock.Advance(24 * time.Hour)
	w.gateway.EditSettlements(misstated)
	require.NoError(w.t, w.Audit())
	w.statement("2090-03")
	require.NoError(w.t, w.CountSales())
	finance := w.staff(actor.Finance)
	for _, path := range []string{"", a.path(""), "/search?q=15000", "/search?q=nothing", "/refunds", "/statements/2090-03", "/subscriptions"} {
		finance.get(path).is(http.StatusOK)
	}
	for _, path := range []string{a.path("/sync"), "/audits/" + today, "/statements/2090-03"} {
		finance.post(path).followed()
	}
	finance.post("/gateways/nicepay/resume").is(http.StatusSeeOther)
	finance.get("/log").is(http.StatusOK)
	a.damage()
	w.call(get, a.path(""), nil).is(http.StatusServiceUnavailable)
}

func (w *world) aBadDayOfBilling() {
	w.t.Helper()
	card := w.registered()
	w.call(post, "/cards", object{"reference": card.Reference, "customerId": customerID}).is(http.StatusCreated)
	card.subscribe()
	card.declines(lowFunds)
	card.subscribe()
	w.injectFault(fakepg.RefuseKeys, fakepg.OpCharge)
	card.subscribe()
	w.tick(2 * time.Hour)
	w.joiner().enterCard()
	w.call(get, "/subscriptions", nil).is(http.StatusOK)
	w.call(get, "/cards?customerId="+customerID, nil).is(http.StatusOK)
}

// aBadDayOfLostCharges has each function that can learn a charge's outcome settle a subscription's charge. That write
// changes the card and the subscription too.
func (w *world) aBadDayOfLostCharges() {
	w.t.Helper()
	card, support := w.registered(), w.staff(actor.Support)
	for _, settle := range []func(*sale){
		func(s *sale) { s.sync().is(http.StatusOK) },
		func(s *sale) { support.post(s.path("/sync")).followed() },
		func(s *sale) { w.notify(tossWebhook(s.OrderNo+"_1", "unknown")) },
		func(*sale) { w.pass(0) },
	} {
		w.injectFault(fakepg.LostReply, fakepg.OpCharge)
		w.injectFaultAlways(fakepg.LostRequest, fakepg.OpLookUp)
		charged := card.subscribe().latest()
		charged.ends("PROCESSING", fee)
		w.gateway.Heal()
		w.clock.Advance(time.Minute) // the next look-up is due
		settle(charged)
		w.Wait()
		charged.ends("PAID", fee)
	}
	w.notify(tossWebhook(w.paid().id, "another"))

	// Dispatch gives the card the first report, and a paid charge clears it. Billing gives the card the second.
	deleted := faketoss.BillingDeleted(card.atGateway().BillingKey, w.Now())
	w.notify(deleted)
	w.Wait()
	require.NotZero(w.t, card.read().DeletionReportedAt)
	w.clock.Advance(time.Second)
	card.bill().charge("first", card).is(http.StatusOK)
	require.Zero(w.t, card.read().DeletionReportedAt)
	w.redeployed(withoutStream).notify(deleted)
	w.tick(time.Second)
	require.NotZero(w.t, card.read().DeletionReportedAt)
}

func tossWebhook(pgOrderID, paymentKey string) fakepg.Webhook {
	data := object{"orderId": pgOrderID, "paymentKey": paymentKey, "status": "CANCELED"}
	return fakepg.Webhook{Body: fakepg.JSON(0, object{"eventType": "PAYMENT_STATUS_CHANGED", "data": data}).Body}
}

// aBadDayOfReceipts has the API issue a receipt, dispatch reduce it, and the console and reconcile poll it.
func (w *world) aBadDayOfReceipts(all *trace) {
	w.t.Helper()
	a := w.receiptedTransfer()
	a.issueReceipt("c1").is(http.StatusOK)
	a.refund("r1", 1000).is(http.StatusOK)
	w.Wait()
	w.gateway.AnswerReceipts(a.OrderNo)
	w.staff(actor.Support).post(a.path("/sync")).followed()
	// With a stream, dispatch could make the poll before reconcile does, and reconcile's grant would go unused.
	polling := w.redeployed(withoutStream)
	polling.pass(7 * time.Hour)
	all.add(polling)
	a.receiptsStand("hanbeon ISSUED 14000", 14000)
}

// aBadDayOfKeys makes reconcile search for a payment of keys that are no longer configured.
func (w *world) aBadDayOfKeys() {
	w.t.Helper()
	stuck := w.stuck()
	w.Wait()
	stuck.rewrite(func(o *payment.Order) { o.Attempts[0].Merchant = "earlier-keys" })
	w.pass(stuckAfter)
}
