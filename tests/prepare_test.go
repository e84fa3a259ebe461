package tests

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"hanbeon/cmd/hanbeon/client"
	"hanbeon/sandbox/fakepg"
	"hanbeon/shared/web/wire"
)

func TestPrepare_AutoAvoidsAGatewayThatIsNotAnswering(t *testing.T) {
	mainFlow(t)
	t.Parallel()
	w := start(t, "toss")
	chosen := func() string {
		return string(decode[wire.Prepared](w.order().prepare(object{"gateway": "auto"}).is(http.StatusOK)).Gateway)
	}
	for range 5 {
		declined := w.order().authenticate()
		declined.inject(fakepg.Decline, fakepg.OpApprove)
		declined.confirm().is(http.StatusPaymentRequired)
	}
	require.Equal(t, "toss", chosen(), "a decline is an answer")

	w.addFault(fakepg.Fault{Kind: fakepg.LostRequest, Times: fakepg.Always})
	for _, want := range []string{"toss", "toss", "nicepay"} {
		w.order().authenticate().confirm().is(http.StatusGatewayTimeout)
		require.Equal(t, want, chosen())
	}
	w.passInSteps(20*time.Minute, time.Minute)
	require.Equal(t, "nicepay", chosen(), "the outage goes on")

	w.gateway.Heal()
	w.pass(5 * time.Minute)
	require.Equal(t, "toss", chosen())
}

func TestPrepare_RefusesAMisspeltField(t *testing.T) {
	t.Parallel()
	s := start(t, "toss").order()
	require.Contains(t, s.prepare(object{"gatway": "nicepay"}).is(http.StatusBadRequest).Problem().Detail, "gatway")
	require.Empty(t, s.read().Attempts)
}

func TestPrepare_SaysThatAnOrderWasRefunded(t *testing.T) {
	t.Parallel()
	w, terms := start(t, "toss"), object{"reference": "cart"}
	a := w.paid(terms)
	a.refund("r1", price).is(http.StatusOK)
	again := w.order(terms)
	require.EqualValues(t, "REFUNDED", again.Status)
	require.Contains(t, again.prepare().is(http.StatusGone, "order_refunded").Problem().Detail, "new reference")
}

func TestPrepare_DuringAnOutageSaysWhatIsAwaited(t *testing.T) {
	t.Parallel()
	a := start(t, "toss").order().authenticate()
	a.injectAlways(fakepg.LostRequest, "")
	a.confirm().is(http.StatusGatewayTimeout)
	require.Contains(t, a.prepare().is(http.StatusConflict).Problem().Detail, "the gateway has yet to say whether it approved")
}

func TestPrepare(t *testing.T) {
	t.Parallel()
	w := start(t, "toss")
	s := w.order(object{"orderName": `"특가" 제주 한라봉|감귤 선물세트 10kg`, "taxFreeAmount": 5000})
	keyed := client.Client{Credential: s.CheckoutToken, Header: http.Header{"Idempotency-Key": {"k1"}}}
	first := w.callAs(keyed, post, "/payments/prepare", object{"orderNo": s.OrderNo}).is(http.StatusOK)
	returnURL := func(gateway, n string) string {
		return w.URL + "/return/" + gateway + "/" + s.OrderNo + n + "/" + s.CheckoutToken
	}
	require.Equal(t, map[string]any{
		"orderId": s.OrderNo + "_1", "orderName": s.Name, "taxFreeAmount": 5000.0, "amount": map[string]any{"currency": "KRW", "value": 15000.0},
		"successUrl": returnURL("toss", "_1"), "failUrl": returnURL("toss", "_1"),
	}, decode[wire.Prepared](first).Window.Request)
	require.Equal(t, map[string]any{
		"clientId": "S2_hanbeon_sandbox", "orderId": s.OrderNo + "_2", "amount": 15000.0, "taxFreeAmt": 5000.0,
		"goodsName": "-특가- 제주 한라봉-감귤 선물", "returnUrl": returnURL("nicepay", "_2"),
	}, decode[wire.Prepared](s.at("nicepay").prepare()).Window.Request)

	again := w.callAs(keyed, post, "/payments/prepare", object{"orderNo": s.OrderNo}).is(http.StatusOK)
	require.Equal(t, first.Body, again.Body)
	require.True(t, again.Replayed())
	w.callAs(keyed, post, "/payments/prepare", object{"orderNo": s.OrderNo, "gateway": "nicepay"}).is(http.StatusUnprocessableEntity, "idempotency_mismatch")
	s.prepare(object{"gateway": "paypal"}).is(http.StatusBadRequest)

	for n := 3; n <= 20; n++ {
		require.Equal(t, n, decode[wire.Prepared](s.prepare().is(http.StatusOK)).AttemptNumber)
	}
	s.prepare().is(http.StatusGone, "too_many_attempts")
}

func TestOrderName_ReachesTheWindowReadable(t *testing.T) {
	onBoth(t, func(t *testing.T, w *world) {
		for _, name := range []string{strings.Repeat(" ", 40) + "감귤 3kg", "\u200b\t감귤\r\n\u3000 3kg ", "\u1100\u1161\u11b7\u1100\u1172\u11af 3kg"} {
			request := decode[wire.Prepared](w.order(object{"orderName": name}).prepare().is(http.StatusOK)).Window.Request.(map[string]any)
			require.Equal(t, "감귤 3kg", request[perGateway(w, "orderName", "goodsName")])
		}
	})
}
