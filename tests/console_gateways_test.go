package tests

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/base/actor"
	"hanbeon/shared/web/wire"
)

// gatewayIs asserts the default gateway's condition in the API, and then what its row on the home page says.
func (w *world) gatewayIs(condition string, row ...string) wire.GatewayState {
	w.t.Helper()
	g := decode[wire.Gateways](w.call(get, "/gateways", nil).is(http.StatusOK)).Gateways[0]
	require.Equal(w.t, condition, g.Condition)
	home := w.staff(actor.Support).get("")
	home.html = regexp.MustCompile(`(?s)id="gateways".*?</li>`).FindString(home.html)
	home.says(append(row, "중지하기")...)
	require.Equal(w.t, condition == "answering", strings.Contains(home.html, "badge good"))
	return g
}

func TestGateways_ShowWhatWasLastSeen(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.gatewayIs("unseen", "토스페이먼츠 호출 기록 없음")
	w.paid()
	w.gatewayIs("answering", "마지막 응답 "+today+" 09:00", "정상")
	w.clock.Advance(31 * time.Minute)
	require.NoError(t, w.CountSales())
	w.gatewayIs("quiet", "최근 호출 없음")

	// A single order is below routing's threshold, and nothing calls the gateway afterwards.
	refused := w.order().authenticate()
	refused.injectAlways(fakepg.RefuseKeys, "")
	require.NotEqual(t, http.StatusOK, refused.confirm().Status)
	w.clock.Advance(2 * time.Hour)
	g := w.gatewayIs("failing", "마지막 응답 "+today+" 09:00", "마지막 실패 "+today+" 09:31 · 키 거절", "호출 실패")
	require.Equal(t, "keys_refused", g.LastFailure.Kind)
	require.False(t, g.Answering)

	// A decline is an answer, also if another process gets it.
	declined := w.redeployed().order().authenticate()
	declined.inject(fakepg.Decline, fakepg.OpApprove)
	declined.confirm().is(http.StatusPaymentRequired)
	w.gatewayIs("answering", "마지막 응답 "+today+" 11:31", "키 거절")
}

func TestGateways_AreNeverAnsweringBesideACaseThatWaitsForThem(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.stuck().silenceUntilOverdue()
	w.gatewayIs("failing", "응답 없음", "응답을 기다리는 확인 필요 건")
	w.staff(actor.Viewer).get("").says("청구됐는지 알 수 없는 결제", "토스페이먼츠", "결과를 확인 중인", "토스페이먼츠", "PG사 상태")
	w.clock.Advance(2 * time.Hour)
	w.paid()
	require.True(t, w.gatewayIs("unsteady", "불안정").CaseWaits)

	w.gateway.Heal()
	w.redeployed().pass(time.Minute)
	w.gatewayIs("answering", "정상")
}

func TestGateways_ShowAFailedChargeOfASavedCard(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	w.member()
	refusal := w.injectFault(fakepg.RefuseKeys, fakepg.OpCharge)
	w.tickAt("04-14 09:00")
	<-refusal.Struck
	w.gatewayIs("failing", "키 거절")
}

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
