package tests

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakekakaopay"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/web/wire"
)

func TestGateways_APauseMovesOnlyNewBuyers(t *testing.T) {
	t.Parallel()
	w := start(t, "toss", env("PAYMENT_METHODS", "card,tosspay"))
	paid, inWindow := w.paid(), w.order().authenticate()
	support, viewer := w.staff(actor.Support), w.staff(actor.Viewer)
	require.NotContains(t, viewer.get("").is(http.StatusOK).html, "/gateways/toss/pause")
	require.Contains(t, support.get("/gateways/toss/pause").is(http.StatusOK).html, "사라지는 결제 수단: 토스페이")
	support.post("/gateways/toss/pause").is(http.StatusSeeOther)

	toss := decode[wire.Gateways](w.call(get, "/gateways", nil).is(http.StatusOK)).Gateways[0]
	require.True(t, toss.Paused && toss.SetUp && toss.Answering)
	require.Equal(t, "test", toss.Mode)
	require.Contains(t, viewer.get("").is(http.StatusOK).html, toss.PausedBy)
	prepared := decode[wire.Prepared](w.order().prepare(object{"gateway": nil, "method": "card"}).is(http.StatusOK))
	require.EqualValues(t, "nicepay card", string(prepared.Gateway)+" "+string(prepared.Method))
	w.order().prepare(object{"gateway": "auto", "method": "tosspay"}).is(http.StatusServiceUnavailable)
	inWindow.confirm().is(http.StatusOK)
	paid.refund("r1", price).is(http.StatusOK)
	paid.ends("REFUNDED", price, -price)

	w.call(post, "/gateways/inicis/resume", nil).is(http.StatusNotFound)
	w.call(post, "/gateways/toss/pause", object{"reason": strings.Repeat("가", 201)}).is(http.StatusBadRequest)
	require.False(t, decode[wire.GatewayState](w.call(post, "/gateways/toss/resume", nil).is(http.StatusOK)).Paused)
	w.order().prepare(object{"gateway": "auto", "method": "tosspay"}).is(http.StatusOK)
	require.Contains(t, viewer.get("/log").html, "PG사 일시 중지")
}

func TestGateways_APaymentLinkIsShownOnlyOnRequest(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	s, support := w.order(), w.staff(actor.Support)
	require.Equal(t, w.URL+"/checkout/"+s.OrderNo+"/"+s.CheckoutToken, s.CheckoutURL)
	require.Empty(t, s.read().CheckoutURL)
	require.Contains(t, support.post(s.path("/payment-link")).is(http.StatusOK).html, s.CheckoutURL)
	for _, path := range []string{s.path(""), "/log"} {
		page := support.get(path).is(http.StatusOK).html
		require.Contains(t, page, "결제 링크 확인")
		require.NotContains(t, page, s.CheckoutToken)
	}
	s.authenticate().confirm().is(http.StatusOK)
	require.NotContains(t, support.get(s.path("")).html, "/payment-link")
	require.NotContains(t, support.post(s.path("/payment-link")).is(http.StatusGone).html, s.CheckoutToken)
}

func TestGateways_ARestoreWithNoList(t *testing.T) {
	t.Parallel()
	w := start(t, "kakaopay")
	w.gateway.SetQuirks(fakekakaopay.ForgetsExpired, fakekakaopay.RowsLackAmount)
	refunded, inWindow, left := w.paid(), w.order().authenticate(), w.order().authenticate()
	saved := w.backUp()
	inWindow.confirm().is(http.StatusOK)
	refunded.refund("r1", 5000).is(http.StatusOK)
	lost, twice := w.paid(), w.paid()
	twice.refund("r1", 1000).is(http.StatusOK)
	twice.refund("r2", 2000).is(http.StatusOK)
	w.clock.Advance(time.Hour)
	w.restoreFrom(saved)

	status := w.checkRestore()
	require.Equal(t, 1, status.Adopted)
	require.Zero(t, status.Unrecorded.Count)
	require.True(t, status.Lists[0].NoList)
	inWindow.ends("PAID", price)
	w.call(get, lost.path(""), nil).is(http.StatusNotFound)

	named := func(keys ...string) object {
		var payments []object
		for _, key := range keys {
			payments = append(payments, object{"gateway": "kakaopay", "paymentKey": key})
		}
		return object{"payments": payments}
	}
	require.Contains(t, w.call(post, "/restore/check", named("T123", lost.key)).is(http.StatusBadRequest).Problem().Detail, "T123")
	require.Contains(t, w.call(post, "/restore/check", named(w.order().authenticate().key)).is(http.StatusBadRequest).Problem().Detail, "as paid")
	status = w.checkRestore(named(refunded.key, inWindow.key, twice.key))
	require.Equal(t, 3, status.Adopted)
	require.Equal(t, 2, status.LostRefunds.Count)
	refunded.refund("r1", 5000).is(http.StatusOK)
	twice.refund("r1", 1000).is(http.StatusGone, "needs_review") // the gateway shows only the sum of 3,000 won
	w.finishRestore()

	refunded.ends("PARTIALLY_REFUNDED", price, -5000)
	twice.refund("r1", 1000).is(http.StatusGone, "needs_review")
	twice.refund("r3", 500, object{"expectedRefundedAmount": 3000}).is(http.StatusOK)
	twice.ends("PARTIALLY_REFUNDED", price, -1000, -2000, -500)
	left.ends("EXPIRED")
	lost.refund("r1", 1000).is(http.StatusOK)
	lost.ends("PARTIALLY_REFUNDED", price, -1000)
	require.Contains(t, string(w.call(get, "/search?q="+lost.key, nil).is(http.StatusOK).Body), lost.OrderNo)
}

func TestGateways_TheDailyRunFindsAnOldConsoleCancel(t *testing.T) {
	t.Parallel()
	w := start(t, "kakaopay")
	c := w.paid()
	w.runDailyJobOn("03-22")
	w.succeedsAtGateway(w.gateway.ConsoleRefund(c.key, 4000))
	w.runDailyJobOn("03-28")
	c.ends("PARTIALLY_REFUNDED", price, -4000)
	w.runDailyJobOn("04-01")

	report := w.statement("2090-03")
	require.True(t, report.Final)
	require.True(t, report.Gateways[0].NoSettlementList)
	require.Nil(t, report.Totals.Fees)
	require.Zero(t, report.EntriesWithoutRow+report.Differences)
	require.Contains(t, sheetOf(t, report, "요약"), "카카오페이: 정산 내역을 제공하지 않아")
	finance := w.staff(actor.Finance)
	require.Contains(t, finance.get("/statements/2090-03").is(http.StatusOK).html, "정산 내역을 제공하지 않음")
	require.Contains(t, finance.get("/audits/2090-03-31").is(http.StatusOK).html, "하나씩 조회했습니다")
	require.NotRegexp(t, `"(AuditsIncomplete|AuditDifferences|SettlementDifferences)":[1-9]`, w.log.String())
}
