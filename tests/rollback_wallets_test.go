package tests

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
)

// These are the scenarios of TestRollback about wallets, and about a gateway that the released code does not have.

func rollBackKakaoPay(t *testing.T, w *world, rollBack func() *releasedStack) {
	stuck, paid, refunding := w.stuck(), w.paid(), w.paid()
	answer := paid.confirm().is(http.StatusOK)
	refunding.inject(fakepg.Crash, fakepg.OpCancel)
	refunding.refund("r1", 4000).is(http.StatusInternalServerError)
	// This buyer opened Kakao Pay's window, and then paid at Toss. The unused attempt is enough to need the newer format.
	switched := w.order()
	switched.prepare().is(http.StatusOK)
	switchedCard := switched.at("toss").authenticate()
	switchedCard.confirm().is(http.StatusOK)
	ordinary := w.order().at("toss").authenticate()
	ordinary.inject(fakepg.Crash, fakepg.OpApprove)
	ordinary.confirm().is(http.StatusInternalServerError)
	callsBefore := len(w.gateway.Calls(""))

	old := rollBack()
	old.advance(timeToSettle)
	inOld := ordinary.in(old.world)
	inOld.sale = inOld.at("toss")
	inOld.ends("OPEN", price, -price)
	require.Equal(t, []string{ordinary.OrderNo}, old.list(""))
	for _, a := range []*attempt{stuck, paid, refunding, switchedCard} {
		old.call(get, a.path(""), nil).is(http.StatusServiceUnavailable)
		a.in(old.world).refund("r2", 1000).is(http.StatusServiceUnavailable)
	}
	require.Contains(t, old.brokenRecordAlarms(), stuck.OrderNo)
	require.Contains(t, old.brokenRecordAlarms(), refunding.OrderNo)
	require.Len(t, w.gateway.Calls(""), callsBefore)

	old.rollForward()
	w.pass(timeToSettle)
	stuck.ends("OPEN", price, -price)
	refunding.ends("PARTIALLY_REFUNDED", price, -4000)
	require.True(t, refunding.refund("r1", 4000).is(http.StatusOK).Replayed())
	require.Equal(t, 1, refunding.calls(fakepg.OpCancel))
	require.JSONEq(t, string(answer.Body), string(paid.confirm().is(http.StatusOK).Body), "the replayed answer")
	for _, a := range []*attempt{paid, switchedCard} {
		a.refund("r2", price).is(http.StatusOK)
		a.ends("REFUNDED", price, -price)
	}
}

// An order's methods and a wallet's split only describe it, so the released code may drop both.
func rollBackWalletPayment(t *testing.T, w *world, rollBack func() *releasedStack) {
	terms := object{"methods": []string{"naverpay", "card"}}
	byNaverPay := byWallet(fakepg.NaverPay, fakepg.FundedByMoney)
	paid, stuck := w.order(terms).authenticate(byNaverPay), w.order(terms).authenticate(byNaverPay)
	answer := paid.confirm().is(http.StatusOK)
	require.EqualValues(t, price, paid.read().Attempts[0].Details.WalletAmount)
	require.Len(t, paid.read().Methods, 2)
	stuck.inject(fakepg.Crash, fakepg.OpApprove)
	stuck.confirm().is(http.StatusInternalServerError)

	old := rollBack()
	old.advance(timeToSettle)
	stuck.in(old.world).ends("OPEN", price, -price)
	require.JSONEq(t, string(answer.Body), string(paid.in(old.world).confirm().is(http.StatusOK).Body), "the released code's replay")
	paid.in(old.world).refund("r1", 4000).is(http.StatusOK)
	old.lists(paid.sale, "PARTIALLY_REFUNDED")

	old.rollForward()
	require.JSONEq(t, string(answer.Body), string(paid.confirm().is(http.StatusOK).Body), "the replay after rolling forward")
	paid.refund("r2", price-4000).is(http.StatusOK)
	paid.ends("REFUNDED", price, -4000, -11_000)
	paid.recorded("charge 15000", "refund -4000", "refund -11000")
	stuck.authenticate(byNaverPay).confirm().is(http.StatusOK)
	stuck.ends("PAID", price, -price, price)
}
