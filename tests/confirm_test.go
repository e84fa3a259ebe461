package tests

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/web/wire"
)

func TestConfirm_PaysOnceAndReplaysForEver(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(t *testing.T, w *world) {
		a := w.order().authenticate()
		require.Regexp(t, `^SHOP-900314090000-[0-9A-F]{4}_1$`, a.id)

		var first, again reply
		calls := w.aws.during(func() { first = a.confirm().is(http.StatusOK) })
		require.Equal(t, []string{"GetItem", "TransactWriteItems", "TransactWriteItems"}, operations(calls))
		require.False(t, first.Replayed())
		said := decode[wire.Confirmed](first)
		require.Equal(t, "COMPLETED", string(said.Status))
		require.Equal(t, a.key, said.PaymentKey)
		require.True(t, said.ApprovedAt.Equal(w.clock.Now()))
		a.ends("PAID", price)

		a.refund("all", price).is(http.StatusOK)
		w.pass(400 * 24 * time.Hour)
		calls = w.aws.during(func() { again = a.confirmWith(object{"amount": price}).is(http.StatusOK) })
		require.Equal(t, []string{"GetItem"}, operations(calls))
		require.Equal(t, string(first.Body), string(again.Body))
		require.True(t, again.Replayed())
		require.Equal(t, 1, a.calls(fakepg.OpApprove))
	})
}

func TestConfirm_FiftyAtOnceSendOneApproval(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(t *testing.T, w *world) {
		a := w.order().authenticate()
		answers := map[string]int{}
		for _, r := range together(50, func(int) reply { return a.confirm() }) {
			if r.Status != http.StatusConflict {
				answers[string(r.is(http.StatusOK).Body)]++
			}
		}
		require.Len(t, answers, 1)
		require.Equal(t, 1, a.calls(fakepg.OpApprove))
		a.ends("PAID", price)
		a.emitted("payment.completed")
	})
}

func TestConfirm_WhileOneRunsTheOthersAreAnsweredAtOnce(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(t *testing.T, w *world) {
		s := w.order()
		a, other := s.authenticate(), s.authenticate()
		slow := a.inject(fakepg.Late, fakepg.OpApprove)
		first := inBackground(a.confirm)
		<-slow.Struck

		a.confirm().is(http.StatusConflict, "in_progress")
		other.confirm().is(http.StatusConflict, "in_progress")
		a.confirmWith(a.withPaymentKey(other.key)).is(http.StatusUnprocessableEntity, "idempotency_mismatch")
		s.prepare().is(http.StatusConflict, "in_progress")
		w.call(post, s.path("/cancel"), nil).is(http.StatusConflict, "in_progress")

		slow.Release()
		first().is(http.StatusOK)
		other.confirm().is(http.StatusGone, "order_paid")
		s.ends("PAID", price)
		require.Equal(t, 1, s.calls(fakepg.OpApprove))
	})
}

func TestConfirm_TwoAttemptsTogetherChargeOnce(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(_ *testing.T, w *world) {
		for range 5 {
			s := w.order()
			attempts := []*attempt{s.authenticate(), s.at("toss").authenticate(), s.at("nicepay").authenticate()}
			together(6, func(i int) reply { return attempts[i%3].confirm() })
			s.ends("PAID", price)
		}
	})
}

func TestConfirm_RefusesBeforeAnyGatewayCall(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(t *testing.T, w *world) {
		a, other := w.order().authenticate(), w.paid()
		a.confirmWith(object{"amount": price - 1}).is(http.StatusUnprocessableEntity, "amount_mismatch")
		a.confirmWith(a.withPaymentKey(other.key)).is(http.StatusUnprocessableEntity, "payment_key_used")
		a.confirmWith(a.withPaymentKey("../orders")).is(http.StatusBadRequest, "invalid_request")
		other.asBuyer(post, "/payments/confirm", a.fields).is(http.StatusUnauthorized, "unauthorized")
		if w.isToss() {
			require.Contains(t, a.confirmWith(object{"paymentType": "BRANDPAY"}).is(http.StatusBadRequest).Problem().Detail, "BRANDPAY")
		} else {
			a.confirmWith(object{"signature": strings.Repeat("0", 64)}).is(http.StatusUnprocessableEntity, "bad_signature")
			a.confirmWith(object{"clientId": "S2_other"}).is(http.StatusUnprocessableEntity, "bad_signature")
			a.confirmWith(object{"authResultCode": "I002"}).is(http.StatusBadRequest)
			a.confirmWith(object{"tid": "netcancel"}).is(http.StatusBadRequest)
		}
		require.Len(t, w.gateway.Calls(""), 1, "only the other order's approval")

		a.confirm().is(http.StatusOK)
		a.confirmWith(a.withPaymentKey("another")).is(http.StatusUnprocessableEntity, "idempotency_mismatch")
		a.confirmWith(object{"amount": price + 1}).is(http.StatusUnprocessableEntity, "idempotency_mismatch")
		a.ends("PAID", price)
		other.ends("PAID", price)
	})
}

func TestConfirm_DeclinedHereThenPaidThere(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(t *testing.T, w *world) {
		a := w.order().authenticate()
		a.inject(fakepg.Decline, fakepg.OpApprove)
		declined := a.confirm().is(http.StatusPaymentRequired, "payment_failed")
		require.Equal(t, w.gateway.Codes().Declined, declined.Problem().GatewayCode)
		require.NotEmpty(t, declined.Problem().GatewayMessage)
		a.ends("OPEN")

		a.at(w.otherGateway()).authenticate().confirm().is(http.StatusOK)
		again := a.confirm().is(http.StatusPaymentRequired)
		require.Equal(t, declined.Body, again.Body)
		require.True(t, again.Replayed())
		a.ends("PAID", price)
		a.emitted("payment.failed", "payment.completed")
	})
}

// Each request's write is held until the other request has finished. So both requests get to win the race.
func TestConfirm_RacingACancelOrAnExpiry(t *testing.T) {
	mainFlow(t)
	onBoth(t, func(_ *testing.T, w *world) {
		cancel := func(a *attempt) func() reply { return func() reply { return w.call(post, a.path("/cancel"), nil) } }
		read := func(a *attempt) func() reply { return func() reply { return w.call(get, a.path(""), nil) } }
		race := func(loser func() reply, loserWrites string, winner func()) reply {
			arrival, release := w.aws.hold(writing(loserWrites))
			answer := inBackground(loser)
			arrival()
			winner()
			release()
			return answer()
		}

		a := w.order().authenticate()
		race(a.confirm, "IN_PROGRESS", func() { cancel(a)().is(http.StatusOK) }).is(http.StatusGone, "order_canceled")
		a.ends("CANCELED")

		a = w.order().authenticate()
		race(cancel(a), "CANCELED", func() { a.confirm().is(http.StatusOK) }).is(http.StatusGone, "order_paid")
		a.ends("PAID", price)

		a = w.order(object{"expiresInSeconds": 1}).authenticate()
		race(a.confirm, "IN_PROGRESS", func() { w.pass(time.Second) }).is(http.StatusGone, "order_expired")
		a.ends("EXPIRED")

		// The confirm runs on a machine whose clock is a second behind.
		a = w.order(object{"expiresInSeconds": 1}).authenticate()
		w.clock.Advance(time.Second)
		race(read(a), "EXPIRED", func() { w.clock.Advance(-time.Second); a.confirm().is(http.StatusOK) }).is(http.StatusOK)
		a.ends("PAID", price)
	})
}

func TestConfirm_WithAnotherTaxFreePartIsPaidAndFlagged(t *testing.T) {
	t.Parallel()
	a := start(t, "toss").order().authenticate(func(p *fakepg.Purchase) { p.TaxFree = 9000 })
	a.confirm().is(http.StatusOK)
	a.hasOpenCases("tax_free_mismatch")
	a.refund("all", price).is(http.StatusOK)
	a.ends("REFUNDED", price, -price)
}

func TestPayment_BelowTheMinimumIsDeclinedInWords(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		a := w.order(object{"amount": 99}).authenticate()
		require.Contains(t, a.confirm().is(http.StatusPaymentRequired, "payment_failed").Problem().GatewayMessage, "원부터")
		a.ends("OPEN")
		w.paid(object{"amount": 1000}).ends("PAID", 1000)
		w.call(post, "/orders", orderBody().with(object{"amount": 0})).is(http.StatusBadRequest)
	})
}
