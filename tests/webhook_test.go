package tests

import (
	"bytes"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox/fakepg"
	"hanbeon/sandbox/faketoss"
)

// webhooks returns the webhooks that the gateway sends about the attempt's latest ledger entry.
func (a *attempt) webhooks() []fakepg.Webhook {
	p, _ := a.gateway.Payment(a.key)
	entries := a.gateway.Entries(a.id)
	return a.gateway.Webhooks(a.gateway, p, entries[len(entries)-1])
}

// notify delivers webhooks to the stack, and asserts that each is acknowledged.
func (w *world) notify(hooks ...fakepg.Webhook) {
	w.t.Helper()
	for _, hook := range hooks {
		r := w.callAs(client.Client{Header: hook.Header}, post, "/webhooks/"+w.gateway.Name(), hook.Body).is(http.StatusOK)
		require.Equal(w.t, "OK", string(r.Body))
		require.Equal(w.t, "text/html", r.Header.Get("Content-Type"))
	}
}

func TestWebhook_EveryShapeIsAcknowledgedAndWritesNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.paid()
		require.Zero(t, writes(w.aws.during(func() {
			w.notify(a.webhooks()...) // the ordinary notice of a payment that we know of
			for _, body := range []string{
				``, `{`, `[]`, `{"eventType":"SOMETHING_NEW","data":[1]}`, `{"eventType":"BILLING_DELETED","billingKey":"b","reason":"r"}`,
				`{"eventType":"CANCEL_STATUS_CHANGED","data":{"transactionKey":"t","cancelStatus":"DONE"}}`, `{"eventType":"payout.changed","entityBody":{}}`,
				`{"eventType":"PAYMENT_STATUS_CHANGED","data":{"orderId":"LEGACY-1","paymentKey":"k","status":"DONE"}}`,
				`{"createdAt":"2090-03-14T09:00:00.000000","orderId":"SHOP-900314090000-0000_1","secret":"s","status":"DONE"}`,
				`{"resultCode":"0000","tid":"dummy","orderId":"dummy","amount":1004,"status":"paid","signature":""}`,
			} {
				w.notify(fakepg.Webhook{Body: []byte(body)})
			}
		})))
		w.callAs(client.Client{}, post, "/webhooks/paypal", nil).is(http.StatusNotFound)
	})
}

func TestWebhook_ALieChangesNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.waiting()
		w.succeedsAtGateway(w.gateway.Deposit(a.key))
		stale := a.webhooks()
		w.succeedsAtGateway(w.gateway.ReverseDeposit(a.key))
		w.notify(stale...)
		w.Wait()
		require.Positive(t, a.calls(fakepg.OpLookUp))
		a.ends("WAITING_FOR_DEPOSIT", price, -price)
		a.emitted("payment.waiting_for_deposit")
	})
}

func TestWebhook_AWrongSignatureOrSecretIsIgnored(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.waiting()
		w.succeedsAtGateway(w.gateway.Deposit(a.key))
		genuine := a.webhooks()[0]
		require.Zero(t, writes(w.aws.during(func() {
			w.notify(fakepg.Webhook{Header: genuine.Header, Body: bytes.Replace(genuine.Body, []byte("15000"), []byte("15001"), 1)})
			w.notify(faketoss.Sign(w.clock.Now(), object{"orderId": a.id, "secret": "guess", "status": "DONE"}))
		})))
		w.notify(genuine)
		w.Wait()
		a.ends("PAID", price)
	}, env("TOSS_WEBHOOK_KEY", faketoss.WebhookKey))
}

func TestWebhook_AFloodCostsLittle(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.paid()
		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 1000))
		hook := a.webhooks()[0]
		calls := w.aws.during(func() {
			for range 100 {
				w.notify(hook)
				w.Wait()
			}
		})
		// There are at most four look-ups. Each takes five writes: for its request, its run's permit and its lock. One more
		// write stores the request that is put off.
		require.LessOrEqual(t, writes(calls), 21)
		require.LessOrEqual(t, a.calls(fakepg.OpLookUp), 4)
		a.emitted("payment.completed", "refund.completed")

		// A webhook whose look-up was put off still gets that look-up later.
		w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 2000))
		w.notify(a.webhooks()...)
		w.pass(time.Minute)
		require.EqualValues(t, 3000, a.read().Refunded)
	})
}

func TestWebhook_DuringAConfirmOrARefund(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.order().authenticate()
		interrupt := func(call func() reply, finalWrite string) {
			arrival, release := w.aws.hold(writing(finalWrite))
			answer := inBackground(call)
			arrival()
			w.Wait() // for the notice of the call's own effect
			w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 1000))
			release()
			answer().is(http.StatusOK)
			w.pass(time.Minute)
		}
		interrupt(a.confirm, "payment.completed")
		require.EqualValues(t, 1000, a.read().Refunded)
		interrupt(func() reply { return a.refund("r1", 5000) }, `"refund":{"S":"r1"}`)
		a.ends("PARTIALLY_REFUNDED", price, -1000, -5000, -1000)
		require.EqualValues(t, 7000, a.read().Refunded)
	}, withWebhooks)
}

func TestWebhook_ThatCannotBeStoredIsNotAcknowledged(t *testing.T) {
	onBoth(t, func(_ *testing.T, w *world) {
		a := w.waiting()
		w.succeedsAtGateway(w.gateway.Deposit(a.key))
		w.aws.inject(always, awsCall.writes, denied)
		w.callAs(client.Client{}, post, "/webhooks/"+w.gateway.Name(), a.webhooks()[0].Body).is(http.StatusServiceUnavailable)
	})
}
