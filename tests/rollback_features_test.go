package tests

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/shared/base/actor"
)

// rollBackStaff is a scenario of TestRollback.
func rollBackStaff(t *testing.T, w *world, rollBack func() *releasedStack) {
	a, trainee, accountant, support := w.paid(), w.limited(), w.staff(actor.Accountant), w.staff(actor.Support)
	trainee.asks(a)

	old := rollBack()
	refund := func(by *clerk) int {
		form := url.Values{"step": {"confirm"}, "scope": {"part"}, "amount": {"12000"}, "reason": {"파손"}}
		req, err := http.NewRequestWithContext(t.Context(), post, old.URL+"/console"+a.path("/refund?after=0"), strings.NewReader(form.Encode()))
		require.NoError(t, err)
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		req.AddCookie(&http.Cookie{Name: sessionCookie, Value: by.cookies[sessionCookie]})
		resp, err := http.DefaultTransport.RoundTrip(req)
		require.NoError(t, err)
		require.NoError(t, resp.Body.Close())
		return resp.StatusCode
	}
	require.Equal(t, http.StatusServiceUnavailable, refund(trainee))
	require.Equal(t, http.StatusUnauthorized, refund(accountant))
	a.in(old.world).ends("PAID", price)
	require.Equal(t, http.StatusSeeOther, refund(support), "the same request works for a member whom the release knows")

	old.rollForward()
	w.staff(actor.Finance).decides(a, "approve").is(http.StatusConflict)
	a.ends("PARTIALLY_REFUNDED", price, -12_000)
	trainee.refunds(w.paid(), 0, "confirm", "amount", "12000").is(http.StatusForbidden)
}

// rollBackReceiptsAndEscrow is a scenario of TestRollback. The released code would refund without cancelling our receipt.
func rollBackReceiptsAndEscrow(_ *testing.T, w *world, rollBack func() *releasedStack) {
	ours, escrow := w.receiptedTransfer(), w.order().confirmedWith(byTransfer, inEscrow)
	theirs := w.order().confirmedWith(byTransfer, withWindowReceipt)

	old := rollBack()
	ours.in(old.world).refund("r1", 1000).is(http.StatusServiceUnavailable)
	escrow.in(old.world).refund("r1", price).is(http.StatusServiceUnavailable)
	theirs.in(old.world).refund("r1", 1000).is(http.StatusOK)

	old.rollForward()
	ours.refund("r1", 1000).is(http.StatusOK)
	ours.receiptsStand("hanbeon PENDING 14000", 14000)
	theirs.issueReceipt("c1").is(http.StatusGone, "receipt_exists")
	theirs.sync().is(http.StatusOK)
	theirs.receiptsStand("gateway PENDING 14000", 14000)
}

func rollBackUnderpaidAccount(_ *testing.T, w *world, rollBack func() *releasedStack) {
	a := w.underpaid()

	old := rollBack()
	a = a.in(old.world)
	old.advance(timeToSettle)
	a.hasOpenCases("stray_money")
	a.recorded("charge 12000 no sale")
	w.succeedsAtGateway(w.gateway.ConsoleRefund(a.key, 12_000))
	old.advance(timeToSettle)
	a.recorded("charge 12000 no sale", "return -12000 no sale")
	a.hasOpenCases()
}
